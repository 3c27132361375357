package bench;

import com.github.f4b6a3.ulid.UlidCreator;
import com.github.f4b6a3.uuid.UuidCreator;
import idmint.Generator;
import idmint.Hider;
import idmint.Idmint;
import io.hypersistence.tsid.TSID;
import java.util.List;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.sqids.Sqids;

/** Each makes one String, in the way that its library's README shows. */
@State(Scope.Thread)
public class Bench {
    private static final Generator COARSE = new Generator(new Generator.Settings().coarseClock());
    private static final Hider HIDER = new Hider("********", Idmint.newKey());
    private static final Sqids SQIDS = Sqids.builder().minLength(8).build();

    private long key = 1_000_000;

    @Benchmark
    public String id() { return Idmint.newId(); }

    @Benchmark
    public String idCoarse() { return COARSE.newId(); }

    @Benchmark
    public String idRandomUuid() { return UUID.randomUUID().toString(); }

    @Benchmark
    public String idTsid() { return TSID.Factory.getTsid().toString(); }

    @Benchmark
    public String idMonotonicUlid() { return UlidCreator.getMonotonicUlid().toString(); }

    @Benchmark
    public String idUuid7() { return UuidCreator.getTimeOrderedEpoch().toString(); }

    @Benchmark
    public String hide() { return HIDER.hide(key++); }

    @Benchmark
    public String hideSqids() { return SQIDS.encode(List.of(key++)); }
}

package checks;

import static checks.Expect.equal;
import static checks.Expect.fails;

import idmint.CodeFormat;
import idmint.Generator;
import idmint.Hider;
import idmint.Idmint;
import idmint.IdmintException;
import idmint.IdmintException.Status;
import idmint.Layout;
import idmint.Pool;
import idmint.Store;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.Logger;

/** The calls that neither the behaviours nor the vectors reach. */
public final class Calls {
    private static final Instant TIME = Instant.parse("2030-03-07T10:00:00Z");
    private static final Logger LOG = Logger.getLogger("idmint");

    private Calls() { }

    public static void main(String[] arguments) throws Exception {
        ids();
        badInput();
        claims();
        try (Store store = new Store(":memory:")) {
            streams(store);
            warnings(store);
            closing(store);
        }
        System.out.println(Idmint.version());
    }

    private static void ids() {
        Generator generator = new Generator(new Generator.Settings().layout("24,prefix=ord_").hostname("web-1"));
        Layout layout = generator.layout();
        List<String> ids = new ArrayList<>(generator.newIds(1000));
        ids.add(generator.newId());
        equal(ids, List.copyOf(new TreeSet<>(ids)));
        equal(true, ids.get(1000).matches("ord_[0-9A-Z]{24}"));
        equal(ids.get(0), layout.compose(layout.parse(ids.get(0))));
        equal(layout.hostCode("web-1"), generator.state().host());
        equal(Generator.Sharing.NAMED, generator.state().scope());
        equal(null, new Layout(null).parse(new Generator("16").newId()).tail());

        equal(3, Set.copyOf(generator.newIdsAt(TIME, 3)).size());
        Layout.Bounds bounds = layout.bounds(TIME, TIME.plusSeconds(1));
        equal(layout.floor(TIME), bounds.low());
        generator.setClock(TIME);
        for (String id : List.of(generator.newId(), generator.newIdAt(TIME))) {
            equal(true, bounds.low().compareTo(id) <= 0 && id.compareTo(bounds.high()) < 0);
        }
        generator.setClock(null);
        Idmint.generator().setClock(Instant.parse("2012-05-21T00:00:00Z"));
        try (Store store = new Store(":memory:")) {
            store.createCodePool("c", "{yyyy}-#");
            equal("2012-", store.openPool("c").drawCode().substring(0, 5));
        }
        Idmint.generator().setClock(null);
        equal(true, Duration.between(layout.parse(generator.newId()).time(), Instant.now()).abs().toMinutes() < 10);
        equal(0L, Generator.resetState(null, null));

        Generator checked = new Generator("public");
        String id = checked.newId();
        String misheard = id.substring(0, 19) + (id.endsWith("2") ? "3" : "2");
        equal(true, checked.layout().candidates(misheard, 1000).contains(id));
    }

    private static void badInput() {
        fails(Status.INVALID, "key", () -> new Hider("####", new byte[15]));
        fails(Status.INVALID, "key", () -> new Hider("####", null));
        fails(Status.INVALID, "negative", () -> Idmint.generator().newIds(-1));
        fails(Status.BAD_ID, "", () -> new Layout(null).parse(Idmint.newId() + "\0"));
        fails(Status.BAD_CODE, "", () -> new CodeFormat("##").normalize("1".repeat(100_000)));
        fails(NullPointerException.class, "", () -> new Hider("####", Idmint.newKey()).reveal(null));
        fails(IdmintException.class, "", () -> new Store("cut\0short.db"));
        fails(IdmintException.class, "time_limit", () -> new Store(":memory:", Duration.ofNanos(-1)));
        try (Store store = new Store(":memory:")) {
            store.createPool("p", 1, 1, new Pool.Settings().scoped());
            Pool pool = store.openPool("p");
            List<String> names = List.of("\"\\\n", "?", "null", "é😀");
            names.forEach(name -> equal(1L, pool.scope(name).draw()));
            equal(names, pool.scopes(false).stream().map(Pool.Scope::scope).toList());
            fails(Status.INVALID, "", () -> pool.scope("\ud800").draw());
            fails(Status.INVALID, "scope", pool::draw);
            fails(Status.INVALID, "negative", () -> pool.scope("a").drawMany(-1));
            store.createPool("least", Long.MIN_VALUE, Long.MIN_VALUE);
            fails(Status.INVALID, "numbers", store.openPool("least")::drawCode);
            equal(Long.MIN_VALUE, store.openPool("least").draw());
            equal(List.of("least", "p"), store.pools());
        }
    }

    private static void claims() throws IOException {
        Path state = Files.createDirectory(Path.of("claimant"));
        try (Store store = new Store("claims.db")) {
            Store.Claim claim = store.claimHost("16", state, Duration.ofDays(1));
            equal(List.of(claim), store.hosts("16", state));
            Generator generator = new Generator(new Generator.Settings().layout("16").stateDirectory(state));
            equal(claim.until(), generator.state().claimedUntil());
            equal(claim.host(), store.revokeHost(claim.host(), "16").host());
            store.releaseHost("16", state);
            equal(new Store.Upgrade(false, false), store.upgrade(true));
        }
    }

    private static void streams(Store store) {
        store.createPool("moved", 1, 100_000);
        Pool pool = store.openPool("moved");
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        pool.export(rows, 30_000, new Pool.Export("csv"));
        equal(30_001L, rows.toString().lines().count());
        OutputStream full = new OutputStream() {
            @Override
            public void write(int data) throws IOException {
                throw new IOException("the disk is full");
            }
        };
        fails(UncheckedIOException.class, "the disk is full", () -> store.dumpPool("moved", full, false));
        ByteArrayOutputStream dump = new ByteArrayOutputStream();
        store.dumpPool("moved", dump, true);
        fails(Status.REFUSED, "retired", pool::draw);
        try (Store other = new Store(":memory:")) {
            equal(new Store.Restored("moved", true), other.restorePool(new ByteArrayInputStream(dump.toByteArray())));
            equal(70_000L, other.openPool("moved").status().remaining());
        }
    }

    private static void warnings(Store store) {
        List<String> logged = new ArrayList<>();
        LOG.setFilter(entry -> !logged.add(entry.getMessage()));
        store.createCodePool("dated", "{yyyy}-#", new Pool.Settings().scoped().warnBelow(10));
        Pool pool = store.openPool("dated").on(LocalDate.of(9030, 3, 7));
        equal(true, pool.scope("a").drawCode().startsWith("9030-"));
        equal(List.of("pool 'dated' is low, with 9 left in scope 'a' for 9030-01-01"), logged);
        pool.onLow(low -> {
            throw new IllegalStateException();
        });
        equal(2, pool.scope("b").drawCodes(2).size());
        equal("the listener for a low pool failed", logged.get(1));
    }

    /** Draws race with the collector and with closing, and none is lost or repeated. */
    private static void closing(Store store) throws Exception {
        store.createPool("raced", 1, 1_000_000_000);
        Pool pool = store.openPool("raced");
        pool.scope(null).close();
        Set<Long> drawn = ConcurrentHashMap.newKeySet();
        ExecutorService threads = Executors.newFixedThreadPool(3);
        List<Future<?>> drawers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            drawers.add(threads.submit(() -> fails(Status.INVALID, "closed", () -> {
                while (true) {
                    equal(true, drawn.add(pool.draw()));
                }
            })));
        }
        while (drawn.size() < 20_000 && drawers.stream().noneMatch(Future::isDone)) {
            System.gc();
            Thread.sleep(5);
        }
        pool.close();
        pool.close();
        threads.shutdown();
        for (Future<?> drawer : drawers) {
            drawer.get();
        }
        equal(true, drawn.size() >= 20_000);
        equal((long) drawn.size(), store.openPool("raced").status().used());
    }
}

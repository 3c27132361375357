package idmint;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Reads and writes the IDs of one layout. Reading ignores case, white space and delimiters. Threads may share it. */
public final class Layout {
    /** What an ID holds. The era is how often its time has wrapped, and the tail is null if it has none. */
    public record Fields(Instant time, long host, long random, long era, Long tail) { }

    /** The IDs made in a span are those from low, and below high. */
    public record Bounds(String low, String high) { }

    private final Handle handle = new Handle(null, false);
    private final Map<?, ?> facts;

    /** A preset, settings or both, such as {@code 24,prefix=ord_}. Null is {@code 24}, which reads short IDs too. */
    public Layout(String text) {
        facts = handle.call("layout.open", "layout", text);
    }

    /** The characters in a new ID, with any prefix. */
    public int length() {
        return Integer.parseInt((String) facts.get("length"));
    }

    /** Whether {@link #toUuid} and {@link #fromUuid} can be used. */
    public boolean fitsUuid() {
        return "true".equals(facts.get("fits_uuid"));
    }

    /** The fields of an ID. */
    public Fields parse(String id) {
        long[] found = handle.fields(id);
        boolean hasTail = found[6] == 0 && !"0".equals(facts.get("tail_width"));
        return new Fields(Instant.ofEpochSecond(found[0], found[1]), found[2], found[3], found[4],
                hasTail ? found[5] : null);
    }

    /** The plain ID with these fields. The era follows from the time. */
    public String compose(Fields fields) {
        return handle.textOf("layout.compose",
                "time", fields.time(), "host", fields.host(), "random", fields.random(), "tail", fields.tail());
    }

    /** The ID in groups, or with an empty delimiter as it is stored. */
    public String format(String id, String delimiter) {
        return handle.textOf("layout.format", "id", id, "delimiter", delimiter);
    }

    /** The ID in the NATO alphabet, for reading aloud. */
    public String toWords(String id) {
        return handle.textOf("layout.to_words", "id", id);
    }

    /** A version 8 UUID. In a database, such UUIDs sort as their IDs do. */
    public UUID toUuid(String id) {
        return UUID.fromString(handle.textOf("layout.to_uuid", "id", id));
    }

    /** The ID that {@link #toUuid} put in a UUID. */
    public String fromUuid(UUID uuid) {
        return handle.textOf("layout.from_uuid", "uuid", uuid);
    }

    /** The host field for a host name, or with null for this machine's. */
    public String hostCode(String hostname) {
        return handle.textOf("layout.host_code", "hostname", hostname);
    }

    /** The least ID of the tick that holds a time. */
    public String floor(Instant time) {
        return handle.textOf("layout.floor", "time", time);
    }

    /** For searching by time. */
    public Bounds bounds(Instant from, Instant to) {
        return Json.as(Bounds.class, handle.call("layout.bounds", "from", from, "to", to));
    }

    /** The ID of an old row, from its time and its integer key. It is always the same. */
    public String backfill(Instant time, long key) {
        return handle.textOf("layout.backfill", "time", time, "row_key", key);
    }

    /** The IDs that a misheard or misread text could be, likeliest first. Finding none is {@code BAD_ID}. */
    public List<String> candidates(String text, int most) {
        return Json.listOf(String.class, handle.call("layout.candidates", "id", text, "most", most).get("ids"));
    }
}

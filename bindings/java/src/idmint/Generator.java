package idmint;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Makes IDs that ascend, among all who share a state directory. Threads may share it. */
public final class Generator {
    /** How a generator differs from the default one. */
    public static final class Settings extends Options<Settings> {
        /** Starts with the defaults. */
        public Settings() { }

        /** A preset, settings or both, such as {@code 24,prefix=ord_}. */
        public Settings layout(String layout) { return with("layout", layout); }

        /** The host field. By default it is the claimed code, or comes from this machine's name. */
        public Settings hostCode(String code) { return with("host_code", code); }

        /** A name to make the host field from. */
        public Settings hostname(String name) { return with("hostname", name); }

        /** By default that of the command. */
        public Settings stateDirectory(Path directory) { return with("state_directory", directory); }

        /** An ID further ahead of the clock than this fails. */
        public Settings largestLead(Duration lead) { return with("largest_lead_ms", milliseconds(lead)); }

        /** Reads a faster clock, which may be a few milliseconds behind. */
        public Settings coarseClock() { return with("coarse_clock", true); }
    }

    /** Who shares the mark, the counter that keeps IDs apart. */
    public enum Sharing { NAMED, MACHINE, USER, PROCESS, PRIVATE, TEMPORARY }

    /** Where the mark is kept, and the host code in use. What does not apply is null or empty. */
    public record State(Sharing scope, String directory, String mark, long leadMicroseconds, String host,
            boolean claimed, Instant claimedUntil, String fallbackCause, boolean atRisk) { }

    private final Handle handle = new Handle(null, false);
    private final Layout layout;
    private final int length;

    /** A generator for a layout, such as {@code 24,prefix=ord_}. */
    public Generator(String layout) {
        this(new Settings().layout(layout));
    }

    /** A generator with any settings. */
    public Generator(Settings settings) {
        Map<?, ?> opened = handle.call("generator.open", settings.members());
        layout = new Layout((String) settings.members().get("layout"));
        length = layout.length();
        if (opened.get("warning") instanceof String warning) {
            Idmint.warn(warning, null);
        }
    }

    /** Starts again from the clock each mark that is damaged or far ahead, and counts them. Either may be null. */
    public static long resetState(String layout, Path stateDirectory) {
        return Json.as(Long.class,
                new Handle().call("state.reset", "layout", layout, "state_directory", stateDirectory).get("reset"));
    }

    /** One ID. */
    public String newId() {
        return handle.newId(length);
    }

    /** Many IDs, in ascending order. */
    public List<String> newIds(int count) {
        return handle.ids(null, count, length);
    }

    /** An ID for a given time. Only its random field and its tail keep it apart from others of that tick. */
    public String newIdAt(Instant time) {
        return newIdsAt(time, 1).get(0);
    }

    /** Distinct, ascending IDs for a given time. */
    public List<String> newIdsAt(Instant time, int count) {
        return handle.ids(Objects.requireNonNull(time, "time"), count, length);
    }

    /** Reads this generator's IDs. */
    public Layout layout() {
        return layout;
    }

    /** The state behind its IDs. */
    public State state() {
        return Json.as(State.class, handle.call("generator.state"));
    }

    /** For tests: its clock stands at this time until null. That of {@link Idmint#generator} also dates codes. */
    public void setClock(Instant time) {
        handle.call("generator.set_clock", "time", time);
        if (this == Idmint.shared) {
            new Handle().call("code.set_today", "time", time);
        }
    }
}

package idmint;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Where pools are kept. Threads may share it. Closing it closes its pools. */
public final class Store implements AutoCloseable {
    /** The pool that a dump held, and whether the dump stopped the original. */
    public record Restored(String name, boolean originalRetired) { }

    /** What was from an earlier release before the call: the store, or the database's own idmint. */
    public record Upgrade(boolean storeDue, boolean editionDue) { }

    /** A host code and its holder. A claim for good has no {@code until}. */
    public record Claim(String host, String hostname, Instant from, Instant until, boolean expired, boolean own) { }

    private final Handle handle = new Handle(null, true);
    private final Thread atExit = new Thread(() -> handle.call("exit"), "idmint-exit");

    /**
     * An SQLite file's path, or an address such as {@code postgresql://...}. Null is the command's store, and
     * {@code :memory:} a new, empty one for a test.
     */
    public Store(String location) {
        this(location, null);
    }

    /** The same with a time limit for each call, in place of 30 seconds. */
    public Store(String location, Duration timeLimit) {
        handle.call("store.open", "location", location, "in_memory", ":memory:".equals(location),
                "time_limit_ms", Options.milliseconds(timeLimit));
        try {
            Runtime.getRuntime().addShutdownHook(atExit);
        } catch (IllegalStateException exiting) {
            handle.call("exit");
        }
    }

    /** A pool of numbers. Both ends are included. */
    public void createPool(String name, long min, long max) {
        createPool(name, min, max, new Pool.Settings());
    }

    /** A pool of numbers, with settings. */
    public void createPool(String name, long min, long max, Pool.Settings settings) {
        handle.call("pool.create", "name", name, "min", min, "max", max, settings.members());
    }

    /** A pool of codes, whose format never changes. */
    public void createCodePool(String name, String format) {
        createCodePool(name, format, new Pool.Settings());
    }

    /** A pool of codes, with settings. */
    public void createCodePool(String name, String format, Pool.Settings settings) {
        handle.call("pool.create", "name", name, "format", format, settings.members());
    }

    /** A pool to draw from. Keep it for the life of the program. */
    public Pool openPool(String name) {
        return openPool(name, 0);
    }

    /** The same, where a crash loses at most {@code largestBlock} values. */
    public Pool openPool(String name, long largestBlock) {
        return new Pool(handle, name, largestBlock);
    }

    /** The names of the pools, in order. */
    public List<String> pools() {
        return Json.listOf(String.class, handle.call("pool.list").get("names"));
    }

    /** Removes a pool from use. If it is created again, it goes on where it was. */
    public void dropPool(String name) {
        handle.call("pool.drop", "name", name);
    }

    /** Deletes all of a pool. A new one of its name may issue the same values. */
    public void forgetPool(String name) {
        handle.call("pool.drop", "name", name, "forget", true);
    }

    /** Writes all of a pool as JSON, with its secret key. Retiring first stops the pool for good. */
    public void dumpPool(String name, OutputStream output, boolean retire) {
        handle.call(Exchange.writing(output), "pool.dump", "name", name, "retire", retire);
    }

    /** Creates the pool of a dump. */
    public Restored restorePool(InputStream dump) {
        return Json.as(Restored.class, handle.call(Exchange.reading(dump), "pool.restore"));
    }

    /** Brings a PostgreSQL store up to this release, as its owner. Other stores need no upgrade. */
    public Upgrade upgrade(boolean dryRun) {
        return Json.as(Upgrade.class, handle.call("store.upgrade", "dry_run", dryRun));
    }

    /** Claims a host code for a state directory, or renews its claim. Nulls mean the defaults, and for good. */
    public Claim claimHost(String layout, Path stateDirectory, Duration duration) {
        return Json.as(Claim.class, handle.call("hosts.claim", "layout", layout, "state_directory", stateDirectory,
                "duration_ms", Options.milliseconds(duration)));
    }

    /** Stops the generators that use the directory's claim, and frees its code. */
    public void releaseHost(String layout, Path stateDirectory) {
        handle.call("hosts.release", "layout", layout, "state_directory", stateDirectory);
    }

    /** Ends a claim within a day. The holder is not told: you give your word that it is gone. */
    public Claim revokeHost(String hostCode, String layout) {
        return Json.as(Claim.class, handle.call("hosts.revoke", "host_code", hostCode, "layout", layout));
    }

    /** The latest claim of each code that was ever claimed. */
    public List<Claim> hosts(String layout, Path stateDirectory) {
        return Json.listOf(Claim.class,
                handle.call("hosts.list", "layout", layout, "state_directory", stateDirectory).get("claims"));
    }

    /** Waits for the calls that are under way, gives back its pools' blocks, and disconnects. */
    @Override
    public void close() {
        try {
            handle.call("close");
        } finally {
            try {
                // The hook would keep this class loader alive.
                Runtime.getRuntime().removeShutdownHook(atExit);
            } catch (IllegalStateException expected) {
                // Java is exiting already.
            }
        }
    }
}

package idmint;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Issues each of its numbers or codes once. Threads may share it. A busy pool reserves a block of values ahead,
 * which goes back when it or its store is closed, and at a clean exit.
 */
public final class Pool implements AutoCloseable {
    /** How a pool is created. The first three can also be {@linkplain Pool#configure changed} later. */
    public static final class Settings extends Options<Settings> {
        /** Starts with the defaults. */
        public Settings() { }

        /** The pool is low when fewer values are left: by default a tenth, and with 0 never. */
        public Settings warnBelow(long left) { return with("warn_below", left); }

        /** The pool extends itself up to this value. */
        public Settings growTo(long max) { return with("grow_to", max); }

        /** Turns growth off again. */
        public Settings neverGrows() { return with("never_grows", true); }

        /** A pool that exists, with the same first range and format, is left as it is. */
        public Settings ifNotExists() { return with("if_not_exists", true); }

        /** The pool has its whole range once for each scope, such as a tenant. */
        public Settings scoped() { return with("scoped", true); }

        /** 16 secret bytes, in place of fresh ones. */
        public Settings key(byte[] key) { return with("key", key); }

        /** Narrows the numbers behind a pool of codes. */
        public Settings range(long min, long max) { return with("min", min).with("max", max); }
    }

    /** How values are excluded. */
    public static final class Exclusion extends Options<Exclusion> {
        /** Starts with the defaults. */
        public Exclusion() { }

        /** Only counts, and changes nothing. */
        public Exclusion dryRun() { return with("dry_run", true); }

        /** Restores lost leading zeros, and skips and counts what never was a code of the format. */
        public Exclusion skipMisfits() { return with("skip_misfits", true); }
    }

    /** How values are exported. */
    public static final class Export extends Options<Export> {
        /** The format is csv, spreadsheet, postgres, sqlite, mysql or sqlserver. */
        public Export(String format) { with("format", format); }

        /** A script's table; by default the pool's name and {@code _pool}. */
        public Export table(String name) { return with("table", name); }

        /** The first RowID, unless the table has got further. */
        public Export firstRow(long row) { return with("first_row", row); }

        /** The script makes inserts fill this {@code TABLE.COLUMN}. */
        public Export defaultFor(String column) { return with("default_for", column); }

        /** The script only adds rows, to the table of an earlier export. */
        public Export topUp() { return with("top_up", true); }

        /** Adds to a table that another pool filled. The two must have no value in common. */
        public Export takeOver() { return with("take_over", true); }
    }

    /** Both ends are included. */
    public record Range(long min, long max) { }

    /** One scope in one period. Either is null where the pool has none. */
    public record Scope(String scope, LocalDate date, long remaining, boolean low) { }

    /** The news that a pool, or one of its scopes, has become low. */
    public record Low(long left, String scope, LocalDate date) { }

    /** How it was noticed that a store had gone back in time. */
    public enum SetbackCause { MOVED, WITNESSED, RESTORED, DECLARED }

    /** The counts and settings, where size = used + excluded + remaining. What does not apply is null. */
    public record Status(long size, long used, long excluded, long remaining, long returned, long released,
            long outside, List<Range> ranges, Long growTo, long room, long warnBelow, boolean low, boolean retired,
            long setbacks, Instant setbackTime, SetbackCause setbackCause, String format, Double guessChance,
            boolean scoped, long scopes, LocalDate date, List<Scope> lowScopes) { }

    /** What became of the values given. {@code issued} counts those that the pool had issued itself. */
    public record Excluded(long added, long known, long outside, long issued, long repeated, long misfits) { }

    /** What has happened to a value. */
    public enum State { OUTSIDE, FRESH, USED, EXCLUDED, RETURNED, RELEASED }

    /** Where a value stands in the pool's order. One outside it has no position and no range. */
    public record Location(long value, State state, boolean reached, Long position, Range range) { }

    private final Handle handle;
    private final CodeFormat format;
    private final boolean drawsFromBlock;
    private final boolean isView;
    private final String scope;
    private final LocalDate date;

    Pool(Handle store, String name, long largestBlock) {
        handle = new Handle(store, true);
        Map<?, ?> opened = handle.call("pool.open", "name", name, "largest_block", largestBlock);
        handle.onLow(low -> Idmint.warn("pool '" + name + "' is low, with " + low.left() + " left"
                + (low.scope() == null ? "" : " in scope '" + low.scope() + "'")
                + (low.date() == null ? "" : " for " + low.date()), null));
        format = opened.get("format") instanceof String text ? new CodeFormat(text) : null;
        drawsFromBlock = !"true".equals(opened.get("has_scopes"));
        isView = false;
        scope = null;
        date = null;
    }

    private Pool(Pool whole, String scope, LocalDate date) {
        handle = whole.handle;
        format = whole.format;
        drawsFromBlock = whole.drawsFromBlock && scope == null && date == null;
        isView = true;
        this.scope = scope;
        this.date = date;
    }

    /** A view of one scope, for drawing and upkeep. It costs nothing, and closing it does nothing. */
    public Pool scope(String name) {
        return new Pool(this, name, date);
    }

    /** A view for drawing on a date, in place of today in UTC, where the format prints one. */
    public Pool on(LocalDate day) {
        return new Pool(this, scope, day);
    }

    /** The format of a pool of codes; null for a pool of numbers. */
    public CodeFormat format() {
        return format;
    }

    /** One number. */
    public long draw() {
        return drawsFromBlock ? handle.draw() : drawMany(1)[0];
    }

    /** All {@code count} numbers, or none. */
    public long[] drawMany(int count) {
        return drawsFromBlock ? handle.draw(new long[Options.requireCount(count)])
                : drawFromStore(count, false).stream().mapToLong(Long::parseLong).toArray();
    }

    /** One code. */
    public String drawCode() {
        return drawsFromBlock && format != null ? format.write(draw()) : drawCodes(1).get(0);
    }

    /** All {@code count} codes, or none. */
    public List<String> drawCodes(int count) {
        return drawsFromBlock && format != null ? Arrays.stream(drawMany(count)).mapToObj(format::write).toList()
                : drawFromStore(count, true);
    }

    private List<String> drawFromStore(int count, boolean codes) {
        return Json.listOf(String.class, handle.call("pool.draw",
                "count", Options.requireCount(count), "codes", codes, "scope", scope, "date", date).get("values"));
    }

    /** In place of a warning in the log, the draw that first finds the pool or a scope low calls this. */
    public void onLow(Consumer<Low> listener) {
        handle.onLow(Objects.requireNonNull(listener, "listener"));
    }

    /** The counts and settings. */
    public Status status() {
        return Json.as(Status.class, handle.call("pool.status", "scope", scope, "date", date));
    }

    /** Changes the settings that are given, and keeps the others. */
    public void configure(Settings changes) {
        handle.call("pool.configure", changes.members());
    }

    /** Appends a range, from just above the highest value. */
    public void extend(long max) {
        handle.call("pool.extend", "max", max);
    }

    /** Appends a range. */
    public void extend(long min, long max) {
        handle.call("pool.extend", "min", min, "max", max);
    }

    /** Keeps numbers that are in use from being drawn. */
    public Excluded exclude(long[] values, Exclusion how) {
        return Json.as(Excluded.class, handle.call(listOf(values), "pool.exclude", "scope", scope, how.members()));
    }

    /** Keeps codes that are in use from being drawn. They may be spelt as people type them. */
    public Excluded excludeCodes(Collection<String> codes, Exclusion how) {
        return Json.as(Excluded.class,
                handle.call(listOf(codes), "pool.exclude", "codes", true, "scope", scope, how.members()));
    }

    /** Gives your word that these numbers are free. After UNAVAILABLE or SYSTEM they may have been drawn again. */
    public void release(long... values) {
        handle.call(listOf(values), "pool.release", "scope", scope);
    }

    /** As {@link #release}, for codes. */
    public void releaseCodes(Collection<String> codes) {
        handle.call(listOf(codes), "pool.release", "codes", true, "scope", scope);
    }

    /** Where a number stands. */
    public Location locate(long value) {
        return Json.as(Location.class, handle.call("pool.locate", "value", value, "scope", scope));
    }

    /** Where a code stands. */
    public Location locateCode(String code) {
        return Json.as(Location.class, handle.call("pool.locate", "code", code, "scope", scope));
    }

    /** Each scope that was used, once for each of its periods. */
    public List<Scope> scopes(boolean lowOnly) {
        return Json.listOf(Scope.class, handle.call("scope.list", "low_only", lowOnly).get("scopes"));
    }

    /** Leaves this view's scope out of lists and alarms. If it is used again, it goes on where it was. */
    public void dropScope() {
        handle.call("scope.drop", "scope", scope, "date", date);
    }

    /** Deletes this view's scope, which would then issue the same values again. */
    public void forgetScope() {
        handle.call("scope.drop", "scope", scope, "date", date, "forget", true);
    }

    /** For a store that went back in time with nothing to show it. It is harmless in doubt. */
    public void declareSetback() {
        handle.call("pool.setback");
    }

    /** Draws values and writes them, for a database without idmint. If the stream fails, what it got stays drawn. */
    public void export(OutputStream output, long count, Export how) {
        handle.call(Exchange.writing(output), "pool.export", "count", count, how.members());
    }

    /** Gives back the block and stays open: for a process that may be frozen or killed. */
    public void giveBack() {
        handle.call("pool.give_back");
    }

    /** Waits for the calls that are under way, and gives back the block. */
    @Override
    public void close() {
        if (!isView) {
            handle.call("close");
        }
    }

    private static Exchange listOf(long[] values) {
        ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(values.length, Long.BYTES));
        bytes.order(ByteOrder.nativeOrder()).asLongBuffer().put(values);
        return Exchange.reading(new ByteArrayInputStream(bytes.array()));
    }

    private static Exchange listOf(Collection<String> codes) {
        String array = codes.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        return Exchange.reading(new ByteArrayInputStream(array.getBytes(StandardCharsets.UTF_8)));
    }
}

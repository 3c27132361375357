namespace Idmint;

public sealed partial class Pool
{
    /// <summary>The main counts.</summary>
    public PoolStatus GetStatus(string? scope = null, DateOnly? date = null) => GetDetails(scope, date).Status;

    /// <summary>All counts, with the settings and the ranges.</summary>
    public PoolDetails GetDetails(string? scope = null, DateOnly? date = null)
    {
        var info = Open.Call("pool.status", [("scope", scope), ("date", date)]);
        return new PoolDetails
        {
            Status = new PoolStatus(
                info["size"].Number, info["used"].Number, info["excluded"].Number, info["remaining"].Number,
                info["returned"].Number),
            Released = info["released"].Number,
            Outside = info["outside"].Number,
            Room = info["room"].Number,
            WarnBelow = info["warn_below"].Number,
            GrowTo = info["grow_to"].IfAny?.Number,
            IsLow = info["low"].Flag,
            IsRetired = info["retired"].Flag,
            Setbacks = info["setbacks"].Number,
            SetbackTime = info["setback_time"].IfAny?.Time,
            SetbackCause = Enum.Parse<SetbackCause>(info["setback_cause"].IfAny?.Text ?? "none", ignoreCase: true),
            Ranges = info["ranges"].Items(ValueRange.Of),
            Format = info["format"].IfAny?.Text,
            GuessChance = info["guess_chance"].IfAny?.Real,
            IsScoped = info["scoped"].IfAny?.Flag ?? false,
            Scopes = info["scopes"].IfAny?.Number ?? 0,
            Date = info["date"].IfAny?.Date,
            LowScopes = info["low_scopes"].IfAny?.Items(ScopeStatus.Of) ?? [],
        };
    }

    /// <summary>Changes the settings that are given, and keeps the others.</summary>
    /// <param name="warnBelow">The pool is low when fewer values than this are left; with 0, never.</param>
    /// <param name="growTo">The pool extends itself up to this value.</param>
    /// <param name="neverGrows">Turns growth off.</param>
    public void Configure(long? warnBelow = null, long? growTo = null, bool neverGrows = false) => Open.Call(
        "pool.configure",
        [("warn_below", checked((ulong?)warnBelow)), ("grow_to", growTo), ("never_grows", neverGrows)]);

    /// <summary>Appends a range, by default from just above the highest value.</summary>
    public void Extend(long max, long? min = null) => Open.Call("pool.extend", [("min", min), ("max", max)]);

    /// <summary>For a store that went back in time with nothing to show it. It is harmless in doubt.</summary>
    public void DeclareSetback() => Open.Call("pool.setback");

    /// <summary>Keeps values that are in use from being drawn.</summary>
    public ExcludeReport Exclude(ReadOnlySpan<long> values, string? scope = null) =>
        ExcludeReport.Of(Open.CallWithList("pool.exclude", values, [("scope", scope)]));

    /// <summary>A dry run of an exclusion, which changes nothing.</summary>
    public ExcludeReport PreviewExclude(ReadOnlySpan<long> values, string? scope = null) =>
        ExcludeReport.Of(Open.CallWithList("pool.exclude", values, [("dry_run", true), ("scope", scope)]));

    /// <summary>Gives your word that these values are free, to be drawn again.</summary>
    /// <remarks>After Unavailable or System they may have been released and drawn, so do not just try again.</remarks>
    public void Release(params long[] values) => Release(values, null);

    /// <inheritdoc cref="Release(long[])"/>
    public void Release(ReadOnlySpan<long> values, string? scope) =>
        Open.CallWithList("pool.release", values, [("scope", scope)]);

    /// <summary>Where a value stands in the pool.</summary>
    public ValueLocation Locate(long value, string? scope = null) =>
        ValueLocation.Of(Open.Call("pool.locate", [("value", value), ("scope", scope)]));

    /// <summary>Draws values and writes them as rows of (RowID, Value), for a database without idmint.</summary>
    /// <param name="stream">It is flushed, and left open. If it fails, the values that it was given stay drawn.</param>
    /// <param name="count">If the pool has fewer, nothing is written.</param>
    /// <param name="format">Rows, or a script for a database.</param>
    /// <param name="table">A script's table; the pool's name and "_pool" by default.</param>
    /// <param name="firstRow">The first RowID, unless the table has got further.</param>
    /// <param name="defaultFor">"TABLE.COLUMN": the script makes inserts fill that column.</param>
    /// <param name="topUp">The script only adds rows, to the table of an earlier export.</param>
    /// <param name="takeOver">Adds to a table that another pool filled. The two must have no value in common.</param>
    public void Export(
        Stream stream, long count, ExportFormat format = ExportFormat.Csv, string? table = null, long firstRow = 1,
        string? defaultFor = null, bool topUp = false, bool takeOver = false)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(firstRow);
        Member[] request =
        {
            ("count", count), ("format", format.ToString().ToLowerInvariant()), ("table", table),
            ("first_row", firstRow), ("default_for", defaultFor), ("top_up", topUp), ("take_over", takeOver),
        };
        Open.CallWithOutput("pool.export", stream, request);
    }
}

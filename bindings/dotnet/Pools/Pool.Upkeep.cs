namespace Idmint;

public sealed unsafe partial class Pool
{
    /// <summary>The main counts.</summary>
    public PoolStatus GetStatus() => GetDetails().Status;

    /// <summary>All counts, with the settings and the ranges.</summary>
    public PoolDetails GetDetails()
    {
        var info = new PoolInfo { Size = sizeof(PoolInfo) };
        Error error;
        Check(idmint_pool_status(Open, &info, &error), &error);
        return new PoolDetails
        {
            Status = info.Counts,
            Released = info.Released,
            Outside = info.Outside,
            Room = Saturated(info.Room),
            WarnBelow = Saturated(info.WarnBelow),
            GrowTo = info.Grows ? info.GrowTo : null,
            IsLow = info.Low,
            IsRetired = info.Retired,
            Ranges = new Span<ValueRange>(info.Ranges, (int)info.RangeCount).ToArray(),
            Format = TextUnlessEmpty(info.Format),
            GuessChance = Format == null ? null : info.GuessChance,
        };

        static long Saturated(long unsigned) => unsigned < 0 ? long.MaxValue : unsigned;
    }

    /// <summary>Changes the settings that are given, and keeps the others.</summary>
    /// <param name="warnBelow">The pool is low when fewer values than this are left; with 0, never.</param>
    /// <param name="growTo">The pool extends itself up to this value.</param>
    /// <param name="neverGrows">Turns growth off.</param>
    public void Configure(long? warnBelow = null, long? growTo = null, bool neverGrows = false)
    {
        var settings = PoolSettings.Of(warnBelow, growTo) with { NeverGrows = neverGrows };
        Error error;
        Check(idmint_pool_configure(Open, &settings, &error), &error);
    }

    /// <summary>Appends a range, by default from just above the highest value.</summary>
    public void Extend(long max, long? min = null)
    {
        Error error;
        var status = min is long first
            ? idmint_pool_extend(Open, first, max, &error)
            : idmint_pool_extend_to(Open, max, &error);
        Check(status, &error);
    }

    /// <summary>Keeps values that are in use from being drawn. <c>advance</c> repairs an old backup.</summary>
    public ExcludeReport Exclude(ReadOnlySpan<long> values, bool advance = false) => Exclude(values, advance, false);

    /// <summary>The same. An advance to values that the pool does not seem to have issued needs force.</summary>
    public ExcludeReport Exclude(ReadOnlySpan<long> values, bool advance, bool force)
    {
        RefuseIfCodes(nameof(ExcludeCodes));
        return RunExclusion(values, new ExcludeOptions { Advance = advance, Force = force }).Report;
    }

    /// <summary>A dry run of an exclusion, which changes nothing.</summary>
    public ExcludePreview PreviewExclude(ReadOnlySpan<long> values, bool advance = false)
    {
        RefuseIfCodes(nameof(ExcludeCodes));
        return RunExclusion(values, new ExcludeOptions { Advance = advance, DryRun = true });
    }

    /// <summary>Gives your word that these values are free, to be drawn again.</summary>
    /// <remarks>After Unavailable or System they may have been released and drawn, so do not just try again.</remarks>
    public void Release(ReadOnlySpan<long> values)
    {
        RefuseIfCodes(nameof(ReleaseCodes));
        RunRelease(values);
    }

    /// <inheritdoc cref="Release(ReadOnlySpan{long})"/>
    public void Release(params long[] values) => Release(values.AsSpan());

    /// <summary>Where a value stands in the pool.</summary>
    public ValueLocation Locate(long value)
    {
        RefuseIfCodes(nameof(LocateCode));
        return RunLocate(value);
    }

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
        using var callbacks = Callbacks.Writing(stream);
        using Utf8String name = new(table);
        using Utf8String column = new(defaultFor);
        var options = new ExportOptions
        {
            Size = sizeof(ExportOptions),
            Format = format,
            Table = name.Pointer,
            FirstRow = firstRow,
            DefaultFor = column.Pointer,
            TopUp = topUp ? (byte)1 : (byte)0,
            TakeOver = takeOver ? (byte)1 : (byte)0,
        };
        Error error;
        callbacks.Check(idmint_pool_export(Open, count, &options, &Callbacks.Write, callbacks.Context, &error), &error);
        stream.Flush();
    }

    void RunRelease(ReadOnlySpan<long> values)
    {
        Error error;
        Check(idmint_pool_release(Open, values, values.Length, &error), &error);
    }

    ValueLocation RunLocate(long value)
    {
        var info = new LocationInfo { Size = sizeof(LocationInfo) };
        Error error;
        Check(idmint_pool_locate(Open, value, &info, &error), &error);
        return new ValueLocation(
            info.State, info.Reached, info.Belongs ? info.Position : null, info.Belongs ? info.Range : null);
    }

    ExcludePreview RunExclusion(ReadOnlySpan<long> values, ExcludeOptions options)
    {
        options.Size = sizeof(ExcludeOptions);
        var info = new ExcludeInfo { Size = sizeof(ExcludeInfo) };
        Error error;
        Check(idmint_pool_exclude(Open, values, values.Length, &options, &info, &error), &error);
        var named = new Span<long>(info.StrayValues, (int)Math.Min(info.Strays, ExcludeInfo.StraysNamed));
        return new ExcludePreview(info.Counts, info.Strays, named.ToArray());
    }
}

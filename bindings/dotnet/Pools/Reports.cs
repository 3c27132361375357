namespace Idmint;

/// <summary>Values = Used + Excluded + Remaining. Returned ones are among the remaining.</summary>
public readonly record struct PoolStatus(long Values, long Used, long Excluded, long Remaining, long Returned);

/// <summary>The integers from Min to Max, both included.</summary>
public readonly record struct ValueRange(long Min, long Max);

/// <summary>A pool's counts, settings and ranges.</summary>
public sealed class PoolDetails
{
    /// <summary>The main counts.</summary>
    public PoolStatus Status { get; init; }

    /// <summary>Those of the returned values that were released.</summary>
    public long Released { get; init; }

    /// <summary>Excluded values that no range covers yet.</summary>
    public long Outside { get; init; }

    /// <summary>The values that growth can still add.</summary>
    public long Room { get; init; }

    /// <summary>The pool is low when its remaining values and its room come to fewer than this.</summary>
    public long WarnBelow { get; init; }

    /// <summary>The value up to which the pool extends itself, if it does.</summary>
    public long? GrowTo { get; init; }

    /// <summary>Whether it is low.</summary>
    public bool IsLow { get; init; }

    /// <summary>Whether it was dumped to move elsewhere, and refuses every draw and change.</summary>
    public bool IsRetired { get; init; }

    /// <summary>In the order of use.</summary>
    public required IReadOnlyList<ValueRange> Ranges { get; init; }

    /// <summary>The format of a pool of codes; null for a pool of numbers.</summary>
    public string? Format { get; init; }

    /// <summary>For codes: the chance that a well-formed one, guessed blindly, is used or excluded.</summary>
    public double? GuessChance { get; init; }
}

/// <summary>Tells that a pool is low.</summary>
public sealed class PoolLowEventArgs(long left) : EventArgs
{
    /// <summary>The remaining values and the room to grow.</summary>
    public long Left { get; } = left;
}

/// <summary>The first five add up to the values given; Skipped are others that an advance took out of use.</summary>
public readonly record struct ExcludeReport(
    long Added, long Known, long Outside, long Issued, long Repeated, long Skipped);

/// <summary>What an exclusion would do.</summary>
/// <param name="Report">As the exclusion would give it.</param>
/// <param name="Strays">How many values the pool does not seem to have issued. An advance to them needs force.</param>
/// <param name="StrayValues">The last few of them, in the pool's order.</param>
public sealed record ExcludePreview(ExcludeReport Report, long Strays, IReadOnlyList<long> StrayValues);

/// <summary>What an exclusion of codes did, or in a dry run would do.</summary>
/// <param name="Report">The counts of those that fit the format.</param>
/// <param name="Misfits">How many did not, and were skipped.</param>
/// <param name="Strays">After a dry run of an advance: how many the pool does not seem to have issued.</param>
/// <param name="StrayCodes">The last few of them, with ? where their numbers do not decide a character.</param>
public sealed record CodeExclusion(ExcludeReport Report, long Misfits, long Strays, IReadOnlyList<string> StrayCodes);

/// <summary>What has become of a value.</summary>
public enum ValueState
{
    /// <summary>It is in no range, and not excluded.</summary>
    Outside,
    /// <summary>The pool has not reached it.</summary>
    Fresh,
    /// <summary>It was drawn, lost in a crash or skipped, or another handle holds it.</summary>
    Used,
    /// <summary>It was excluded.</summary>
    Excluded,
    /// <summary>It was reserved and given back, and comes before fresh values.</summary>
    Returned,
    /// <summary>It was released, and comes after fresh values.</summary>
    Released,
}

/// <summary>Where a value stands in a pool.</summary>
/// <param name="State">What has become of it.</param>
/// <param name="Reached">Whether the pool's cursor has passed it.</param>
/// <param name="Position">In the pool's order, from 0; null if no range covers it.</param>
/// <param name="Range">The range that covers it.</param>
public readonly record struct ValueLocation(ValueState State, bool Reached, long? Position, ValueRange? Range);

/// <summary>What an export writes: rows, or a script that creates and loads a table.</summary>
public enum ExportFormat
{
    /// <summary>Comma-separated rows.</summary>
    Csv,
    /// <summary>A script for PostgreSQL.</summary>
    Postgres,
    /// <summary>A script for SQLite.</summary>
    Sqlite,
    /// <summary>A script for MySQL and MariaDB.</summary>
    MySql,
    /// <summary>A script for SQL Server.</summary>
    SqlServer,
    /// <summary>Comma-separated rows whose values a spreadsheet keeps as text.</summary>
    Spreadsheet,
}

/// <summary>The pool that a dump held.</summary>
/// <param name="Name">Its name.</param>
/// <param name="OriginalRetired">If not, exclude whatever the original has issued since the dump.</param>
public readonly record struct RestoreReport(string Name, bool OriginalRetired);

/// <summary>What an upgrade found, before it changed anything.</summary>
/// <param name="StoreDue">The store is from an earlier release.</param>
/// <param name="EditionDue">So is the database's extension or plain edition, which the upgrade leaves.</param>
public readonly record struct UpgradeReport(bool StoreDue, bool EditionDue);

namespace Idmint;

/// <summary>Values = Used + Excluded + Remaining. Returned ones are among the remaining.</summary>
public readonly record struct PoolStatus(long Values, long Used, long Excluded, long Remaining, long Returned);

/// <summary>The integers from Min to Max, both included.</summary>
public readonly record struct ValueRange(long Min, long Max)
{
    internal static ValueRange Of(Reply range) => new(range["min"].Number, range["max"].Number);
}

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

    /// <summary>How often its store was found to be older than what it had issued.</summary>
    public long Setbacks { get; init; }

    /// <summary>When the latest setback was noticed.</summary>
    public DateTimeOffset? SetbackTime { get; init; }

    /// <summary>What showed the latest setback.</summary>
    public SetbackCause SetbackCause { get; init; }

    /// <summary>In the order of use.</summary>
    public required IReadOnlyList<ValueRange> Ranges { get; init; }

    /// <summary>The format of a pool of codes; null for a pool of numbers.</summary>
    public string? Format { get; init; }

    /// <summary>For codes: the chance that a well-formed one, guessed blindly, is used or excluded.</summary>
    public double? GuessChance { get; init; }

    /// <summary>Whether it has its whole range once for each scope.</summary>
    public bool IsScoped { get; init; }

    /// <summary>How many scopes were used. Each period of one counts.</summary>
    public long Scopes { get; init; }

    /// <summary>The period whose counts these are.</summary>
    public DateOnly? Date { get; init; }

    /// <summary>The first 100, in the details of the whole pool.</summary>
    public IReadOnlyList<ScopeStatus> LowScopes { get; init; } = [];
}

/// <summary>A scope in one period, which is named by the first of the days that print alike.</summary>
public readonly record struct ScopeStatus(string? Scope, DateOnly? Date, long Remaining, bool IsLow)
{
    internal static ScopeStatus Of(Reply scope) =>
        new(scope["scope"].IfAny?.Text, scope["date"].IfAny?.Date, scope["remaining"].Number, scope["low"].Flag);
}

/// <summary>What showed that a pool was set back.</summary>
public enum SetbackCause
{
    /// <summary>It never was.</summary>
    None,
    /// <summary>Its store is in another file, or on another server.</summary>
    Moved,
    /// <summary>Its store lacks draws that a client has seen.</summary>
    Witnessed,
    /// <summary>It was restored from a dump.</summary>
    Restored,
    /// <summary>Someone declared it.</summary>
    Declared,
}

/// <summary>Tells that a pool is low.</summary>
public sealed class PoolLowEventArgs(long left) : EventArgs
{
    /// <summary>The remaining values and the room to grow.</summary>
    public long Left { get; } = left;

    /// <summary>The scope that is low, in a scoped pool.</summary>
    public string? Scope { get; init; }

    /// <summary>The period that is low, in a pool whose codes print a date.</summary>
    public DateOnly? Date { get; init; }
}

/// <summary>These five add up to the values given.</summary>
public readonly record struct ExcludeReport(long Added, long Known, long Outside, long Issued, long Repeated)
{
    /// <summary>How many texts were no codes of the format, and were passed over. They are in no other count.</summary>
    public long Misfits { get; init; }

    internal static ExcludeReport Of(Reply report) => new(
        report["added"].Number, report["known"].Number, report["outside"].Number, report["issued"].Number,
        report["repeated"].Number)
    {
        Misfits = report["misfits"].Number,
    };
}

/// <summary>What has become of a value.</summary>
public enum ValueState
{
    /// <summary>It is in no range, and not excluded.</summary>
    Outside,
    /// <summary>The pool has not reached it.</summary>
    Fresh,
    /// <summary>It was drawn, lost in a crash or a rollback, or another handle holds it.</summary>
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
/// <param name="Reached">Whether the pool has come to it in its order.</param>
/// <param name="Position">In the pool's order, from 0; null if no range covers it.</param>
/// <param name="Range">The range that covers it.</param>
public readonly record struct ValueLocation(ValueState State, bool Reached, long? Position, ValueRange? Range)
{
    internal static ValueLocation Of(Reply found) => new(
        Enum.Parse<ValueState>(found["state"].Text, ignoreCase: true), found["reached"].Flag,
        found["position"].IfAny?.Number, found["range"].IfAny is { } range ? ValueRange.Of(range) : null);
}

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
/// <param name="OriginalRetired">If not, the two would issue the same values in the end.</param>
public readonly record struct RestoreReport(string Name, bool OriginalRetired);

/// <summary>What an upgrade found, before it changed anything.</summary>
/// <param name="StoreDue">The store is from an earlier release.</param>
/// <param name="EditionDue">So is the database's extension or plain edition, which the upgrade leaves.</param>
public readonly record struct UpgradeReport(bool StoreDue, bool EditionDue);

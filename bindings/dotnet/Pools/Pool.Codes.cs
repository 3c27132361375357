namespace Idmint;

public sealed partial class Pool
{
    /// <summary>The format of a pool of codes; null for a pool of numbers.</summary>
    public CodeFormat? Format { get; }

    // It comes before a draw, so that a pool of numbers loses none.
    CodeFormat Codes => Format
        ?? throw new IdmintException(IdmintStatus.Invalid, $"pool '{Name}' has no code format: it issues numbers");

    /// <summary>One code. <see cref="Draw()"/> would give only its number.</summary>
    public string DrawCode() => hasScopes ? DrawCode(null) : Codes.Write(Draw());

    /// <summary>All <c>count</c> codes, or none.</summary>
    public string[] DrawCodes(int count) => hasScopes ? DrawCodes(count, null) : WriteAll(Codes, DrawMany(count));

    /// <summary>One code, as <see cref="DrawAsync(CancellationToken)"/> draws a value.</summary>
    public ValueTask<string> DrawCodeAsync(CancellationToken cancellationToken) =>
        DrawCodeAsync(null, null, cancellationToken);

    /// <summary>All <c>count</c> codes or none, without blocking a thread of the thread pool.</summary>
    public ValueTask<string[]> DrawCodesAsync(int count, CancellationToken cancellationToken) =>
        DrawCodesAsync(count, null, null, cancellationToken);

    /// <summary>Keeps codes that are in use from being drawn: all of them or none.</summary>
    /// <param name="codes">As people may have typed them.</param>
    /// <param name="skipMisfits">
    /// Count what never was a code of the format, and go on. A code that lost its leading zeros is excluded.
    /// </param>
    /// <param name="scope">In a scoped pool.</param>
    public ExcludeReport ExcludeCodes(IEnumerable<string> codes, bool skipMisfits = false, string? scope = null) =>
        Exclusion(codes, skipMisfits, scope, dryRun: false);

    /// <summary>A dry run of <see cref="ExcludeCodes"/>, which changes nothing.</summary>
    public ExcludeReport PreviewExcludeCodes(
        IEnumerable<string> codes, bool skipMisfits = false, string? scope = null) =>
        Exclusion(codes, skipMisfits, scope, dryRun: true);

    /// <summary>Gives your word that these codes are free, for their numbers to be drawn again.</summary>
    /// <inheritdoc cref="Release(long[])"/>
    public void ReleaseCodes(IEnumerable<string> codes, string? scope = null) =>
        Open.CallWithList("pool.release", Request.ListOf(codes), [("codes", true), ("scope", scope)]);

    /// <summary>Where a code's number stands in the pool.</summary>
    public ValueLocation LocateCode(string code, string? scope = null) =>
        ValueLocation.Of(Open.Call("pool.locate", [("code", Required(code)), ("scope", scope)]));

    ExcludeReport Exclusion(IEnumerable<string> codes, bool skipMisfits, string? scope, bool dryRun)
    {
        var list = Request.ListOf(skipMisfits ? codes.Select(code => code ?? "") : codes);
        Member[] request = { ("codes", true), ("skip_misfits", skipMisfits), ("dry_run", dryRun), ("scope", scope) };
        return ExcludeReport.Of(Open.CallWithList("pool.exclude", list, request));
    }

    static string[] WriteAll(CodeFormat format, long[] values) => Array.ConvertAll(values, format.Write);
}

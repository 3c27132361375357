namespace Idmint;

public sealed partial class Pool
{
    /// <summary>The format of a pool of codes; null for a pool of numbers.</summary>
    public CodeFormat? Format { get; }

    // It comes before a draw, so that a pool of numbers loses none.
    CodeFormat Codes => Format
        ?? throw new IdmintException(IdmintStatus.Invalid, $"pool '{Name}' has no code format: it issues numbers");

    /// <summary>One code. <see cref="Draw()"/> would give only its number.</summary>
    public string DrawCode() => Codes.Write(Draw());

    /// <summary>All <c>count</c> codes, or none.</summary>
    public string[] DrawCodes(int count) => WriteAll(Codes, DrawMany(count));

    /// <summary>One code, as <see cref="DrawAsync"/> draws a value.</summary>
    public async ValueTask<string> DrawCodeAsync(CancellationToken cancellationToken = default) =>
        Codes.Write(await DrawAsync(cancellationToken).ConfigureAwait(false));

    /// <summary>All <c>count</c> codes or none, as <see cref="DrawManyAsync"/> draws values.</summary>
    public async ValueTask<string[]> DrawCodesAsync(int count, CancellationToken cancellationToken = default) =>
        WriteAll(Codes, await DrawManyAsync(count, cancellationToken).ConfigureAwait(false));

    /// <summary>Keeps codes that are in use from being drawn: all of them or none.</summary>
    /// <param name="codes">As people may have typed them.</param>
    /// <param name="skipMisfits">
    /// Count what never was a code of the format, and go on. A code that lost its leading zeros is excluded.
    /// </param>
    public ExcludeReport ExcludeCodes(IEnumerable<string> codes, bool skipMisfits = false) =>
        Exclusion(codes, skipMisfits, dryRun: false);

    /// <summary>A dry run of <see cref="ExcludeCodes"/>, which changes nothing.</summary>
    public ExcludeReport PreviewExcludeCodes(IEnumerable<string> codes, bool skipMisfits = false) =>
        Exclusion(codes, skipMisfits, dryRun: true);

    /// <summary>Gives your word that these codes are free, for their numbers to be drawn again.</summary>
    /// <inheritdoc cref="Release"/>
    public void ReleaseCodes(IEnumerable<string> codes) =>
        Open.CallWithList("pool.release", Request.ListOf(codes), [("codes", true)]);

    /// <summary>Where a code's number stands in the pool.</summary>
    public ValueLocation LocateCode(string code) =>
        ValueLocation.Of(Open.Call("pool.locate", [("code", Required(code))]));

    ExcludeReport Exclusion(IEnumerable<string> codes, bool skipMisfits, bool dryRun)
    {
        var list = Request.ListOf(skipMisfits ? codes.Select(code => code ?? "") : codes);
        Member[] request = { ("codes", true), ("skip_misfits", skipMisfits), ("dry_run", dryRun) };
        return ExcludeReport.Of(Open.CallWithList("pool.exclude", list, request));
    }

    static string[] WriteAll(CodeFormat format, long[] values) => Array.ConvertAll(values, format.Write);
}

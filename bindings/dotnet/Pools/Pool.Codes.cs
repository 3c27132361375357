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
    /// <param name="advance">Repairs an old backup.</param>
    /// <param name="force">Advance even to codes that the pool does not seem to have issued.</param>
    /// <param name="dryRun">Only report.</param>
    public CodeExclusion ExcludeCodes(
        IEnumerable<string> codes, bool skipMisfits = false, bool advance = false, bool force = false,
        bool dryRun = false)
    {
        var values = ReadAll(codes, skipMisfits, out var misfits);
        var found = RunExclusion(values, new ExcludeOptions { Advance = advance, Force = force, DryRun = dryRun });
        return new CodeExclusion(found.Report, misfits, found.Strays, [.. found.StrayValues.Select(NameOf)]);
    }

    /// <summary>Gives your word that these codes are free, for their numbers to be drawn again.</summary>
    /// <inheritdoc cref="Release(ReadOnlySpan{long})"/>
    public void ReleaseCodes(IEnumerable<string> codes) => RunRelease(ReadAll(codes, skipMisfits: false, out _));

    /// <summary>Where a code's number stands in the pool.</summary>
    public ValueLocation LocateCode(string code) => RunLocate(Codes.Read(code));

    static string[] WriteAll(CodeFormat format, long[] values) => Array.ConvertAll(values, format.Write);

    long[] ReadAll(IEnumerable<string> codes, bool skipMisfits, out long misfits)
    {
        var format = Codes;
        List<long> values = [];
        misfits = 0;
        foreach (var code in codes)
        {
            try
            {
                if ((skipMisfits ? format.Recover(code) : format.Read(code)) is long value)
                    values.Add(value);
                else
                    misfits++;
            }
            catch (IdmintException error)
            {
                // The library does not quote a secret code, so only its place can say which it is.
                throw new IdmintException(error.Status, $"item {values.Count + misfits + 1}: {error.Message}");
            }
        }
        return [.. values];
    }

    unsafe string NameOf(long value)
    {
        var name = stackalloc byte[CodeSize];
        return Text(idmint_pool_name_value(Open, value, name));
    }

    // 40712846 could be a code with a check digit or a code's number, and excluding the wrong one protects nothing.
    void RefuseIfCodes(string instead)
    {
        if (Format != null)
            throw new IdmintException(IdmintStatus.Invalid, $"pool '{Name}' issues codes: pass them to {instead}");
    }
}

using System.Diagnostics.CodeAnalysis;
using System.Text;

namespace Idmint;

/// <summary>Turns numbers into codes such as <c>INV-630021</c>. Threads may share it.</summary>
/// <remarks>Reading ignores case, white space and delimiters.</remarks>
public sealed unsafe class CodeFormat : IDisposable
{
    readonly Handle handle = new();
    readonly bool isShared;

    /// <param name="text">A pattern and settings, such as <c>GIFT-****-????,check</c>.</param>
    public CodeFormat(string text) : this(text, isShared: false)
    {
    }

    internal CodeFormat(string text, bool isShared)
    {
        var info = handle.Open(Kind.CodeFormat, "code_format.open", [("format", Required(text))]);
        (Text, Alphabet, this.isShared) = (text, info["alphabet"].Text, isShared);
        (Length, Capacity, Variants) = ((int)info["length"].Number, info["capacity"].Number, info["variants"].Real);
    }

    /// <summary>The format, as it was given.</summary>
    public string Text { get; }

    /// <summary>The alphabet, as it is printed.</summary>
    public string Alphabet { get; }

    /// <summary>The characters in a code, with its delimiters and check.</summary>
    public int Length { get; }

    /// <summary>Its codes hold the numbers from 0 to one less than this.</summary>
    public long Capacity { get; }

    /// <summary>The codes that each number has through its <c>?</c> places; 1 with none.</summary>
    public double Variants { get; }

    /// <summary>A number's code, with new random characters each time.</summary>
    public string Write(long number)
    {
        Error error;
        var code = stackalloc byte[CodeSize];
        Check(idmint_code_write(handle, number, code, CodeSize, &error), &error);
        return Conversions.Text(code);
    }

    /// <summary>A number's code, in a format that prints a date.</summary>
    public string Write(long number, DateOnly date) =>
        handle.Call("code_format.write", [("value", number), ("date", date)])["text"].Text;

    /// <summary>The date in a code, with 1 for a month or a day that the format does not print.</summary>
    public DateOnly? ReadDate(string code) =>
        handle.Call("code_format.date", [("code", Required(code))])["date"].IfAny?.Date;

    /// <summary>The number in a code.</summary>
    /// <remarks>The <c>?</c> places are no part of it: compare secret codes by <see cref="Normalize"/>.</remarks>
    public long Read(string code)
    {
        Error error;
        var text = Encoding.UTF8.GetBytes(code);
        Check(idmint_code_read(handle, text, text.Length, out var number, &error), &error);
        return number;
    }

    /// <summary>As <see cref="Read"/>, but gives false for text that is not a code.</summary>
    public bool TryRead([NotNullWhen(true)] string? code, out long number)
    {
        var text = Encoding.UTF8.GetBytes(code ?? "");
        var isCode = idmint_code_read(handle, text, text.Length, out var found, null) == 0;
        number = isCode ? found : 0;
        return isCode;
    }

    /// <summary>The code as it was first written.</summary>
    public string Normalize(string code)
    {
        Error error;
        var text = Encoding.UTF8.GetBytes(code);
        var normal = stackalloc byte[CodeSize];
        Check(idmint_code_normalize(handle, text, text.Length, normal, CodeSize, &error), &error);
        return Conversions.Text(normal);
    }

    /// <summary>As <see cref="Normalize"/>, but gives false for text that is not a code.</summary>
    public bool TryNormalize([NotNullWhen(true)] string? code, [NotNullWhen(true)] out string? normal)
    {
        normal = TryRead(code, out _) ? Normalize(code) : null;
        return normal != null;
    }

    /// <inheritdoc cref="Text"/>
    public override string ToString() => Text;

    /// <summary>Frees the format, once no call is using it. A pool's format is left to the collector.</summary>
    public void Dispose()
    {
        if (!isShared)
            handle.Dispose();
    }
}

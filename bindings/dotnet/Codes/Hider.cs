using System.Diagnostics.CodeAnalysis;
using System.Text;

namespace Idmint;

/// <summary>Shows a row's integer key as a code, and back. Threads may share it.</summary>
/// <remarks>It needs no store, and is no access check.</remarks>
public sealed unsafe class Hider : IDisposable
{
    readonly Handle handle = new();

    /// <param name="format">A code format with no <c>?</c>, such as <c>cus_********,lower,check</c>.</param>
    /// <param name="key">16 secret bytes, as from <see cref="Permutation.NewKey"/>.</param>
    public Hider(string format, ReadOnlySpan<byte> key) =>
        handle.Open(Kind.Hider, "hider.open", [("format", Required(format))], CheckKey(key));

    /// <summary>The one code of a number from 0 to the format's capacity less one.</summary>
    public string Hide(long number)
    {
        Error error;
        var code = stackalloc byte[CodeSize];
        Check(idmint_hide(handle, number, code, CodeSize, &error), &error);
        return Text(code);
    }

    /// <summary>The number that a code hides. It ignores case, white space and delimiters.</summary>
    public long Reveal(string code)
    {
        Error error;
        var text = Encoding.UTF8.GetBytes(code);
        Check(idmint_reveal(handle, text, text.Length, out var number, &error), &error);
        return number;
    }

    /// <summary>As <see cref="Reveal"/>, but gives false for text that is not a code of the format.</summary>
    public bool TryReveal([NotNullWhen(true)] string? code, out long number)
    {
        var text = Encoding.UTF8.GetBytes(code ?? "");
        var isCode = idmint_reveal(handle, text, text.Length, out var found, null) == 0;
        number = isCode ? found : 0;
        return isCode;
    }

    /// <summary>Wipes the library's copy of the key, once no call is using it.</summary>
    public void Dispose() => handle.Dispose();
}

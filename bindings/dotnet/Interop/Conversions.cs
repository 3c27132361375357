using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Idmint.Interop;

/// <summary>Arguments on their way to the library, and results on their way back.</summary>
static unsafe class Conversions
{
    public const int IdSize = 65; // IDMINT_ID_SIZE
    public const int TextSize = 768; // IDMINT_WORDS_SIZE, the longest result
    public const int CodeSize = 129; // IDMINT_CODE_SIZE
    public const int KeySize = 16;

    public static void Check(int status, Error* error)
    {
        if (status != 0)
            Fail(error);
    }

    static void Fail(Error* error) => throw new IdmintException(error->Status, Text(error->Message));

    public static string Text(byte* text) => Marshal.PtrToStringUTF8((nint)text)!;

    /// <summary>Rounds up, because the library takes zero for the default.</summary>
    public static long Milliseconds(TimeSpan span, [CallerArgumentExpression(nameof(span))] string? name = null)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(span, TimeSpan.Zero, name);
        return (long)Math.Ceiling(span.TotalMilliseconds);
    }

    public static ReadOnlySpan<byte> CheckKey(ReadOnlySpan<byte> key) => key.Length == KeySize
        ? key
        : throw new ArgumentException($"a key has {KeySize} bytes, not {key.Length}", nameof(key));

    /// <summary>In a request, null would mean that the member is absent.</summary>
    public static string Required(string text, [CallerArgumentExpression(nameof(text))] string? name = null) =>
        text ?? throw new ArgumentNullException(name);
}

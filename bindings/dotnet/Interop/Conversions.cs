using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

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

    public static string? TextUnlessEmpty(byte* text) => *text == 0 ? null : Text(text);

    /// <summary>The library would take a NUL for the end of the text.</summary>
    public static string? Whole(string? text) => text?.Contains('\0') == true
        ? throw new IdmintException(IdmintStatus.Invalid, "a name, layout, format or path cannot hold a NUL")
        : text;

    /// <summary>Rounds up, because the library takes zero for the default.</summary>
    public static long Milliseconds(TimeSpan span, [CallerArgumentExpression(nameof(span))] string? name = null)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(span, TimeSpan.Zero, name);
        return (long)Math.Ceiling(span.TotalMilliseconds);
    }

    public static void CheckKey(ReadOnlySpan<byte> key)
    {
        if (key.Length != KeySize)
            throw new ArgumentException($"a key has {KeySize} bytes, not {key.Length}", nameof(key));
    }

    /// <summary>A string for an options struct.</summary>
    public readonly struct Utf8String(string? text) : IDisposable
    {
        public byte* Pointer { get; } = Utf8StringMarshaller.ConvertToUnmanaged(Whole(text));

        public void Dispose() => Utf8StringMarshaller.Free(Pointer);
    }
}

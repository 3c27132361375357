using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

// Structs cross as they lie in memory, and a bool in one is a byte, as in C.
[assembly: DisableRuntimeMarshalling]
// Buffers on the stack are for the library to fill.
[module: SkipLocalsInit]

namespace Idmint.Interop;

/// <summary>The functions of idmint.h. Any of them may wait, so none suppresses the GC transition.</summary>
static unsafe partial class Native
{
    // With "lib" on Windows too, where idmint.dll and this assembly's Idmint.dll would be one file.
    const string Library = "libidmint";
    const StringMarshalling Utf8 = StringMarshalling.Utf8;

    [LibraryImport(Library)]
    public static partial nint idmint_handle_new(nint parent);
    [LibraryImport(Library)]
    public static partial void idmint_handle_release(nint handle);
    [LibraryImport(Library)]
    public static partial nint idmint_handle_object(nint handle, Kind kind);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_call(
        nint handle, string operation, ReadOnlySpan<byte> request, Exchange* exchange, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_exchange_clear(Exchange* exchange);
    [LibraryImport(Library)]
    public static partial ulong idmint_ticket();
    [LibraryImport(Library)]
    public static partial int idmint_handle_draw(
        nint pool, Span<long> values, nint count, Exchange* exchange, Error* error);

    // Typed, because a program makes these calls for every row, or because a reply would leave copies of a key.
    [LibraryImport(Library)]
    public static partial int idmint_parse(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, Fields* fields, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_format(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, string? delimiter, byte* result, nint size,
        Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_backfill(
        SafeHandle layout, Instant time, long key, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_to_uuid(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_from_uuid(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_new(SafeHandle generator, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_new_many(
        SafeHandle generator, Span<byte> ids, nint size, nint count, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_new_at(SafeHandle generator, Instant time, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_new_many_at(
        SafeHandle generator, Instant time, Span<byte> ids, nint size, long total, long first, nint count,
        Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_key_new(Span<byte> key, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_value(
        SafeHandle permutation, long index, out long value, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_index(
        SafeHandle permutation, long value, out long index, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_values(
        SafeHandle permutation, ReadOnlySpan<long> indices, nint count, Span<long> values, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_indices(
        SafeHandle permutation, ReadOnlySpan<long> values, nint count, Span<long> indices, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_run(
        SafeHandle permutation, long first, nint count, Span<long> values, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_write(SafeHandle format, long value, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_read(
        SafeHandle format, ReadOnlySpan<byte> text, nint length, out long value, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_normalize(
        SafeHandle format, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_hide(SafeHandle hider, long number, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_reveal(
        SafeHandle hider, ReadOnlySpan<byte> text, nint length, out long number, Error* error);
    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool idmint_try_draw(SafeHandle pool, out long value);
}

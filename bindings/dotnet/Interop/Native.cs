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
    public static partial void idmint_after_snapshot();

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_layout_open(out nint layout, string? text, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_layout_close(nint layout);
    [LibraryImport(Library)]
    public static partial nint idmint_layout_length(SafeHandle layout);
    [LibraryImport(Library)]
    public static partial void idmint_layout_describe(SafeHandle layout, LayoutInfo* info);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_host_code(
        SafeHandle layout, string? hostname, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_parse(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, Fields* fields, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_compose(SafeHandle layout, Fields* fields, byte* result, nint size, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_format(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, string? delimiter, byte* result, nint size,
        Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_floor(SafeHandle layout, Instant time, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_bounds(
        SafeHandle layout, Instant from, Instant to, byte* low, byte* high, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_backfill(
        SafeHandle layout, Instant time, long key, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_to_words(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool idmint_fits_uuid(SafeHandle layout);
    [LibraryImport(Library)]
    public static partial int idmint_to_uuid(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_from_uuid(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_candidates(
        SafeHandle layout, ReadOnlySpan<byte> text, nint length, Instant* latest, Span<byte> ids, nint most,
        out nint count, Error* error);

    [LibraryImport(Library)]
    public static partial int idmint_generator_open(out nint generator, GeneratorOptions* options, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_generator_close(nint generator);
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
    public static partial int idmint_generator_state(SafeHandle generator, StateInfo* info, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_state_reset(GeneratorOptions* options, out nint count, Error* error);

    [LibraryImport(Library)]
    public static partial int idmint_key_new(Span<byte> key, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_permutation_open(
        out nint permutation, ReadOnlySpan<byte> key, long min, long max, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_permutation_close(nint permutation);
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

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_code_format_open(out nint format, string? text, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_code_format_close(nint format);
    [LibraryImport(Library)]
    public static partial void idmint_code_format_describe(nint format, CodeFormatInfo* info);
    [LibraryImport(Library)]
    public static partial int idmint_code_write(SafeHandle format, long value, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_read(
        SafeHandle format, ReadOnlySpan<byte> text, nint length, out long value, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_recover(
        SafeHandle format, ReadOnlySpan<byte> text, nint length, out long value, out Recovery found, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_code_normalize(
        SafeHandle format, ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_hider_open(out nint hider, string? format, ReadOnlySpan<byte> key, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_hider_close(nint hider);
    [LibraryImport(Library)]
    public static partial int idmint_hide(SafeHandle hider, long number, byte* result, nint size, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_reveal(
        SafeHandle hider, ReadOnlySpan<byte> text, nint length, out long number, Error* error);

    [LibraryImport(Library)]
    public static partial int idmint_store_open(out nint store, StoreOptions* options, Error* error);
    [LibraryImport(Library)]
    public static partial void idmint_store_close(nint store);
    [LibraryImport(Library)]
    public static partial int idmint_store_upgrade(
        SafeHandle store, [MarshalAs(UnmanagedType.U1)] bool dryRun, UpgradeInfo* info, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_pool_create(
        SafeHandle store, string? name, long min, long max, PoolSettings* settings, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_code_pool_create(
        SafeHandle store, string? name, string? format, ValueRange* range, PoolSettings* settings, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_pool_drop(SafeHandle store, string? name, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_list(
        SafeHandle store, delegate* unmanaged<nint, byte*, void> visit, nint context, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_pool_dump(
        SafeHandle store, string? name, [MarshalAs(UnmanagedType.U1)] bool retire,
        delegate* unmanaged<nint, byte*, nint, byte> write, nint context, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_restore(
        SafeHandle store, delegate* unmanaged<nint, byte*, nint, nint> read, nint context, RestoreInfo* info,
        Error* error);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_pool_open(
        out nint pool, SafeHandle store, string? name, PoolOptions* options, Error* error);
    [LibraryImport(Library)]
    public static partial nint idmint_pool_format(nint pool);
    [LibraryImport(Library)]
    public static partial byte* idmint_pool_name_value(SafeHandle pool, long value, byte* result);
    [LibraryImport(Library)]
    public static partial int idmint_pool_give_back(SafeHandle pool, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_give_back(nint pool, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_close(nint pool, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_draw(SafeHandle pool, out long value, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_draw_many(SafeHandle pool, Span<long> values, nint count, Error* error);
    [LibraryImport(Library)]
    [return: MarshalAs(UnmanagedType.U1)]
    public static partial bool idmint_try_draw(SafeHandle pool, out long value);
    [LibraryImport(Library)]
    public static partial int idmint_batch_open(out nint batch, SafeHandle pool, long count, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_batch_read(nint batch, Span<long> values, nint count, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_batch_close(nint batch, long used, Error* error);

    [LibraryImport(Library)]
    public static partial int idmint_pool_status(SafeHandle pool, PoolInfo* info, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_configure(SafeHandle pool, PoolSettings* settings, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_extend(SafeHandle pool, long min, long max, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_extend_to(SafeHandle pool, long max, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_exclude(
        SafeHandle pool, ReadOnlySpan<long> values, nint count, ExcludeOptions* options, ExcludeInfo* info,
        Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_release(SafeHandle pool, ReadOnlySpan<long> values, nint count, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_locate(SafeHandle pool, long value, LocationInfo* info, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_pool_export(
        SafeHandle pool, long count, ExportOptions* options, delegate* unmanaged<nint, byte*, nint, byte> write,
        nint context, Error* error);

    [LibraryImport(Library)]
    public static partial int idmint_host_claim(SafeHandle store, ClaimOptions* options, ClaimInfo* info, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_host_release(SafeHandle store, ClaimOptions* options, Error* error);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    public static partial int idmint_host_revoke(
        SafeHandle store, ClaimOptions* options, string? hostCode, ClaimInfo* info, Error* error);
    [LibraryImport(Library)]
    public static partial int idmint_host_list(
        SafeHandle store, ClaimOptions* options, delegate* unmanaged<nint, ClaimInfo*, void> visit, nint context,
        Error* error);
}

namespace Idmint;

/// <summary>The order in which a pool with the same key and range issues its values. Threads may share it.</summary>
/// <remarks>Indices count from 0.</remarks>
public sealed unsafe class Permutation : IDisposable
{
    readonly Handle handle = new();

    /// <summary>The order of <c>min</c> to <c>max</c>, both included, under a key of 16 bytes.</summary>
    public Permutation(ReadOnlySpan<byte> key, long min, long max) =>
        handle.Open(Kind.Permutation, "permutation.open", [("min", min), ("max", max)], CheckKey(key));

    /// <summary>A fresh key from the operating system.</summary>
    public static byte[] NewKey()
    {
        Error error;
        var key = new byte[KeySize];
        Check(idmint_key_new(key, &error), &error);
        return key;
    }

    /// <summary>The value at an index.</summary>
    public long ValueAt(long index)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        Error error;
        Check(idmint_permutation_value(handle, index, out var value, &error), &error);
        return value;
    }

    /// <summary>The index of a value.</summary>
    public long IndexOf(long value)
    {
        Error error;
        Check(idmint_permutation_index(handle, value, out var index, &error), &error);
        return index;
    }

    /// <summary>The values at many indices, which is several times as fast as one by one.</summary>
    public long[] ValuesAt(ReadOnlySpan<long> indices)
    {
        Error error;
        var values = new long[indices.Length];
        Check(idmint_permutation_values(handle, indices, indices.Length, values, &error), &error);
        return values;
    }

    /// <summary>The indices of many values.</summary>
    public long[] IndicesOf(ReadOnlySpan<long> values)
    {
        Error error;
        var indices = new long[values.Length];
        Check(idmint_permutation_indices(handle, values, values.Length, indices, &error), &error);
        return indices;
    }

    /// <summary>Fills a span with the values at the indices from <c>first</c> on.</summary>
    public void Fill(long first, Span<long> values)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(first);
        Error error;
        Check(idmint_permutation_run(handle, first, values.Length, values, &error), &error);
    }

    /// <summary>Wipes the library's copy of the key, once no call is using it.</summary>
    public void Dispose() => handle.Dispose();
}

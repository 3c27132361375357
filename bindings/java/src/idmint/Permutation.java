package idmint;

/** The order in which a pool with this key issues a range. Indices count from 0. Threads may share it. */
public final class Permutation {
    private final Handle handle = new Handle(null, false);

    /** The key has 16 bytes, and both ends are included. */
    public Permutation(byte[] key, long min, long max) {
        handle.call("permutation.open", "key", key, "min", min, "max", max);
    }

    /** The value at each index. */
    public long[] valuesAt(long... indices) {
        return handle.permuted(Handle.VALUE_AT, indices);
    }

    /** The index of each value. */
    public long[] indicesOf(long... values) {
        return handle.permuted(Handle.INDEX_OF, values);
    }
}

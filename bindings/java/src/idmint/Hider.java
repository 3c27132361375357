package idmint;

/** Shows a row's integer key as a code, and back. It needs no store, and is no access check. Threads may share it. */
public final class Hider {
    private final Handle handle = new Handle(null, false);
    private final int length;

    /** A code format with no {@code ?}, such as {@code cus_********,lower,check}, and 16 secret bytes. */
    public Hider(String format, byte[] key) {
        handle.call("hider.open", "format", format, "key", key);
        length = new CodeFormat(format).length();
    }

    /** The one code of a number from 0 to the format's capacity less one. */
    public String hide(long number) {
        return handle.text(Handle.HIDE, number, null, length);
    }

    /** The number that a code hides. It ignores case, white space and delimiters. */
    public long reveal(String code) {
        return handle.number(Handle.REVEAL, code);
    }
}

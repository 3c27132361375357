package idmint;

/** A failure that the library reported, with its message. */
public final class IdmintException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure, in the order of C's {@code idmint_status}. */
    public enum Status {
        /** A bad argument, layout, name or time. */
        INVALID,
        /** The text is not an ID of this layout. */
        BAD_ID,
        /** A time, key or value does not fit. */
        OUT_OF_RANGE,
        /** Too few values, or no host code, left. */
        EXHAUSTED,
        /** There is no such pool, claim or store. */
        NOT_FOUND,
        /** The name is taken. */
        EXISTS,
        /** Doing it could issue something twice. */
        REFUSED,
        /** A state file, store or dump is not what idmint wrote. */
        DAMAGED,
        /** It was written by a later release. */
        TOO_NEW,
        /** The store is busy or out of reach. Any call but a release may be tried again. */
        UNAVAILABLE,
        /** The operating system or the store refused. */
        SYSTEM,
        /** The library ran out of memory. */
        NO_MEMORY,
        /** The text is not a code of the format. */
        BAD_CODE
    }

    private final Status status;

    IdmintException(Status status, String message, Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    IdmintException(int status, String message) {
        this(Status.values()[status - 1], message, null);
    }

    /** The kind of failure. */
    public Status status() {
        return status;
    }
}

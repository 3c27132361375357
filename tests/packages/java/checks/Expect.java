package checks;

import idmint.IdmintException;
import java.util.Objects;

/** Assertions. */
public final class Expect {
    /** What may fail. */
    public interface Action {
        void run() throws Exception;
    }

    private Expect() { }

    public static void equal(Object expected, Object found) {
        if (!Objects.deepEquals(expected, found)) {
            throw new AssertionError("expected " + expected + ", found " + found);
        }
    }

    public static void fails(IdmintException.Status status, String words, Action action) {
        equal(status, fails(IdmintException.class, words, action).status());
    }

    /** The words may be in the message of any cause. */
    public static <T extends Exception> T fails(Class<T> type, String words, Action action) {
        try {
            action.run();
        } catch (Exception failure) {
            for (Throwable cause = failure; cause != null && type.isInstance(failure); cause = cause.getCause()) {
                if (String.valueOf(cause.getMessage()).contains(words)) {
                    return type.cast(failure);
                }
            }
            throw new AssertionError("expected " + type + " with: " + words, failure);
        }
        throw new AssertionError("expected a failure with: " + words);
    }
}

package idmint;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The optional members of a request. One that is null or not given has its default. */
abstract class Options<S> {
    private final Map<String, Object> members = new HashMap<>();

    @SuppressWarnings("unchecked") // S is the subclass
    final S with(String name, Object value) {
        members.put(name, value);
        return (S) this;
    }

    final Map<String, Object> members() {
        return members;
    }

    static int requireCount(int count) {
        if (count < 0) {
            throw new IdmintException(IdmintException.Status.INVALID, "a count cannot be negative: " + count, null);
        }
        return count;
    }

    /** Rounded up, since to the library 0 means the default. */
    static Long milliseconds(Duration span) {
        return span == null ? null : span.plusNanos(span.isNegative() ? -999_999 : 999_999).toMillis();
    }
}

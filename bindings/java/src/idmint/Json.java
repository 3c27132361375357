package idmint;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** Writes the library's requests and reads its replies. It trusts those, so it is no parser for other JSON. */
final class Json {
    private final String text;
    private int place;

    private Json(String text) {
        this.text = text;
    }

    /** Members are names and values in turn. A map in place of a name gives all that it holds. */
    static byte[] request(Object... members) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (int i = 0; i < members.length; i++) {
            if (members[i] instanceof Map<?, ?> options) {
                options.forEach((name, value) -> object.add(write(name) + ":" + write(value)));
            } else {
                object.add(write(members[i]) + ":" + write(members[++i]));
            }
        }
        return object.toString().getBytes(StandardCharsets.UTF_8);
    }

    static String write(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        String plain = value instanceof byte[] key ? HexFormat.of().formatHex(key) : value.toString();
        StringBuilder quoted = new StringBuilder("\"");
        for (char each : plain.toCharArray()) {
            // Encoding would turn half a surrogate pair into '?'. This way the library refuses it.
            if (each < ' ' || each == '"' || each == '\\' || Character.isSurrogate(each)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(each));
            } else {
                quoted.append(each);
            }
        }
        return quoted.append('"').toString();
    }

    /** Objects become maps, arrays lists, and everything else but null its text. */
    static Map<?, ?> read(String reply) {
        return (Map<?, ?>) new Json(reply).value();
    }

    static <T> T as(Class<T> type, Object value) {
        return type.cast(convert(type, value));
    }

    static <T> List<T> listOf(Class<T> type, Object list) {
        return list == null ? List.of() : ((List<?>) list).stream().map(item -> as(type, item)).toList();
    }

    private static Object convert(Type wanted, Object value) {
        if (wanted instanceof ParameterizedType list) {
            return listOf((Class<?>) list.getActualTypeArguments()[0], value);
        }
        Class<?> type = (Class<?>) wanted;
        if (value == null && !type.isPrimitive()) {
            return null;
        }
        if (value instanceof Map<?, ?> members) {
            return recordOf(type, members);
        }
        String word = value == null ? "0" : (String) value;
        return switch (type.getSimpleName()) {
            case "String" -> word;
            case "long", "Long" -> Long.valueOf(word);
            case "Double" -> Double.valueOf(word);
            case "boolean" -> Boolean.valueOf(word);
            case "Instant" -> Instant.parse(word);
            case "LocalDate" -> LocalDate.parse(word);
            default -> Arrays.stream(type.getEnumConstants())
                    .filter(constant -> constant.toString().equalsIgnoreCase(word)).findAny().orElseThrow();
        };
    }

    /** A component such as warnBelow takes the member warn_below. */
    private static Object recordOf(Class<?> type, Map<?, ?> members) {
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            String name = component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
            values.add(convert(component.getGenericType(), members.get(name)));
        }
        try {
            return type.getConstructors()[0].newInstance(values.toArray());
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private Object value() {
        if (skip('{')) {
            Map<Object, Object> members = new HashMap<>();
            for (; !skip('}'); skip(',')) {
                Object name = value();
                skip(':');
                members.put(name, value());
            }
            return members;
        }
        if (skip('[')) {
            List<Object> items = new ArrayList<>();
            for (; !skip(']'); skip(',')) {
                items.add(value());
            }
            return items;
        }
        boolean isQuoted = skip('"');
        StringBuilder word = new StringBuilder();
        while (isQuoted ? !skip('"') : ",]}".indexOf(text.charAt(place)) < 0) {
            boolean isEscape = text.charAt(place) == '\\';
            word.append(isEscape ? (char) HexFormat.fromHexDigits(text, place + 2, place + 6) : text.charAt(place));
            place += isEscape ? 6 : 1;
        }
        return !isQuoted && "null".contentEquals(word) ? null : word.toString();
    }

    private boolean skip(char expected) {
        boolean isThere = text.charAt(place) == expected;
        place += isThere ? 1 : 0;
        return isThere;
    }
}

package checks;

import idmint.IdmintException;
import idmint.Pool;
import idmint.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Speaks the protocol of tests/behaviours/tool_library.c, through the package. */
public final class Behaviours {
    private final List<String> words;
    private final Map<String, String> named = new HashMap<>();
    private final long[] numbers;

    private Behaviours(List<String> given) {
        words = new ArrayList<>(given);
        while (!words.isEmpty() && words.get(words.size() - 1).matches("(?s)(scope|scoped|date)=.*")) {
            String[] pair = words.remove(words.size() - 1).split("=", 2);
            named.put(pair[0], pair[1]);
        }
        numbers = words.stream().mapToLong(word -> word.matches("-?\\d{1,19}") ? Long.parseLong(word) : 0).toArray();
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Store store = new Store(arguments[0], Duration.ofMinutes(2))) {
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                List<String> all = List.of(line.split("\t", -1));
                String answer;
                try {
                    answer = "ok " + new Behaviours(all.subList(2, all.size())).obey(store, all.get(0), all.get(1));
                } catch (IdmintException error) {
                    answer = "error " + (error.status().ordinal() + 1) + " " + error.getMessage();
                }
                System.out.write((answer + "\n").getBytes(StandardCharsets.UTF_8));
                System.out.flush();
            }
        }
    }

    private String obey(Store store, String verb, String name) {
        if (verb.equals("create")) {
            return done(() -> create(store, name));
        } else if (verb.equals("drop") || verb.equals("forget")) {
            return done(verb.equals("drop") ? () -> store.dropPool(name) : () -> store.forgetPool(name));
        }
        try (Pool whole = store.openPool(name, 1)) {
            Pool pool = whole.scope(named.get("scope"));
            return obey(named.containsKey("date") ? pool.on(LocalDate.parse(named.get("date"))) : pool, verb);
        }
    }

    private String obey(Pool pool, String verb) {
        boolean flag = numbers.length > 0 && numbers[0] != 0;
        Pool.Exclusion how = new Pool.Exclusion();
        return switch (verb) {
            case "draw" -> join(Arrays.stream(pool.drawMany((int) numbers[0])).boxed());
            case "draw_code" -> join(pool.drawCodes((int) numbers[0]).stream());
            case "scopes" -> join(pool.scopes(flag).stream().map(one -> Objects.toString(one.scope(), "") + "/"
                    + Objects.toString(one.date(), "") + "/" + one.remaining() + "/" + bit(one.low())));
            case "drop_scope" -> done(flag ? pool::forgetScope : pool::dropScope);
            case "watch" -> watch(pool);
            case "status" -> show(pool.status());
            case "setback" -> done(pool::declareSetback);
            case "configure" -> done(() -> pool.configure(numbers[4] != 0 ? settings(0).neverGrows() : settings(0)));
            case "extend" -> done(numbers.length == 2 ? () -> pool.extend(numbers[0], numbers[1])
                    : () -> pool.extend(numbers[0]));
            case "exclude" -> show(pool.exclude(Arrays.copyOfRange(numbers, 1, numbers.length), flag ? how.dryRun() : how));
            case "exclude_codes" -> show(pool.excludeCodes(words.subList(1, words.size()), flag ? how.skipMisfits() : how));
            case "release" -> done(() -> pool.release(numbers));
            case "release_code" -> done(() -> pool.releaseCodes(words));
            case "locate" -> show(pool.locate(numbers[0]));
            case "locate_code" -> show(pool.locateCode(words.get(0)));
            default -> throw new IllegalArgumentException(verb);
        };
    }

    private void create(Store store, String name) {
        Pool.Settings settings = settings(4).key(words.get(3).equals("-") ? null : HexFormat.of().parseHex(words.get(3)));
        if ("1".equals(named.get("scoped"))) {
            settings.scoped();
        }
        if (words.get(2).equals("-")) {
            store.createPool(name, numbers[0], numbers[1], settings);
        } else {
            store.createCodePool(name, words.get(2),
                    words.get(1).equals("-") ? settings : settings.range(numbers[0], numbers[1]));
        }
    }

    private Pool.Settings settings(int first) {
        Pool.Settings settings = new Pool.Settings();
        if (numbers[first] != 0 || numbers[first + 1] != 0) {
            settings.warnBelow(numbers[first]);
        }
        return numbers[first + 2] != 0 ? settings.growTo(numbers[first + 3]) : settings;
    }

    private String watch(Pool pool) {
        List<Long> heard = new ArrayList<>();
        pool.onLow(low -> heard.add(low.left()));
        for (int i = 0; i < numbers[0]; i++) {
            pool.draw();
        }
        return join(heard.stream());
    }

    private static String show(Pool.Status pool) {
        return String.format("size=%d used=%d excluded=%d returned=%d remaining=%d released=%d outside=%d room=%d "
                + "warn_below=%d low=%d retired=%d grow_to=%s setbacks=%d setback_cause=%d scoped=%d scopes=%d ranges=%s",
                pool.size(), pool.used(), pool.excluded(), pool.returned(), pool.remaining(), pool.released(),
                pool.outside(), pool.room(), pool.warnBelow(), bit(pool.low()), bit(pool.retired()),
                Objects.toString(pool.growTo(), "off"), pool.setbacks(),
                pool.setbackCause() == null ? 0 : pool.setbackCause().ordinal() + 1, bit(pool.scoped()), pool.scopes(),
                join(pool.ranges().stream().map(range -> range.min() + ".." + range.max())).replace(' ', ','));
    }

    private static String show(Pool.Excluded report) {
        return report.toString().replaceAll(".*\\[|[],]", "");
    }

    private static String show(Pool.Location found) {
        return found.state().name().toLowerCase(Locale.ROOT)
                + (found.position() == null ? "" : " position=" + found.position() + " reached=" + bit(found.reached()));
    }

    private static String join(Stream<?> items) {
        return items.map(String::valueOf).collect(Collectors.joining(" "));
    }

    private static String done(Runnable action) {
        action.run();
        return "";
    }

    private static int bit(boolean flag) {
        return flag ? 1 : 0;
    }
}

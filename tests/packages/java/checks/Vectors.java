package checks;

import static checks.Expect.equal;
import static checks.Expect.fails;

import idmint.CodeFormat;
import idmint.Hider;
import idmint.IdmintException;
import idmint.IdmintException.Status;
import idmint.Layout;
import idmint.Permutation;
import idmint.Pool;
import idmint.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Runs the vector files in the folder of the tests, and prints how many rows of each passed. */
public final class Vectors {
    private Vectors() { }

    public static void main(String[] arguments) throws IOException {
        Path tests = Path.of(arguments[0]);
        check(tests.resolve("id/vectors.tsv"), Vectors::id);
        check(tests.resolve("code/vectors.tsv"), row -> code(row, false));
        check(tests.resolve("code/dates.tsv"), row -> code(row, true));
        check(tests.resolve("shuffle/pool-permutation.tsv"), Vectors::order);
        check(tests.resolve("shuffle/scope-permutation.tsv"), Vectors::scope);
    }

    private static void check(Path file, Consumer<String[]> passes) throws IOException {
        String[] lines = Files.readString(file).split("\n");
        for (int i = 1; i < lines.length; i++) {
            try {
                passes.accept(lines[i].split("\t", -1));
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError(file + ": " + lines[i], failure);
            }
        }
        System.out.println(lines.length - 1);
    }

    private static void id(String[] row) {
        String text = row[2];
        Object result;
        try {
            Layout layout = new Layout(row[1]);
            result = switch (row[0]) {
                case "at" -> layout.backfill(Instant.parse(text), Long.parseUnsignedLong(row[3]));
                case "time" -> layout.parse(text).time();
                case "format" -> layout.format(text, "-");
                case "words" -> layout.toWords(text);
                case "to_uuid" -> layout.toUuid(text).toString();
                case "from_uuid" -> layout.fromUuid(UUID.fromString(
                        text.replaceAll("[-{} ]", "").replaceAll("^(.{8})(.{4})(.{4})(.{4})(.{12})$", "$1-$2-$3-$4-$5")));
                default -> throw new AssertionError(row[0]);
            };
        } catch (IdmintException | IllegalArgumentException refused) {
            result = "-";
        }
        equal(row[0].equals("time") && !row[4].equals("-") ? Instant.parse(row[4]) : row[4], result);
    }

    private static void code(String[] row, boolean isDated) {
        if (row[0].equals("bad_format")) {
            fails(Status.INVALID, row[5], () -> new CodeFormat(row[1]));
            return;
        }
        CodeFormat format = new CodeFormat(row[1]);
        long number = row[3].equals("-") ? 0 : Long.parseLong(row[3]);
        LocalDate date = isDated && !row[2].equals("-") ? LocalDate.parse(row[2]) : null;
        String text = row[4];
        switch (row[0]) {
            case "write" -> {
                equal(text, isDated ? format.write(number, date) : format.write(number));
                equal(number, format.read(text));
                equal(isDated ? LocalDate.parse(row[5]) : null, format.readDate(text));
            }
            case "read" -> {
                equal(number, format.read(text));
                equal(row[5], format.normalize(text));
                equal(date, format.readDate(text));
            }
            case "hide" -> {
                Hider hider = new Hider(row[1], HexFormat.of().parseHex(row[2]));
                equal(text, hider.hide(number));
                equal(number, hider.reveal(text));
            }
            case "range" -> fails(Status.OUT_OF_RANGE, "", () -> format.write(number));
            case "bad_code", "secret" -> fails(Status.BAD_CODE, row[5], () -> format.read(text));
            default -> {
                fails(Status.BAD_CODE, "", () -> format.read(text));
                recover(row);
            }
        }
    }

    private static void recover(String[] row) {
        try (Store store = new Store(":memory:")) {
            store.createCodePool("p", row[1]);
            Pool pool = store.openPool("p");
            Pool.Exclusion how = new Pool.Exclusion().skipMisfits();
            if (row[0].equals("lost")) {
                fails(Status.BAD_CODE, row[5], () -> pool.excludeCodes(List.of(row[4]), how));
            } else if (row[0].equals("misfit")) {
                equal(1L, pool.excludeCodes(List.of(row[4]), how).misfits());
            } else {
                equal("padded", row[0]);
                pool.excludeCodes(List.of(row[4]), how);
                equal(Pool.State.EXCLUDED, pool.locateCode(row[5]).state());
            }
        }
    }

    private static void order(String[] row) {
        Permutation order = new Permutation(HexFormat.of().parseHex(row[0]), Long.parseLong(row[1]), Long.parseLong(row[2]));
        long[] index = {Long.parseUnsignedLong(row[3])};
        long[] value = {Long.parseLong(row[4])};
        equal(value, order.valuesAt(index));
        equal(index, order.indicesOf(value));
    }

    /** Only a pool shows a scope's order. One with a date holds what fits 18 digits. */
    private static void scope(String[] row) {
        long min = Long.parseLong(row[3]);
        long max = Long.parseLong(row[4]);
        long value = Long.parseLong(row[6]);
        boolean isDated = !row[2].equals("0");
        try (Store store = new Store(":memory:")) {
            Pool.Settings settings = new Pool.Settings().key(HexFormat.of().parseHex(row[0]));
            if (!row[1].isEmpty()) {
                settings.scoped();
            }
            Expect.Action create = isDated
                    ? () -> store.createCodePool("p", "{yyyy}{mm}{dd}-" + "#".repeat(18), settings.range(min, max))
                    : () -> store.createPool("p", min, max, settings);
            if (isDated ? min < 0 || max >= 1_000_000_000_000_000_000L : max - min + 1 <= 0) {
                fails(IdmintException.class, "", create);
                return;
            }
            create.run();
            Pool pool = store.openPool("p").scope(row[1].isEmpty() ? null : row[1]);
            Pool.Location found = !isDated ? pool.locate(value) : pool.locateCode(pool.format().write(value,
                    LocalDate.parse("0".repeat(8 - row[2].length()) + row[2], DateTimeFormatter.BASIC_ISO_DATE)));
            equal(Long.parseLong(row[5]), found.position());
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }
}

package idmint;

import java.time.LocalDate;
import java.util.Map;

/** Turns numbers into codes and back. Reading ignores case, white space and delimiters. Threads may share it. */
public final class CodeFormat {
    private final Handle handle = new Handle(null, false);
    private final String text;
    private final Map<?, ?> facts;
    private final int length;

    /** A pattern and settings, such as {@code GIFT-****-????,check}. */
    public CodeFormat(String text) {
        this.text = text;
        facts = handle.call("code_format.open", "format", text);
        length = Integer.parseInt((String) facts.get("length"));
    }

    /** The characters in a code, with its delimiters and check. */
    public int length() {
        return length;
    }

    /** The alphabet, as it is printed. */
    public String alphabet() {
        return (String) facts.get("alphabet");
    }

    /** Its codes hold the numbers from 0 to one less than this. */
    public long capacity() {
        return Json.as(Long.class, facts.get("capacity"));
    }

    /** The codes that each number has through its {@code ?} places; 1 with none. */
    public double variants() {
        return Json.as(Double.class, facts.get("variants"));
    }

    /** A number's code, with new random characters each time. */
    public String write(long number) {
        return handle.text(Handle.WRITE, number, null, length);
    }

    /** A number's code, in a format that prints a date. */
    public String write(long number, LocalDate date) {
        return handle.textOf("code_format.write", "value", number, "date", date);
    }

    /** The number in a code. The {@code ?} places are no part of it: compare secret codes by {@link #normalize}. */
    public long read(String code) {
        return handle.number(Handle.READ, code);
    }

    /** The date in a code, with 1 for a month or a day that is not printed; null if the format has none. */
    public LocalDate readDate(String code) {
        return Json.as(LocalDate.class, handle.call("code_format.date", "code", code).get("date"));
    }

    /** The code as it was first written. */
    public String normalize(String code) {
        return handle.text(Handle.NORMALIZE, 0, code, length);
    }

    /** The format, as it was given. */
    @Override
    public String toString() {
        return text;
    }
}

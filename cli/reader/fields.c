#include "reader/fields.h"

#include "text/utf8.h"

#include <string.h>
#include <strings.h>

static size_t padding_at(const char *text, size_t room)
{
    if (room && (*text == ' ' || *text == '\t'))
        return 1;
    if (room >= 3 && memcmp(text, "\xE3\x80\x80", 3) == 0)
        return 3;
    return room >= 2 && memcmp(text, "\xC2\xA0", 2) == 0 ? 2 : 0;
}

slice trimmed(slice text)
{
    for (size_t size; (size = padding_at(text.text, text.length));)
        text = (slice){text.text + size, text.length - size};
    for (size_t size = 1; size <= 3 && size <= text.length; size++)
        if (padding_at(text.text + text.length - size, size) == size) {
            text.length -= size;
            size = 0;
        }
    return text;
}

reader_field narrowed(const reader_field *field, char room[NARROWED_SIZE])
{
    if (field->length >= NARROWED_SIZE || !memchr(field->text, 0xEF, field->length))
        return *field;
    size_t length = 0;
    for (size_t at = 0, start = 0; at < field->length; start = at) {
        uint32_t character = next_character(field->text, field->length, &at);
        if (character < 0x80)
            room[length++] = (char)character;
        else
            while (start < at)
                room[length++] = field->text[start++];
    }
    room[length] = '\0';
    return (reader_field){room, length, field->is_null};
}

bool text_is_secret;

shown_text shown(const char *text, size_t length)
{
    if (text_is_secret)
        return (shown_text){"..."};
    shown_text out = {""};
    size_t kept = length;
    if (length > sizeof out.text - sizeof "...") {
        kept = sizeof out.text - sizeof "...";
        while (kept && (text[kept] & 0xC0) == 0x80)
            kept--;
        memcpy(out.text + kept, "...", sizeof "...");
    }
    for (size_t i = 0; i < kept; i++)
        out.text[i] = (char)(text[i] == '\t' ? ' ' : (unsigned char)text[i] < ' ' ? '?' : text[i]);
    return out;
}

static bool is_null(const fields *row, const char *text, size_t length)
{
    return length == 0 || (length == 2 && memcmp(text, "\\N", 2) == 0) ||
           (length == 4 && !row->null_is_text && strncasecmp(text, "NULL", 4) == 0);
}

static bool is_enclosed(slice text, char mark)
{
    return text.length >= 2 && text.text[0] == mark && text.text[text.length - 1] == mark;
}

/* ="00123" keeps a spreadsheet from dropping the zeros. In a list of one column, the quotes that
 * CSV has doubled are still there. */
static slice without_formula(slice text)
{
    if (!text.length || text.text[0] != '=')
        return text;
    slice inner = {text.text + 1, text.length - 1};
    for (int i = 0; i < 2 && is_enclosed(inner, '"'); i++)
        inner = (slice){inner.text + 1, inner.length - 2};
    return inner.length + 1 == text.length || memchr(inner.text, '"', inner.length) ? text : inner;
}

static void add_field(fields *row, slice text)
{
    text = without_formula(trimmed(text));
    if (row->count == MOST_FIELDS || text.length >= sizeof row->text - row->used) {
        row->problem = "a row may have at most 16384 columns and take at most 16 MiB";
        return;
    }
    char *copy = memmove(row->text + row->used, text.text, text.length);
    copy[text.length] = '\0';
    row->used += text.length + 1;
    row->items[row->count++] = (reader_field){copy, text.length, is_null(row, copy, text.length)};
}

static slice unwrapped(slice text, char mark)
{
    slice bare = trimmed(text);
    return is_enclosed(bare, mark) ? (slice){bare.text + 1, bare.length - 2} : text;
}

/* A lone value may still have a spreadsheet's empty columns after it, quotes, a box, or only the
 * right side of one, as DBeaver draws it. */
static void take_whole(fields *row, slice line)
{
    line = trimmed(line);
    while (line.length && (line.text[line.length - 1] == ',' || line.text[line.length - 1] == ';'))
        line = trimmed((slice){line.text, line.length - 1});
    if (is_enclosed(line, '|'))
        line = unwrapped(line, '|');
    else if (line.length && line.text[line.length - 1] == '|')
        line.length--;
    add_field(row, unwrapped(line, '"'));
}

/* With `minds_quotes`, gives false at a field that starts with one. */
static bool split_plainly(fields *row, slice line, char separator, bool minds_quotes)
{
    for (const char *next = line.text, *end = next + line.length;;) {
        const char *stop = memchr(next, separator, (size_t)(end - next));
        slice field = trimmed((slice){next, (size_t)((stop ? stop : end) - next)});
        if (minds_quotes && field.length && field.text[0] == '"')
            return false;
        add_field(row, field);
        if (!stop)
            return true;
        next = stop + 1;
    }
}

static void split_within_border(fields *row, slice line)
{
    line = trimmed(line);
    bool has_border = starts_with(line, "|");
    if (has_border)
        line = (slice){line.text + 1, line.length - 1 - is_enclosed(line, '|')};
    split_plainly(row, line, '|', false);
    if (!has_border && row->count > 1)
        row->problem = "this row lacks the border that the first rows have; export as CSV";
}

typedef enum { BEFORE_FIELD, BARE, IN_QUOTES, AT_QUOTE, AFTER_QUOTES } csv_place;

/* The field that is being read grows in the row's own text, after those that are whole. */
typedef struct {
    csv_place place;
    size_t length;
} csv_field;

static void end_field(fields *row, csv_field *field, char separator)
{
    slice text = {row->text + row->used, field->length};
    /* Databases write tabs between bare fields, where two stray quotes would hide whole rows. */
    if (separator == '\t' && memchr(text.text, '\n', text.length) &&
        memchr(text.text, '\t', text.length))
        row->problem = "a quote here would join several rows into one; export as CSV";
    add_field(row, text);
    *field = (csv_field){BEFORE_FIELD, 0};
}

/* Gives false at a quote that is out of place. */
static bool read_csv_line(fields *row, csv_field *field, slice line, char separator)
{
    for (size_t at = 0; at <= line.length; at++) {
        char next = (char)(at < line.length ? line.text[at] : '\n');
        csv_place place = field->place;
        bool is_text = false;
        if (place == IN_QUOTES) {
            is_text = next != '"';
            field->place = is_text ? IN_QUOTES : AT_QUOTE;
        } else if (next == separator || next == '\n') {
            end_field(row, field, separator);
        } else if (next == '"') {
            /* Programs write ="00123" bare, though CSV has no such field. */
            if (place == BARE && field->length == 1 && line.text[at - 1] == '=')
                field->length = 0;
            else if (place == BARE || place == AFTER_QUOTES)
                return false;
            is_text = place == AT_QUOTE;
            field->place = IN_QUOTES;
        } else if (place == AT_QUOTE || place == AFTER_QUOTES) {
            if (next != ' ')
                return false;
            field->place = AFTER_QUOTES;
        } else if (place == BARE || next != ' ') {
            is_text = true;
            field->place = BARE;
        }
        if (is_text)
            row->text[row->used + field->length++] = next;
    }
    return true;
}

static const char *split_quoted(fields *row, slice line, char separator, source *more)
{
    csv_field field = {BEFORE_FIELD, 0};
    row->count = row->used = 0;
    for (size_t total = 0; (total += line.length + 1) <= LONGEST_ROW;) {
        if (!read_csv_line(row, &field, line, separator))
            return "a quote is out of place: in CSV, one inside a field is doubled, and the field "
                   "is in quotes";
        if (field.place != IN_QUOTES)
            return row->problem;
        if (!more || !source_line(more, &line))
            break;
    }
    return "a quote opens here and does not close";
}

void fields_split(fields *row, slice line, char separator, source *more)
{
    row->count = row->used = 0;
    row->problem = NULL;
    if (separator == NO_SEPARATOR)
        take_whole(row, line);
    else if (separator == BORDERED_BARS)
        split_within_border(row, line);
    else if (separator == '|') /* clients that draw bars quote nothing */
        split_plainly(row, line, '|', false);
    else if (!split_plainly(row, line, separator, true))
        row->problem = split_quoted(row, line, separator, more);
}

#include "reader/fields.h"

#include "text/utf8.h"

#include <csv.h>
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
    char *copy = memcpy(row->text + row->used, text.text, text.length);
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

typedef struct {
    fields *row;
    char separator;
    bool ended;
} quoted_row;

static void end_field(void *text, size_t length, void *context)
{
    quoted_row *quoted = context;
    /* Databases write tabs between bare fields, where two stray quotes would hide whole rows. */
    if (quoted->separator == '\t' && memchr(text, '\n', length) && memchr(text, '\t', length))
        quoted->row->problem = "a quote here would join several rows into one; export as CSV";
    add_field(quoted->row, (slice){text, length});
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((quoted_row *)context)->ended = true;
}

static int is_plain_space(unsigned char character)
{
    return character == ' ';
}

static bool feed(struct csv_parser *parser, quoted_row *quoted, const char *text, size_t length)
{
    return csv_parse(parser, text, length, end_field, end_row, quoted) == length;
}

/* Programs write ="00123" bare, though CSV has no such field. Without the = it is a quoted one. */
static bool feed_line(struct csv_parser *parser, quoted_row *quoted, slice line, bool starts_row)
{
    const char formula[] = {quoted->separator, '=', '"'};
    const char *next = line.text + (starts_row && starts_with(line, "=\"")),
               *end = line.text + line.length;
    for (const char *found;
         (found = memmem(next, (size_t)(end - next), formula, sizeof formula));) {
        if (!feed(parser, quoted, next, (size_t)(found - next)))
            return false;
        size_t fields_before = quoted->row->count;
        if (!feed(parser, quoted, found, 1))
            return false;
        /* Inside quotes the separator ends no field, and the = is text. */
        next = found + 1 + (quoted->row->count > fields_before);
    }
    return feed(parser, quoted, next, (size_t)(end - next)) && feed(parser, quoted, "\n", 1);
}

static const char *feed_lines(struct csv_parser *parser, quoted_row *quoted, slice line,
                              source *more)
{
    for (size_t total = 0; (total += line.length + 1) <= LONGEST_ROW;) {
        if (!feed_line(parser, quoted, line, total == line.length + 1))
            return csv_error(parser) == CSV_EPARSE
                       ? "a quote is out of place: in CSV, one inside a field is doubled, and "
                         "the field is in quotes"
                       : "out of memory";
        if (quoted->ended)
            return quoted->row->problem;
        if (!more || !source_line(more, &line))
            break;
    }
    return "a quote opens here and does not close";
}

static void split_quoted(fields *row, slice line, char separator, source *more)
{
    struct csv_parser parser;
    quoted_row quoted = {row, separator, false};
    csv_init(&parser, CSV_STRICT | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_plain_space);
    /* The parser grows its buffer by this much at a time. */
    csv_set_blk_size(&parser, line.length + READ_SIZE);
    row->count = row->used = 0;
    row->problem = feed_lines(&parser, &quoted, line, more);
    csv_free(&parser);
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
        split_quoted(row, line, separator, more);
}

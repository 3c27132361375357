#include "reader/table.h"

#include "reader/bars.h"
#include "reader/names.h"
#include "reader/skipped.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    slice text;
    source_place after; /* its line is 0 for no line */
} held_line;

typedef struct {
    table_shape *shape;
    const reader_request *request;
    source *from;
    fields *row;
    bool is_list;                       /* no column was chosen */
    bool is_named[READER_MOST_COLUMNS]; /* or else chosen by number */
    bool needs_header;
    bar_form bars;           /* at the line that was last split at bars */
    held_line header, first; /* `first`: the first line that is no title or header */
} survey;

static bool is_line(held_line line)
{
    return line.after.line != 0;
}

static bool has_names(const survey *look)
{
    for (size_t i = 0, place; i < look->shape->column_count; i++)
        if (look->is_named[i] && !find_name(look->row, look->request->columns[i].choice, &place))
            return false;
    return true;
}

static char as_drawn(const survey *look, char separator)
{
    return (char)(separator == '|' && look->bars != BARS_BETWEEN ? BORDERED_BARS : separator);
}

/* Under a header that has bars and no border, a row that starts with one starts with a NULL. */
static bar_form bars_at(const survey *look, held_line line)
{
    slice header = look->header.text;
    bar_form form = survey_bars(look->request, line.text, look->from);
    bool header_tells = is_line(look->header) && memchr(header.text, '|', header.length) &&
                        !starts_with(trimmed(header), "|");
    return form == BARS_IN_DOUBT && header_tells ? BARS_BETWEEN : form;
}

static void split_with(survey *look, held_line line, char separator)
{
    look->from->next = line.after;
    if (separator == '|')
        look->bars = bars_at(look, line);
    fields_split(look->row, look->is_list ? trimmed(line.text) : line.text,
                 as_drawn(look, separator), look->is_list ? NULL : look->from);
}

/* Whether the row has text past its first field. */
static bool has_columns(const fields *row)
{
    for (size_t i = 1; i < row->count; i++)
        if (row->items[i].length)
            return true;
    return false;
}

/* Splits a line at the first separator that suits it, and returns that. The comma comes after those
 * that are used because values hold commas. */
static char split(survey *look, held_line line)
{
    char separator = look->shape->separator;
    bool tries_comma = look->needs_header || look->request->commas != COMMAS_GROUP_DIGITS;
    for (const char *next = tries_comma ? "\t;,|" : "\t;|"; !separator && *next; next++) {
        split_with(look, line, *next);
        if (!look->row->problem && has_names(look) &&
            (look->is_list ? has_columns(look->row) : look->row->count > 1))
            return *next;
    }
    if (!separator)
        separator = NO_SEPARATOR;
    split_with(look, line, separator);
    return separator;
}

static appearance judge(const survey *look, size_t column, const reader_field *field)
{
    char room[NARROWED_SIZE];
    reader_field plain = narrowed(field, room);
    return look->request->columns[column].judge(plain.text, plain.length, look->request->context);
}

/* The most that any field which could be wanted looks like a value. A NULL is no label. */
static appearance judge_row(const survey *look)
{
    appearance most = LOOKS_LIKE_LABEL;
    for (size_t column = 0; column < look->shape->column_count; column++) {
        size_t place = look->shape->columns[column];
        bool is_placed = !look->is_list && !look->is_named[column] && place < look->row->count;
        for (size_t i = is_placed ? place : 0; i < (is_placed ? place + 1 : look->row->count);
             i++) {
            const reader_field *field = &look->row->items[i];
            appearance looks = LOOKS_LIKE_LABEL;
            if (!field->is_null)
                looks = judge(look, column, field);
            else if (is_placed || look->row->count == 1)
                looks = LOOKS_DOUBTFUL;
            most = looks > most ? looks : most;
        }
    }
    return most;
}

static bool next_line(source *from, held_line *line)
{
    if (!source_line(from, &line->text))
        return false;
    line->after = from->next;
    return true;
}

static bool validate_client_form(survey *look, held_line line)
{
    if (starts_with(line.text, "┌"))
        return source_fail(look->from, line.after.line,
                           "this table is drawn with box characters; run sqlite3 with -csv, or "
                           "psql with --csv");
    if (!memmem(line.text.text, line.text.length, "-[ RECORD ", 10) &&
        !memmem(line.text.text, line.text.length, "* 1. row *", 10))
        return true;
    return source_fail(look->from, line.after.line,
                       "this is a client's expanded output; run psql with --csv, or mysql with "
                       "--batch");
}

static void take_as_header(survey *look, held_line line)
{
    look->header = line;
    look->first = (held_line){0};
}

/* The header is the last line of labels before the first value, or the first underlined line. */
static void find_header_by_looks(survey *look)
{
    held_line line, first_label = {0};
    bool is_underlined = false;
    for (int seen = 0; seen < MOST_LEADING_LINES && next_line(look->from, &line);) {
        uint64_t rows;
        skipped_kind kind = kind_of_line(look->request, line.text, &rows);
        seen += kind != SKIPPED_EMPTY && kind != SKIPPED_COMMENT;
        if (kind == SKIPPED_RULE && is_line(look->first) &&
            look->first.after.line + 1 == line.after.line)
            take_as_header(look, look->first);
        is_underlined |= kind == SKIPPED_RULE && is_line(look->header);
        if (kind != NOT_SKIPPED)
            continue;
        if (is_underlined || !validate_client_form(look, line))
            return;
        split(look, line);
        appearance looks = look->row->problem ? LOOKS_LIKE_VALUE : judge_row(look);
        if (looks == LOOKS_LIKE_LABEL) {
            take_as_header(look, line);
            first_label = is_line(first_label) ? first_label : line;
        } else if (!is_line(look->first)) {
            look->first = line;
        }
        if (looks == LOOKS_LIKE_VALUE)
            return;
    }
    /* Words with no value under them are more likely the wrong file or column than titles. */
    if (is_underlined)
        return;
    bool is_bare = look->is_list && !is_line(look->first);
    look->header = is_bare && !look->request->allows_bare_header ? (held_line){0} : first_label;
}

static bool find_header_by_names(survey *look)
{
    held_line line, widest = {0};
    size_t most_fields = 0;
    for (int seen = 0; seen < MOST_LEADING_LINES && next_line(look->from, &line); seen++) {
        if (!validate_client_form(look, line))
            return false;
        split(look, line);
        if (!look->row->problem && has_names(look)) {
            look->header = line;
            return true;
        }
        for (const char *next = "\t;,|"; *next; next++) {
            fields_split(look->row, line.text, *next, NULL);
            if (look->row->count > most_fields && trimmed(line.text).length) {
                most_fields = look->row->count;
                widest = line;
            }
        }
        look->from->next = line.after;
    }
    if (!is_line(widest))
        return source_fail(look->from, 1, "there is no text, so no header; did the export fail?");
    const reader_column *columns = look->request->columns;
    bool both = look->is_named[0] && look->is_named[1];
    return source_fail(look->from, widest.after.line,
                       "found no header with the column%s '%s%s%s'; the line is '%s'. Columns can "
                       "also be chosen by number, from 1",
                       both ? "s" : "", columns[!look->is_named[0]].choice, both ? "' and '" : "",
                       both ? columns[1].choice : "",
                       shown(widest.text.text, widest.text.length).text);
}

/* Above a header that was found by name, a row of the table's shape may be one of its rows. */
static bool validate_titles(survey *look, source_place start)
{
    held_line line;
    look->from->next = start;
    while (next_line(look->from, &line) && line.after.line < look->header.after.line) {
        uint64_t rows;
        if (kind_of_line(look->request, line.text, &rows) != NOT_SKIPPED)
            continue;
        fields_split(look->row, line.text, as_drawn(look, look->shape->separator), NULL);
        bool is_lone = look->row->count == 1;
        if (look->row->problem || (!is_lone && look->row->count != look->shape->width))
            continue;
        for (size_t i = 0; i < look->shape->column_count; i++) {
            const reader_field *field = &look->row->items[is_lone ? 0 : look->shape->columns[i]];
            if (!field->is_null && judge(look, i, field) == LOOKS_LIKE_VALUE)
                return source_fail(look->from, line.after.line,
                                   "'%s' could be a value, but is above the header; if it is a "
                                   "title, add --skip %" PRIu64,
                                   shown(field->text, field->length).text,
                                   look->header.after.line - 1);
        }
    }
    return true;
}

/* Such as 12,345 or 12,345.00: one to three digits, and then groups of three. */
static bool is_grouped_number(slice line)
{
    line = trimmed(line);
    const char *point = memchr(line.text, '.', line.length);
    if (point)
        line.length = (size_t)(point - line.text);
    size_t first = line.length && (line.text[0] == '-' || line.text[0] == '+');
    for (size_t i = first; i < line.length; i++)
        if ((line.length - i) % 4 == 0 ? line.text[i] != ','
                                       : !isdigit((unsigned char)line.text[i]))
            return false;
    return line.length - first > 4 && isdigit((unsigned char)line.text[first]);
}

/* With no header, a list of such numbers would pass for a table, and give 12 for 12,345. */
static bool validate_commas(survey *look)
{
    held_line line = look->first;
    if (look->request->commas != COMMAS_IN_DOUBT || look->shape->separator ||
        is_line(look->header) || !is_line(line) || !is_grouped_number(line.text))
        return true;
    look->from->next = line.after;
    for (int seen = 1; seen < MOST_LEADING_LINES && next_line(look->from, &line); seen++) {
        uint64_t rows;
        if (kind_of_line(look->request, line.text, &rows) == NOT_SKIPPED &&
            !is_grouped_number(line.text))
            return true;
    }
    return source_fail(look->from, look->first.after.line,
                       "'%s' could be one number or several columns; for a number add "
                       "--thousands , and for columns --separator comma and --column",
                       shown(look->first.text.text, look->first.text.length).text);
}

static bool place_columns(survey *look, held_line line)
{
    table_shape *shape = look->shape;
    shape->separator = split(look, line);
    shape->width = look->row->count;
    shown_text text = shown(line.text.text, line.text.length);
    if (look->row->problem)
        return source_fail(look->from, line.after.line, "%s", look->row->problem);
    if (look->is_list && has_columns(look->row))
        return source_fail(look->from, line.after.line,
                           "'%s' has several columns; %schoose one with --column NAME or NUMBER. "
                           "If it is one value, add --separator none; if a title, --skip %" PRIu64,
                           text.text,
                           shape->separator == '|' ? "export as CSV (psql --csv) and " : "",
                           line.after.line);
    if (!look->is_list && look->bars == BARS_IN_DOUBT && !is_line(look->header))
        return source_fail(look->from, line.after.line,
                           "the first bar in '%s' could be a border, or follow an empty column; "
                           "add a header, or export as CSV (psql --csv)",
                           text.text);
    for (size_t i = 0; !look->is_list && i < shape->column_count; i++) {
        const reader_column *column = &look->request->columns[i];
        if (look->is_named[i] && find_name(look->row, column->choice, &shape->columns[i]) > 1)
            return source_fail(look->from, line.after.line,
                               "several columns are named '%s'; give %s a number, from 1",
                               column->choice, column->option);
        if (shape->columns[i] >= shape->width)
            return source_fail(look->from, line.after.line,
                               "'%s' has no column %s; if it is a title, add --skip %" PRIu64,
                               text.text, column->choice, line.after.line);
    }
    return true;
}

static int read_choices(survey *look)
{
    const reader_column *columns = look->request->columns;
    look->is_list = !columns[0].choice;
    for (size_t i = 0; i < READER_MOST_COLUMNS && columns[i].judge; i++) {
        look->shape->column_count++;
        const char *choice = columns[i].choice;
        if (!choice && (i || columns[1].judge))
            return report_usage("%s is required", columns[i].option);
        if (!choice)
            continue;
        look->is_named[i] = choice[strspn(choice, "0123456789")] != '\0';
        look->needs_header |= look->is_named[i];
        size_t number = look->is_named[i] ? 1 : strtoul(choice, NULL, 10);
        if (number < 1 || number > MOST_FIELDS)
            return report_usage("%s takes a name, or a number from 1 to %d, not '%s'",
                                columns[i].option, MOST_FIELDS, choice);
        look->shape->columns[i] = number - 1;
    }
    return EXIT_DONE;
}

/* Excel's first line "sep=;" names the separator. */
static void read_separator_line(survey *look)
{
    source_place start = look->from->next;
    slice line;
    if (source_line(look->from, &line) && line.length == 5 && memcmp(line.text, "sep=", 4) == 0 &&
        strchr("\t;,|", line.text[4])) {
        look->shape->separator_line = look->from->next.line;
        if (!look->shape->separator)
            look->shape->separator = line.text[4];
    } else {
        look->from->next = start;
    }
}

static void find_shape(survey *look)
{
    read_separator_line(look);
    source_place start = look->from->next;
    if (!look->needs_header)
        find_header_by_looks(look);
    else if (!find_header_by_names(look))
        return;
    look->shape->header_line = look->header.after.line;
    if (!validate_commas(look))
        return;
    held_line model = is_line(look->header) ? look->header : look->first;
    if (is_line(model) && place_columns(look, model) && look->needs_header)
        validate_titles(look, start);
    if (look->is_list || !is_line(model))
        look->shape->separator = NO_SEPARATOR;
    if (look->shape->separator == NO_SEPARATOR)
        look->shape->width = 1;
    look->shape->separator = as_drawn(look, look->shape->separator);
}

int table_survey(table_shape *shape, const reader_request *request, source *from, fields *row)
{
    survey look = {.shape = shape, .request = request, .from = from, .row = row};
    int status = read_choices(&look);
    if (status != EXIT_DONE)
        return status;
    source_place start = from->next;
    from->holding = true;
    find_shape(&look);
    from->holding = false;
    from->next = start;
    return from->failed ? EXIT_FAILED : EXIT_DONE;
}

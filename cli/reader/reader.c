#include "reader/reader.h"

#include "reader/skipped.h"
#include "reader/table.h"
#include "reader/totals.h"
#include "support/arguments.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BARE_HEADERS = 100000 };

char *column_text;
static char *encoding_text, *separator_text, *skip_text;

const struct poptOption reader_options[] = {
    ENCODING_OPTION(&encoding_text),
    TEXT_OPTION("separator", '\0', &separator_text, "S", "comma, semicolon, tab, bar or none"),
    TEXT_OPTION("skip", '\0', &skip_text, "N", "leave out the first N lines"), POPT_TABLEEND};

const struct poptOption list_options[] = {
    TEXT_OPTION("column", '\0', &column_text, "C", "the column to read: its name or number"),
    MORE_OPTIONS(reader_options), POPT_TABLEEND};

bool list_options_were_given(void)
{
    return column_text || encoding_text || separator_text || skip_text;
}

struct reader {
    reader_request request;
    source from;
    table_shape shape;
    char *header; /* its first line, to know it when it comes again */
    size_t header_length;
    uint64_t line;
    uint64_t split_line;        /* that of `row` */
    uint64_t rows, empty_lines; /* since the last row count */
    uint64_t bare_headers;      /* since the last row */
    bool has_fault;
    bool is_set_apart;   /* a rule or row count has come since the last row, and no header */
    bool has_rows_above; /* since the last header */
    reader_summary summary;
    skipped_lines skipped[SKIPPED_KINDS];
    reader_field chosen[READER_MOST_COLUMNS];
    fields row;
};

static int choose_separator(reader *input)
{
    static const struct {
        const char *name, *sign;
    } separators[] = {
        {"comma", ","}, {"semicolon", ";"}, {"tab", "\t"}, {"bar", "|"}, {"none", "\n"}};
    if (!separator_text)
        return EXIT_DONE;
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++)
        if (strcmp(separator_text, separators[i].name) == 0 ||
            strcmp(separator_text, separators[i].sign) == 0) {
            input->shape.separator = separators[i].sign[0];
            return EXIT_DONE;
        }
    return report_usage("--separator must be comma, semicolon, tab, bar or none, not '%s'",
                        separator_text);
}

static int start_reading(reader *input)
{
    uint64_t skip = 0;
    int status = count_argument("--skip", skip_text, &skip);
    if (status == EXIT_DONE)
        status = choose_separator(input);
    if (status == EXIT_DONE)
        status = source_open(&input->from, input->request.path, encoding_text);
    if (status != EXIT_DONE)
        return status;
    for (slice line; input->from.next.line < skip && source_line(&input->from, &line);)
        skipped_add(input->skipped, SKIPPED_ON_REQUEST, input->from.next.line, line);
    return table_survey(&input->shape, &input->request, &input->from, &input->row);
}

static void free_reader(reader *input)
{
    source_close(&input->from);
    free(input->header);
    free(input);
}

static bool is_value(const reader_request *request, const char *text)
{
    return request->columns[0].judge(text, strlen(text), request->context) == LOOKS_LIKE_VALUE;
}

int reader_open(reader **out, const reader_request *request)
{
    reader *input = calloc(1, sizeof *input);
    *out = NULL;
    if (!input)
        return report_failure("out of memory");
    input->request = *request;
    input->row.null_is_text =
        request->may_hold_null && (is_value(request, "NULL") || is_value(request, "null"));
    int status = start_reading(input);
    if (status == EXIT_DONE)
        *out = input;
    else
        free_reader(input);
    return status;
}

uint64_t reader_line(const reader *input)
{
    return input->line;
}

reader_summary reader_summarise(const reader *input)
{
    reader_summary summary = input->summary;
    summary.name = input->from.name;
    summary.has_header = input->header || input->skipped[SKIPPED_ON_REQUEST].count;
    return summary;
}

void reader_fault(reader *input, const char *format, ...)
{
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    report_note("%s, line %" PRIu64 ": %s", input->from.name, input->line, problem);
    input->has_fault = true;
}

void reader_refuse(reader *input, const char *problem)
{
    if (input->line == input->summary.first_line && !reader_summarise(input).has_header)
        reader_fault(input, "%s; if it is a header, add --skip %" PRIu64, problem, input->line);
    else
        reader_fault(input, "%s", problem);
}

/* A client shows a NULL as an empty line, so those may count as rows. */
static void validate_row_count(reader *input, uint64_t stated)
{
    bool is_wrong = stated < input->rows || stated > input->rows + input->empty_lines;
    if (is_wrong && input->request.is_wary)
        reader_fault(input,
                     "the row count is %" PRIu64 " but %" PRIu64
                     " came before it; if all of them are values, add --force",
                     stated, input->rows);
    else if (is_wrong)
        report_warning("%s, line %" PRIu64 ": the row count is %" PRIu64 " but %" PRIu64
                       " came before it; is the file whole?",
                       input->from.name, input->line, stated, input->rows);
    input->rows = input->empty_lines = 0;
}

static void keep_header(reader *input, slice line)
{
    input->header = calloc(line.length + 1, 1);
    if (!input->header) {
        source_fail(&input->from, input->line, "out of memory");
        return;
    }
    memcpy(input->header, line.text, line.length);
    input->header_length = line.length;
}

static bool is_header_again(const reader *input, slice line)
{
    return input->header && line.length == input->header_length &&
           memcmp(line.text, input->header, line.length) == 0 &&
           !(input->request.misses_nothing && input->shape.width == 1 &&
             is_value(&input->request, input->header));
}

static skipped_kind kind_of(reader *input, slice line)
{
    if (input->line == input->shape.header_line) {
        keep_header(input, line);
        return SKIPPED_HEADER;
    }
    uint64_t stated;
    skipped_kind kind = kind_of_line(&input->request, line, &stated);
    if (kind == SKIPPED_ROW_COUNT)
        validate_row_count(input, stated);
    input->empty_lines += kind == SKIPPED_EMPTY;
    if (kind != NOT_SKIPPED)
        return kind;
    if (input->line < input->shape.header_line || input->line == input->shape.separator_line)
        return SKIPPED_TITLE;
    bool is_header = is_header_again(input, line);
    /* Joined files repeat their header. Without a limit, so would the output of `yes`. */
    if (is_header && ++input->bare_headers > MOST_BARE_HEADERS)
        source_fail(&input->from, input->line, "'%s' has come %d times with no value in between",
                    shown(line.text, line.length).text, MOST_BARE_HEADERS);
    return is_header ? SKIPPED_HEADER : NOT_SKIPPED;
}

/* One field more or fewer may have shifted the columns, so that another is read as ours. */
static bool has_right_shape(reader *input)
{
    const fields *row = &input->row;
    if (row->problem)
        reader_fault(input, "%s", row->problem);
    else if (row->count != input->shape.width)
        reader_fault(input, "this row has %zu column%s and the first has %zu; %s", row->count,
                     row->count == 1 ? "" : "s", input->shape.width,
                     input->shape.separator == '|' || input->shape.separator == BORDERED_BARS
                         ? "export as CSV (psql --csv)"
                         : "put quotes around a field that holds the separator, or mend the row");
    return !row->problem && row->count == input->shape.width;
}

/* Gives false for a row that is to be skipped for a NULL. */
static bool choose_fields(reader *input)
{
    bool has_null = false;
    for (size_t i = 0; i < input->shape.column_count; i++) {
        input->chosen[i] = input->row.items[input->shape.columns[i]];
        has_null |= input->chosen[i].is_null;
    }
    if (!has_null || input->request.keeps_nulls)
        return true;
    skipped_add(input->skipped, SKIPPED_NULL, input->line, (slice){"", 0});
    return false;
}

static void note_place(reader *input, skipped_kind kind)
{
    if (kind == SKIPPED_HEADER)
        input->has_rows_above = input->is_set_apart = false;
    else if (kind == SKIPPED_RULE || kind == SKIPPED_ROW_COUNT)
        input->is_set_apart = input->has_rows_above;
}

static bool is_beyond_doubt(reader *input)
{
    const reader_field *label = total_label(&input->row);
    if (label)
        reader_fault(
            input,
            "'%s' makes this row look like a total; remove it, or if it holds a value, add --force",
            shown(label->text, label->length).text);
    else if (input->is_set_apart)
        reader_fault(input,
                     "a rule or row count parts this row from the one above, so it could be a "
                     "total, or that one a header; remove it, or if both hold values, add --force");
    return !label && !input->is_set_apart;
}

static const reader_field *give_row(reader *input)
{
    if (!input->summary.first_line)
        input->summary.first_line = input->line;
    input->summary.last_line = input->line;
    input->summary.lacks_last_line_end = input->from.lacks_line_end;
    input->has_rows_above = true;
    return input->chosen;
}

const reader_field *reader_next(reader *input)
{
    slice line;
    while (!(input->has_fault && input->request.stops_at_fault) &&
           source_line(&input->from, &line)) {
        input->line = input->from.next.line;
        skipped_kind kind = kind_of(input, line);
        note_place(input, kind);
        if (kind == SKIPPED_TITLE)
            report_note("%s: skipped a title (line %" PRIu64 ": '%s')", input->from.name,
                        input->line, shown(line.text, line.length).text);
        else if (kind != NOT_SKIPPED)
            skipped_add(input->skipped, kind, input->line, line);
        /* A header is split too, since a name may run over several lines. */
        if (kind == NOT_SKIPPED || kind == SKIPPED_HEADER) {
            input->split_line = input->line;
            fields_split(&input->row, line, input->shape.separator, &input->from);
        }
        if (kind != NOT_SKIPPED)
            continue;
        input->rows++;
        input->bare_headers = 0;
        if (has_right_shape(input) && choose_fields(input) &&
            (!input->request.is_wary || is_beyond_doubt(input)))
            return give_row(input);
    }
    return NULL;
}

/* It is read all the same: a customer may be called Total. */
static void warn_of_total(const reader *input)
{
    bool came_out = input->summary.last_line && input->summary.last_line == input->split_line;
    const reader_field *label = came_out && input->row.count > 1 ? total_label(&input->row) : NULL;
    if (label)
        report_warning(
            "%s, line %" PRIu64
            ": '%s' makes the last row look like a total, but it was read like the others",
            input->from.name, input->split_line, shown(label->text, label->length).text);
}

int reader_close(reader *input)
{
    progress_clear();
    if (!input->has_fault)
        warn_of_total(input);
    skipped_report(input->skipped, input->from.name);
    int status = input->has_fault || input->from.failed ? EXIT_FAILED : EXIT_DONE;
    free_reader(input);
    return status;
}

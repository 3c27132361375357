#include "base/bytes.h"
#include "base/error.h"
#include "base/sized.h"
#include "code/format.h"
#include "pool/draw/handle.h"
#include "pool/transfer/export_fields.h"
#include "pool/transfer/export_scripts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A row is a number of up to 20 characters, a value and their punctuation. No script's text, with
 * its names filled in, comes near the size of a group. */
enum { ROW_ROOM = 40 + IDMINT_CODE_SIZE, SCRIPT_ROOM = 4096 };

#define CSV_ROWS                                                                                   \
    .start = "RowID,Value\n", .group_start = "", .row_start = "", .row_end = "\n", .group_end = "\n"

static const export_script csv_export = {CSV_ROWS, .quote_start = "\"", .quote_end = "\""};
/* A spreadsheet makes a number or a date even of a quoted field, but not of a formula's text.
 * Gnumeric sees the formula ="007" only if it is itself quoted. */
static const export_script spreadsheet_export = {CSV_ROWS, .quote_start = "\"=\"\"",
                                                 .quote_end = "\"\"\"", .quotes_numbers = true};

enum { FORMATS = IDMINT_EXPORT_SPREADSHEET + 1 };

static const export_script *const scripts[FORMATS] = {
    [IDMINT_EXPORT_CSV] = &csv_export,
    [IDMINT_EXPORT_POSTGRES] = &postgres_export,
    [IDMINT_EXPORT_SQLITE] = &sqlite_export,
    [IDMINT_EXPORT_MYSQL] = &mysql_export,
    [IDMINT_EXPORT_SQLSERVER] = &sqlserver_export,
    [IDMINT_EXPORT_SPREADSHEET] = &spreadsheet_export,
};

typedef struct {
    idmint_export_options options;
    const export_script *script;
    const idmint_code_format *format; /* NULL for a pool of numbers */
    export_fields fields;
    idmint_write_function *write;
    void *context;
    uint64_t shown; /* the values that `write` has been given */
    int64_t values[ROWS_IN_GROUP];
    char *next;
    char text[ROWS_IN_GROUP * ROW_ROOM + SCRIPT_ROOM];
} exporter;

static void add_script(exporter *job, const char *script)
{
    job->next = put_script(job->next, script, &job->fields);
}

static void add_number(exporter *job, int64_t number)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    job->next = put_bytes(job->next, first, (size_t)(end - first));
}

static idmint_status flush(exporter *job, idmint_error *error)
{
    size_t size = (size_t)(job->next - job->text);
    job->next = job->text;
    if (!size || job->write(job->context, job->text, size))
        return IDMINT_OK;
    return fail(error, IDMINT_SYSTEM,
                "the export was cut short; %" PRIu64 " of its values stay drawn", job->shown);
}

static idmint_status add_value(exporter *job, int64_t value, idmint_error *error)
{
    bool is_quoted = job->format || job->script->quotes_numbers;
    if (is_quoted)
        add_script(job, job->script->quote_start);
    if (job->format) {
        idmint_status status =
            idmint_code_write(job->format, value, job->next, IDMINT_CODE_SIZE, error);
        if (status != IDMINT_OK)
            return status;
        job->next += job->format->length;
    } else {
        add_number(job, value);
    }
    if (is_quoted)
        add_script(job, job->script->quote_end);
    return IDMINT_OK;
}

static idmint_status add_group(exporter *job, size_t count, idmint_error *error)
{
    add_script(job, job->script->group_start);
    for (size_t i = 0; i < count; i++) {
        add_script(job, job->script->row_start);
        add_number(job, (int64_t)(job->options.first_row + job->shown + i));
        *job->next++ = ',';
        idmint_status status = add_value(job, job->values[i], error);
        if (status != IDMINT_OK)
            return status;
        add_script(job, i + 1 < count ? job->script->row_end : job->script->group_end);
    }
    job->shown += count;
    return IDMINT_OK;
}

static bool is_wanted(const script_part *part, const idmint_export_options *options, uint64_t count)
{
    if (part->purpose == FOR_RENEWAL || part->purpose == UNLESS_RENEWAL)
        return (count == 0 && !options->top_up) == (part->purpose == FOR_RENEWAL);
    if (part->purpose == FOR_DEFAULT)
        return options->default_for != NULL;
    return part->purpose == FOR_ROWS || !options->top_up;
}

static idmint_status write_table(exporter *job, idmint_batch *batch, uint64_t count,
                                 idmint_error *error)
{
    /* The start goes out alone, so that an output which takes nothing costs no values. */
    job->next = job->text;
    add_script(job, job->script->start);
    idmint_status status = flush(job, error);
    while (status == IDMINT_OK && job->shown < count) {
        size_t group = count - job->shown < ROWS_IN_GROUP ? count - job->shown : ROWS_IN_GROUP;
        status = idmint_batch_read(batch, job->values, group, error);
        if (status == IDMINT_OK)
            status = add_group(job, group, error);
        if (status != IDMINT_OK)
            return status;
        status = flush(job, error);
        if (job->options.on_progress)
            job->options.on_progress(job->context, job->shown, count);
    }
    if (status != IDMINT_OK)
        return status;
    for (const script_part *part = job->script->ending; part && part->text; part++)
        if (is_wanted(part, &job->options, count))
            add_script(job, part->text);
    return flush(job, error);
}

static idmint_status validate_options(const exporter *job, idmint_error *error)
{
    const char *table = job->options.table;
    if (table && validate_pool_name(table, NULL) != IDMINT_OK)
        return fail(error, IDMINT_INVALID,
                    "a table's name is 1 to 63 ASCII letters, digits, '_', '-' or '.', and starts "
                    "with neither '-' nor '.'; '%s' is not",
                    excerpt_of(table, strlen(table)).text);
    if (!job->script->ending &&
        (job->options.default_for || job->options.take_over || job->options.top_up))
        return fail(
            error, IDMINT_INVALID,
            "only a script can set a default, or top up or take over a table; choose a database's "
            "format");
    if (job->options.top_up && job->options.default_for)
        return fail(error, IDMINT_INVALID,
                    "a top-up only adds rows; set the default with an export of its own, which may "
                    "have no values");
    if (job->script == &csv_export && job->format &&
        job->format->model[strspn(job->format->model, " ")] == '-')
        return fail(error, IDMINT_INVALID,
                    "a spreadsheet would run a code that starts with '-' as a formula; export as "
                    "'spreadsheet' or as a script");
    return IDMINT_OK;
}

static idmint_status read_options(exporter *job, const idmint_export_options *options,
                                  uint64_t count, idmint_error *error)
{
    idmint_status status = sized_read(&job->options, sizeof job->options, options, error);
    if (status != IDMINT_OK)
        return status;
    if ((size_t)job->options.format >= FORMATS)
        return fail(error, IDMINT_INVALID, "there is no export format %d",
                    (int)job->options.format);
    job->script = scripts[job->options.format];
    if (!job->options.first_row)
        job->options.first_row = 1;
    if (job->options.first_row > INT64_MAX || count > INT64_MAX - (job->options.first_row - 1))
        return fail(error, IDMINT_INVALID, "a RowID may be at most %" PRId64, INT64_MAX);
    return validate_options(job, error);
}

idmint_status idmint_pool_export(idmint_pool *pool, uint64_t count,
                                 const idmint_export_options *options, idmint_write_function *write,
                                 void *context, idmint_error *error)
{
    if (!pool || !write)
        return fail(error, IDMINT_INVALID, "an export needs a pool and a write function");
    if (pool_has_scopes(pool))
        return fail(error, IDMINT_INVALID,
                    "pool '%s' has scopes or dates, which a table of values cannot keep apart; "
                    "draw from it instead",
                    pool->reference.name);
    exporter *job = calloc(1, sizeof *job);
    if (!job)
        return fail_memory(error);
    job->format = pool->format;
    job->write = write;
    job->context = context;
    idmint_batch *batch = NULL;
    idmint_status status = read_options(job, options, count, error);
    if (status == IDMINT_OK && job->script->ending)
        status = export_fields_fill(&job->fields, pool, count, &job->options, error);
    if (status == IDMINT_OK)
        status = idmint_batch_open(&batch, pool, count, error);
    if (status == IDMINT_OK) {
        status = write_table(job, batch, count, error);
        idmint_status closed = idmint_batch_close(batch, job->shown, error);
        status = closed == IDMINT_OK ? status : closed;
    }
    free(job);
    return status;
}

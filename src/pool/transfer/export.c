#include "base/bytes.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sized.h"
#include "pool/draw/handle.h"
#include "pool/transfer/export_scripts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row is two numbers of up to 20 characters and their punctuation. No script's text, with its
 * names filled in, comes near the size of a group. */
enum { ROW_ROOM = 48, SCRIPT_ROOM = 4096 };

/* 255 bytes, less an ending such as ".ibd". */
enum { LONGEST_MYSQL_FILE = 251 };

typedef struct {
    idmint_export_options options;
    const export_script *script;
    char table[IDMINT_NAME_SIZE], loading[IDMINT_NAME_SIZE];
    idmint_write_function *write;
    void *context;
    uint64_t shown; /* the values that `write` has been given */
    int64_t values[ROWS_IN_GROUP];
    char *next;
    char text[ROWS_IN_GROUP * ROW_ROOM + SCRIPT_ROOM];
} exporter;

static void add_script(exporter *job, const char *script)
{
    while (*script) {
        if (*script == '{') {
            job->next = put_text(job->next, script[1] == 't' ? job->table : job->loading);
            script = strchr(script, '}') + 1;
        } else {
            *job->next++ = *script++;
        }
    }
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

static void add_group(exporter *job, size_t count)
{
    add_script(job, job->script->group_start);
    for (size_t i = 0; i < count; i++) {
        add_script(job, job->script->row_start);
        add_number(job, (int64_t)(job->options.first_row + job->shown++));
        *job->next++ = ',';
        add_number(job, job->values[i]);
        add_script(job, i + 1 < count ? job->script->row_end : job->script->group_end);
    }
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
        if (status != IDMINT_OK)
            return status;
        add_group(job, group);
        status = flush(job, error);
        if (job->options.on_progress)
            job->options.on_progress(job->context, job->shown, count);
    }
    if (status != IDMINT_OK)
        return status;
    add_script(job, job->options.first_row > 1 ? job->script->adding : job->script->creating);
    add_script(job, job->script->end);
    return flush(job, error);
}

/* A script that cannot load would use up its values for nothing. */
static idmint_status check_table_is_allowed(const exporter *job, idmint_error *error)
{
    const char *reason = NULL;
    char lower[sizeof job->table] = "";
    size_t file_name_length = 0;
    for (size_t i = 0; job->table[i]; i++) {
        char next = job->table[i];
        lower[i] = lower_case(next);
        file_name_length += next == '-' || next == '.' ? strlen("@002d") : 1;
    }
    if (strcmp(lower, "idmint_exports") == 0)
        reason = "scripts keep that name for their list of exports";
    else if (job->options.format == IDMINT_EXPORT_SQLITE &&
             strncmp(lower, "sqlite_", strlen("sqlite_")) == 0)
        reason = "SQLite keeps names that start with 'sqlite_' for itself";
    else if (job->options.format == IDMINT_EXPORT_MYSQL && file_name_length > LONGEST_MYSQL_FILE)
        reason = "with so many '-' and '.', MySQL's name for its file is too long";
    return reason
               ? fail(error, IDMINT_INVALID,
                      "the table cannot be called '%s': %s; name another table", job->table, reason)
               : IDMINT_OK;
}

/* The characters of a pool's name mean nothing inside any dialect's quotes or comments, nor to
 * its command-line client. */
static idmint_status name_tables(exporter *job, const char *pool, idmint_error *error)
{
    const char *table = job->options.table;
    if (table && check_pool_name(table, NULL) != IDMINT_OK)
        return fail(error, IDMINT_INVALID,
                    "a table's name is 1 to 63 ASCII letters, digits, '_', '-' or '.', and starts "
                    "with neither '-' nor '.'; '%s' is not",
                    excerpt_of(table, strlen(table)).text);
    if (job->options.format == IDMINT_EXPORT_CSV)
        return IDMINT_OK;
    uint64_t tag;
    idmint_status status = random_bytes(&tag, sizeof tag, error);
    if (status != IDMINT_OK)
        return status;
    snprintf(job->loading, sizeof job->loading, "idmint_loading_%016" PRIx64, tag);
    if (snprintf(job->table, sizeof job->table, "%s%s", table ? table : pool,
                 table ? "" : "_pool") >= (int)sizeof job->table)
        return fail(error, IDMINT_INVALID, "'%s_pool' is too long for a table; name the table",
                    pool);
    return check_table_is_allowed(job, error);
}

static idmint_status read_options(exporter *job, const idmint_export_options *options,
                                  uint64_t count, idmint_error *error)
{
    idmint_status status = sized_read(&job->options, sizeof job->options, options, error);
    if (status != IDMINT_OK)
        return status;
    job->script = export_script_for(job->options.format);
    if (!job->script)
        return fail(error, IDMINT_INVALID, "there is no export format %d",
                    (int)job->options.format);
    if (!job->options.first_row)
        job->options.first_row = 1;
    if (job->options.first_row > INT64_MAX || count > INT64_MAX - (job->options.first_row - 1))
        return fail(error, IDMINT_INVALID, "a RowID may be at most %" PRId64, INT64_MAX);
    return IDMINT_OK;
}

idmint_status idmint_pool_export(idmint_pool *pool, uint64_t count,
                                 const idmint_export_options *options, idmint_write_function *write,
                                 void *context, idmint_error *error)
{
    if (!pool || !write)
        return fail(error, IDMINT_INVALID, "an export needs a pool and a write function");
    exporter *job = calloc(1, sizeof *job);
    if (!job)
        return fail_memory(error);
    job->write = write;
    job->context = context;
    idmint_batch *batch = NULL;
    idmint_status status = read_options(job, options, count, error);
    if (status == IDMINT_OK)
        status = name_tables(job, pool->reference.name, error);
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

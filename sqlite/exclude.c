/* idmint_exclude, which takes its values as a JSON array, since SQLite has no other kind. */
#include "base/array.h"
#include "code_text.h"
#include "extension.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const idmint_pool *pool;
    bool skips_misfits;
    value_list values;
    struct {
        idmint_date *items;
        size_t count;
    } periods;
    uint64_t misfits;
} listing;

/* A column of numbers has dropped the leading zeros of its codes. A value too many does no harm. */
static idmint_status recover(const listing *list, sqlite3_value *item, int64_t *out,
                             idmint_date *period, idmint_recovery *found, idmint_error *error)
{
    const idmint_code_format *format = idmint_pool_format(list->pool);
    code_text typed;
    idmint_status status = code_text_of(format, item, &typed, error);
    if (status == IDMINT_OK)
        status = idmint_code_recover_dated(format, typed.text, strlen(typed.text), out, period,
                                           found, error);
    if (status != IDMINT_OK || *found == IDMINT_RECOVERY_WHOLE || list->skips_misfits ||
        (*found == IDMINT_RECOVERY_PADDED && typed.text == typed.digits))
        return status;
    return idmint_code_read_dated(format, typed.text, strlen(typed.text), out, period, error);
}

static idmint_status append(listing *list, sqlite3_value *item, idmint_error *error)
{
    int64_t value = 0;
    idmint_date period = 0;
    idmint_recovery found = IDMINT_RECOVERY_WHOLE;
    idmint_status status = idmint_pool_format(list->pool)
                               ? recover(list, item, &value, &period, &found, error)
                               : integer_of(item, "each value", &value, error);
    list->misfits += found == IDMINT_RECOVERY_MISFIT;
    if (status != IDMINT_OK || found == IDMINT_RECOVERY_MISFIT)
        return status;
    if (list->values.count == IDMINT_MOST_LISTED)
        return fail(error, IDMINT_OUT_OF_RANGE, "one call takes at most %d values",
                    IDMINT_MOST_LISTED);
    int64_t *added = list_append(&list->values);
    idmint_date *noted = period ? list_append(&list->periods) : &period;
    if (!added || !noted)
        return fail_memory(error);
    *added = value;
    *noted = period;
    return IDMINT_OK;
}

static idmint_status read_values(const sql_call *call, sqlite3_value *array, listing *list)
{
    const char *json;
    idmint_status status = text_of(array, "the JSON array", &json, call->error);
    if (status != IDMINT_OK)
        return status;
    sqlite3 *database = call->state->database;
    sqlite3_stmt *items;
    /* json_each would give true and false as 1 and 0. */
    int code = sqlite3_prepare_v2(database,
                                  "SELECT CASE WHEN type IN ('true', 'false') THEN type ELSE value "
                                  "END FROM json_each(?) WHERE type <> 'null'",
                                  -1, &items, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_bind_text(items, 1, json, -1, SQLITE_STATIC);
    while (status == IDMINT_OK && (code == SQLITE_OK || code == SQLITE_ROW))
        if ((code = sqlite3_step(items)) == SQLITE_ROW)
            status = append(list, sqlite3_column_value(items, 0), call->error);
    if (status == IDMINT_OK && code != SQLITE_DONE)
        status = fail(call->error, IDMINT_INVALID, "cannot read the values as a JSON array: %s",
                      sqlite3_errmsg(database));
    sqlite3_finalize(items);
    return status;
}

void give_exclusion(const sql_call *call, const exclusion_job *job)
{
    const idmint_exclude_report *report = &job->sum;
    char json[256], skipped[40] = "";
    if (job->misfits > 0)
        snprintf(skipped, sizeof skipped, ",\"misfits\":%" PRIu64, job->misfits);
    snprintf(json, sizeof json,
             "{\"added\":%" PRIu64 ",\"known\":%" PRIu64 ",\"outside\":%" PRIu64
             ",\"issued\":%" PRIu64 "%s}",
             report->added, report->known, report->outside, report->issued, skipped);
    sqlite3_result_text(call->context, json, -1, SQLITE_TRANSIENT);
}

idmint_status exclude_array(const sql_call *call, idmint_pool *pool, sqlite3_value *array,
                            sqlite3_value *scope, exclusion_job *job)
{
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    idmint_exclude_options options = IDMINT_EXCLUDE_OPTIONS(.dry_run = job->is_dry);
    listing list = {.pool = pool, .skips_misfits = job->skips_misfits};
    idmint_pool *part;
    idmint_status status = open_scope(&part, pool, scope, NULL, call->error);
    if (status == IDMINT_OK)
        status = read_values(call, array, &list);
    if (status == IDMINT_OK)
        status =
            idmint_pool_exclude_dated(part ? part : pool, list.values.items, list.periods.items,
                                      list.values.count, &options, &report, call->error);
    job->sum.added += report.added;
    job->sum.known += report.known;
    job->sum.outside += report.outside;
    job->sum.issued += report.issued;
    job->misfits += list.misfits;
    idmint_pool_close(part, NULL);
    free(list.values.items);
    free(list.periods.items);
    return status;
}

/* Options are words, so that the flags of release 0.2.0 cannot be taken for others. */
idmint_status sql_exclude(const sql_call *call, idmint_pool *pool)
{
    exclusion_job job = {0};
    sqlite3_value *scope = NULL;
    for (int i = 2; i < call->count; i++) {
        if (is_word(call->arguments[i], "dry_run"))
            job.is_dry = true;
        else if (is_word(call->arguments[i], "skip_misfits"))
            job.skips_misfits = true;
        else if (is_word(call->arguments[i], "scope") && i + 1 < call->count && !scope)
            scope = call->arguments[++i];
        else
            return fail(
                call->error, IDMINT_INVALID,
                "an option is the text 'dry_run' or 'skip_misfits', or 'scope' and then the "
                "scope; there is no advance or force, since a pool notices a restore by "
                "itself");
    }
    idmint_status status = exclude_array(call, pool, call->arguments[1], scope, &job);
    if (status == IDMINT_OK)
        give_exclusion(call, &job);
    return status;
}

#include "survey.h"

#include "base/array.h"
#include "inspect.h"
#include "store/sqlite/defaults.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS_WITHOUT_INDEX = 1000 };

typedef struct {
    const sql_call *call;
    survey *found;
    const char *pool, *schemas;
    const char *schema, *table, *column; /* the schema is NULL for a column that the call names */
    char *value;                         /* SQL for what the column would hold */
    bool is_computed;
} search;

static int note_scan(void *scans, sqlite3_stmt *step)
{
    enum { DETAIL = 3 };
    *(bool *)scans |= strncmp(text_in(step, DETAIL), "SCAN", 4) == 0;
    return SQLITE_OK;
}

/* The plus leaves the column's own affinity to decide. A column with no type keeps an import's
 * numbers as text. */
static char *probe_for(const search *current, const char *collation, bool is_untyped)
{
    sqlite3 *database = current->call->state->database;
    char *table = current->schema
                      ? sqlite3_mprintf("\"%w\".\"%w\"", current->schema, current->table)
                      : sqlite3_mprintf("\"%w\"", current->table);
    char *left = *collation ? sqlite3_mprintf("v COLLATE \"%w\"", collation) : sqlite3_mprintf("v");
    char *test = left ? sqlite3_mprintf(is_untyped ? "%z IN (+(%s), (%s) || '')" : "%z = +(%s)",
                                        left, current->value, current->value)
                      : NULL;
    char *query = sqlite3_mprintf("SELECT v FROM (SELECT t.\"%w\" AS v FROM %s AS t) WHERE %s",
                                  current->column, table, test);
    bool scans = false;
    each_row(database, note_scan, &scans, "EXPLAIN QUERY PLAN %s", query);
    if (scans || !table || !test) {
        sqlite3_free(query);
        query = table && test
                    ? sqlite3_mprintf("SELECT max(CASE WHEN %s THEN v END), count(*) > %d FROM "
                                      "(SELECT t.\"%w\" AS v FROM %s AS t LIMIT %d + 1)",
                                      test, MOST_ROWS_WITHOUT_INDEX, current->column, table,
                                      MOST_ROWS_WITHOUT_INDEX)
                    : NULL;
    }
    sqlite3_free(table);
    sqlite3_free(test);
    return query;
}

/* Whether the authorizer has just forbidden a query. Nothing shows when it relents, so the next
 * draw surveys again. */
static bool is_hidden(const search *current, const char *what)
{
    extension_state *state = current->call->state;
    if (sqlite3_errcode(state->database) != SQLITE_AUTH)
        return false;
    if (!state->has_met_authorizer)
        log_unseen(what, "the authorizer forbids it");
    return state->has_met_authorizer = current->found->is_partial = true;
}

static int add_probe(void *context, sqlite3_stmt *row)
{
    const search *current = context;
    drawn_column *added = list_append(current->found);
    if (!added)
        return SQLITE_NOMEM;
    *added = (drawn_column){.label = sqlite3_mprintf("%s.%s", current->table, current->column),
                            .is_computed = current->is_computed};
    char *query = probe_for(current, text_in(row, 0), sqlite3_column_int(row, 1));
    int code = query && added->label ? sqlite3_prepare_v2(current->call->state->database, query, -1,
                                                          &added->probe, NULL)
                                     : SQLITE_NOMEM;
    sqlite3_free(query);
    if (!is_unsuited(code))
        return code;
    if (!is_hidden(current, added->label))
        log_unseen(added->label, sqlite3_errmsg(current->call->state->database));
    return SQLITE_OK;
}

/* Values clash as the column's index compares them, and above all a unique one that ignores case.
 */
static int add_column(search *current)
{
    return each_row(current->call->state->database, add_probe, current,
                    "WITH a (t, c, s) AS (VALUES (%Q, %Q, %Q)) SELECT ("
                    "  SELECT k.coll FROM pragma_index_list(a.t, a.s) AS i, "
                    "pragma_index_xinfo(i.name, a.s) AS k"
                    "  WHERE k.seqno = 0 AND k.cid = c.cid"
                    "  ORDER BY i.partial, i.\"unique\" DESC, upper(k.coll) = 'BINARY'),"
                    "  upper(c.type) IN ('', 'ANY', 'BLOB') "
                    "FROM a, pragma_table_info(a.t, a.s) AS c WHERE c.name = a.c COLLATE NOCASE",
                    current->table, current->column, current->schema);
}

static int search_default(void *context, sqlite3_stmt *row)
{
    search *current = context;
    const char *expression = text_in(row, 2);
    default_draw draw;
    if (!find_default_draw(expression, current->pool, &draw) || !draw.is_predictable)
        return SQLITE_OK;
    current->table = text_in(row, 0);
    current->column = text_in(row, 1);
    current->is_computed = draw.start != expression || *draw.end;
    /* The line ends, since the default may end in a comment. */
    current->value =
        sqlite3_mprintf("%.*s ?1 %s\n", (int)(draw.start - expression), expression, draw.end);
    int code = current->value ? add_column(current) : SQLITE_NOMEM;
    sqlite3_free(current->value);
    return code;
}

static int search_schema(search *current, const char *schema)
{
    current->schema = schema;
    sqlite3 *database = current->call->state->database;
    int code =
        each_row(database, search_default, current, DEFAULTS_QUERY("\"%w\"", "%Q"), schema, schema);
    is_hidden(current, schema);
    return code;
}

static int search_if_written(void *context, sqlite3_stmt *row)
{
    search *current = context;
    char *listed = sqlite3_mprintf(", \"%w\".sqlite_master", text_in(row, 1));
    int code = !listed                            ? SQLITE_NOMEM
               : strstr(current->schemas, listed) ? search_schema(current, text_in(row, 1))
                                                  : SQLITE_OK;
    sqlite3_free(listed);
    return code;
}

static int search_all(search *current, const char *table, const char *column)
{
    sqlite3 *database = current->call->state->database;
    char *query = sqlite3_mprintf("SELECT 1 FROM main.sqlite_master, temp.sqlite_master%s LIMIT 0",
                                  current->schemas);
    int code = query ? sqlite3_prepare_v2(database, query, -1, &current->found->sentinel, NULL)
                     : SQLITE_NOMEM;
    sqlite3_free(query);
    if (code == SQLITE_OK || is_unsuited(code))
        code = search_schema(current, "main");
    if (code == SQLITE_OK)
        code = search_schema(current, "temp");
    if (code == SQLITE_OK && *current->schemas)
        code = each_database(database, search_if_written, current);
    if (code != SQLITE_OK || !table)
        return code;
    size_t count = current->found->count;
    code = add_column(&(search){current->call, current->found, .table = table, .column = column,
                                .value = (char[]){"?1"}});
    if (code != SQLITE_OK || current->found->count > count || is_hidden(current, table))
        return code;
    describe_error(current->call->error, IDMINT_REFUSED, "there is no column '%s' in a table '%s'",
                   column, table);
    return INSPECTION_REFUSED;
}

static bool is_current(const survey *known)
{
    if (!known->sentinel || known->is_partial)
        return false;
    sqlite3_step(known->sentinel);
    return sqlite3_reset(known->sentinel) == SQLITE_OK &&
           sqlite3_stmt_status(known->sentinel, SQLITE_STMTSTATUS_REPREPARE, 0) == 0;
}

static idmint_status find_or_make(search *current, const char *key, const char *table,
                                  const char *column)
{
    const sql_call *call = current->call;
    cache *surveys = &call->state->surveys;
    if ((current->found = cache_find(surveys, key))) {
        if (is_current(current->found))
            return IDMINT_OK;
        cache_drop_latest(surveys);
    }
    if (!(current->found = calloc(1, sizeof *current->found)))
        return fail_memory(call->error);
    int code = search_all(current, table, column);
    if (code == SQLITE_OK)
        return cache_add(surveys, key, current->found, call->error);
    survey_close(current->found);
    return fail_inspecting(call, code);
}

idmint_status survey_for(const sql_call *call, survey **out)
{
    search current = {call, .pool = (const char *)sqlite3_value_text(call->arguments[0]),
                      .schemas = call->attached};
    const char *table = NULL, *column = NULL;
    idmint_status status = IDMINT_OK;
    if (call->count == 2)
        return fail(call->error, IDMINT_INVALID, "give a column after the table");
    if (call->count == 3)
        status = text_of(call->arguments[1], "the table", &table, call->error);
    if (status == IDMINT_OK && table)
        status = text_of(call->arguments[2], "the column", &column, call->error);
    if (status != IDMINT_OK)
        return status;
    bool is_plain = !table && !*current.schemas;
    char *key = is_plain
                    ? NULL
                    : sqlite3_mprintf("%s %Q %Q%s", current.pool, table, column, current.schemas);
    status = is_plain || key ? find_or_make(&current, key ? key : current.pool, table, column)
                             : fail_memory(call->error);
    sqlite3_free(key);
    *out = current.found;
    return status;
}

void survey_close(void *closing)
{
    survey *closed = closing;
    for (size_t i = 0; i < closed->count; i++) {
        sqlite3_finalize(closed->items[i].probe);
        sqlite3_free(closed->items[i].label);
    }
    sqlite3_finalize(closed->sentinel);
    free(closed->items);
    free(closed);
}

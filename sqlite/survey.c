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
    const char *schema;
} search;

/* A place that the pool's values go to. */
typedef struct {
    const char *schema; /* NULL for wherever SQLite finds the table */
    char *table, *column;
    char *value;                        /* SQL for what the column would hold */
    char *scope_column, *scope_literal; /* one at most */
    bool is_computed;
} target;

/* A column with no type may hold the scope '7' as 7. */
#define SCOPE_VALUE "CASE WHEN CAST(?2 AS INT) || '' = ?2 THEN CAST(?2 AS INT) ELSE ?2 END"

static int note_scan(void *scans, sqlite3_stmt *step)
{
    enum { DETAIL = 3 };
    *(bool *)scans |= strncmp(text_in(step, DETAIL), "SCAN", 4) == 0;
    return SQLITE_OK;
}

typedef struct {
    sqlite3_str *test;
    const char *alias, *value;
} comparison;

/* The plus leaves the column's own affinity to decide. A column with no type keeps an import's
 * numbers as text. */
static int write_comparison(void *context, sqlite3_stmt *row)
{
    const comparison *each = context;
    sqlite3_str_appendf(each->test, *text_in(row, 0) ? "%s COLLATE \"%w\"" : "%s", each->alias,
                        text_in(row, 0));
    sqlite3_str_appendf(each->test,
                        sqlite3_column_int(row, 1) ? " IN (+(%s), (%s) || '')" : " = +(%s)",
                        each->value, each->value);
    return sqlite3_str_errcode(each->test);
}

/* Values clash as the column's index compares them, and above all a unique one that ignores case.
 */
static int compare(sqlite3 *database, const target *place, const char *column, comparison each)
{
    return each_row(database, write_comparison, &each,
                    "WITH a (t, c, s) AS (VALUES (%Q, %Q, %Q)) SELECT ("
                    "  SELECT k.coll FROM pragma_index_list(a.t, a.s) AS i, "
                    "pragma_index_xinfo(i.name, a.s) AS k"
                    "  WHERE k.key AND k.seqno <= %d AND k.name = c.name"
                    "  ORDER BY i.partial, i.\"unique\" DESC, upper(k.coll) = 'BINARY'),"
                    "  upper(c.type) IN ('', 'ANY', 'BLOB') "
                    "FROM a, pragma_table_xinfo(a.t, a.s) AS c WHERE c.name = a.c COLLATE NOCASE",
                    place->table, column, place->schema, place->scope_column != NULL);
}

static char *probe_for(sqlite3 *database, const target *place, const char *test)
{
    char *rows = sqlite3_mprintf(
        "SELECT t.\"%w\" AS v, t.\"%w\" AS s FROM %s%w%s\"%w\" AS t", place->column,
        place->scope_column ? place->scope_column : place->column, place->schema ? "\"" : "",
        place->schema ? place->schema : "", place->schema ? "\"." : "", place->table);
    if (!rows)
        return NULL;
    bool scans = false;
    each_row(database, note_scan, &scans, "EXPLAIN QUERY PLAN SELECT v FROM (%s) WHERE %s", rows,
             test);
    if (!scans)
        return sqlite3_mprintf("SELECT v FROM (%z) WHERE %s", rows, test);
    return sqlite3_mprintf(
        "SELECT max(CASE WHEN %s THEN v END), count(*) > %d FROM (%z LIMIT %d + 1)", test,
        MOST_ROWS_WITHOUT_INDEX, rows, MOST_ROWS_WITHOUT_INDEX);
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

static int add_probe(const search *current, const target *place, const char *test)
{
    sqlite3 *database = current->call->state->database;
    drawn_column *added = list_append(current->found);
    if (!added)
        return SQLITE_NOMEM;
    *added = (drawn_column){.label = sqlite3_mprintf("%s.%s", place->table, place->column),
                            .is_computed = place->is_computed};
    char *query = probe_for(database, place, test);
    int code = query && added->label ? sqlite3_prepare_v2(database, query, -1, &added->probe, NULL)
                                     : SQLITE_NOMEM;
    sqlite3_free(query);
    if (!is_unsuited(code))
        return code;
    if (!is_hidden(current, added->label))
        log_unseen(added->label, sqlite3_errmsg(database));
    return SQLITE_OK;
}

static int add_target(const search *current, const target *place)
{
    sqlite3 *database = current->call->state->database;
    sqlite3_str *test = sqlite3_str_new(NULL);
    int code = compare(database, place, place->column, (comparison){test, "v", place->value});
    is_hidden(current, place->table);
    bool exists = sqlite3_str_length(test) > 0;
    if (place->scope_literal)
        sqlite3_str_appendf(test, " AND ?2 = %Q", place->scope_literal);
    if (code == SQLITE_OK && place->scope_column) {
        sqlite3_str_appendall(test, " AND ");
        code = compare(database, place, place->scope_column, (comparison){test, "s", SCOPE_VALUE});
    }
    if (code == SQLITE_OK && (code = sqlite3_str_errcode(test)) == SQLITE_OK && exists)
        code = add_probe(current, place, sqlite3_str_value(test));
    sqlite3_free(sqlite3_str_finish(test));
    return code;
}

static char *unquoted(sql_token name)
{
    bool is_quoted = strchr("'\"`[", *name.start);
    char *text = sqlite3_malloc((int)(name.end - name.start) + 1), *out = text;
    if (!text)
        return NULL;
    for (const char *c = name.start + is_quoted; c < name.end - is_quoted; c++) {
        *out++ = *c;
        c += is_quoted && *c == *name.start && *c != '[';
    }
    *out = '\0';
    return text;
}

/* It frees the place's texts. */
static int add_draw(const search *current, const default_draw *draw, target place)
{
    char *scope = draw->scope.start ? unquoted(draw->scope) : NULL;
    if (scope && strchr("'0123456789", *draw->scope.start))
        place.scope_literal = scope;
    else
        place.scope_column = scope;
    int code = SQLITE_OK;
    if (!place.table || !place.column || !place.value || (draw->scope.start && !scope))
        code = SQLITE_NOMEM;
    else if (draw->has_computed_scope)
        log_unseen(place.table, "its scope is neither a column nor a constant");
    else
        code = add_target(current, &place);
    sqlite3_free(place.table);
    sqlite3_free(place.column);
    sqlite3_free(place.value);
    sqlite3_free(scope);
    return code;
}

static int search_trigger(const search *current, const char *sql)
{
    /* Only a temporary trigger can change a table of another database. */
    const char *schema = strcmp(current->schema, "temp") == 0 ? NULL : current->schema;
    int code = SQLITE_OK;
    for (default_draw draw; code == SQLITE_OK && find_default_draw(sql, current->pool, &draw);
         sql = draw.end)
        if (draw.column.start)
            code = add_draw(current, &draw,
                            (target){schema, unquoted(draw.table), unquoted(draw.column),
                                     .value = sqlite3_mprintf("?1")});
    return code;
}

static int search_default(void *context, sqlite3_stmt *row)
{
    const search *current = context;
    const char *sql = text_in(row, 2);
    if (sqlite3_column_type(row, 1) == SQLITE_NULL)
        return search_trigger(current, sql);
    default_draw draw;
    if (!find_default_draw(sql, current->pool, &draw) || !draw.is_predictable)
        return SQLITE_OK;
    /* The line ends, since the default may end in a comment. */
    char *value = sqlite3_mprintf("%.*s ?1 %s\n", (int)(draw.start - sql), sql, draw.end);
    return add_draw(current, &draw,
                    (target){current->schema, sqlite3_mprintf("%s", text_in(row, 0)),
                             sqlite3_mprintf("%s", text_in(row, 1)), value,
                             .is_computed = draw.start != sql || *draw.end});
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

static int search_all(search *current)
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
    return code;
}

static bool is_current(const survey *known)
{
    if (!known->sentinel || known->is_partial)
        return false;
    sqlite3_step(known->sentinel);
    return sqlite3_reset(known->sentinel) == SQLITE_OK &&
           sqlite3_stmt_status(known->sentinel, SQLITE_STMTSTATUS_REPREPARE, 0) == 0;
}

static idmint_status find_or_make(search *current, const char *key)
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
    int code = search_all(current);
    if (code == SQLITE_OK)
        return cache_add(surveys, key, current->found, call->error);
    survey_close(current->found);
    return fail_inspecting(call, code);
}

idmint_status survey_for(const sql_call *call, survey **out)
{
    search current = {call, .pool = (const char *)sqlite3_value_text(call->arguments[0]),
                      .schemas = call->attached};
    char *key = *current.schemas ? sqlite3_mprintf("%s%s", current.pool, current.schemas) : NULL;
    idmint_status status = key || !*current.schemas
                               ? find_or_make(&current, key ? key : current.pool)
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

/* idmint_scopes(name [, low_only]), a table-valued function with a row for each scope and period.
 */
#include "base/array.h"
#include "code/date.h"
#include "extension.h"
#include "pool/draw/handle.h"

#include <string.h>

static const char columns[] = "CREATE TABLE x (scope TEXT, on_date TEXT, remaining INT, low INT, "
                              "pool HIDDEN, low_only HIDDEN)";
enum { SCOPE, ON_DATE, REMAINING, LOW, POOL, LOW_ONLY };

typedef struct {
    uint64_t remaining;
    int text_at;
    idmint_date period;
    bool low;
} scope_entry;

typedef struct {
    scope_entry *items;
    size_t count;
    sqlite3_str *texts;
    bool lacks_memory;
} scan;

static int connect_table(sqlite3 *database, void *state, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)database, (void)count, (void)arguments, (void)message;
    return table_connect(state, columns, out);
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    (void)base;
    int given[] = {-1, -1};
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *each = &plan->aConstraint[i];
        if (each->iColumn < POOL || each->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        if (!each->usable)
            return SQLITE_CONSTRAINT;
        given[each->iColumn - POOL] = i;
    }
    for (int i = 0; i < 2 && given[i] >= 0; i++)
        plan->aConstraintUsage[given[i]] = (struct sqlite3_index_constraint_usage){i + 1, true};
    return SQLITE_OK;
}

static bool add_row(void *context, const idmint_scope_info *scope)
{
    scan *current = context;
    scope_entry *row = list_append(current);
    if (row)
        *row = (scope_entry){scope->remaining, sqlite3_str_length(current->texts), scope->period,
                             scope->low};
    sqlite3_str_append(current->texts, scope->scope, (int)strlen(scope->scope) + 1);
    current->lacks_memory = !row || sqlite3_str_errcode(current->texts) != SQLITE_OK;
    return !current->lacks_memory;
}

/* Any pool may be asked, so that this can be joined to idmint_pools. */
static idmint_status list_scopes(const sql_call *call, scan *out)
{
    const char *name;
    int64_t low_only = 0;
    idmint_pool *pool = NULL;
    idmint_status status = text_of(call->arguments[0], "the pool's name", &name, call->error);
    if (status == IDMINT_OK && is_given(call, 1))
        status = integer_of(call->arguments[1], "low_only", &low_only, call->error);
    if (status == IDMINT_OK)
        status = idmint_pool_open(&pool, call->state->store, name, NULL, call->error);
    if (status == IDMINT_OK && (pool->scoped || pool->dated))
        status = idmint_scope_list(pool, low_only, add_row, out, call->error);
    idmint_pool_close(pool, NULL);
    return out->lacks_memory ? fail_memory(call->error) : status;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments)
{
    (void)plan, (void)plan_text;
    extension_state *state = ((state_table *)base->pVtab)->state;
    idmint_error error;
    sql_call call = {state, .arguments = arguments, .count = count, .error = &error};
    scan current = {.texts = sqlite3_str_new(NULL)};
    idmint_status status = count > 0 ? state_enter_store(state, &error)
                                     : fail(&error, IDMINT_INVALID, "give the pool's name");
    if (status == IDMINT_OK) {
        status = list_scopes(&call, &current);
        state_leave_store(state);
    }
    table_cursor filled = {
        .rows = current.items, .texts = sqlite3_str_finish(current.texts), .count = current.count};
    return cursor_start(filled, base, "idmint_scopes", status, &error);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const table_cursor *cursor = (table_cursor *)base;
    const scope_entry *row = (scope_entry *)cursor->rows + cursor->place;
    if (column == SCOPE && cursor->texts[row->text_at])
        sqlite3_result_text(context, cursor->texts + row->text_at, -1, SQLITE_TRANSIENT);
    else if (column == ON_DATE && row->period)
        sqlite3_result_text(context, date_text(row->period).text, -1, SQLITE_TRANSIENT);
    else if (column == REMAINING || column == LOW)
        sqlite3_result_int64(context, column == LOW ? row->low : (int64_t)row->remaining);
    return SQLITE_OK;
}

const sqlite3_module scopes_table = {
    .xConnect = connect_table,
    .xBestIndex = plan_scan,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = start_scan,
    .xNext = cursor_next,
    .xEof = cursor_has_ended,
    .xColumn = read_column,
    .xRowid = cursor_rowid,
};

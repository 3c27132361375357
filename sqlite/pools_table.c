/* idmint_pools, a read-only virtual table that every connection has, with a row for each pool. */
#include "base/array.h"
#include "extension.h"
#include "pool/record.h"

#include <stdlib.h>

/* Programs may count on what SELECT * gives, so later columns are hidden from it. */
static const char columns[] =
    "CREATE TABLE x (name TEXT, ranges TEXT, size INT, used INT, excluded INT, returned INT, "
    "remaining INT, percent_full REAL, warn_below INT, grow_to INT, low INT, retired INT, "
    "format TEXT HIDDEN, guess_chance REAL HIDDEN, setbacks INT HIDDEN, "
    "setback_time TEXT HIDDEN, setback_cause TEXT HIDDEN, scoped INT HIDDEN, "
    "scopes INT HIDDEN)";
enum {
    NAME,
    RANGES,
    SIZE,
    USED,
    EXCLUDED,
    RETURNED,
    REMAINING,
    PERCENT_FULL,
    WARN_BELOW,
    GROW_TO,
    LOW,
    RETIRED,
    FORMAT,
    GUESS_CHANCE,
    SETBACKS,
    SETBACK_TIME,
    SETBACK_CAUSE,
    SCOPED,
    SCOPES
};

static int connect_table(sqlite3 *database, void *state, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)database, (void)count, (void)arguments, (void)message;
    int code = table_connect(state, columns, out);
    ((extension_state *)state)->has_pools_table = code == SQLITE_OK;
    return code;
}

static int disconnect_table(sqlite3_vtab *base)
{
    extension_state *state = ((state_table *)base)->state;
    state->has_pools_table = false;
    kept_end(state);
    return table_disconnect(base);
}

typedef struct {
    idmint_store *store;
    idmint_pool_info *items;
    size_t count;
    idmint_status status;
    idmint_error error;
} scan;

static idmint_status add_row(scan *current, const char *name)
{
    idmint_pool_info *row = list_append(current);
    if (!row)
        return fail_memory(&current->error);
    row->size = sizeof *row;
    idmint_pool *pool;
    idmint_status status = idmint_pool_open(&pool, current->store, name, NULL, &current->error);
    if (status == IDMINT_OK)
        status = idmint_pool_status(pool, row, &current->error);
    idmint_pool_close(pool, NULL);
    current->count -= status != IDMINT_OK;
    /* Another connection may have dropped it since it was listed. */
    return status == IDMINT_NOT_FOUND ? IDMINT_OK : status;
}

static void visit_pool(void *context, const char *name)
{
    scan *current = context;
    if (current->status == IDMINT_OK)
        current->status = add_row(current, name);
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments)
{
    (void)plan, (void)plan_text, (void)count, (void)arguments;
    extension_state *state = ((state_table *)base->pVtab)->state;
    scan current = {.store = state->store};
    idmint_status status = state_enter_store(state, &current.error);
    if (status == IDMINT_OK) {
        status = idmint_pool_list(state->store, visit_pool, &current, &current.error);
        state_leave_store(state);
    }
    if (status == IDMINT_OK)
        status = current.status;
    return cursor_start((table_cursor){.rows = current.items, .count = current.count}, base,
                        "idmint_pools", status, &current.error);
}

static int give_ranges(sqlite3_context *context, const idmint_pool_info *pool)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (size_t i = 0; i < pool->range_count; i++)
        sqlite3_str_appendf(text, "%s%lld..%lld", i ? ", " : "", (long long)pool->ranges[i].min,
                            (long long)pool->ranges[i].max);
    int code = sqlite3_str_errcode(text);
    sqlite3_result_text(context, sqlite3_str_finish(text), -1, sqlite3_free);
    return code;
}

/* To a tenth and rounded down, so that 100 means that nothing is left. */
static double percent_full(const idmint_pool_info *pool)
{
    unsigned __int128 tenths =
        (unsigned __int128)(pool->values - pool->remaining) * 1000 / pool->values;
    return (double)tenths / 10;
}

static int give_setback(sqlite3_context *context, const idmint_pool_info *pool, int column)
{
    if (column == SETBACK_TIME)
        give_time(context, pool->setback_time, NULL);
    else
        sqlite3_result_text(context, setback_cause_name(pool->setback_cause), -1, SQLITE_STATIC);
    return SQLITE_OK;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const table_cursor *cursor = (table_cursor *)base;
    const idmint_pool_info *pool = (idmint_pool_info *)cursor->rows + cursor->place;
    const uint64_t numbers[] = {[SIZE] = pool->values,
                                [USED] = pool->used,
                                [EXCLUDED] = pool->excluded,
                                [RETURNED] = pool->returned,
                                [REMAINING] = pool->remaining,
                                [WARN_BELOW] = pool->warn_below,
                                [GROW_TO] = (uint64_t)pool->grow_to,
                                [LOW] = pool->low,
                                [RETIRED] = pool->retired,
                                [SETBACKS] = pool->setbacks,
                                [SCOPED] = pool->scoped,
                                [SCOPES] = pool->scopes};
    if (column == RANGES)
        return give_ranges(context, pool);
    /* Each scope has its own. */
    if (pool->scoped && column >= USED && column <= PERCENT_FULL)
        return SQLITE_OK;
    if (column == SETBACK_TIME || column == SETBACK_CAUSE)
        return pool->setbacks ? give_setback(context, pool, column) : SQLITE_OK;
    if (((column == FORMAT || column == GUESS_CHANCE) && !*pool->format) ||
        (column == GUESS_CHANCE && pool->scoped))
        return SQLITE_OK;
    if (column == NAME || column == FORMAT)
        sqlite3_result_text(context, column == NAME ? pool->name : pool->format, -1,
                            SQLITE_TRANSIENT);
    else if (column == GUESS_CHANCE)
        sqlite3_result_double(context, pool->guess_chance);
    else if (column == PERCENT_FULL)
        sqlite3_result_double(context, percent_full(pool));
    else if (column != GROW_TO || pool->grows)
        sqlite3_result_int64(context, (int64_t)numbers[column]);
    return SQLITE_OK;
}

const sqlite3_module pools_table = {
    .xConnect = connect_table,
    .xBestIndex = table_plan,
    .xDisconnect = disconnect_table,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = start_scan,
    .xNext = cursor_next,
    .xEof = cursor_has_ended,
    .xColumn = read_column,
    .xRowid = cursor_rowid,
};

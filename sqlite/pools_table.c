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
    "setback_time TEXT HIDDEN, setback_cause TEXT HIDDEN)";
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
    SETBACK_CAUSE
};

typedef struct {
    sqlite3_vtab_cursor base;
    idmint_pool_info *items;
    size_t count, place;
} cursor;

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

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    (void)base;
    cursor *rows = calloc(1, sizeof *rows);
    *out = (sqlite3_vtab_cursor *)rows;
    return rows ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    free(((cursor *)base)->items);
    free(base);
    return SQLITE_OK;
}

typedef struct {
    idmint_store *store;
    cursor *rows;
    idmint_status status;
    idmint_error error;
} scan;

static idmint_status add_row(scan *current, const char *name)
{
    cursor *rows = current->rows;
    idmint_pool_info *row = list_append(rows);
    if (!row)
        return fail_memory(&current->error);
    row->size = sizeof *row;
    idmint_pool *pool;
    idmint_status status = idmint_pool_open(&pool, current->store, name, NULL, &current->error);
    if (status == IDMINT_OK)
        status = idmint_pool_status(pool, row, &current->error);
    idmint_pool_close(pool, NULL);
    rows->count -= status != IDMINT_OK;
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
    scan current = {.store = state->store, .rows = (cursor *)base};
    current.rows->count = current.rows->place = 0;
    idmint_status status = state_enter_store(state, &current.error);
    if (status == IDMINT_OK) {
        status = idmint_pool_list(state->store, visit_pool, &current, &current.error);
        state_leave_store(state);
    }
    if (status == IDMINT_OK)
        status = current.status;
    if (status == IDMINT_OK)
        return SQLITE_OK;
    sqlite3_free(base->pVtab->zErrMsg);
    base->pVtab->zErrMsg = sqlite3_mprintf("idmint_pools: %s", current.error.message);
    return state_result_code(state, status);
}

static int next_row(sqlite3_vtab_cursor *base)
{
    ((cursor *)base)->place++;
    return SQLITE_OK;
}

static int is_past_the_end(sqlite3_vtab_cursor *base)
{
    return ((cursor *)base)->place >= ((cursor *)base)->count;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)((cursor *)base)->place;
    return SQLITE_OK;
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
    const idmint_pool_info *pool = &((cursor *)base)->items[((cursor *)base)->place];
    const uint64_t numbers[] = {[SIZE] = pool->values,
                                [USED] = pool->used,
                                [EXCLUDED] = pool->excluded,
                                [RETURNED] = pool->returned,
                                [REMAINING] = pool->remaining,
                                [WARN_BELOW] = pool->warn_below,
                                [GROW_TO] = (uint64_t)pool->grow_to,
                                [LOW] = pool->low,
                                [RETIRED] = pool->retired,
                                [SETBACKS] = pool->setbacks};
    if (column == RANGES)
        return give_ranges(context, pool);
    if (column > SETBACKS)
        return pool->setbacks ? give_setback(context, pool, column) : SQLITE_OK;
    if ((column == FORMAT || column == GUESS_CHANCE) && !*pool->format)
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
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = is_past_the_end,
    .xColumn = read_column,
    .xRowid = read_rowid,
};

/* idmint_draw and idmint_draw_code, which pass over the values that their columns hold. */
#include "inspect.h"
#include "pool/draw/scope.h"
#include "survey.h"

typedef struct {
    int64_t number;
    char code[IDMINT_CODE_SIZE]; /* empty for a number */
    const char *scope;
    uint64_t passed; /* how many this call has drawn before it */
} candidate;

static void stop_looking(drawn_column *column, const char *reason)
{
    log_unseen(column->label, reason);
    sqlite3_finalize(column->probe);
    column->probe = NULL;
}

/* An expression that makes the same of many values would have a draw use up the pool. It shows by
 * matching one value twice. The match that is remembered changes ever more seldom. */
static bool matches_again(drawn_column *column, uint64_t passed)
{
    uint64_t hash = 1;
    for (const char *c = text_in(column->probe, 0); *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001B3);
    bool again = hash == column->last_match;
    if (!column->last_match || (passed & (passed - 1)) == 0)
        column->last_match = hash;
    return again;
}

/* Gives SQLITE_ROW if the column holds the value, SQLITE_OK if it does not, or a failure. */
static int look_in(drawn_column *column, const candidate *value)
{
    sqlite3_stmt *probe = column->probe;
    int code = *value->code ? sqlite3_bind_text(probe, 1, value->code, -1, SQLITE_STATIC)
                            : sqlite3_bind_int64(probe, 1, value->number);
    if (code == SQLITE_OK && sqlite3_bind_parameter_count(probe) > 1)
        code = sqlite3_bind_text(probe, 2, value->scope, -1, SQLITE_STATIC);
    if (code == SQLITE_OK)
        code = sqlite3_step(probe);
    bool holds = code == SQLITE_ROW && sqlite3_column_type(probe, 0) != SQLITE_NULL;
    const char *obstacle = NULL;
    if (code == SQLITE_ROW && sqlite3_column_count(probe) > 1 && sqlite3_column_int(probe, 1))
        obstacle = "it needs an index that starts with it";
    else if (holds && column->is_computed && matches_again(column, value->passed))
        obstacle = "its default makes the same of different values";
    sqlite3_reset(probe);
    if (obstacle)
        stop_looking(column, obstacle);
    /* If the default's expression fails, the insert will say so itself. */
    if (code == SQLITE_ROW || code == SQLITE_DONE || is_unsuited(code))
        return holds ? SQLITE_ROW : SQLITE_OK;
    return code;
}

static int look_in_all(const survey *columns, const candidate *value)
{
    int code = SQLITE_OK;
    for (size_t i = 0; value->passed == 0 && i < columns->count; i++)
        columns->items[i].last_match = 0;
    for (size_t i = 0; code == SQLITE_OK && i < columns->count; i++)
        if (columns->items[i].probe)
            code = look_in(&columns->items[i], value);
    return code;
}

/* A write comes before any read, as SQLite does not wait for the lock on behalf of a reader. */
static int hold_transaction(sqlite3 *database, sqlite3_blob **out)
{
    return sqlite3_blob_open(database, "main", "idmint_format", "note", 1, 1, out);
}

static idmint_status draw_unheld(const sql_call *call, idmint_pool *pool, bool as_code,
                                 candidate *value, sqlite3_blob **held)
{
    survey *columns = NULL;
    for (;; value->passed++) {
        idmint_status status =
            as_code ? idmint_draw_code(pool, value->code, sizeof value->code, call->error)
                    : idmint_draw(pool, &value->number, call->error);
        if (status == IDMINT_OK && !columns)
            status = survey_for(call, &columns);
        if (status != IDMINT_OK)
            return status;
        int code = look_in_all(columns, value);
        if (code == SQLITE_OK)
            return IDMINT_OK;
        /* Outside a transaction, each value that is passed over would cost a commit. */
        if (code == SQLITE_ROW)
            code = *held ? SQLITE_OK : hold_transaction(call->state->database, held);
        if (code != SQLITE_OK)
            return fail_inspecting(call, code);
    }
}

static idmint_status draw(const sql_call *call, idmint_pool *pool, bool as_code)
{
    candidate value;
    value.passed = 0;
    value.code[0] = '\0';
    value.scope = pool->reference.scope.text;
    sqlite3_blob *held = NULL;
    kept_begin(call->state);
    idmint_status status = draw_unheld(call, pool, as_code, &value, &held);
    transaction_join(call->state, pool, status);
    kept_end(call->state);
    int code = sqlite3_blob_close(held);
    if (status == IDMINT_OK && code != SQLITE_OK)
        return fail_inspecting(call, code);
    if (status == IDMINT_OK && !as_code)
        sqlite3_result_int64(call->context, value.number);
    return as_code ? give_code(call, status, value.code) : status;
}

idmint_status sql_draw(const sql_call *call, idmint_pool *pool)
{
    if (idmint_pool_format(pool))
        return fail(call->error, IDMINT_INVALID, "pool '%s' issues codes; call idmint_draw_code",
                    sqlite3_value_text(call->arguments[0]));
    return draw(call, pool, false);
}

idmint_status sql_draw_code(const sql_call *call, idmint_pool *pool)
{
    if (!pool_lacks_date(pool))
        return draw(call, pool, true);
    idmint_pool *today;
    idmint_status status = pool_open_today(&today, pool, call->error);
    if (status == IDMINT_OK)
        status = draw(call, today, true);
    idmint_pool_close(today, NULL);
    return status;
}

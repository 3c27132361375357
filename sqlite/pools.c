/* The SQL functions for pools. */
#include "extension.h"

#include "os/os.h"
#include "pool/draw/scope.h"

#include <string.h>

static idmint_status read_name(const sql_call *call, const char **name)
{
    return text_of(call->arguments[0], "the pool's name", name, call->error);
}

static void log_low(void *context, const char *name, const char *scope, idmint_date period,
                    uint64_t left)
{
    (void)context;
    sqlite3_log(SQLITE_WARNING, "idmint: %s is low: %llu left",
                scope_label(name, scope, period).text, (unsigned long long)left);
}

static void log_setback(void *context, const char *name, const char *message)
{
    (void)context, (void)name;
    sqlite3_log(SQLITE_WARNING, "idmint: %s", message);
}

static idmint_status run_and_join(const sql_call *call, pool_function *run, idmint_pool *pool)
{
    idmint_pool *scope;
    idmint_status status = open_scope(&scope, pool, call->scope, call->date, call->error);
    if (status == IDMINT_OK)
        status = run(call, scope ? scope : pool);
    idmint_pool_close(scope, NULL);
    transaction_join(call->state, pool, status);
    return status;
}

idmint_status call_on_pool(const sql_call *call, pool_function *run)
{
    const char *name;
    idmint_status status = read_name(call, &name);
    if (status != IDMINT_OK)
        return status;
    cache *pools = &call->state->pools;
    idmint_pool *known = cache_find(pools, name), *pool;
    idmint_status before = known ? run_and_join(call, run, known) : IDMINT_NOT_FOUND;
    /* If it was dropped or rolled back, the name may be another pool's by now, with another format.
     * None of these failures has changed anything. */
    if (before != IDMINT_NOT_FOUND && before != IDMINT_BAD_CODE && before != IDMINT_INVALID)
        return before;
    /* A rollback rewinds the cursor, so whatever was reserved ahead would be issued again. */
    idmint_pool_options options =
        IDMINT_POOL_OPTIONS(.largest_block = 1, .on_low_in = log_low, .on_setback = log_setback);
    status = idmint_pool_open(&pool, call->state->store, name, &options, call->error);
    /* The handle that has drawn must stay, to learn how the transaction ends. */
    if (known && pool &&
        !memcmp(known->reference.identity, pool->reference.identity, IDENTITY_SIZE)) {
        idmint_pool_close(pool, NULL);
        return before;
    }
    if (known)
        cache_drop_latest(pools);
    if (status == IDMINT_OK)
        status = cache_add(pools, name, pool, call->error);
    return status == IDMINT_OK ? run_and_join(call, run, pool) : status;
}

idmint_status sql_release(const sql_call *call, idmint_pool *pool)
{
    int64_t value;
    idmint_date period = 0;
    idmint_status status = value_of(pool, call->arguments[1], &value, &period, call->error);
    return status == IDMINT_OK ? idmint_pool_release_dated(pool, &value, &period, 1, call->error)
                               : status;
}

idmint_status sql_remaining(const sql_call *call, idmint_pool *pool)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_status status = idmint_pool_status(pool, &info, call->error);
    if (status == IDMINT_OK && info.scoped && !*info.scope)
        status = pool_require_scope(pool, call->error);
    if (status == IDMINT_OK)
        sqlite3_result_int64(call->context, (int64_t)info.remaining);
    return status;
}

/* The range in the argument at `position` and the next. */
static idmint_status read_range(const sql_call *call, int position, idmint_range *range)
{
    idmint_status status =
        integer_of(call->arguments[position], "the minimum", &range->min, call->error);
    return status == IDMINT_OK
               ? integer_of(call->arguments[position + 1], "the maximum", &range->max, call->error)
               : status;
}

idmint_status sql_pool_extend(const sql_call *call, idmint_pool *pool)
{
    idmint_range range;
    if (call->count == 2) {
        idmint_status status =
            integer_of(call->arguments[1], "the maximum", &range.max, call->error);
        return status == IDMINT_OK ? idmint_pool_extend_to(pool, range.max, call->error) : status;
    }
    idmint_status status = read_range(call, 1, &range);
    return status == IDMINT_OK ? idmint_pool_extend(pool, range.min, range.max, call->error)
                               : status;
}

static idmint_status read_warn_below(const sql_call *call, int position,
                                     idmint_pool_settings *settings)
{
    if (!is_given(call, position))
        return IDMINT_OK;
    idmint_status status =
        count_of(call->arguments[position], "warn_below", &settings->warn_below, call->error);
    settings->never_low = settings->warn_below == 0;
    return status;
}

static idmint_status read_grow_to(const sql_call *call, int position,
                                  idmint_pool_settings *settings)
{
    settings->grows = is_given(call, position);
    return settings->grows
               ? integer_of(call->arguments[position], "grow_to", &settings->grow_to, call->error)
               : IDMINT_OK;
}

/* In these two, NULL turns the setting off. */
idmint_status sql_pool_warn_below(const sql_call *call, idmint_pool *pool)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.never_low = true);
    idmint_status status = read_warn_below(call, 1, &settings);
    return status == IDMINT_OK ? idmint_pool_configure(pool, &settings, call->error) : status;
}

idmint_status sql_pool_grow_to(const sql_call *call, idmint_pool *pool)
{
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS(.never_grows = !is_given(call, 1));
    idmint_status status = read_grow_to(call, 1, &settings);
    return status == IDMINT_OK ? idmint_pool_configure(pool, &settings, call->error) : status;
}

static idmint_status read_key(const sql_call *call, int position, uint8_t key[IDMINT_KEY_SIZE])
{
    if (!is_given(call, position))
        return IDMINT_OK;
    const char *text;
    idmint_status status = text_of(call->arguments[position], "the key", &text, call->error);
    return status == IDMINT_OK ? idmint_key_parse(text, strlen(text), key, call->error) : status;
}

/* The word 'scoped' may follow any argument from the `least`th on. This takes it off the call. */
static bool take_scoped(sql_call *call, int least)
{
    bool scoped = call->count > least && is_word(call->arguments[call->count - 1], "scoped");
    call->count -= scoped;
    return scoped;
}

static idmint_status refuse_more(const sql_call *call, int most)
{
    return call->count > most
               ? fail(call->error, IDMINT_INVALID, "the last argument can only be 'scoped'")
               : IDMINT_OK;
}

idmint_status sql_pool_create(const sql_call *whole)
{
    sql_call rest = *whole, *call = &rest;
    bool scoped = take_scoped(call, 3);
    const char *name;
    idmint_range range;
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.key = is_given(call, 3) ? key : NULL, .scoped = scoped);
    idmint_status status = read_name(call, &name);
    if (status == IDMINT_OK)
        status = refuse_more(call, 6);
    if (status == IDMINT_OK)
        status = read_range(call, 1, &range);
    if (status == IDMINT_OK)
        status = read_key(call, 3, key);
    if (status == IDMINT_OK)
        status = read_warn_below(call, 4, &settings);
    if (status == IDMINT_OK)
        status = read_grow_to(call, 5, &settings);
    if (status == IDMINT_OK)
        status = idmint_pool_create(call->state->store, name, range.min, range.max, &settings,
                                    call->error);
    os_wipe(key, sizeof key);
    return status;
}

idmint_status sql_code_pool_create(const sql_call *whole)
{
    sql_call rest = *whole, *call = &rest;
    bool scoped = take_scoped(call, 2);
    const char *name, *format;
    idmint_range range;
    bool is_narrowed = call->count > 3;
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_pool_settings settings =
        IDMINT_POOL_SETTINGS(.key = is_given(call, 2) ? key : NULL, .scoped = scoped);
    if (call->count == 4)
        return fail(call->error, IDMINT_INVALID, "give a maximum after the minimum");
    idmint_status status = read_name(call, &name);
    if (status == IDMINT_OK)
        status = refuse_more(call, 5);
    if (status == IDMINT_OK)
        status = text_of(call->arguments[1], "the format", &format, call->error);
    if (status == IDMINT_OK)
        status = read_key(call, 2, key);
    if (status == IDMINT_OK && is_narrowed)
        status = read_range(call, 3, &range);
    if (status == IDMINT_OK)
        status = idmint_code_pool_create(call->state->store, name, format,
                                         is_narrowed ? &range : NULL, &settings, call->error);
    os_wipe(key, sizeof key);
    return status;
}

idmint_status sql_pool_drop(const sql_call *call)
{
    const char *name;
    int64_t forgets = 0;
    idmint_status status = read_name(call, &name);
    if (status == IDMINT_OK && is_given(call, 1))
        status = integer_of(call->arguments[1], "forget", &forgets, call->error);
    if (status != IDMINT_OK)
        return status;
    return (forgets ? idmint_pool_forget : idmint_pool_drop)(call->state->store, name, call->error);
}

idmint_status sql_scope_drop(const sql_call *call, idmint_pool *pool)
{
    int64_t forgets = 0;
    idmint_status status = is_given(call, 3)
                               ? integer_of(call->arguments[3], "forget", &forgets, call->error)
                               : IDMINT_OK;
    return status == IDMINT_OK ? idmint_scope_drop(pool, forgets, call->error) : status;
}

idmint_status sql_pool_setback(const sql_call *call, idmint_pool *pool)
{
    return idmint_pool_declare_setback(pool, call->error);
}

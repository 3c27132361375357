#include "pool/draw/scope.h"

#include "base/bytes.h"
#include "base/error.h"
#include "pool/call.h"
#include "pool/placement.h"

#include <stdlib.h>
#include <string.h>

idmint_status pool_require_scope(const idmint_pool *pool, idmint_error *error)
{
    if (pool->scoped && !*pool->reference.scope.text)
        return fail(error, IDMINT_INVALID, "pool '%s' is scoped, and no scope was given",
                    pool->reference.name);
    if (pool_lacks_date(pool))
        return fail(error, IDMINT_INVALID,
                    "the codes of pool '%s' print a date, so a number alone names none of them; "
                    "give the date, or use codes",
                    pool->reference.name);
    return IDMINT_OK;
}

static idmint_status narrow_text(const idmint_pool *pool, const char *text, scope_key *scope,
                                 idmint_error *error)
{
    if (!pool->scoped)
        return fail(error, IDMINT_INVALID, "pool '%s' is not scoped, and a scope was given",
                    pool->reference.name);
    idmint_status status = validate_scope_text(text, error);
    if (status == IDMINT_OK)
        put_text(scope->text, text);
    return status;
}

static idmint_status narrow_date(const idmint_pool *pool, idmint_date date, scope_key *scope,
                                 idmint_error *error)
{
    if (!pool->dated)
        return fail(error, IDMINT_INVALID, "pool '%s' prints no date, and one was given",
                    pool->reference.name);
    idmint_date given = scope->period;
    idmint_status status = idmint_code_period(pool->format, date, &scope->period, error);
    if (status == IDMINT_OK && given && given != scope->period)
        return fail(error, IDMINT_INVALID, "%s has no codes for %s",
                    label_of(&pool->reference).text, date_text(date).text);
    return status;
}

idmint_status idmint_scope_open(idmint_pool **out, idmint_pool *pool, const char *scope,
                                idmint_date date, idmint_error *error)
{
    *out = NULL;
    pool_reference reference = pool->reference;
    idmint_status status = scope ? narrow_text(pool, scope, &reference.scope, error) : IDMINT_OK;
    if (status == IDMINT_OK && date)
        status = narrow_date(pool, date, &reference.scope, error);
    if (status != IDMINT_OK)
        return status;
    if (!pool_has_scopes(pool))
        return fail(error, IDMINT_INVALID, "there are no scopes in pool '%s'", reference.name);
    idmint_pool *part = calloc(1, sizeof *part), *whole = pool_whole(pool);
    if (!part)
        return fail_memory(error);
    part->whole = whole;
    part->store = whole->store;
    part->reference = reference;
    part->options = whole->options;
    part->options.largest_block = 1;
    part->format = whole->format;
    part->scoped = whole->scoped;
    part->dated = whole->dated;
    part->state.order.scope = reference.scope;
    pool_lock_unsettled(whole);
    order_set(&part->state.order, &whole->state.order.record);
    pool_unlock(whole);
    *out = part;
    return IDMINT_OK;
}

idmint_status pool_open_today(idmint_pool **out, idmint_pool *pool, idmint_error *error)
{
    idmint_date today;
    *out = NULL;
    idmint_status status = idmint_code_period(pool->format, 0, &today, error);
    return status == IDMINT_OK ? idmint_scope_open(out, pool, NULL, today, error) : status;
}

idmint_status pool_place_outside(const idmint_pool *pool, pool_order *order, idmint_error *error)
{
    const pool_record *record = &order->record;
    idmint_status status = pool_load(pool, order, NULL, error);
    if (status != IDMINT_OK)
        return status;
    idmint_range all = {INT64_MIN, record_highest(record)};
    value_list found = {0};
    status = call_store(pool->store, error, outside, &pool->reference, all, &found);
    exclusion request = {.placed = {found.items, 0}};
    for (size_t i = 0; status == IDMINT_OK && i < found.count; i++)
        if (part_with_value(record, found.items[i], &(order_part){0}))
            found.items[request.placed.count++] = found.items[i];
    placement placed = {0};
    if (status == IDMINT_OK)
        status = place_values(order, found.items, request.placed.count, NULL, &placed, error);
    request.indices = placed.indices;
    /* If this is stale, the store goes on asking for it. */
    if (status == IDMINT_OK && request.placed.count > 0)
        status = call_store(pool->store, error, exclude, &pool->reference, record->revision,
                            &request, &(exclusion_counts){0}, &(bool){false});
    placement_free(&placed);
    free(found.items);
    return status;
}

/* Where one value stands. */
#include "base/sized.h"
#include "pool/call.h"
#include "pool/draw/recover.h"
#include "pool/draw/scope.h"

#include <stdlib.h>

static idmint_status locate_outside(const idmint_pool *pool, int64_t value, idmint_location *out,
                                    idmint_error *error)
{
    value_list excluded = {0};
    idmint_range only = {value, value};
    idmint_status status =
        call_store(pool->store, error, outside, &pool->reference, only, &excluded);
    if (status != IDMINT_OK)
        return status;
    if (excluded.count > 0)
        out->state = IDMINT_VALUE_EXCLUDED;
    free(excluded.items);
    return IDMINT_OK;
}

/* A rollback or a setback hides draws from the store until the next, but not from the witness. */
static idmint_status ask_witness(idmint_pool *pool, index_run one, index_state *state,
                                 idmint_error *error)
{
    recovery due;
    idmint_status status = pool_look_back(pool, &due, error);
    if (status != IDMINT_OK || !due.behind)
        return status;
    const pool_progress *seen = &pool->state.witness.base.seen;
    run_list reused = {0};
    status = progress_reused_since(seen, seen->reused - due.skipped_returned - due.skipped_released,
                                   &reused, error);
    runs_sort(&reused);
    bool came_back = *state == INDEX_RETURNED || *state == INDEX_RELEASED;
    if (runs_overlap(came_back ? &reused : &seen->reached, one))
        *state = *state == INDEX_EXCLUDED || *state == INDEX_PASSED ? INDEX_PASSED : INDEX_USED;
    runs_free(&reused);
    return status;
}

static idmint_status locate_position(idmint_pool *pool, idmint_location *out, idmint_error *error)
{
    static const idmint_value_state states[] = {
        [INDEX_FRESH] = IDMINT_VALUE_FRESH,       [INDEX_EXCLUDED] = IDMINT_VALUE_EXCLUDED,
        [INDEX_USED] = IDMINT_VALUE_USED,         [INDEX_RETURNED] = IDMINT_VALUE_RETURNED,
        [INDEX_RELEASED] = IDMINT_VALUE_RELEASED, [INDEX_PASSED] = IDMINT_VALUE_EXCLUDED};
    index_state state = INDEX_RETURNED;
    idmint_status status = IDMINT_OK;
    uint64_t held;
    pool_lock(pool);
    if (!block_holds_any(&pool->state.block, &(index_list){&out->position, 1}, &held)) {
        status = call_store(pool->store, error, locate, &pool->reference, out->position, &state);
        if (status == IDMINT_OK && state != INDEX_USED && !pool->whole)
            status = ask_witness(pool, (index_run){out->position, 1}, &state, error);
    }
    pool_unlock(pool);
    if (status != IDMINT_OK)
        return status;
    out->state = states[state];
    out->reached = state != INDEX_FRESH && state != INDEX_EXCLUDED;
    return IDMINT_OK;
}

static idmint_status locate(idmint_pool *pool, pool_order *order, int64_t value,
                            idmint_location *out, idmint_error *error)
{
    idmint_status status = pool_load(pool, order, NULL, error);
    if (status != IDMINT_OK)
        return status;
    order_part part;
    out->belongs = part_with_value(&order->record, value, &part);
    if (!out->belongs)
        return locate_outside(pool, value, out, error);
    out->range = order->record.ranges[part.number];
    status = order_indices(order, part, &value, 1, &out->position, error);
    if (status == IDMINT_OK)
        status = locate_position(pool, out, error);
    /* A scope may have excluded it before the range was added. */
    return status == IDMINT_OK && pool->whole && out->state == IDMINT_VALUE_FRESH
               ? locate_outside(pool, value, out, error)
               : status;
}

idmint_status idmint_pool_locate(idmint_pool *pool, int64_t value, idmint_location *out,
                                 idmint_error *error)
{
    pool_order order = {0};
    idmint_location found = {0};
    idmint_status status = sized_validate(out, error);
    if (status == IDMINT_OK)
        status = pool_require_scope(pool, error);
    if (status == IDMINT_OK)
        status = locate(pool, &order, value, &found, error);
    if (status == IDMINT_OK)
        sized_write(out, &found, sizeof found);
    order_close(&order);
    return status;
}

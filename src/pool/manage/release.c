/* Taking back values that the user says are free. */
#include "base/error.h"
#include "pool/call.h"
#include "pool/draw/recover.h"
#include "pool/draw/scope.h"
#include "pool/placement.h"

static idmint_status refuse(const idmint_pool *pool, int64_t value, const char *reason,
                            idmint_error *error)
{
    char name[IDMINT_CODE_SIZE];
    return fail(error, IDMINT_REFUSED, "cannot release %s to %s: %s",
                idmint_pool_name_value(pool, value, name), label_of(&pool->reference).text, reason);
}

static const char *reason_against(index_state state)
{
    switch (state) {
    case INDEX_RELEASED:
        return "it has been released already";
    case INDEX_EXCLUDED:
        return "it is excluded, and the pool has not reached it yet";
    case INDEX_RETURNED:
        return "it has not been drawn, or was given back";
    default:
        return "it has not been drawn yet";
    }
}

static idmint_status refuse_index(const idmint_pool *pool, pool_order *order, uint64_t index,
                                  index_state state, idmint_error *error)
{
    int64_t value = (int64_t)index;
    idmint_status status = order_values(order, &value, 1, error);
    return status == IDMINT_OK ? refuse(pool, value, reason_against(state), error) : status;
}

/* With the handle locked, so that none of the indices enters its block meanwhile. */
static idmint_status release_indices(idmint_pool *pool, pool_order *order,
                                     const index_list *indices, idmint_error *error)
{
    /* To the store, the indices of a block look as if they had been handed out. */
    uint64_t refused = UINT64_MAX;
    if (block_holds_any(&pool->state.block, indices, &refused))
        return refuse_index(pool, order, refused, INDEX_RETURNED, error);
    idmint_status status =
        call_store(pool->store, error, release, &pool->reference, indices, &refused);
    /* Once they have been drawn again, a second release would be accepted. */
    if (error && refused == UINT64_MAX && (status == IDMINT_UNAVAILABLE || status == IDMINT_SYSTEM))
        return fail(error, status,
                    "%s; the release may have happened, so repeat it only if nothing can have "
                    "drawn these values since",
                    error->message);
    if (status != IDMINT_REFUSED || refused == UINT64_MAX)
        return status;
    index_state state = INDEX_FRESH;
    status = call_store(pool->store, error, locate, &pool->reference, refused, &state);
    return status == IDMINT_OK ? refuse_index(pool, order, refused, state, error) : status;
}

static idmint_status release_placed(idmint_pool *pool, pool_order *order, const placement *placed,
                                    idmint_error *error)
{
    if (placed->outside.count > 0)
        return refuse(pool, placed->outside.items[0], "it is in none of the pool's ranges", error);
    if (placed->repeated > 0)
        return refuse(pool, placed->repeat, "it is in the list twice", error);
    if (placed->indices.count == 0)
        return IDMINT_OK;
    pool_lock(pool);
    idmint_status status = release_indices(pool, order, &placed->indices, error);
    pool_unlock(pool);
    return status;
}

idmint_status idmint_pool_release(idmint_pool *pool, const int64_t *values, size_t count,
                                  idmint_error *error)
{
    pool_order order = {0};
    placement placed = {0};
    idmint_status status = validate_list_length(count, error);
    if (status == IDMINT_OK)
        status = pool_require_scope(pool, error);
    if (status == IDMINT_OK) {
        /* The values may be ones that the store has lost. */
        pool_lock(pool);
        status = pool_recover(pool, false, error);
        pool_unlock(pool);
    }
    if (status == IDMINT_OK)
        status = pool_load(pool, &order, NULL, error);
    if (status == IDMINT_OK)
        status = place_values(&order, values, count, NULL, &placed, error);
    if (status == IDMINT_OK)
        status = release_placed(pool, &order, &placed, error);
    placement_free(&placed);
    order_close(&order);
    return status;
}

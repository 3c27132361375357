#include "pool/draw/handle.h"

#include "base/error.h"
#include "base/sized.h"
#include "os/os.h"
#include "pool/call.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LARGEST_BLOCK = 1 << 22 };

/* `known` is NULL for whichever pool has the name. */
static idmint_status load_order(idmint_store *store, const char *name, const pool_reference *known,
                                idmint_code_format **format, pool_order *order, pool_counts *counts,
                                idmint_error *error)
{
    pool_record record = {0};
    idmint_status status = call_store(store, error, load, name, &record, counts);
    if (status == IDMINT_OK && known &&
        memcmp(record.reference.identity, known->identity, IDENTITY_SIZE) != 0)
        status = fail(error, IDMINT_NOT_FOUND,
                      "pool '%s' was dropped and another has its name; open it again", name);
    /* What the handle holds would stand for other values. */
    if (status == IDMINT_OK && known && record.reference.keyless != known->keyless)
        status = fail(error, IDMINT_REFUSED, "the rights on pool '%s' have changed; open it again",
                      name);
    if (status == IDMINT_OK)
        status = validate_record(&record, format, error);
    if (status == IDMINT_OK)
        order_set(order, &record);
    os_wipe(record.key, sizeof record.key);
    return status;
}

idmint_status pool_load(const idmint_pool *pool, pool_order *order, pool_counts *counts,
                        idmint_error *error)
{
    idmint_code_format *format = pool->format;
    idmint_status status = load_order(pool->store, pool->reference.name, &pool->reference, &format,
                                      order, counts, error);
    if (format != pool->format)
        idmint_code_format_close(format);
    return status;
}

idmint_status fail_busy(const idmint_pool *pool, idmint_error *error)
{
    return fail(error, IDMINT_UNAVAILABLE, "others keep changing pool '%s'; try again",
                pool->reference.name);
}

void pool_settle(idmint_pool *pool)
{
    block_skip(&pool->state.block, ready_withdraw(&pool->state.ready));
}

void pool_lock_unsettled(idmint_pool *pool)
{
    pool_state *state = &pool->state;
    /* After a fork in the middle of a change, not even the pointers can be trusted. */
    if (!os_lock(&pool->lock))
        memset(state, 0, sizeof *state);
    uint64_t generation = os_generation();
    if (pool->generation != generation) {
        ready_withdraw(&state->ready);
        block_free(&state->block);
        state->last_size = 0;
        pool->generation = generation;
    }
}

void pool_lock(idmint_pool *pool)
{
    pool_lock_unsettled(pool);
    pool_settle(pool);
}

void pool_unlock(idmint_pool *pool)
{
    os_unlock(&pool->lock);
}

static void free_pool(idmint_pool *pool)
{
    order_close(&pool->state.order);
    idmint_code_format_close(pool->format);
    free(pool);
}

idmint_status idmint_pool_open(idmint_pool **out, idmint_store *store, const char *name,
                               const idmint_pool_options *options, idmint_error *error)
{
    *out = NULL;
    idmint_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return fail_memory(error);
    pool->store = store;
    idmint_status status = sized_read(&pool->options, sizeof pool->options, options, error);
    if (pool->options.largest_block == 0)
        pool->options.largest_block = DEFAULT_LARGEST_BLOCK;
    if (status == IDMINT_OK)
        status = validate_pool_name(name, error);
    if (status == IDMINT_OK)
        status = load_order(store, name, NULL, &pool->format, &pool->state.order, NULL, error);
    pool->reference = pool->state.order.record.reference;
    if (status == IDMINT_OK)
        *out = pool;
    else
        free_pool(pool);
    return status;
}

idmint_status idmint_pool_give_back(idmint_pool *pool, idmint_error *error)
{
    pool_lock(pool);
    idmint_status status =
        block_give_back(&pool->state.block, pool->store, &pool->reference, error);
    pool->state.last_size = 0;
    pool_unlock(pool);
    return status;
}

idmint_status idmint_pool_close(idmint_pool *pool, idmint_error *error)
{
    if (!pool)
        return IDMINT_OK;
    idmint_status status = idmint_pool_give_back(pool, error);
    free_pool(pool);
    return status;
}

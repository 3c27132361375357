/* A draw that is reserved at once and read in pieces. */
#include "pool/draw/reserve.h"

#include "base/error.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdlib.h>

struct idmint_batch {
    idmint_pool *pool;
    uint64_t generation; /* of the process that opened it */
    index_block block;
    pool_order order; /* its own, so that reading keeps no other thread waiting */
};

static bool is_inherited(const idmint_batch *batch)
{
    return batch->generation != os_generation();
}

static idmint_status fill_batch(idmint_batch *batch, uint64_t count, low_warning *warning,
                                idmint_error *error)
{
    pool_state *state = &batch->pool->state;
    idmint_status status = pool_reserve(batch->pool, count, warning, error);
    if (status != IDMINT_OK)
        return status;
    run_list runs = {0};
    status = block_copy(&state->block, count, &runs, error);
    if (status != IDMINT_OK) {
        runs_free(&runs);
        pool_return_block(batch->pool, NULL);
        return status;
    }
    block_skip(&state->block, count);
    batch->block = block_of(runs);
    batch->order.scope = batch->pool->reference.scope;
    order_set(&batch->order, &state->order.record);
    return IDMINT_OK;
}

idmint_status idmint_batch_open(idmint_batch **out, idmint_pool *pool, uint64_t count,
                                idmint_error *error)
{
    *out = NULL;
    os_allow_cancelling();
    idmint_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return fail_memory(error);
    batch->pool = pool;
    batch->generation = os_generation();
    low_warning warning = {0};
    pool_lock(pool);
    idmint_status status = fill_batch(batch, count, &warning, error);
    pool_unlock_and_warn(pool, warning);
    if (status == IDMINT_OK)
        *out = batch;
    else
        free(batch);
    return status;
}

idmint_status idmint_batch_read(idmint_batch *batch, int64_t *out, size_t count,
                                idmint_error *error)
{
    if (is_inherited(batch))
        return fail(error, IDMINT_REFUSED,
                    "this batch belongs to the process that opened it; open another after a fork "
                    "or a resumed snapshot");
    if (count > batch->block.left)
        return fail(error, IDMINT_INVALID,
                    "the batch has %" PRIu64 " values left and %zu were asked for",
                    batch->block.left, count);
    idmint_status status = block_values(&batch->block, &batch->order, out, count, error);
    if (status == IDMINT_OK)
        block_skip(&batch->block, count);
    return status;
}

idmint_status idmint_batch_close(idmint_batch *batch, uint64_t used, idmint_error *error)
{
    if (!batch)
        return IDMINT_OK;
    index_block rest = block_of(batch->block.runs);
    block_skip(&rest, is_inherited(batch) ? rest.left : smaller(used, rest.left));
    idmint_status status =
        block_give_back(&rest, batch->pool->store, &batch->pool->reference, 0, error);
    order_close(&batch->order);
    free(batch);
    return status;
}

#include "pool/draw/reserve.h"

#include "base/hints.h"
#include "os/os.h"

#include <string.h>

/* A draw of more than this fills the cipher's pipeline by itself. */
enum { SMALL_DRAW = 128 };

/* Without the lock, values may be taken only if they are not a parent process's, and the process
 * has not been paused since the handle last looked. */
static bool owns_block(const idmint_pool *pool)
{
    return os_surely_in_generation(pool->generation) &&
           os_seconds() == atomic_load_explicit(&pool->second, memory_order_acquire);
}

static bool take_ready(idmint_pool *pool, int64_t *out, size_t count)
{
    int64_t taken[SMALL_DRAW];
    if (count > SMALL_DRAW || !ready_take(&pool->state.ready, taken, count))
        return false;
    memcpy(out, taken, count * sizeof *out);
    return true;
}

static idmint_status take_from_block(pool_state *state, int64_t *out, size_t count,
                                     idmint_error *error)
{
    if (count > SMALL_DRAW) {
        idmint_status status = block_values(&state->block, &state->order, out, count, error);
        if (status == IDMINT_OK)
            block_skip(&state->block, count);
        return status;
    }
    int64_t values[READY_VALUES];
    size_t size = smaller(state->block.left, READY_VALUES);
    idmint_status status = block_values(&state->block, &state->order, values, size, error);
    if (status == IDMINT_OK) {
        memcpy(out, values, count * sizeof *out);
        ready_offer(&state->ready, values, size, count);
    }
    return status;
}

static idmint_status refill_and_take(idmint_pool *pool, int64_t *out, size_t count,
                                     low_warning *warning, idmint_error *error)
{
    /* The thread that had the lock may just have refilled. */
    if (take_ready(pool, out, count))
        return IDMINT_OK;
    pool_settle(pool);
    idmint_status status = pool_reserve(pool, count, warning, error);
    if (status != IDMINT_OK)
        return status;
    status = take_from_block(&pool->state, out, count, error);
    if (status != IDMINT_OK)
        pool_return_block(pool, NULL);
    return status;
}

/* Out of line, so that the common draw stays short. */
static NOINLINE idmint_status draw_locked(idmint_pool *pool, int64_t *out, size_t count,
                                          idmint_error *error)
{
    low_warning warning = {0};
    os_allow_cancelling();
    pool_lock_unsettled(pool);
    idmint_status status = refill_and_take(pool, out, count, &warning, error);
    pool_unlock_and_warn(pool, warning);
    return status;
}

static inline bool take_one_ready(idmint_pool *pool, int64_t *out)
{
    int64_t value;
    if (UNLIKELY(!owns_block(pool)) || !ready_take(&pool->state.ready, &value, 1))
        return false;
    *out = value;
    return true;
}

bool idmint_try_draw(idmint_pool *pool, int64_t *out)
{
    return take_one_ready(pool, out);
}

idmint_status idmint_draw(idmint_pool *pool, int64_t *out, idmint_error *error)
{
    return take_one_ready(pool, out) ? IDMINT_OK : draw_locked(pool, out, 1, error);
}

bool pool_try_draw_many(idmint_pool *pool, int64_t *out, size_t count)
{
    return count == 0 || (owns_block(pool) && take_ready(pool, out, count));
}

idmint_status idmint_draw_many(idmint_pool *pool, int64_t *out, size_t count, idmint_error *error)
{
    return pool_try_draw_many(pool, out, count) ? IDMINT_OK : draw_locked(pool, out, count, error);
}

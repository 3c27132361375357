#include "pool/draw/handle.h"

#include "base/error.h"
#include "base/sized.h"
#include "os/os.h"
#include "pool/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LARGEST_BLOCK = 1 << 22 };
/* After a pause this long, the process may be one of several copies of a snapshot. */
enum { IDLE_SECONDS = 3 };
/* No exclusion reaches into a block, so one that demand has fallen away from must not linger. */
enum { MOST_PERIODS = 3 };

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
    order->scope = pool->reference.scope;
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

/* It moves when the clock is set, as it is in a snapshot that resumes. */
static int64_t boot_milliseconds(void)
{
    idmint_instant now;
    os_read_coarse_clock(&now);
    return now.seconds * 1000 + (now.nanoseconds - os_monotonic_nanoseconds()) / MILLISECOND;
}

void pool_own_block(idmint_pool *pool)
{
    pool->state.process = os_process_id();
    pool->state.boot_milliseconds = boot_milliseconds();
    pool->second = os_seconds();
}

static void disown_block(pool_state *state)
{
    ready_withdraw(&state->ready);
    block_free(&state->block);
    state->last_size = 0;
    state->ticket = 0;
    state->block_is_stale = false;
}

/* A copy must not even give the block back, for the original may have handed it out. A process that
 * only paused may be a copy that nothing shows, and there the ticket decides. */
static void review_block(idmint_pool *pool, int64_t second)
{
    pool_state *state = &pool->state;
    int64_t drift = boot_milliseconds() - state->boot_milliseconds;
    if (drift > 1000 || drift < -1000) {
        disown_block(state);
    } else if (second - pool->second >= IDLE_SECONDS ||
               os_monotonic_nanoseconds() - state->reserved_at >
                   MOST_PERIODS * (int64_t)block_period(state)) {
        pool_settle(pool);
        state->block_is_stale = state->block.left > 0;
    }
    pool_own_block(pool);
}

static void lock_alone(idmint_pool *pool)
{
    pool_state *state = &pool->state;
    /* After a fork in the middle of a change, not even the pointers can be trusted. */
    if (!os_lock(&pool->lock)) {
        memset(state, 0, sizeof *state);
        pool->generation = 0;
    }
    int64_t second = os_seconds();
    /* A clone that ran no fork handler shares its parent's connections too. */
    if (second != pool->second && pool->generation == os_generation() &&
        state->process != os_process_id())
        os_new_generation();
    uint64_t generation = os_generation();
    if (pool->generation != generation) {
        disown_block(state);
        pool_own_block(pool);
        pool->generation = generation;
    } else if (second != pool->second) {
        review_block(pool, second);
    }
}

void pool_lock_unsettled(idmint_pool *pool)
{
    lock_alone(pool);
    if (pool->whole)
        lock_alone(pool->whole);
}

void pool_lock(idmint_pool *pool)
{
    pool_lock_unsettled(pool);
    pool_settle(pool);
}

void pool_unlock(idmint_pool *pool)
{
    static const char *const causes[] = {
        [IDMINT_SETBACK_MOVED] = "its store has been moved, copied or restored",
        [IDMINT_SETBACK_WITNESSED] = "its store lacks values that have been drawn from it",
        [IDMINT_SETBACK_RESTORED] = "it was restored from a dump"};
    idmint_setback_cause cause = pool->state.setback;
    pool->state.setback = IDMINT_SETBACK_NONE;
    if (pool->whole) {
        /* So that the next scope's handle starts from the latest ranges. */
        pool_order *shared = &pool->whole->state.order;
        if (pool->state.order.record.range_count > 0 &&
            pool->state.order.record.revision != shared->record.revision)
            order_set(shared, &pool->state.order.record);
        os_unlock(&pool->whole->lock);
    }
    os_unlock(&pool->lock);
    if (!cause || !pool->options.on_setback)
        return;
    char message[256];
    snprintf(message, sizeof message,
             "pool '%s' was set back: %s; it goes on elsewhere in its order", pool->reference.name,
             causes[cause]);
    pool->options.on_setback(pool->options.context, pool->reference.name, message);
}

idmint_status pool_return_block(idmint_pool *pool, idmint_error *error)
{
    pool_state *state = &pool->state;
    idmint_status status =
        block_give_back(&state->block, pool->store, &pool->reference, state->ticket, error);
    disown_block(state);
    return status;
}

static void free_pool(idmint_pool *pool)
{
    order_close(&pool->state.order);
    witness_close(&pool->state.witness);
    if (!pool->whole)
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
    pool->scoped = pool->state.order.record.scoped;
    pool->dated = format_is_dated(pool->format);
    if (status == IDMINT_OK)
        *out = pool;
    else
        free_pool(pool);
    return status;
}

bool pool_drop_block(idmint_pool *pool)
{
    pool_lock(pool);
    bool held = pool->state.block.left > 0;
    disown_block(&pool->state);
    pool_unlock(pool);
    return held;
}

idmint_status idmint_pool_give_back(idmint_pool *pool, idmint_error *error)
{
    pool_lock(pool);
    idmint_status status = pool_return_block(pool, error);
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

#include "pool/draw/reserve.h"

#include "base/error.h"
#include "os/os.h"
#include "pool/append.h"
#include "pool/call.h"
#include "pool/draw/recover.h"
#include "pool/draw/scope.h"

#include <inttypes.h>

/* A handle holds about this share of what is left, so that others find the rest. */
enum { SHARE = 16 };

enum { LONGEST_WAIT = NANOSECONDS_PER_SECOND / WAITS_IN_PERIOD * 60 };

enum { FASTEST_GROWTH = 16 };

/* A block that lasted under its period grows, and one that lasted over two shrinks to about one. It
 * doubles, or on a slow store grows faster: a crowd that starts at once cannot afford the steps. */
static uint64_t size_for_demand(pool_state *state)
{
    int64_t now = os_monotonic_nanoseconds();
    uint64_t period = block_period(state);
    uint64_t lasted = (uint64_t)(now - state->last_nanoseconds);
    state->last_nanoseconds = now;
    if (lasted >= period)
        return state->last_size / (lasted / period);
    uint64_t growth = smaller(period / larger(lasted, NANOSECONDS_PER_SECOND), FASTEST_GROWTH);
    return state->last_size * larger(growth, 2);
}

/* An average, because in a crowd one reservation gets through at once and the next does not. */
static void note_wait(idmint_pool *pool)
{
    pool_state *state = &pool->state;
    if (pool->options.largest_block == 1)
        return;
    int64_t wait = os_monotonic_nanoseconds() - state->last_nanoseconds;
    state->usual_wait += ((wait < LONGEST_WAIT ? wait : LONGEST_WAIT) - state->usual_wait) / 4;
    state->last_nanoseconds += wait;
}

/* How many indices to ask for beyond those that the draw needs. */
static uint64_t spare_wanted(idmint_pool *pool, uint64_t needed)
{
    pool_state *state = &pool->state;
    if (pool->options.largest_block == 1)
        return 0;
    uint64_t size = smaller(size_for_demand(state), pool->options.largest_block);
    if (size <= needed || state->last_remaining <= needed)
        return 0;
    uint64_t remaining = state->last_remaining - needed;
    uint64_t spare = smaller(size - needed, remaining / SHARE);
    /* End the block where the pool turns low, so that the warning comes with the right draw. */
    const pool_record *record = &state->order.record;
    if (!record_is_low(record, remaining))
        spare = smaller(spare, remaining + record_room(record) - record->warn_below);
    return spare;
}

static idmint_status fail_exhausted(const idmint_pool *pool, uint64_t count, uint64_t remaining,
                                    idmint_error *error)
{
    const pool_record *record = &pool->state.order.record;
    uint64_t left = pool->state.block.left + remaining + record_room(record);
    static const char *const ways_out[2][2] = {
        {"extend it", "raise the limit of its growth, or extend it"},
        {"extend the pool", "raise the limit of the pool's growth, or extend it"}};
    const char *way_out = ways_out[record->has_scopes][record->grows];
    if (left == 0)
        return fail(error, IDMINT_EXHAUSTED, "%s is exhausted; %s", label_of(&pool->reference).text,
                    way_out);
    return fail(error, IDMINT_EXHAUSTED,
                "%s has %" PRIu64 " value%s left and %" PRIu64 " were asked for; draw fewer, or %s",
                label_of(&pool->reference).text, left, left == 1 ? "" : "s", count, way_out);
}

/* After a reservation came up short: IDMINT_OK if another is worth trying. */
static idmint_status make_room(idmint_pool *pool, uint64_t count, const reservation *failed,
                               idmint_error *error)
{
    const pool_record *record = &pool->state.order.record;
    idmint_status status = pool_load(pool, &pool->state.order, NULL, error);
    /* Growing only from the revision that was short is what makes racing handles grow once. */
    if (status != IDMINT_OK || record->revision != failed->revision)
        return status;
    uint64_t needed = count - pool->state.block.left;
    uint64_t lacking = needed - smaller(needed, failed->remaining);
    uint64_t room = record_room(record);
    if (room == 0 || lacking > room)
        return fail_exhausted(pool, count, failed->remaining, error);
    return append_growth(pool->store, record, pool->format, lacking, error);
}

static idmint_status reserve_or_grow(idmint_pool *pool, uint64_t count, reservation *out,
                                     idmint_error *error)
{
    uint64_t needed = count - pool->state.block.left;
    reserve_request request = {needed, needed + spare_wanted(pool, needed), pool->state.ticket,
                               pool_testify(pool)};
    if (count > INT64_MAX)
        return fail(error, IDMINT_EXHAUSTED, "%" PRIu64 " values are more than any pool holds",
                    count);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        *out = (reservation){0};
        /* The caller's error stays untouched if growth then meets the draw. */
        idmint_error cause;
        idmint_status status =
            call_store(pool->store, &cause, reserve, &pool->reference, &request, out);
        if (status == IDMINT_OK && !out->behind && !out->has_unplaced)
            return status;
        if (status != IDMINT_OK && status != IDMINT_EXHAUSTED)
            return fail(error, status, "%s", cause.message);
        status = out->behind         ? pool_recover(pool, false, error)
                 : out->has_unplaced ? pool_place_outside(pool, &pool->state.order, error)
                                     : make_room(pool, count, out, error);
        if (status != IDMINT_OK)
            return status;
    }
    return fail_busy(pool, error);
}

/* A rollback can lower the revision; a store that allows one never uses a revision twice. */
static bool order_is_current(const pool_order *order, const reservation *taken)
{
    return order->record.range_count > 0 && order->record.revision == taken->revision;
}

/* Puts the first `count` of the indices behind those that the block holds, and moves past them. */
static idmint_status move_into_block(index_block *block, index_block *fresh, uint64_t count,
                                     idmint_error *error)
{
    run_list joined = {0};
    idmint_status status = block_copy(block, block->left, &joined, error);
    if (status == IDMINT_OK)
        status = block_copy(fresh, count, &joined, error);
    if (status != IDMINT_OK) {
        runs_free(&joined);
        return status;
    }
    block_skip(fresh, count);
    block_free(block);
    *block = block_of(joined);
    return IDMINT_OK;
}

static low_warning note_level(pool_state *state, uint64_t remaining)
{
    const pool_record *record = &state->order.record;
    bool was_low = state->low;
    state->low = record_is_low(record, remaining);
    return (low_warning){state->low && !was_low, remaining + record_room(record)};
}

idmint_status pool_reserve(idmint_pool *pool, uint64_t count, low_warning *warning,
                           idmint_error *error)
{
    pool_state *state = &pool->state;
    /* A failure here or in giving back below leaves a gap, which is no reason to fail the draw. */
    if (state->block_is_stale)
        pool_return_block(pool, NULL);
    if (state->block.left >= count)
        return IDMINT_OK;
    uint64_t needed = count - state->block.left;
    reservation taken;
    idmint_status status = pool_require_scope(pool, error);
    if (status == IDMINT_OK)
        status = reserve_or_grow(pool, count, &taken, error);
    note_wait(pool);
    if (status != IDMINT_OK)
        return status;

    state->ticket = taken.ticket;
    state->reserved_at = state->last_nanoseconds;
    index_block fresh = block_of(taken.indices);
    uint64_t spare = fresh.left - needed, remaining = taken.remaining + spare;
    /* Others may have drawn most of the pool since this handle last saw it. */
    if (spare > remaining / (SHARE / 2))
        spare = remaining / SHARE;
    if (!order_is_current(&state->order, &taken))
        status = pool_load(pool, &state->order, NULL, error);
    if (status == IDMINT_OK)
        status =
            witness_note(pool_witness_of(pool), &taken.report, &taken, &state->order.record, error);
    progress_free(&taken.report.progress);
    if (status == IDMINT_OK)
        status = move_into_block(&state->block, &fresh, needed + spare, error);
    block_give_back(&fresh, pool->store, &pool->reference, 0, NULL);
    if (status != IDMINT_OK)
        return status;
    if (state->order.record.setbacks > 0)
        pool_grow_early(pool, &state->order.record, remaining, NULL);
    if (spare > 0)
        pool_own_block(pool);

    state->last_size = needed + spare;
    state->last_remaining = remaining - spare;
    /* No handle remembers a scope, so the warning is for the one draw that makes it low. */
    if (pool->whole)
        state->low = record_is_low(&state->order.record, remaining + needed);
    *warning = note_level(state, remaining);
    return IDMINT_OK;
}

void pool_unlock_and_warn(idmint_pool *pool, low_warning warning)
{
    pool_unlock(pool);
    const idmint_pool_options *options = &pool->options;
    const pool_reference *own = &pool->reference;
    if (!warning.due || own->scope.period < pool_earliest_live(pool))
        return;
    if (options->on_low_in)
        options->on_low_in(options->context, own->name, own->scope.text, own->scope.period,
                           warning.left);
    else if (options->on_low)
        options->on_low(options->context, own->name, warning.left);
}

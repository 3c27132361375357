/* What a pool handle holds. */
#ifndef IDMINT_POOL_DRAW_HANDLE_H
#define IDMINT_POOL_DRAW_HANDLE_H

#include "base/instant.h"
#include "os/os.h"
#include "pool/draw/block.h"
#include "pool/draw/ready.h"
#include "pool/witness/witness.h"

/* All zeros is a valid state, with nothing held or known. */
typedef struct {
    /* The values of the block's next indices. The block learns in pool_settle how many are gone. */
    ready_values ready;
    index_block block;
    block_ticket ticket;
    int64_t reserved_at; /* by the monotonic clock */
    bool block_is_stale; /* it is old or has lain idle, so it may only be given back */
    /* What a copy of the process is unlikely to share: its number, and the time of its boot. */
    uint64_t process;
    int64_t boot_milliseconds;

    /* The latest reservation: its size, its time, and what it left in the store. */
    uint64_t last_size;
    int64_t last_nanoseconds;
    uint64_t last_remaining;
    int64_t usual_wait; /* for a reservation: a moving average, in nanoseconds */
    bool low;

    pool_order order;
    pool_witness witness;
    idmint_setback_cause setback; /* noticed, and to be announced when the handle is unlocked */
} pool_state;

/* A block is meant to last a second, so that a crash loses little of a pool that is used slowly.
 * Where the store is slow or crowded it lasts 100 waits, up to a minute: the more clients queue,
 * the less often each of them comes. */
enum { WAITS_IN_PERIOD = 100 };
static inline uint64_t block_period(const pool_state *state)
{
    return larger(NANOSECONDS_PER_SECOND, (uint64_t)state->usual_wait * WAITS_IN_PERIOD);
}

struct idmint_pool {
    _Atomic uint64_t generation; /* of the process that may hand out the block */
    _Atomic int64_t second;      /* in which it may do so without the lock */
    os_mutex lock; /* over `state`, but for taking ready values; taken before the store's */
    pool_state state;

    idmint_store *store;
    pool_reference reference;
    idmint_pool_options options;
    idmint_code_format *format; /* NULL for a pool of numbers */
    bool scoped, dated;
    /* For a handle on a scope, the pool's own. That lends it the format and the witness, and is
     * locked along with it. */
    idmint_pool *whole;
};

static inline bool pool_has_scopes(const idmint_pool *pool)
{
    return pool->scoped || pool->dated;
}

static inline idmint_pool *pool_whole(idmint_pool *pool)
{
    return pool->whole ? pool->whole : pool;
}

static inline pool_witness *pool_witness_of(idmint_pool *pool)
{
    return &pool_whole(pool)->state.witness;
}

/* For a call to the store. */
static inline store_witness *pool_testify(idmint_pool *pool)
{
    return witness_for(pool_witness_of(pool), &pool_whole(pool)->reference);
}

/* Brings an order up to date with the store. `counts`, the whole pool's, may be NULL. It needs no
 * lock of its own. */
idmint_status pool_load(const idmint_pool *pool, pool_order *order, pool_counts *counts,
                        idmint_error *error);

/* As idmint_try_draw, for all `count` values or none. */
bool pool_try_draw_many(idmint_pool *pool, int64_t *out, size_t count);

/* Locks the handle, and drops a block that belongs to another process. */
void pool_lock_unsettled(idmint_pool *pool);
/* The same, and leaves in its block just what has not been handed out. */
void pool_lock(idmint_pool *pool);
/* Also announces a setback that was noticed meanwhile. */
void pool_unlock(idmint_pool *pool);
/* These three need the lock. The last two need the handle settled. */
void pool_settle(idmint_pool *pool);
idmint_status pool_return_block(idmint_pool *pool, idmint_error *error);
/* Notes that the block is this very process's, as of now. */
void pool_own_block(idmint_pool *pool);
/* Leaves the block as a gap, so that closing has nothing to tell the store. True if it had values.
 */
bool pool_drop_block(idmint_pool *pool);

/* How often an operation starts again because another changed the pool under it. */
enum { MOST_ATTEMPTS = 1000 };
idmint_status fail_busy(const idmint_pool *pool, idmint_error *error);

#endif

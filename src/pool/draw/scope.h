/* Handles on scopes. */
#ifndef IDMINT_POOL_DRAW_SCOPE_H
#define IDMINT_POOL_DRAW_SCOPE_H

#include "code/date.h"
#include "pool/draw/handle.h"

/* IDMINT_INVALID unless the handle names as much of a scope as its pool needs. */
idmint_status pool_require_scope(const idmint_pool *pool, idmint_error *error);

static inline bool pool_lacks_date(const idmint_pool *pool)
{
    return pool->dated && !pool->reference.scope.period;
}

/* The periods before this one are over, and so are never low. */
static inline idmint_date pool_earliest_live(const idmint_pool *pool)
{
    return pool->dated ? code_earliest_live_period(pool->format) : 0;
}

/* As idmint_scope_open, for the present period. */
idmint_status pool_open_today(idmint_pool **out, idmint_pool *pool, idmint_error *error);

/* Excludes those outside values of the handle's scope that a range has come to cover. The order
 * must be the scope's, and is brought up to date. */
idmint_status pool_place_outside(const idmint_pool *pool, pool_order *order, idmint_error *error);

#endif

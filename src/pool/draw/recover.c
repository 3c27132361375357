#include "pool/draw/recover.h"

#include "pool/append.h"
#include "pool/call.h"

static idmint_status ask_store(idmint_pool *pool, recovery_mode mode, recovery *out,
                               idmint_error *error)
{
    return call_store(pool->store, error, recover, &pool->reference, pool_testify(pool), mode, out);
}

idmint_status pool_look_back(idmint_pool *pool, recovery *out, idmint_error *error)
{
    return ask_store(pool, RECOVERY_LOOK, out, error);
}

idmint_status pool_grow_early(idmint_pool *pool, const pool_record *record, uint64_t remaining,
                              idmint_error *error)
{
    if (remaining >= record_size(record) / 2 || record_room(record) == 0)
        return IDMINT_OK;
    return append_growth(pool->store, record, pool->format, 0, error);
}

/* Leaves the handle's order current. */
static idmint_status add_lost_ranges(idmint_pool *pool, pool_counts *counts, idmint_error *error)
{
    pool_state *state = &pool->state;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const pool_record *record = &state->order.record;
        idmint_range lost;
        bool stale;
        idmint_status status = pool_load(pool, &state->order, counts, error);
        if (status != IDMINT_OK || !witness_lost_range(pool_witness_of(pool), record, &lost) ||
            validate_new_range(record, pool->format, lost, NULL) != IDMINT_OK)
            return status;
        status = append_range(pool->store, record, pool->format, lost, &stale, error);
        /* A role that may only draw can grow the pool, but not add any other range. */
        if (status != IDMINT_OK)
            return record->reference.keyless ? IDMINT_OK : status;
    }
    return fail_busy(pool, error);
}

idmint_status pool_recover(idmint_pool *pool, bool declared, idmint_error *error)
{
    pool_state *state = &pool->state;
    recovery found;
    pool_counts counts;
    idmint_status status = pool_look_back(pool, &found, error);
    if (status != IDMINT_OK || !(found.behind || declared))
        return status;
    /* A rollback undoes the draws of scopes, and with them all use of a range that it undoes. */
    bool is_undone = pool_has_scopes(pool) && !found.cause && !declared;
    status = is_undone ? pool_load(pool, &state->order, &counts, error)
                       : add_lost_ranges(pool, &counts, error);
    /* Before the pool chooses where to go on, so that it has the new range to choose from. */
    if (status == IDMINT_OK && (found.cause || declared))
        status =
            pool_grow_early(pool, &state->order.record,
                            counts.remaining - smaller(found.skipped, counts.remaining), error);
    if (status == IDMINT_OK)
        status = ask_store(pool, declared ? RECOVERY_DECLARE : RECOVERY_APPLY, &found, error);
    if (status != IDMINT_OK)
        return status;
    if (found.cause && !declared)
        state->setback = found.cause;
    return witness_note(pool_witness_of(pool), &found.report, NULL, &state->order.record, error);
}

void pool_try_recover(idmint_store *store, const char *name)
{
    idmint_pool *pool;
    if (idmint_pool_open(&pool, store, name, NULL, NULL) != IDMINT_OK)
        return;
    pool_lock(pool);
    pool_recover(pool, false, NULL);
    pool_unlock(pool);
    idmint_pool_close(pool, NULL);
}

idmint_status idmint_pool_declare_setback(idmint_pool *pool, idmint_error *error)
{
    pool_lock(pool);
    idmint_status status = pool_recover(pool, true, error);
    pool_unlock(pool);
    return status;
}

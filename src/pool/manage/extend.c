/* Extending a pool by hand. */
#include "base/error.h"
#include "pool/append.h"
#include "pool/draw/recover.h"

#include <inttypes.h>

static idmint_status start_above(const pool_record *record, idmint_range *range,
                                 idmint_error *error)
{
    int64_t highest = record_highest(record);
    if (range->max <= highest)
        return fail(error, IDMINT_REFUSED,
                    "pool '%s' reaches %" PRId64 " already; give a maximum above that, or a "
                    "minimum too for a range below it",
                    record->reference.name, highest);
    range->min = highest + 1;
    return IDMINT_OK;
}

/* A range that was in use before a setback or a rollback must come back as it was. Giving that very
 * range again does no harm, so a migration that was rolled back can be run again. */
static idmint_status restore_other_ranges(idmint_pool *pool, const pool_record *record,
                                          idmint_range wanted, bool *stale, idmint_error *error)
{
    recovery found;
    idmint_range lost;
    pool_lock(pool);
    idmint_status status = pool_look_back(pool, &found, error);
    *stale = status == IDMINT_OK && found.behind &&
             witness_lost_range(pool_witness_of(pool), record, &lost) &&
             (lost.min != wanted.min || lost.max != wanted.max);
    if (*stale)
        status = pool_recover(pool, false, error);
    pool_unlock(pool);
    return status;
}

static idmint_status extend(idmint_pool *pool, idmint_range range, bool above_highest,
                            idmint_error *error)
{
    pool_order order = {0};
    idmint_status status = IDMINT_OK;
    bool stale = true;
    for (int attempt = 0; status == IDMINT_OK && stale; attempt++) {
        status =
            attempt < MOST_ATTEMPTS ? pool_load(pool, &order, NULL, error) : fail_busy(pool, error);
        if (status == IDMINT_OK && above_highest)
            status = start_above(&order.record, &range, error);
        if (status == IDMINT_OK)
            status = restore_other_ranges(pool, &order.record, range, &stale, error);
        if (status == IDMINT_OK && !stale)
            status = append_range(pool->store, &order.record, pool->format, range, &stale, error);
    }
    order_close(&order);
    return status;
}

idmint_status idmint_pool_extend(idmint_pool *pool, int64_t min, int64_t max, idmint_error *error)
{
    return extend(pool, (idmint_range){min, max}, false, error);
}

idmint_status idmint_pool_extend_to(idmint_pool *pool, int64_t max, idmint_error *error)
{
    return extend(pool, (idmint_range){.max = max}, true, error);
}

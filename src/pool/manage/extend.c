#include "pool/manage/extend.h"

#include "base/error.h"
#include "pool/call.h"
#include "pool/placement.h"

#include <inttypes.h>
#include <stdlib.h>

/* The indices that values excluded earlier will have, once the range covers them. */
static idmint_status place_outside_values(const idmint_pool *pool, const pool_record *record,
                                          idmint_range range, placement *out, idmint_error *error)
{
    value_list covered = {0};
    idmint_status status =
        call_store(pool->store, error, outside, &pool->reference, range, &covered);
    if (status != IDMINT_OK)
        return status;
    pool_order extended = {.record = *record};
    extended.record.ranges[extended.record.range_count++] = range;
    status = place_values(&extended, covered.items, covered.count, NULL, out, error);
    order_close(&extended);
    free(covered.items);
    return status;
}

idmint_status append_range(const idmint_pool *pool, const pool_record *record, idmint_range range,
                           bool *stale, idmint_error *error)
{
    *stale = false;
    placement excluded = {0};
    idmint_status status = validate_new_range(record, range, error);
    if (status == IDMINT_OK)
        status = place_outside_values(pool, record, range, &excluded, error);
    if (status == IDMINT_OK)
        status = call_store(pool->store, error, extend, &pool->reference, record->revision, range,
                            &excluded.indices, stale);
    placement_free(&excluded);
    return status;
}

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

static idmint_status extend(const idmint_pool *pool, idmint_range range, bool above_highest,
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
            status = append_range(pool, &order.record, range, &stale, error);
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

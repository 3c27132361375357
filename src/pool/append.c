#include "pool/append.h"

#include "pool/call.h"
#include "pool/placement.h"

#include <stdlib.h>

/* The indices that values excluded earlier will have, once the range covers them. */
static idmint_status place_outside_values(idmint_store *store, const pool_record *record,
                                          idmint_range range, placement *out, idmint_error *error)
{
    value_list covered = {0};
    idmint_status status = call_store(store, error, outside, &record->reference, range, &covered);
    if (status != IDMINT_OK)
        return status;
    pool_order extended = {.record = *record};
    extended.record.ranges[extended.record.range_count++] = range;
    status = place_values(&extended, covered.items, covered.count, NULL, out, error);
    order_close(&extended);
    free(covered.items);
    return status;
}

idmint_status append_range(idmint_store *store, const pool_record *record,
                           const idmint_code_format *format, idmint_range range, bool *stale,
                           idmint_error *error)
{
    *stale = false;
    placement excluded = {0};
    idmint_status status = validate_new_range(record, format, range, error);
    if (status == IDMINT_OK)
        status = place_outside_values(store, record, range, &excluded, error);
    if (status == IDMINT_OK)
        status = call_store(store, error, extend, &record->reference, record->revision, range,
                            &excluded.indices, stale);
    placement_free(&excluded);
    return status;
}

idmint_status append_growth(idmint_store *store, const pool_record *record,
                            const idmint_code_format *format, uint64_t least, idmint_error *error)
{
    int64_t highest = record_highest(record);
    uint64_t size = smaller(larger(record_size(record), least), record_room(record));
    bool stale;
    return append_range(store, record, format, (idmint_range){highest + 1, highest + (int64_t)size},
                        &stale, error);
}

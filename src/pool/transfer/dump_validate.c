#include "pool/transfer/dump.h"

#include "base/error.h"
#include "pool/record.h"

#include <inttypes.h>

#define fail_state(error, format, ...)                                                             \
    fail(error, IDMINT_DAMAGED, "the pool's state is inconsistent: " format, __VA_ARGS__)

static uint64_t end_of(index_run run)
{
    return run.first + run.count;
}

static idmint_status validate_returned(const pool_image *image, const run_list *runs,
                                       const char *kind, idmint_error *error)
{
    const index_list *excluded = &image->excluded;
    for (size_t i = 0, next = 0; i < runs->count; i++) {
        index_run run = runs->items[i];
        if (end_of(run) > image->cursor)
            return fail_state(error, "%s index %" PRIu64 " has not been reached by cursor %" PRIu64,
                              kind, end_of(run) - 1, image->cursor);
        while (next < excluded->count && excluded->items[next] < run.first)
            next++;
        if (next < excluded->count && excluded->items[next] < end_of(run))
            return fail_state(error, "index %" PRIu64 " is both %s and excluded",
                              excluded->items[next], kind);
    }
    return IDMINT_OK;
}

static idmint_status validate_disjoint(const run_list *returned, const run_list *released,
                                       idmint_error *error)
{
    for (size_t i = 0, j = 0; i < returned->count && j < released->count;) {
        index_run one = returned->items[i], other = released->items[j];
        if (end_of(one) <= other.first)
            i++;
        else if (end_of(other) <= one.first)
            j++;
        else
            return fail_state(error, "index %" PRIu64 " is both unused and released",
                              one.first > other.first ? one.first : other.first);
    }
    return IDMINT_OK;
}

static idmint_status validate_outside(const pool_image *image, idmint_error *error)
{
    const value_list *outside = &image->outside;
    for (size_t i = 0; i < image->record.range_count; i++) {
        idmint_range range = image->record.ranges[i];
        size_t low = 0;
        for (size_t high = outside->count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (outside->items[middle] < range.min)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < outside->count && outside->items[low] <= range.max)
            return fail_state(error, "outside value %" PRId64 " is within %" PRId64 "..%" PRId64,
                              outside->items[low], range.min, range.max);
    }
    return IDMINT_OK;
}

idmint_status dump_validate_image(const pool_image *image, idmint_code_format **format,
                                  idmint_error *error)
{
    idmint_status status = validate_record(&image->record, format, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t size = record_size(&image->record);
    const index_list *excluded = &image->excluded;
    if (image->cursor > size)
        return fail_state(error, "cursor %" PRIu64 " is past the end of its %" PRIu64 " values",
                          image->cursor, size);
    if (excluded->count && excluded->items[excluded->count - 1] >= size)
        return fail_state(error,
                          "excluded index %" PRIu64 " is past the end of its %" PRIu64 " values",
                          excluded->items[excluded->count - 1], size);
    status = validate_returned(image, &image->returned, "unused", error);
    if (status == IDMINT_OK)
        status = validate_returned(image, &image->released, "released", error);
    if (status == IDMINT_OK)
        status = validate_disjoint(&image->returned, &image->released, error);
    return status == IDMINT_OK ? validate_outside(image, error) : status;
}

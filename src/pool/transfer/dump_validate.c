#include "pool/transfer/dump.h"

#include "base/error.h"
#include "pool/record.h"

#include <inttypes.h>

#define fail_state(error, format, ...)                                                             \
    fail(error, IDMINT_DAMAGED, "the pool's state is inconsistent: " format, __VA_ARGS__)

/* No index may be in two of these lists, and of the first two only may one be excluded. */
static idmint_status validate_runs(const pool_image *image, uint64_t size, idmint_error *error)
{
    index_run current = image->fresh.current;
    const struct {
        const char *name;
        const run_list *runs;
    } lists[] = {{"fresh", &(run_list){&current, 1, current.count}},
                 {"waiting", &image->fresh.waiting},
                 {"unused", &image->returned},
                 {"deferred", &image->deferred},
                 {"released", &image->released}};
    run_list all = {0};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof lists / sizeof lists[0]; i++) {
        const run_list *runs = lists[i].runs;
        for (size_t j = 0; status == IDMINT_OK && j < runs->count; j++)
            if (run_end(runs->items[j]) > size)
                status = fail_state(error, "%s indices go past the end of its %" PRIu64 " values",
                                    lists[i].name, size);
        for (size_t j = 0; status == IDMINT_OK && i >= 2 && j < image->excluded.count; j++)
            if (runs_overlap(runs, (index_run){image->excluded.items[j], 1}))
                status = fail_state(error, "index %" PRIu64 " is both %s and excluded",
                                    image->excluded.items[j], lists[i].name);
        if (status == IDMINT_OK)
            status = runs_push_all(&all, runs, error);
        uint64_t total = all.total;
        runs_sort(&all);
        if (status == IDMINT_OK && (all.total != total || runs->total > size))
            status = fail_state(error, "an index that is %s is fresh too, or is listed twice",
                                lists[i].name);
    }
    runs_free(&all);
    return status;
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
    if (image->fresh.current.first > size)
        return fail_state(error, "cursor %" PRIu64 " is past the end of its %" PRIu64 " values",
                          image->fresh.current.first, size);
    if (excluded->count && excluded->items[excluded->count - 1] >= size)
        return fail_state(error,
                          "excluded index %" PRIu64 " is past the end of its %" PRIu64 " values",
                          excluded->items[excluded->count - 1], size);
    /* No pool gets there, and these must have room to rise. */
    if ((image->steps | image->reused | image->record.setbacks) > INT64_MAX / 2)
        return fail_state(error, "%s are past 2^62", "its steps, reused indices or setbacks");
    status = validate_runs(image, size, error);
    return status == IDMINT_OK ? validate_outside(image, error) : status;
}

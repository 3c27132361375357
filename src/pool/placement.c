#include "pool/placement.h"

#include "base/array.h"
#include "base/error.h"
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_A_STEP = 1 << 16 };

idmint_status validate_list_length(size_t count, idmint_error *error)
{
    if (count > IDMINT_MOST_LISTED)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "%zu values are more than the %d that one call takes; give them in parts",
                    count, IDMINT_MOST_LISTED);
    return IDMINT_OK;
}

/* Returns how many of the sorted values are left. */
static size_t drop_repeats(int64_t *values, size_t count, placement *out)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && values[i] == values[kept - 1])
            out->repeat = values[i];
        else
            values[kept++] = values[i];
    }
    out->repeated = count - kept;
    return kept;
}

static idmint_status keep_outside(value_list *outside, int64_t value, idmint_error *error)
{
    int64_t *added = list_append(outside);
    if (!added)
        return fail_memory(error);
    *added = value;
    return IDMINT_OK;
}

/* Places the first of the sorted values and some that follow it in the same range, and gives their
 * number. The indices gather at the front of the array that holds the values. */
static idmint_status place_step(pool_order *order, int64_t *values, size_t count, placement *out,
                                size_t *placed, idmint_error *error)
{
    order_part part;
    *placed = 1;
    if (!part_with_value(&order->record, values[0], &part))
        return keep_outside(&out->outside, values[0], error);
    int64_t max = order->record.ranges[part.number].max;
    while (*placed < smaller(count, VALUES_A_STEP) && values[*placed] <= max)
        ++*placed;
    uint64_t *indices = out->indices.items + out->indices.count;
    out->indices.count += *placed;
    memmove(indices, values, *placed * sizeof *values);
    return order_indices(order, part, (int64_t *)indices, *placed, indices, error);
}

static void show_progress(const idmint_exclude_options *progress, size_t done, size_t total)
{
    if (progress && progress->on_progress)
        progress->on_progress(progress->context, done, total);
}

idmint_status place_values(pool_order *order, const int64_t *values, size_t count,
                           const idmint_exclude_options *progress, placement *out,
                           idmint_error *error)
{
    *out = (placement){0};
    if (count == 0)
        return IDMINT_OK;
    int64_t *sorted = array_resize(NULL, count, sizeof *sorted);
    if (!sorted)
        return fail_memory(error);
    out->indices.items = (uint64_t *)sorted;
    memcpy(sorted, values, count * sizeof *sorted);
    idmint_status status = sort_integers(sorted, count, error);
    if (status != IDMINT_OK)
        return status;

    size_t distinct = drop_repeats(sorted, count, out);
    for (size_t done = 0, placed = 0, shown = 0; done < distinct; done += placed) {
        if (done - shown >= VALUES_A_STEP) {
            show_progress(progress, done, count);
            shown = done;
        }
        status = place_step(order, sorted + done, distinct - done, out, &placed, error);
        if (status != IDMINT_OK)
            return status;
    }
    status = sort_integers(sorted, out->indices.count, error);
    if (status == IDMINT_OK)
        show_progress(progress, count, count);
    return status;
}

void placement_free(placement *placed)
{
    free(placed->indices.items);
    free(placed->outside.items);
    *placed = (placement){0};
}

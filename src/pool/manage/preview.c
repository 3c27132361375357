#include "pool/manage/preview.h"

#include "base/error.h"
#include "pool/manage/strays.h"
#include "pool/order.h"

#include <stdlib.h>

/* Each of the next two moves `place` up to what it seeks, so ask in ascending order. */
static bool list_holds(const index_list *list, size_t *place, uint64_t index)
{
    while (*place < list->count && list->items[*place] < index)
        ++*place;
    return *place < list->count && list->items[*place] == index;
}

static bool runs_hold(const run_list *runs, size_t *place, uint64_t index)
{
    while (*place < runs->count && runs->items[*place].first + runs->items[*place].count <= index)
        ++*place;
    return *place < runs->count && runs->items[*place].first <= index;
}

static uint64_t rank_of(const pool_image *image, uint64_t index)
{
    size_t excluded_below = 0;
    list_holds(&image->excluded, &excluded_below, index);
    return index - excluded_below;
}

static uint64_t index_of(const pool_image *image, uint64_t rank)
{
    for (size_t i = 0; i < image->excluded.count && image->excluded.items[i] <= rank; i++)
        rank++;
    return rank;
}

static uint64_t count_up_to(const run_list *runs, uint64_t last)
{
    uint64_t total = 0;
    for (size_t i = 0; i < runs->count && runs->items[i].first <= last; i++)
        total += smaller(runs->items[i].count, last - runs->items[i].first + 1);
    return total;
}

/* Writes the ranks of the indices that are not excluded yet, and returns their number. */
static size_t count_indices(const pool_image *image, const index_list *listed,
                            exclusion_counts *counts, uint64_t *ranks)
{
    size_t excluded = 0, returned = 0, released = 0, ranked = 0;
    for (size_t i = 0; i < listed->count; i++) {
        uint64_t index = listed->items[i];
        if (list_holds(&image->excluded, &excluded, index)) {
            counts->known++;
            continue;
        }
        bool is_free = index >= image->cursor || runs_hold(&image->returned, &returned, index) ||
                       runs_hold(&image->released, &released, index);
        counts->added += is_free;
        counts->used += !is_free;
        ranks[ranked++] = index - excluded;
    }
    return ranked;
}

static void count_outside(const value_list *known, const value_list *listed,
                          exclusion_counts *counts)
{
    for (size_t i = 0, place = 0; i < listed->count; i++) {
        while (place < known->count && known->items[place] < listed->items[i])
            place++;
        bool is_known = place < known->count && known->items[place] == listed->items[i];
        counts->known += is_known;
        counts->outside += !is_known;
    }
}

static void preview_advance(const pool_image *image, const uint64_t *ranks, size_t count,
                            exclusion_preview *out)
{
    uint64_t last_rank = ranks[count - 1], last = index_of(image, last_rank);
    uint64_t cursor = rank_of(image, image->cursor);
    uint64_t fresh = last_rank < cursor ? 0 : last_rank + 1 - cursor;
    out->counts.skipped = fresh + count_up_to(&image->returned, last) +
                          count_up_to(&image->released, last) - out->counts.added;
    order_part part;
    if (part_with_index(&image->record, last, &part))
        out->strays = count_strays(ranks, count, cursor, rank_of(image, part.start + part.size));
    for (size_t i = 0; i < smaller(out->strays, IDMINT_STRAYS_NAMED); i++)
        out->stray_indices[i] = index_of(image, ranks[count - 1 - i]);
}

idmint_status preview_exclusion(const pool_image *image, const exclusion *request,
                                exclusion_preview *out, idmint_error *error)
{
    *out = (exclusion_preview){0};
    uint64_t *ranks = calloc(request->indices.count + 1, sizeof *ranks);
    if (!ranks)
        return fail_memory(error);
    size_t ranked = count_indices(image, &request->indices, &out->counts, ranks);
    count_outside(&image->outside, &request->outside, &out->counts);
    if (request->advance && ranked > 0)
        preview_advance(image, ranks, ranked, out);
    free(ranks);
    return IDMINT_OK;
}

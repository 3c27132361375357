#include "store/ledger/exclude.h"

#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <string.h>

typedef struct {
    uint64_t revision;
    const exclusion *listed;
    exclusion_counts *counts;
    bool *stale;
} exclude_request;

static size_t count_below(const index_list *indices, uint64_t bound)
{
    size_t low = 0, high = indices->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (indices->items[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static idmint_status exclude_reached(session *current, interval_list listed,
                                     exclusion_counts *counts)
{
    pool_head *head = &current->head;
    uint64_t known = 0, before = head->excluded.total;
    idmint_status status = set_count(current, &head->excluded, listed, &known);
    page_set *free_sets[] = {&head->returned, &head->deferred, &head->released};
    for (size_t i = 0; status == IDMINT_OK && i < sizeof free_sets / sizeof free_sets[0]; i++)
        status = set_move(current, free_sets[i], listed, &head->excluded);
    uint64_t added = head->excluded.total - before;
    counts->added += added;
    counts->known += known;
    counts->used += listed.count - known - added;
    if (counts->used > 0)
        memset(head->tickets, 0, sizeof head->tickets);
    return status;
}

static idmint_status exclude_unreached(session *current, interval_list listed,
                                       exclusion_counts *counts)
{
    pool_head *head = &current->head;
    uint64_t before = head->excluded.total;
    idmint_status status = set_add(current, &head->excluded, listed);
    uint64_t added = head->excluded.total - before;
    counts->added += added;
    counts->known += listed.count - added;
    head->fresh -= added;
    head->window_start = head->window_end = 0;
    return status;
}

static idmint_status exclude_outside(session *current, interval_list values,
                                     exclusion_counts *counts)
{
    page_set *outside = &current->head.outside;
    uint64_t before = outside->total;
    idmint_status status = set_add(current, outside, values);
    counts->outside = outside->total - before;
    counts->known += values.count - counts->outside;
    return status == IDMINT_OK && counts->outside > 0 ? session_raise_revision(current) : status;
}

/* Takes the indices below `bound` from the start of a list. */
static interval_list take_below(index_list *rest, uint64_t bound)
{
    index_list taken = {rest->items, count_below(rest, bound)};
    *rest = (index_list){rest->items + taken.count, rest->count - taken.count};
    return intervals_of_indices(&taken);
}

static idmint_status exclude_indices(session *current, index_list rest, exclusion_counts *counts)
{
    run_list unreached = {0};
    idmint_status status = session_validate_index(current, rest.items[rest.count - 1]);
    if (status == IDMINT_OK)
        status = list_unreached(current, &unreached);
    for (size_t i = 0; status == IDMINT_OK && i < unreached.count; i++) {
        index_run run = unreached.items[i];
        status = exclude_reached(current, take_below(&rest, run.first), counts);
        if (status == IDMINT_OK)
            status = exclude_unreached(current, take_below(&rest, run_end(run)), counts);
    }
    runs_free(&unreached);
    return status == IDMINT_OK ? exclude_reached(current, intervals_of_indices(&rest), counts)
                               : status;
}

idmint_status exclude_listed(session *current, const exclusion *listed, exclusion_counts *counts)
{
    idmint_status status = IDMINT_OK;
    if (listed->indices.count > 0)
        status = exclude_indices(current, listed->indices, counts);
    return status == IDMINT_OK
               ? exclude_outside(current, intervals_of_values(&listed->outside), counts)
               : status;
}

static idmint_status exclude(session *current, void *context)
{
    exclude_request *request = context;
    *request->counts = (exclusion_counts){0};
    *request->stale = request->revision != current->head.revision;
    if (*request->stale)
        return IDMINT_OK;
    /* Even if all are excluded already: whoever did that may have been killed before its sync. */
    current->changed = true;
    idmint_status status =
        set_remove(current, &current->head.outside, intervals_of_values(&request->listed->placed));
    return status == IDMINT_OK ? exclude_listed(current, request->listed, request->counts) : status;
}

idmint_status ledger_exclude(store_connection *connection, const pool_reference *pool,
                             uint64_t revision, const exclusion *request, exclusion_counts *counts,
                             bool *stale, idmint_error *error)
{
    *stale = false;
    return session_run(connection, target_of(pool, LEDGER_CHANGE), exclude,
                       &(exclude_request){revision, request, counts, stale}, error);
}

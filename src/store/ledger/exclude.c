#include "store/ledger/set.h"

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

/* Moves the listed indices that are in a set of returned or released ones to the excluded ones. */
static idmint_status exclude_among(session *current, page_set *set, interval_list listed,
                                   exclusion_counts *counts)
{
    run_list found = {0};
    idmint_status status = set_gather(current, set, listed, UINT64_MAX, &found);
    if (status == IDMINT_OK)
        status = set_remove(current, set, intervals_of_runs(&found));
    if (status == IDMINT_OK)
        status = set_add(current, &current->head.excluded, intervals_of_runs(&found));
    counts->added += found.total;
    runs_free(&found);
    return status;
}

static idmint_status exclude_behind_cursor(session *current, interval_list listed,
                                           exclusion_counts *counts)
{
    pool_head *head = &current->head;
    idmint_status status = set_count(current, &head->excluded, listed, &counts->known);
    if (status == IDMINT_OK)
        status = exclude_among(current, &head->returned, listed, counts);
    if (status == IDMINT_OK)
        status = exclude_among(current, &head->released, listed, counts);
    counts->used = listed.count - counts->known - counts->added;
    return status;
}

static idmint_status exclude_ahead_of_cursor(session *current, interval_list listed,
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

static idmint_status advance_past(session *current, uint64_t highest, exclusion_counts *counts)
{
    pool_head *head = &current->head;
    uint64_t before = head_remaining(head);
    idmint_status status = IDMINT_OK;
    if (highest >= head->cursor) {
        uint64_t excluded;
        status =
            set_count(current, &head->excluded, one_interval(head->cursor, highest), &excluded);
        head->fresh -= highest + 1 - head->cursor - excluded;
        head->cursor = highest + 1;
        current->changed = true;
    }
    if (status == IDMINT_OK)
        status = set_remove(current, &head->returned, one_interval(0, highest));
    if (status == IDMINT_OK)
        status = set_remove(current, &head->released, one_interval(0, highest));
    counts->skipped = before - head_remaining(head);
    return status;
}

typedef struct {
    const uint64_t *next;
    const uint64_t *highest_new;
} novelty_search;

static idmint_status note_known(void *context, interval known, bool *stop, idmint_error *error)
{
    (void)stop, (void)error;
    novelty_search *search = context;
    while (*search->next < known.first)
        search->highest_new = search->next++;
    search->next++;
    return IDMINT_OK;
}

/* Points at the highest of the indices that is not excluded yet, or gives NULL. */
static idmint_status find_highest_new(session *current, const index_list *indices,
                                      const uint64_t **highest)
{
    novelty_search search = {.next = indices->items};
    idmint_status status = set_visit(current, &current->head.excluded,
                                     intervals_of_indices(indices), note_known, &search);
    const uint64_t *last = &indices->items[indices->count - 1];
    *highest = search.next <= last ? last : search.highest_new;
    return status;
}

static idmint_status exclude_indices(session *current, const exclusion *listed,
                                     exclusion_counts *counts)
{
    const index_list *indices = &listed->indices;
    index_list behind = {indices->items, count_below(indices, current->head.cursor)};
    index_list ahead = {indices->items + behind.count, indices->count - behind.count};
    const uint64_t *highest = NULL;
    idmint_status status = session_validate_index(current, indices->items[indices->count - 1]);
    if (status == IDMINT_OK && listed->advance)
        status = find_highest_new(current, indices, &highest);
    if (status == IDMINT_OK)
        status = exclude_behind_cursor(current, intervals_of_indices(&behind), counts);
    if (status == IDMINT_OK)
        status = exclude_ahead_of_cursor(current, intervals_of_indices(&ahead), counts);
    return status == IDMINT_OK && highest ? advance_past(current, *highest, counts) : status;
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
    idmint_status status = IDMINT_OK;
    if (request->listed->indices.count > 0)
        status = exclude_indices(current, request->listed, request->counts);
    if (status != IDMINT_OK)
        return status;
    return exclude_outside(current, intervals_of_values(&request->listed->outside),
                           request->counts);
}

idmint_status ledger_exclude(store_connection *connection, const pool_reference *pool,
                             uint64_t revision, const exclusion *request, exclusion_counts *counts,
                             bool *stale, idmint_error *error)
{
    *stale = false;
    return session_run(connection, target_of(pool, LEDGER_CHANGE), exclude,
                       &(exclude_request){revision, request, counts, stale}, error);
}

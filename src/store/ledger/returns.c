/* Giving back, releasing, and telling which state an index is in. */
#include "store/ledger/set.h"

#include "base/array.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int compare_runs(const void *one, const void *other)
{
    uint64_t left = ((const index_run *)one)->first, right = ((const index_run *)other)->first;
    return (left > right) - (left < right);
}

/* The parts of the runs that lie below `end`, ascending and with no overlap. */
static idmint_status order_runs(const run_list *runs, uint64_t end, run_list *out,
                                idmint_error *error)
{
    if (runs->count == 0)
        return IDMINT_OK;
    index_run *sorted = array_resize(NULL, runs->count, sizeof *sorted);
    if (!sorted)
        return fail_memory(error);
    memcpy(sorted, runs->items, runs->count * sizeof *sorted);
    qsort(sorted, runs->count, sizeof *sorted, compare_runs);
    idmint_status status = IDMINT_OK;
    uint64_t reached = 0;
    for (size_t i = 0; status == IDMINT_OK && i < runs->count; i++) {
        uint64_t first = larger(sorted[i].first, reached);
        uint64_t past = smaller(sorted[i].first + sorted[i].count, end);
        if (first < past) {
            status = runs_append(out, first, past - first, error);
            reached = past;
        }
    }
    free(sorted);
    return status;
}

/* Takes the members of a set out of ascending runs. */
static idmint_status strike_members(session *current, const page_set *set, run_list *runs)
{
    run_list members = {0}, rest = {0};
    idmint_status status = set_gather(current, set, intervals_of_runs(runs), UINT64_MAX, &members);
    size_t next = 0;
    for (size_t i = 0; status == IDMINT_OK && i < runs->count; i++) {
        uint64_t first = runs->items[i].first, past = first + runs->items[i].count;
        for (; status == IDMINT_OK && next < members.count && members.items[next].first < past;
             next++) {
            status = runs_append(&rest, first, members.items[next].first - first, current->error);
            first = members.items[next].first + members.items[next].count;
        }
        if (status == IDMINT_OK)
            status = runs_append(&rest, first, past - first, current->error);
    }
    runs_free(&members);
    runs_free(runs);
    *runs = rest;
    return status;
}

/* While the handle held them, one may have been released, or the store put back to a backup. */
static idmint_status give_back(session *current, void *indices)
{
    pool_head *head = &current->head;
    run_list used = {0};
    idmint_status status = order_runs(indices, head->cursor, &used, current->error);
    if (status == IDMINT_OK)
        status = strike_members(current, &head->released, &used);
    if (status == IDMINT_OK)
        status = strike_members(current, &head->excluded, &used);
    if (status == IDMINT_OK)
        status = set_add(current, &head->returned, intervals_of_runs(&used));
    runs_free(&used);
    return status;
}

idmint_status ledger_give_back(store_connection *connection, const pool_reference *pool,
                               const run_list *indices, idmint_error *error)
{
    return session_run(connection, target_of(pool, LEDGER_CHANGE), give_back, (void *)indices,
                       error);
}

typedef struct {
    const index_list *indices;
    uint64_t *refused;
} release_request;

static idmint_status lower_to_member(void *context, interval members, bool *stop,
                                     idmint_error *error)
{
    (void)error;
    uint64_t *lowest = context;
    *lowest = smaller(*lowest, members.first);
    *stop = true;
    return IDMINT_OK;
}

static idmint_status release(session *current, void *context)
{
    release_request *request = context;
    pool_head *head = &current->head;
    interval_list indices = intervals_of_indices(request->indices);
    uint64_t refused = UINT64_MAX;
    for (size_t i = indices.count; i > 0 && request->indices->items[i - 1] >= head->cursor; i--)
        refused = request->indices->items[i - 1];
    idmint_status status = set_visit(current, &head->returned, indices, lower_to_member, &refused);
    if (status == IDMINT_OK)
        status = set_visit(current, &head->released, indices, lower_to_member, &refused);
    if (status != IDMINT_OK)
        return status;
    if (refused != UINT64_MAX) {
        *request->refused = refused;
        return fail(current->error, IDMINT_REFUSED,
                    "pool '%s' has not issued the value at position %" PRIu64, head->reference.name,
                    refused);
    }
    status = set_remove(current, &head->excluded, indices);
    return status == IDMINT_OK ? set_add(current, &head->released, indices) : status;
}

idmint_status ledger_release(store_connection *connection, const pool_reference *pool,
                             const index_list *indices, uint64_t *refused, idmint_error *error)
{
    return session_run(connection, target_of(pool, LEDGER_CHANGE), release,
                       &(release_request){indices, refused}, error);
}

typedef struct {
    uint64_t index;
    index_state *state;
} locate_request;

static idmint_status locate(session *current, void *context)
{
    locate_request *request = context;
    const pool_head *head = &current->head;
    const struct {
        const page_set *set;
        index_state state;
    } places[] = {{&head->excluded, INDEX_EXCLUDED},
                  {&head->returned, INDEX_RETURNED},
                  {&head->released, INDEX_RELEASED}};
    *request->state = request->index < head->cursor ? INDEX_USED : INDEX_FRESH;
    idmint_status status = session_validate_index(current, request->index);
    uint64_t found = 0;
    for (size_t i = 0; status == IDMINT_OK && !found && i < sizeof places / sizeof places[0]; i++) {
        status =
            set_count(current, places[i].set, one_interval(request->index, request->index), &found);
        if (found)
            *request->state = places[i].state;
    }
    return status;
}

idmint_status ledger_locate(store_connection *connection, const pool_reference *pool,
                            uint64_t index, index_state *state, idmint_error *error)
{
    return session_run(connection, target_of(pool, LEDGER_READ), locate,
                       &(locate_request){index, state}, error);
}

/* Giving back, releasing, and telling which state an index is in. */
#include "base/error.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

#include <inttypes.h>

/* Takes the members of a set out of sorted runs. */
static idmint_status strike_members(session *current, const page_set *set, run_list *runs)
{
    run_list members = {0};
    idmint_status status = set_gather(current, set, intervals_of_runs(runs), UINT64_MAX, &members);
    if (status == IDMINT_OK)
        status = runs_subtract(runs, &members, current->error);
    runs_free(&members);
    return status;
}

/* While the handle held them, one may have been released, or the store put back to a backup. */
static idmint_status give_back(session *current, void *context)
{
    const give_back_request *request = context;
    pool_head *head = &current->head;
    current->changed = head_take_ticket(head, request->ticket);
    if (request->ticket && !current->changed)
        return IDMINT_OK;
    run_list used = {0}, unreached = {0};
    idmint_status status = list_unreached(current, &unreached);
    if (status == IDMINT_OK)
        status = runs_append(&unreached, head->size, UINT64_MAX - head->size, current->error);
    if (status == IDMINT_OK)
        status = runs_push_all(&used, request->indices, current->error);
    runs_sort(&used);
    if (status == IDMINT_OK)
        status = runs_subtract(&used, &unreached, current->error);
    const page_set *others[] = {&head->released, &head->deferred, &head->excluded};
    for (size_t i = 0; status == IDMINT_OK && i < sizeof others / sizeof others[0]; i++)
        status = strike_members(current, others[i], &used);
    if (status == IDMINT_OK)
        status = set_add(current, &head->returned, intervals_of_runs(&used));
    runs_free(&used);
    runs_free(&unreached);
    return status;
}

idmint_status ledger_give_back(store_connection *connection, const pool_reference *pool,
                               const give_back_request *request, idmint_error *error)
{
    return session_run(connection, target_of(pool, LEDGER_CHANGE), give_back, (void *)request,
                       error);
}

typedef struct {
    const index_list *indices;
    uint64_t *refused;
    bool was_sent; /* the latest try may have been committed */
    /* From before that try. Only a draw or an exclusion takes a released index, and moves these. */
    uint64_t draws, excluded_page;
} release_request;

/* A scope keeps no count of what it has reused, so there every draw counts. */
static uint64_t draws_that_may_reuse(const session *current)
{
    return current->scope_waiting ? current->head.steps : current->head.last_resort;
}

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
    *request = (release_request){request->indices, request->refused, false,
                                 draws_that_may_reuse(current), head->excluded.page};
    run_list unreached = {0};
    idmint_status status = list_unreached(current, &unreached);
    for (size_t i = 0; refused == UINT64_MAX && i < indices.count; i++) {
        uint64_t index = request->indices->items[i];
        if (index >= head->size || runs_overlap(&unreached, (index_run){index, 1}))
            refused = index;
    }
    runs_free(&unreached);
    const page_set *free_sets[] = {&head->returned, &head->deferred, &head->released};
    for (size_t i = 0; status == IDMINT_OK && i < sizeof free_sets / sizeof free_sets[0]; i++)
        status = set_visit(current, free_sets[i], indices, lower_to_member, &refused);
    if (status != IDMINT_OK)
        return status;
    if (refused != UINT64_MAX) {
        *request->refused = refused;
        return fail(current->error, IDMINT_REFUSED,
                    "pool '%s' has not issued the value at position %" PRIu64, head->reference.name,
                    refused);
    }
    status = set_remove(current, &head->excluded, indices);
    request->was_sent = status == IDMINT_OK;
    return status == IDMINT_OK ? set_add(current, &head->released, indices) : status;
}

/* After a try whose outcome is unknown: finds that it happened, or does it again if it did not. */
static idmint_status settle(session *current, void *context)
{
    const release_request *request = context;
    const pool_head *head = &current->head;
    uint64_t found = 0;
    idmint_status status =
        set_count(current, &head->released, intervals_of_indices(request->indices), &found);
    if (status != IDMINT_OK || found == request->indices->count)
        return status;
    if (draws_that_may_reuse(current) != request->draws ||
        head->excluded.page != request->excluded_page)
        return fail(current->error, IDMINT_UNAVAILABLE, "the pool has changed meanwhile");
    return release(current, &(release_request){request->indices, .refused = &(uint64_t){0}});
}

idmint_status ledger_release(store_connection *connection, const pool_reference *pool,
                             const index_list *indices, uint64_t *refused, idmint_error *error)
{
    session_target target = target_of(pool, LEDGER_CHANGE);
    release_request request = {indices, .refused = refused};
    idmint_error cause;
    idmint_status status = session_run(connection, target, release, &request, &cause);
    /* A store that locks has no reply to lose: it was busy, and has rolled back. */
    bool was_busy = status == IDMINT_UNAVAILABLE && ((ledger_store *)connection)->backend->locks;
    if (status != IDMINT_OK && status != IDMINT_REFUSED && (was_busy || !request.was_sent))
        *refused = indices->items[0];
    else if (status == IDMINT_UNAVAILABLE &&
             session_run(connection, target, settle, &request, NULL) == IDMINT_OK)
        status = IDMINT_OK;
    return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
}

typedef struct {
    uint64_t index;
    index_state *state;
} locate_request;

static idmint_status locate(session *current, void *context)
{
    locate_request *request = context;
    const pool_head *head = &current->head;
    run_list unreached = {0};
    idmint_status status = session_validate_index(current, request->index);
    if (status == IDMINT_OK)
        status = list_unreached(current, &unreached);
    bool reached = !runs_overlap(&unreached, (index_run){request->index, 1});
    runs_free(&unreached);
    const struct {
        const page_set *set;
        index_state state;
    } places[] = {{&head->excluded, reached ? INDEX_PASSED : INDEX_EXCLUDED},
                  {&head->returned, INDEX_RETURNED},
                  {&head->deferred, INDEX_RETURNED},
                  {&head->released, INDEX_RELEASED}};
    *request->state = reached ? INDEX_USED : INDEX_FRESH;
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

#include "store/ledger/set.h"

#include "base/array.h"
#include "base/divisor.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    pool_head *head;
    run_list *out;
    uint64_t wanted;
} sweep;

/* Takes what is still wanted from the cursor up to `end`, where nothing is excluded. */
static idmint_status take_up_to(sweep *taking, uint64_t end, idmint_error *error)
{
    pool_head *head = taking->head;
    uint64_t first = head->cursor, count = smaller(taking->wanted, end - first);
    head->cursor += count;
    head->fresh -= count;
    taking->wanted -= count;
    return runs_append(taking->out, first, count, error);
}

static idmint_status take_through_window(sweep *taking, idmint_error *error)
{
    pool_head *head = taking->head;
    idmint_status status = IDMINT_OK;
    if (head->cursor < head->window_start)
        status = take_up_to(taking, head->window_start, error);
    while (status == IDMINT_OK && taking->wanted > 0 && head->cursor < head->window_end) {
        uint64_t bit = head->cursor - head->window_start;
        if (head->window[bit / 64] >> bit % 64 & 1)
            head->cursor++;
        else
            status = take_up_to(taking, head->cursor + 1, error);
    }
    return status;
}

/* Takes the gaps between excluded runs, and then notes the runs that follow in the window. */
static idmint_status pass_excluded(void *context, interval run, bool *stop, idmint_error *error)
{
    sweep *taking = context;
    pool_head *head = taking->head;
    idmint_status status = take_up_to(taking, run.first, error);
    if (taking->wanted > 0) {
        head->cursor = run.last + 1;
        return status;
    }
    if (run.first < head->window_start) {
        head->window_start = run.first;
        head->window_end = run.first + WINDOW_SIZE;
    }
    for (uint64_t index = run.first; index <= run.last && index < head->window_end; index++) {
        uint64_t bit = index - head->window_start;
        head->window[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    *stop = run.last >= head->window_end;
    return status;
}

static idmint_status take_fresh(session *current, uint64_t count, run_list *out)
{
    pool_head *head = &current->head;
    sweep taking = {head, out, count};
    idmint_status status = take_through_window(&taking, current->error);
    if (status == IDMINT_OK && taking.wanted > 0) {
        head->window_start = head->window_end = UINT64_MAX;
        memset(head->window, 0, sizeof head->window);
        status = set_visit(current, &head->excluded, one_interval(head->cursor, UINT64_MAX),
                           pass_excluded, &taking);
        if (status == IDMINT_OK)
            status = take_up_to(&taking, head->size, current->error);
    }
    /* Passing the excluded indices at the very end lets them be released. */
    if (head->fresh == 0)
        head->cursor = head->size;
    return status;
}

static idmint_status take_returned(session *current, uint64_t count, run_list *out)
{
    if (count == 0)
        return IDMINT_OK;
    page_set *set = &current->head.returned;
    idmint_status status = set_gather(current, set, one_interval(0, UINT64_MAX), count, out);
    if (status != IDMINT_OK)
        return status;
    const index_run *last = &out->items[out->count - 1];
    return set_remove(current, set, one_interval(0, last->first + last->count - 1));
}

/* Fills the list with ascending ranks below `total`, chosen at random. */
static idmint_status choose_ranks(index_list ranks, uint64_t total, idmint_error *error)
{
    for (size_t i = 0; i < ranks.count; i++)
        ranks.items[i] = multiply_high(random_word(&thread_random), total - ranks.count + 1);
    idmint_status status = sort_integers((int64_t *)ranks.items, ranks.count, error);
    /* This parts those that came out equal. */
    for (size_t i = 0; i < ranks.count; i++)
        ranks.items[i] += i;
    return status;
}

static idmint_status append_shuffled(index_list indices, run_list *out, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t left = indices.count; status == IDMINT_OK && left > 0; left--) {
        uint64_t *chosen = &indices.items[multiply_high(random_word(&thread_random), left)];
        status = runs_append(out, *chosen, 1, error);
        *chosen = indices.items[left - 1];
    }
    return status;
}

/* At random, for whoever saw these values before knows the order that they had. */
static idmint_status take_released(session *current, uint64_t count, run_list *out)
{
    if (count == 0)
        return IDMINT_OK;
    page_set *released = &current->head.released;
    index_list chosen = {array_resize(NULL, count, sizeof *chosen.items), count};
    if (!chosen.items)
        return fail_memory(current->error);
    idmint_status status = random_rekey(&thread_random, current->error);
    if (status == IDMINT_OK)
        status = choose_ranks(chosen, released->total, current->error);
    if (status == IDMINT_OK)
        status = set_select(current, released, chosen);
    if (status == IDMINT_OK)
        status = set_remove(current, released, intervals_of_indices(&chosen));
    if (status == IDMINT_OK)
        status = append_shuffled(chosen, out, current->error);
    free(chosen.items);
    return status;
}

typedef struct {
    uint64_t least, most;
    reservation *out;
} reserve_request;

static idmint_status reserve(session *current, void *context)
{
    reserve_request *request = context;
    pool_head *head = &current->head;
    reservation *out = request->out;
    runs_free(&out->indices);
    out->remaining = head_remaining(head);
    out->revision = head->revision;
    if (out->remaining < request->least)
        return fail(current->error, IDMINT_EXHAUSTED,
                    "pool '%s' has %" PRIu64 " values left and %" PRIu64 " were asked for",
                    head->reference.name, out->remaining, request->least);

    uint64_t returned = smaller(request->most, head->returned.total);
    uint64_t fresh = smaller(request->most - returned, head->fresh);
    uint64_t released = request->least - smaller(request->least, returned + fresh);
    idmint_status status = take_returned(current, returned, &out->indices);
    if (status == IDMINT_OK)
        status = take_fresh(current, fresh, &out->indices);
    if (status == IDMINT_OK)
        status = take_released(current, released, &out->indices);
    if (status == IDMINT_OK && out->indices.total != returned + fresh + released)
        return session_damaged(current, "the head");
    out->remaining = head_remaining(head);
    current->changed = true;
    return status;
}

idmint_status ledger_reserve(store_connection *connection, const pool_reference *pool,
                             uint64_t least, uint64_t most, reservation *out, idmint_error *error)
{
    *out = (reservation){0};
    idmint_status status = session_run(connection, target_of(pool, LEDGER_CHANGE), reserve,
                                       &(reserve_request){least, most, out}, error);
    if (status != IDMINT_OK)
        runs_free(&out->indices);
    return status;
}

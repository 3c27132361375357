#include "base/array.h"
#include "base/divisor.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "store/ledger/recover.h"
#include "store/ledger/scope.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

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
    uint64_t first = head->cursor,
             count = smaller(taking->wanted, smaller(end, head->run_end) - first);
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
    while (status == IDMINT_OK && taking->wanted > 0 &&
           head->cursor < smaller(head->window_end, head->run_end)) {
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

static idmint_status take_from_current_run(session *current, sweep *taking)
{
    pool_head *head = &current->head;
    idmint_status status = take_through_window(taking, current->error);
    if (status != IDMINT_OK || taking->wanted == 0 || head->cursor == head->run_end)
        return status;
    head->window_start = head->window_end = UINT64_MAX;
    memset(head->window, 0, sizeof head->window);
    status = set_visit(current, &head->excluded, one_interval(head->cursor, head->run_end - 1),
                       pass_excluded, taking);
    return status == IDMINT_OK ? take_up_to(taking, head->run_end, current->error) : status;
}

/* `fresh` needs its waiting runs only if the current one may not be enough. */
static idmint_status take_fresh(session *current, fresh_runs *fresh, uint64_t count, run_list *out)
{
    pool_head *head = &current->head;
    sweep taking = {head, out, count};
    uint64_t waiting = fresh->waiting.total;
    idmint_status status = take_from_current_run(current, &taking);
    while (status == IDMINT_OK && taking.wanted > 0 && fresh->waiting.count > 0) {
        fresh_move_on(fresh);
        enter_run(head, fresh->current);
        status = take_from_current_run(current, &taking);
    }
    /* Passing the excluded indices at the very end lets them be released. */
    if (head->fresh == 0) {
        head->cursor = head->run_end;
        runs_free(&fresh->waiting);
    }
    fresh->current = current_run(head);
    return status == IDMINT_OK && fresh->waiting.total != waiting ? waiting_write(current, fresh)
                                                                  : status;
}

static idmint_status take_lowest(session *current, page_set *set, uint64_t count, run_list *out)
{
    if (count == 0)
        return IDMINT_OK;
    idmint_status status = set_gather(current, set, one_interval(0, UINT64_MAX), count, out);
    if (status != IDMINT_OK)
        return status;
    return set_remove(current, set, one_interval(0, run_end(out->items[out->count - 1]) - 1));
}

static uint64_t random_below(uint64_t bound)
{
    return multiply_high(random_word(&thread_random), bound);
}

/* Fills the list with ascending ranks below `total`, each such set as likely as any other. Ranks
 * that came out twice are drawn again, which soon ends, as few of all are wanted. */
static idmint_status choose_few_ranks(index_list ranks, uint64_t total, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t distinct = 0; status == IDMINT_OK && distinct < ranks.count;) {
        for (size_t i = distinct; i < ranks.count; i++)
            ranks.items[i] = random_below(total);
        status = sort_integers((int64_t *)ranks.items, ranks.count, error);
        distinct = 1;
        for (size_t i = 1; i < ranks.count; i++)
            if (ranks.items[i] != ranks.items[distinct - 1])
                ranks.items[distinct++] = ranks.items[i];
    }
    return status;
}

static idmint_status choose_ranks(index_list ranks, uint64_t total, idmint_error *error)
{
    if (ranks.count <= total / 16)
        return choose_few_ranks(ranks, total, error);
    for (uint64_t rank = 0, chosen = 0; chosen < ranks.count; rank++)
        if (random_below(total - rank) < ranks.count - chosen)
            ranks.items[chosen++] = rank;
    return IDMINT_OK;
}

static idmint_status append_shuffled(index_list indices, run_list *out, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t left = indices.count; status == IDMINT_OK && left > 0; left--) {
        uint64_t *chosen = &indices.items[random_below(left)];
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

/* With all places taken, one holder loses its ticket, which costs a gap at worst. */
static idmint_status issue_ticket(session *current, block_ticket *out)
{
    pool_head *head = &current->head;
    idmint_status status = random_bytes(out, sizeof *out, current->error);
    *out |= 1;
    size_t place = 0;
    while (place < MOST_TICKETS && head->tickets[place])
        place++;
    head->tickets[place < MOST_TICKETS ? place : head->steps % MOST_TICKETS] = *out;
    return status;
}

static idmint_status take(session *current, fresh_runs *runs, const reserve_request *request,
                          reservation *out)
{
    pool_head *head = &current->head;
    uint64_t returned = smaller(request->most, head->returned.total);
    uint64_t fresh = smaller(request->most - returned, head->fresh);
    uint64_t deferred = smaller(request->most - returned - fresh, head->deferred.total);
    uint64_t released = request->least - smaller(request->least, returned + fresh + deferred);
    run_list *recent = &out->report.progress.recent, last = {0};
    idmint_status status = take_lowest(current, &head->returned, returned, &out->indices);
    if (status == IDMINT_OK)
        status = runs_push_all(recent, &out->indices, current->error);
    if (status == IDMINT_OK)
        status = take_fresh(current, runs, fresh, &out->indices);
    if (status == IDMINT_OK)
        status = take_lowest(current, &head->deferred, deferred, &last);
    if (status == IDMINT_OK)
        status = take_released(current, released, &last);
    if (status == IDMINT_OK)
        status = runs_push_all(&out->indices, &last, current->error);
    if (status == IDMINT_OK && last.count <= MOST_RECENT_RUNS)
        status = runs_push_all(recent, &last, current->error);
    else
        runs_free(recent);
    runs_free(&last);
    head->reused += returned + deferred + released;
    if (deferred + released > 0)
        head->last_resort = head->reused;
    if (status == IDMINT_OK && out->indices.total != returned + fresh + deferred + released)
        return session_damaged(current, "the head");
    head_take_ticket(head, request->ticket);
    return status == IDMINT_OK && out->indices.total > request->least
               ? issue_ticket(current, &out->ticket)
               : status;
}

typedef struct {
    const reserve_request *request;
    reservation *out;
} reserve_call;

/* `is_whole` says that `fresh` has the waiting runs. */
static idmint_status reserve_from(session *current, fresh_runs *fresh, bool is_whole,
                                  const reserve_call *call)
{
    pool_head *head = &current->head;
    reservation *out = call->out;
    if (head_remaining(head) < call->request->least)
        return fail(current->error, IDMINT_EXHAUSTED,
                    "pool '%s' has %" PRIu64 " values left and %" PRIu64 " were asked for",
                    head->reference.name, head_remaining(head), call->request->least);
    idmint_status status = take(current, fresh, call->request, out);
    if (status != IDMINT_OK)
        return status;
    take_step(current, &out->report);
    run_list *reached = &out->report.progress.reached;
    if (current->scope_waiting) {
        /* To a witness, any range may be in use, and so must come back after a setback. */
        pool_progress *progress = &out->report.progress;
        runs_free(&progress->recent);
        progress->reused = progress->last_resort = 0;
        return runs_append(reached, 0, head->size, current->error);
    }
    return is_whole ? fresh_reached(fresh, head->size, reached, current->error)
                    : runs_append(reached, head->run_start, head->cursor - head->run_start,
                                  current->error);
}

static idmint_status reserve(session *current, void *context)
{
    const reserve_call *call = context;
    const pool_head *head = &current->head;
    reservation *out = call->out;
    runs_free(&out->indices);
    progress_free(&out->report.progress);
    *out = (reservation){.revision = head->revision};
    const pool_progress *seen = consult(current, call->request->witness);
    /* Most reservations stay within a run that the witness has met, and read no page. */
    fresh_runs fresh = {.current = current_run(head)};
    bool is_whole = !head->waiting_page ||
                    !runs_overlap(&seen->reached, (index_run){head->run_start, 1}) ||
                    fresh.current.count - smaller(fresh.current.count, head->excluded.total) <=
                        call->request->most;
    idmint_status status = is_whole ? waiting_read(current, &fresh) : IDMINT_OK;
    out->behind = is_behind(current, &fresh, seen);
    uint64_t unplaced = 0;
    if (status == IDMINT_OK)
        status = scope_count_unplaced(current, &unplaced);
    out->has_unplaced = unplaced > 0;
    if (status == IDMINT_OK && !out->behind && !out->has_unplaced)
        status = reserve_from(current, &fresh, is_whole, call);
    runs_free(&fresh.waiting);
    out->remaining = head_remaining(head);
    return status;
}

idmint_status ledger_reserve(store_connection *connection, const pool_reference *pool,
                             const reserve_request *request, reservation *out, idmint_error *error)
{
    *out = (reservation){0};
    idmint_status status =
        run_witnessed(connection, target_of(pool, LEDGER_CHANGE), request->witness, reserve,
                      &(reserve_call){request, out}, &out->report, error);
    if (status != IDMINT_OK)
        runs_free(&out->indices);
    return status;
}

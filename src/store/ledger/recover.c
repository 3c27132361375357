#include "store/ledger/recover.h"

#include "base/random.h"
#include "store/ledger/scope.h"
#include "store/ledger/set.h"
#include "store/ledger/waiting.h"

idmint_status run_witnessed(store_connection *connection, session_target target,
                            store_witness *witness, session_work *work, void *request,
                            progress_report *report, idmint_error *error)
{
    const ledger_store *ledger = (const ledger_store *)connection;
    /* If the witness were read second, it could show a step that another handle took in between. */
    if (witness && (!ledger->backend->locks || target.intent == LEDGER_READ))
        witness->refresh(witness, connection, 0, 0);
    idmint_status status = session_run(connection, target, work, request, error);
    if (status != IDMINT_OK)
        progress_free(&report->progress);
    report->transaction = ledger->transaction;
    return status;
}

const pool_progress *consult(session *current, store_witness *witness)
{
    static const pool_progress nothing;
    const ledger_store *ledger = current->ledger;
    if (!witness)
        return &nothing;
    /* The writer who had the lock until now may have drawn, and rolled back. */
    if (ledger->backend->locks && current->intent != LEDGER_READ)
        witness->refresh(witness, &ledger->connection, current->head.steps, ledger->transaction);
    if (!head_has_scopes(&current->head))
        return &witness->seen;
    /* A witness knows no scope's indices, so a loss must not pass for a rollback. Word of a commit
     * may never reach it, but what a new transaction finds has been committed. */
    pool_progress *seen = &witness->seen;
    const pool_head *head = &current->head;
    if (ledger->transaction && ledger->transaction != witness->transaction &&
        current->intent != LEDGER_READ && seen->committed < head->steps) {
        seen->committed = smaller(head->steps, seen->steps);
        seen->setbacks = larger(seen->setbacks, head->setbacks);
    }
    current->seen = (pool_progress){
        .steps = seen->steps, .committed = seen->committed, .setbacks = seen->setbacks};
    return &current->seen;
}

static bool has_moved(const session *current)
{
    store_home recorded = current->head.home, now = current->ledger->home;
    return recorded.place == PLACE_OF_A_DUMP ||
           (recorded.place && now.place && recorded.place != now.place) ||
           (now.age && now.age < recorded.age);
}

static bool lacks_seen(const pool_head *head, const fresh_runs *fresh, const pool_progress *seen)
{
    bool lacks = seen->steps > head->steps || seen->reused > head->reused ||
                 runs_overlap(&seen->reached, fresh->current);
    for (size_t i = 0; !lacks && i < fresh->waiting.count; i++)
        lacks = runs_overlap(&seen->reached, fresh->waiting.items[i]);
    return lacks;
}

static bool was_rolled_back(const pool_head *head, const pool_progress *seen)
{
    return seen->committed <= head->steps && head->steps < seen->steps;
}

bool is_behind(const session *current, const fresh_runs *fresh, const pool_progress *seen)
{
    return has_moved(current) || lacks_seen(&current->head, fresh, seen);
}

void take_step(session *current, progress_report *report)
{
    pool_head *head = &current->head;
    store_home now = current->ledger->home;
    if (now.place || head->home.place == PLACE_OF_A_DUMP)
        head->home.place = now.place;
    if (now.age)
        head->home.age = now.age;
    pool_progress *progress = &report->progress;
    progress->steps = ++head->steps;
    progress->setbacks = head->setbacks;
    progress->reused = head->reused;
    progress->last_resort = head->last_resort;
    current->changed = true;
}

static idmint_status skip_in(session *current, page_set *set, interval_list indices, bool dry_run,
                             uint64_t *skipped)
{
    uint64_t count = 0;
    idmint_status status = set_count(current, set, indices, &count);
    *skipped += count;
    return status != IDMINT_OK || dry_run || count == 0 ? status
                                                        : set_remove(current, set, indices);
}

/* Where the witness knows how many were reused but not which, all that can be among them go. */
static idmint_status skip_reused(session *current, const pool_progress *seen, bool dry_run,
                                 recovery *counts)
{
    pool_head *head = &current->head;
    run_list known = {0};
    idmint_status status = progress_reused_since(seen, head->reused, &known, current->error);
    uint64_t unknown_until = seen->reused - known.total;
    runs_sort(&known);
    interval_list returned = intervals_of_runs(&known), others = returned;
    if (unknown_until > head->reused)
        returned = one_interval(0, UINT64_MAX);
    if (unknown_until > head->reused && seen->last_resort > head->reused)
        others = returned;
    if (status == IDMINT_OK)
        status = skip_in(current, &head->returned, returned, dry_run, &counts->skipped_returned);
    if (status == IDMINT_OK)
        status = skip_in(current, &head->deferred, others, dry_run, &counts->skipped_returned);
    if (status == IDMINT_OK)
        status = skip_in(current, &head->released, others, dry_run, &counts->skipped_released);
    runs_free(&known);
    head->reused = seen->reused;
    head->last_resort = larger(head->last_resort, seen->last_resort);
    return status;
}

idmint_status skip_seen(session *current, fresh_runs *fresh, const pool_progress *seen,
                        bool dry_run, recovery *counts)
{
    pool_head *head = &current->head;
    run_list skipped = {0}, kept = {0};
    uint64_t excluded = 0;
    idmint_status status = fresh_indices(fresh, &skipped, current->error);
    if (status == IDMINT_OK)
        status = fresh_subtract(fresh, &seen->reached, was_rolled_back(head, seen), current->error);
    if (status == IDMINT_OK)
        status = fresh_indices(fresh, &kept, current->error);
    if (status == IDMINT_OK)
        status = runs_subtract(&skipped, &kept, current->error);
    if (status == IDMINT_OK)
        status = set_count(current, &head->excluded, intervals_of_runs(&skipped), &excluded);
    counts->skipped = status == IDMINT_OK ? skipped.total - excluded : 0;
    runs_free(&skipped);
    runs_free(&kept);
    head->fresh -= counts->skipped;
    head->steps = larger(head->steps, seen->steps);
    if (status == IDMINT_OK && seen->reused > head->reused)
        status = skip_reused(current, seen, dry_run, counts);
    counts->skipped += counts->skipped_returned + counts->skipped_released;
    return status;
}

/* The setback that left this run waiting counts as a false alarm now. What it deferred lies just
 * below the run, and would otherwise pile up. */
static idmint_status undefer_below(session *current, const fresh_runs *fresh)
{
    uint64_t first = 0, end = fresh->current.first;
    for (size_t i = 0; i < fresh->waiting.count; i++)
        if (fresh->waiting.items[i].first < end)
            first = larger(first, run_end(fresh->waiting.items[i]));
    return set_move(current, &current->head.deferred, one_interval(first, end),
                    &current->head.returned);
}

static idmint_status go_elsewhere(session *current, fresh_runs *fresh, const recovery *found,
                                  bool is_there)
{
    pool_head *head = &current->head;
    uint64_t missed = found->setbacks - head->setbacks - 1;
    head->setbacks = found->setbacks;
    head->setback_seconds = (uint64_t)os_seconds();
    head->setback_cause = found->cause;
    head->home.age = 0;
    uint64_t chance = 0;
    bool from_bottom = false;
    page_set returned = head->returned;
    head->returned = (page_set){0};
    idmint_status status = random_bytes(&chance, sizeof chance, current->error);
    if (status == IDMINT_OK && head_has_scopes(head))
        status = moves_add(current, missed, chance);
    else if (status == IDMINT_OK && !is_there)
        status = fresh_set_back(fresh, chance, &from_bottom, current->error);
    if (status == IDMINT_OK && from_bottom)
        status = undefer_below(current, fresh);
    if (status == IDMINT_OK)
        status = set_move(current, &returned, one_interval(0, UINT64_MAX), &head->deferred);
    return status == IDMINT_OK ? session_raise_revision(current) : status;
}

static idmint_setback_cause cause_of(const session *current, const fresh_runs *fresh,
                                     const pool_progress *seen)
{
    const pool_head *head = &current->head;
    if (has_moved(current))
        return head->home.place == PLACE_OF_A_DUMP ? IDMINT_SETBACK_RESTORED : IDMINT_SETBACK_MOVED;
    /* What was never committed was merely rolled back. */
    bool lost_commits = seen->committed > head->steps ||
                        (seen->committed == seen->steps && lacks_seen(head, fresh, seen));
    bool is_on_record = seen->setbacks < head->setbacks;
    return lost_commits && !is_on_record && !current->ledger->may_lag ? IDMINT_SETBACK_WITNESSED
                                                                      : IDMINT_SETBACK_NONE;
}

typedef struct {
    store_witness *witness;
    recovery_mode mode;
    recovery *out;
} recover_request;

static idmint_status catch_up(session *current, fresh_runs *fresh, const pool_progress *seen,
                              recovery *out)
{
    bool is_there = false;
    idmint_status status = IDMINT_OK;
    if (has_moved(current) && out->cause != IDMINT_SETBACK_DECLARED &&
        was_rolled_back(&current->head, seen))
        status = fresh_set_back_again(fresh, &seen->reached, &is_there, current->error);
    if (status == IDMINT_OK)
        status = skip_seen(current, fresh, seen, false, out);
    if (status == IDMINT_OK && out->cause)
        status = go_elsewhere(current, fresh, out, is_there);
    if (status == IDMINT_OK)
        status = waiting_write(current, fresh);
    take_step(current, &out->report);
    pool_progress *progress = &out->report.progress;
    return status == IDMINT_OK
               ? fresh_reached(fresh, current->head.size, &progress->reached, current->error)
               : status;
}

static idmint_status recover(session *current, void *context)
{
    const recover_request *request = context;
    recovery *out = request->out;
    progress_free(&out->report.progress);
    *out = (recovery){0};
    const pool_progress *seen = consult(current, request->witness);
    fresh_runs fresh;
    idmint_status status = waiting_read(current, &fresh);
    out->cause = request->mode == RECOVERY_DECLARE ? IDMINT_SETBACK_DECLARED
                                                   : cause_of(current, &fresh, seen);
    out->setbacks = larger(current->head.setbacks, seen->setbacks) + 1;
    out->behind = out->cause || is_behind(current, &fresh, seen);
    if (status == IDMINT_OK && out->behind)
        status = request->mode == RECOVERY_LOOK ? skip_seen(current, &fresh, seen, true, out)
                                                : catch_up(current, &fresh, seen, out);
    runs_free(&fresh.waiting);
    return status;
}

idmint_status ledger_recover(store_connection *connection, const pool_reference *pool,
                             store_witness *witness, recovery_mode mode, recovery *out,
                             idmint_error *error)
{
    *out = (recovery){0};
    session_target target = whole_of(pool, mode == RECOVERY_LOOK ? LEDGER_READ : LEDGER_CHANGE);
    return run_witnessed(connection, target, witness, recover,
                         &(recover_request){witness, mode, out}, &out->report, error);
}

#include "store/fresh.h"

#include <string.h>

static index_run take_out(run_list *runs, index_run *run)
{
    index_run taken = *run;
    runs->total -= taken.count;
    memmove(run, run + 1, (size_t)(runs->items + --runs->count - run) * sizeof *run);
    return taken;
}

/* Of equal ones, the oldest. */
static index_run *largest(const run_list *runs)
{
    index_run *found = runs->items;
    for (size_t i = 1; i < runs->count; i++)
        if (runs->items[i].count > found->count)
            found = &runs->items[i];
    return found;
}

/* Rounded up. */
static uint64_t two_fifths(uint64_t count)
{
    return count / 5 * 2 + (count % 5 * 2 + 4) / 5;
}

/* Takes the upper part of the largest run: from its middle, or from between 2/5 and 3/5 as `chance`
 * decides. */
static index_run take_next(run_list *waiting, const uint64_t *chance)
{
    if (waiting->count >= MOST_WAITING)
        return take_out(waiting, waiting->items);
    index_run *run = largest(waiting);
    if (run->count == 1)
        return take_out(waiting, run);
    uint64_t least = two_fifths(run->count), whole = run->count;
    run->count =
        chance && 2 * least < whole ? least + *chance % (whole - 2 * least + 1) : whole / 2;
    waiting->total -= whole - run->count;
    return (index_run){run_end(*run), whole - run->count};
}

/* Not at random, so that a copy from before this step can tell where the pool went. */
void fresh_move_on(fresh_runs *fresh)
{
    fresh->current = take_next(&fresh->waiting, NULL);
}

idmint_status fresh_set_back(fresh_runs *fresh, uint64_t chance, bool *from_bottom,
                             idmint_error *error)
{
    run_list *waiting = &fresh->waiting;
    /* The lost draws may have used up a short run, and then the next one's bottom is in doubt. */
    index_run next = {0};
    if (waiting->count > 0 && fresh->current.count < two_fifths(largest(waiting)->count))
        next = take_next(waiting, NULL);
    idmint_status status = runs_push(waiting, fresh->current, error);
    if (status == IDMINT_OK)
        status = runs_push(waiting, next, error);
    *from_bottom = waiting->count >= MOST_WAITING;
    if (status == IDMINT_OK && waiting->count > 0)
        fresh->current = take_next(waiting, chance == MOVE_TO_MIDDLE ? NULL : &chance);
    return status;
}

idmint_status fresh_set_back_again(fresh_runs *fresh, const run_list *reached, bool *found,
                                   idmint_error *error)
{
    /* A chance of 0 gives the lowest place, and the others lie in the third that follows it. */
    fresh_runs lowest = {.current = fresh->current};
    idmint_status status = runs_push_all(&lowest.waiting, &fresh->waiting, error);
    if (status == IDMINT_OK)
        status = fresh_set_back(&lowest, 0, &(bool){false}, error);
    runs_free(&lowest.waiting);
    for (size_t i = 0; status == IDMINT_OK && i < reached->count; i++) {
        uint64_t chance = reached->items[i].first - lowest.current.first;
        if ((*found = chance <= lowest.current.count / 3))
            return fresh_set_back(fresh, chance, &(bool){false}, error);
    }
    return status;
}

idmint_status fresh_extend(fresh_runs *fresh, index_run added, bool was_set_back,
                           idmint_error *error)
{
    if (!was_set_back && fresh->waiting.count == 0 && run_end(fresh->current) == added.first) {
        fresh->current.count += added.count;
        return IDMINT_OK;
    }
    /* What was lost may include this very range, and draws from its bottom. */
    for (size_t i = 0; i < fresh->waiting.count; i++) {
        if (run_end(fresh->waiting.items[i]) == added.first) {
            fresh->waiting.items[i].count += added.count;
            fresh->waiting.total += added.count;
            return IDMINT_OK;
        }
    }
    return runs_push(&fresh->waiting, added, error);
}

idmint_status fresh_catch_up(fresh_runs *fresh, uint64_t size, size_t made, const move_list *moves,
                             uint64_t pool_size, idmint_error *error)
{
    for (idmint_status status = IDMINT_OK;; made++) {
        bool is_last = made >= moves->count;
        uint64_t next_size = is_last ? pool_size : moves->items[made].size;
        if (next_size > size) {
            status = fresh_extend(fresh, (index_run){size, next_size - size}, made > 0, error);
            size = next_size;
        }
        if (status == IDMINT_OK && !is_last)
            status = fresh_set_back(fresh, moves->items[made].chance, &(bool){false}, error);
        if (status != IDMINT_OK || is_last)
            return status;
    }
}

idmint_status fresh_subtract(fresh_runs *fresh, const run_list *reached, bool follows,
                             idmint_error *error)
{
    run_list pieces = {0};
    idmint_status status;
    for (;; fresh_move_on(fresh)) {
        status = runs_push(&pieces, fresh->current, error);
        if (status == IDMINT_OK)
            status = runs_subtract(&pieces, reached, error);
        if (status != IDMINT_OK || !follows || pieces.count > 0 || fresh->waiting.count == 0)
            break;
    }
    if (status == IDMINT_OK)
        status = runs_subtract(&fresh->waiting, reached, error);
    fresh->current = pieces.count > 0 ? take_out(&pieces, pieces.items)
                                      : (index_run){run_end(fresh->current), 0};
    if (status == IDMINT_OK)
        status = runs_push_all(&fresh->waiting, &pieces, error);
    runs_free(&pieces);
    return status;
}

idmint_status fresh_indices(const fresh_runs *fresh, run_list *out, idmint_error *error)
{
    idmint_status status = runs_push(out, fresh->current, error);
    if (status == IDMINT_OK)
        status = runs_push_all(out, &fresh->waiting, error);
    runs_sort(out);
    return status;
}

idmint_status fresh_reached(const fresh_runs *fresh, uint64_t size, run_list *out,
                            idmint_error *error)
{
    run_list indices = {0};
    idmint_status status = fresh_indices(fresh, &indices, error);
    if (status == IDMINT_OK)
        status = runs_push(out, (index_run){0, size}, error);
    if (status == IDMINT_OK)
        status = runs_subtract(out, &indices, error);
    runs_free(&indices);
    return status;
}

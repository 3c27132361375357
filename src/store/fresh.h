/* Where a pool goes on: the indices that it has not reached, and the order in which it takes them.
 *
 * A setback loses an unknown number of indices from the bottom of the current run. So the pool
 * leaves that run waiting, and from then on enters a run only near its middle: what may have been
 * issued lies at the bottom of some run, and comes last. docs/internals/formulas.md has the proof.
 */
#ifndef IDMINT_STORE_FRESH_H
#define IDMINT_STORE_FRESH_H

#include "store/runs.h"

/* With this many waiting, the oldest is taken to be from a false alarm, and is entered at its
 * bottom. That bounds the state. */
enum { MOST_WAITING = 64 };

/* Excluded indices lie within the runs, and are passed over. */
typedef struct {
    index_run current; /* taken in ascending order; it may be empty */
    run_list waiting;  /* oldest first; empty in a pool that was never set back */
} fresh_runs;

/* Replaces a current run that is used up. One must be waiting. */
void fresh_move_on(fresh_runs *fresh);
/* Leaves the current run for a place that `chance`, a random number, picks. `from_bottom` tells
 * whether that is the bottom of the oldest run. */
idmint_status fresh_set_back(fresh_runs *fresh, uint64_t chance, bool *from_bottom,
                             idmint_error *error);
/* Repeats a setback that was rolled back, if `reached` shows where it went. A second place would
 * cut the runs shorter, and so lead nearer to what was lost. */
idmint_status fresh_set_back_again(fresh_runs *fresh, const run_list *reached, bool *found,
                                   idmint_error *error);
/* Adds the indices of a new range. */
idmint_status fresh_extend(fresh_runs *fresh, index_run added, bool was_set_back,
                           idmint_error *error);
/* Takes out indices, which are sorted. With `follows` it moves on as their draws did, and goes on
 * right behind them, which is safe only if no draw came after those. */
idmint_status fresh_subtract(fresh_runs *fresh, const run_list *reached, bool follows,
                             idmint_error *error);

/* A pool with scopes keeps one of these for each setback, so that a scope goes the same way
 * whenever it catches up, even if it did so before in a history that was lost. */
typedef struct {
    uint64_t size;   /* of the pool at that time */
    uint64_t chance; /* at most MOVE_TO_MIDDLE */
} scope_move;

typedef struct {
    scope_move *items;
    size_t count;
} move_list;

/* The chance of a setback of which only a witness knows. */
#define MOVE_TO_MIDDLE ((uint64_t)INT64_MAX)

/* Brings a scope's runs, which know `size` indices, past all moves but the first `made`, and up to
 * the pool's size. */
idmint_status fresh_catch_up(fresh_runs *fresh, uint64_t size, size_t made, const move_list *moves,
                             uint64_t pool_size, idmint_error *error);

/* Each of these two fills an empty list with sorted runs, and the caller frees it either way. */
idmint_status fresh_indices(const fresh_runs *fresh, run_list *out, idmint_error *error);
/* The other indices below `size`. */
idmint_status fresh_reached(const fresh_runs *fresh, uint64_t size, run_list *out,
                            idmint_error *error);

#endif

/* Sets of a pool's indices, as runs. */
#ifndef IDMINT_STORE_RUNS_H
#define IDMINT_STORE_RUNS_H

#include <idmint.h>

typedef struct {
    uint64_t first, count;
} index_run;

static inline uint64_t run_end(index_run run)
{
    return run.first + run.count;
}

/* All zeros is an empty list. */
typedef struct {
    index_run *items;
    size_t count;
    uint64_t total; /* the indices in all runs */
} run_list;

/* Joins the new run to the last one if it follows straight on. An empty run adds nothing. */
idmint_status runs_append(run_list *runs, uint64_t first, uint64_t count, idmint_error *error);
/* The same, but it never joins. */
idmint_status runs_push(run_list *runs, index_run run, idmint_error *error);
/* Appends the runs of `more`, as runs_push does. */
idmint_status runs_push_all(run_list *runs, const run_list *more, idmint_error *error);
/* Leaves an empty list. */
void runs_free(run_list *runs);

/* Makes the runs ascend, and joins those that touch or overlap. */
void runs_sort(run_list *runs);
/* In these two, `sorted` is as runs_sort leaves it. */
bool runs_overlap(const run_list *sorted, index_run run);
/* Takes the indices of `sorted` out of `runs`, whose order and boundaries stay. */
idmint_status runs_subtract(run_list *runs, const run_list *sorted, idmint_error *error);

#endif

#include "store/runs.h"

#include "base/array.h"
#include "base/error.h"
#include "base/minmax.h"

#include <stdlib.h>

idmint_status runs_push(run_list *runs, index_run run, idmint_error *error)
{
    if (run.count == 0)
        return IDMINT_OK;
    index_run *added = list_append(runs);
    if (!added)
        return fail_memory(error);
    *added = run;
    runs->total += run.count;
    return IDMINT_OK;
}

idmint_status runs_push_all(run_list *runs, const run_list *more, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < more->count; i++)
        status = runs_push(runs, more->items[i], error);
    return status;
}

idmint_status runs_append(run_list *runs, uint64_t first, uint64_t count, idmint_error *error)
{
    if (runs->count == 0 || run_end(runs->items[runs->count - 1]) != first)
        return runs_push(runs, (index_run){first, count}, error);
    runs->items[runs->count - 1].count += count;
    runs->total += count;
    return IDMINT_OK;
}

void runs_free(run_list *runs)
{
    free(runs->items);
    *runs = (run_list){0};
}

static int compare_runs(const void *one, const void *other)
{
    uint64_t left = ((const index_run *)one)->first, right = ((const index_run *)other)->first;
    return (left > right) - (left < right);
}

void runs_sort(run_list *runs)
{
    if (runs->count < 2)
        return;
    qsort(runs->items, runs->count, sizeof *runs->items, compare_runs);
    index_run *last = runs->items;
    runs->total = 0;
    for (size_t i = 1; i < runs->count; i++) {
        index_run run = runs->items[i];
        if (run.first <= run_end(*last)) {
            last->count = larger(run_end(*last), run_end(run)) - last->first;
        } else {
            runs->total += last->count;
            *++last = run;
        }
    }
    runs->total += last->count;
    runs->count = (size_t)(last - runs->items) + 1;
}

/* The place of the first run that ends after the index. */
static size_t seek(const run_list *sorted, uint64_t index)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (run_end(sorted->items[middle]) <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool runs_overlap(const run_list *sorted, index_run run)
{
    size_t place = seek(sorted, run.first);
    return run.count > 0 && place < sorted->count && sorted->items[place].first < run_end(run);
}

idmint_status runs_subtract(run_list *runs, const run_list *sorted, idmint_error *error)
{
    run_list rest = {0};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < runs->count; i++) {
        uint64_t first = runs->items[i].first, end = run_end(runs->items[i]);
        for (size_t next = seek(sorted, first); status == IDMINT_OK && first < end; next++) {
            index_run hole = next < sorted->count ? sorted->items[next] : (index_run){end, 0};
            if (hole.first > first)
                status =
                    runs_push(&rest, (index_run){first, smaller(hole.first, end) - first}, error);
            first = run_end(hole);
        }
    }
    runs_free(status == IDMINT_OK ? runs : &rest);
    if (status == IDMINT_OK)
        *runs = rest;
    return status;
}

#include "store/progress.h"

#include "base/minmax.h"

#include <string.h>

idmint_status progress_reused_since(const pool_progress *known, uint64_t reused, run_list *out,
                                    idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    uint64_t before = known->reused - known->recent.total;
    for (size_t i = 0; status == IDMINT_OK && i < known->recent.count; i++) {
        index_run run = known->recent.items[i];
        uint64_t passed = smaller(run.count, larger(reused, before) - before);
        status = runs_append(out, run.first + passed, run.count - passed, error);
        before += run.count;
    }
    return status;
}

static void keep_latest(run_list *runs)
{
    if (runs->count <= MOST_RECENT_RUNS)
        return;
    size_t dropped = runs->count - MOST_RECENT_RUNS;
    for (size_t i = 0; i < dropped; i++)
        runs->total -= runs->items[i].count;
    runs->count = MOST_RECENT_RUNS;
    memmove(runs->items, runs->items + dropped, runs->count * sizeof *runs->items);
}

static idmint_status merge_reused(pool_progress *known, const pool_progress *news,
                                  idmint_error *error)
{
    known->last_resort = larger(known->last_resort, news->last_resort);
    if (news->reused <= known->reused)
        return IDMINT_OK;
    /* `recent` has no holes, so it starts again where others took some in between. */
    if (news->reused - news->recent.total > known->reused)
        runs_free(&known->recent);
    idmint_status status = progress_reused_since(news, known->reused, &known->recent, error);
    if (status != IDMINT_OK)
        runs_free(&known->recent);
    known->reused = news->reused;
    keep_latest(&known->recent);
    return status;
}

idmint_status progress_merge(pool_progress *known, const pool_progress *news, idmint_error *error)
{
    known->steps = larger(known->steps, news->steps);
    known->committed = larger(known->committed, news->committed);
    known->setbacks = larger(known->setbacks, news->setbacks);
    idmint_status reuse = merge_reused(known, news, error);
    idmint_status status = runs_push_all(&known->reached, &news->reached, error);
    runs_sort(&known->reached);
    return status == IDMINT_OK ? reuse : status;
}

void progress_free(pool_progress *progress)
{
    runs_free(&progress->reached);
    runs_free(&progress->recent);
    *progress = (pool_progress){0};
}

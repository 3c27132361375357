/* Keeping values that are in use from being drawn. */
#include "base/error.h"
#include "base/sized.h"
#include "pool/call.h"
#include "pool/draw/scope.h"
#include "pool/placement.h"
#include "store/ledger/trial.h"

/* One try at an exclusion. It is stale if the pool changed under it. */
typedef struct {
    idmint_pool *pool;
    const idmint_exclude_options *options;
    pool_order order;
    exclusion request;
    idmint_exclude_report report;
    bool stale;
} attempt;

/* Counts on a copy of the pool, so that nothing is written. */
static idmint_status preview(attempt *current, exclusion_counts *counts, idmint_error *error)
{
    const idmint_pool *pool = current->pool;
    pool_image image = {0};
    idmint_status status;
    if (pool->whole) {
        image.record = current->order.record;
        image.record.scoped = image.record.has_scopes = false;
        status =
            call_store(pool->store, error, load_scope, &pool->reference, NULL, &image.contents);
    } else {
        status = call_store(pool->store, error, dump, pool->reference.name, false, &image);
    }
    current->stale = status == IDMINT_OK && image.record.revision != current->order.record.revision;
    if (status == IDMINT_OK && !current->stale)
        status = trial_exclude(&image, &current->request, counts, error);
    image_free(&image);
    return status;
}

static idmint_status apply(attempt *current, idmint_error *error)
{
    const pool_record *record = &current->order.record;
    exclusion_counts counts = {0};
    /* The store refuses a retired pool, which is also what a dry run should say. */
    idmint_status status =
        current->options->dry_run && !record->retired
            ? preview(current, &counts, error)
            : call_store(current->pool->store, error, exclude, &current->pool->reference,
                         record->revision, &current->request, &counts, &current->stale);
    current->report.added = counts.added;
    current->report.known = counts.known;
    current->report.outside = counts.outside;
    current->report.issued = counts.used;
    return status;
}

static idmint_status try_exclude(attempt *current, const int64_t *values, size_t count,
                                 idmint_error *error)
{
    placement placed = {0};
    idmint_status status = current->pool->whole && !current->options->dry_run
                               ? pool_place_outside(current->pool, &current->order, error)
                               : pool_load(current->pool, &current->order, NULL, error);
    if (status == IDMINT_OK)
        status = place_values(&current->order, values, count, current->options, &placed, error);
    /* The store cannot reach into a block, so the handle's own goes back first. */
    if (status == IDMINT_OK)
        status = idmint_pool_give_back(current->pool, error);
    current->request = (exclusion){.indices = placed.indices, .outside = placed.outside};
    current->report = (idmint_exclude_report){.repeated = placed.repeated};
    if (status == IDMINT_OK)
        status = apply(current, error);
    placement_free(&placed);
    order_close(&current->order);
    return status;
}

idmint_status idmint_pool_exclude(idmint_pool *pool, const int64_t *values, size_t count,
                                  const idmint_exclude_options *options,
                                  idmint_exclude_report *report, idmint_error *error)
{
    idmint_exclude_options chosen;
    idmint_status status = sized_read(&chosen, sizeof chosen, options, error);
    if (status == IDMINT_OK)
        status = sized_validate(report, error);
    if (status == IDMINT_OK)
        status = validate_list_length(count, error);
    if (status == IDMINT_OK)
        status = pool_require_scope(pool, error);
    attempt current = {.pool = pool, .options = &chosen, .stale = true};
    for (int tries = 0; status == IDMINT_OK && current.stale; tries++)
        status = tries < MOST_ATTEMPTS ? try_exclude(&current, values, count, error)
                                       : fail_busy(pool, error);
    if (status == IDMINT_OK && report)
        sized_write(report, &current.report, sizeof current.report);
    return status;
}

/* Keeping values that are in use from being drawn. */
#include "base/error.h"
#include "base/sized.h"
#include "pool/call.h"
#include "pool/draw/handle.h"
#include "pool/manage/strays.h"
#include "pool/placement.h"
#include "store/ledger/trial.h"

#include <inttypes.h>
#include <stdio.h>

/* One try at an exclusion. It is stale if the pool changed under it. */
typedef struct {
    idmint_pool *pool;
    const idmint_exclude_options *options;
    pool_order order;
    exclusion request;
    idmint_exclude_report report;
    bool stale;
} attempt;

static void report_counts(idmint_exclude_report *report, const exclusion_counts *counts)
{
    report->added = counts->added;
    report->known = counts->known;
    report->outside = counts->outside;
    report->issued = counts->used;
    report->skipped = counts->skipped;
}

/* Fills in the report from a copy of the pool, so that nothing is written. */
static idmint_status preview(attempt *current, idmint_error *error)
{
    const idmint_pool *pool = current->pool;
    idmint_exclude_report *report = &current->report;
    pool_image image = {0};
    exclusion_counts counts = {0};
    idmint_status status =
        call_store(pool->store, error, dump, pool->reference.name, false, &image);
    current->stale = status == IDMINT_OK && image.record.revision != current->order.record.revision;
    if (status == IDMINT_OK && !current->stale && current->request.advance)
        status = find_strays(&image, &current->request.indices, report, error);
    /* An advance that goes ahead gets its counts from the store. */
    if (status == IDMINT_OK && !current->stale && (current->options->dry_run || report->strays > 0))
        status = trial_exclude(&image, &current->request, &counts, error);
    image_free(&image);
    report_counts(report, &counts);
    size_t named = smaller(report->strays, IDMINT_STRAYS_NAMED);
    return status == IDMINT_OK ? order_values(&current->order, report->stray_values, named, error)
                               : status;
}

static idmint_status refuse_strays(const attempt *current, idmint_error *error)
{
    const idmint_exclude_report *report = &current->report;
    /* Long codes must leave room in the message for the way out. */
    enum { ENOUGH = 150 };
    char name[IDMINT_CODE_SIZE],
        names[ENOUGH + sizeof ", " + sizeof name + sizeof " and  more" + 20];
    size_t length = 0, named = 0;
    for (; named < smaller(report->strays, IDMINT_STRAYS_NAMED) && length <= ENOUGH; named++)
        length += (size_t)sprintf(
            names + length, "%s%s", named ? ", " : "",
            idmint_pool_name_value(current->pool, report->stray_values[named], name));
    if (report->strays > named)
        sprintf(names + length, " and %" PRIu64 " more", report->strays - named);
    bool one = report->strays == 1;
    return fail(error, IDMINT_REFUSED,
                "an advance would skip %" PRIu64 " values of pool '%s' to reach %s, which the pool "
                "does not seem to have issued; exclude %s first without an advance, or force the "
                "advance if the pool did issue %s",
                report->skipped, current->pool->reference.name, names, one ? "it" : "them",
                one ? "it" : "them");
}

static idmint_status apply(attempt *current, idmint_error *error)
{
    const idmint_exclude_options *options = current->options;
    /* The store refuses a retired pool, which is also what a dry run should say. */
    bool retired = current->order.record.retired;
    if (!retired && (options->dry_run || (options->advance && !options->force))) {
        idmint_status status = preview(current, error);
        if (status != IDMINT_OK || current->stale || options->dry_run)
            return status;
        if (current->report.strays > 0)
            return refuse_strays(current, error);
    }
    exclusion_counts counts = {0};
    idmint_status status =
        call_store(current->pool->store, error, exclude, &current->pool->reference,
                   current->order.record.revision, &current->request, &counts, &current->stale);
    report_counts(&current->report, &counts);
    return status;
}

static idmint_status try_exclude(attempt *current, const int64_t *values, size_t count,
                                 idmint_error *error)
{
    placement placed = {0};
    idmint_status status = pool_load(current->pool, &current->order, NULL, error);
    if (status == IDMINT_OK)
        status = place_values(&current->order, values, count, current->options, &placed, error);
    /* The store cannot reach into a block, so the handle's own goes back first. */
    if (status == IDMINT_OK)
        status = idmint_pool_give_back(current->pool, error);
    current->request = (exclusion){placed.indices, placed.outside, current->options->advance};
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
    attempt current = {.pool = pool, .options = &chosen, .stale = true};
    for (int tries = 0; status == IDMINT_OK && current.stale; tries++)
        status = tries < MOST_ATTEMPTS ? try_exclude(&current, values, count, error)
                                       : fail_busy(pool, error);
    if (status == IDMINT_OK && report)
        sized_write(report, &current.report, sizeof current.report);
    return status;
}

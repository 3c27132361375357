/* Lists of values that each have a period. */
#include "base/array.h"
#include "base/error.h"
#include "base/sized.h"
#include "code/date.h"
#include "pool/draw/scope.h"
#include "pool/placement.h"

#include <string.h>

typedef struct {
    idmint_date period;
    int64_t value;
} dated_value;

static int by_period(const void *one, const void *other)
{
    idmint_date left = ((const dated_value *)one)->period;
    idmint_date right = ((const dated_value *)other)->period;
    return (left > right) - (left < right);
}

/* A period of 0 must not turn into today's. */
static idmint_status open_period(idmint_pool **out, idmint_pool *pool, idmint_date period,
                                 idmint_error *error)
{
    idmint_status status = idmint_scope_open(out, pool, NULL, period, error);
    return status == IDMINT_OK ? pool_require_scope(*out, error) : status;
}

/* With no `options`, it only validates the periods. `values` has room for all. */
static idmint_status exclude_periods(idmint_pool *pool, const dated_value *sorted, size_t count,
                                     int64_t *values, const idmint_exclude_options *options,
                                     idmint_exclude_report *sum, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    for (size_t first = 0, end = 0; status == IDMINT_OK && first < count; first = end) {
        for (; end < count && sorted[end].period == sorted[first].period; end++)
            values[end] = sorted[end].value;
        idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
        idmint_pool *period;
        status = open_period(&period, pool, sorted[first].period, error);
        if (status == IDMINT_OK && options)
            status =
                idmint_pool_exclude(period, values + first, end - first, options, &report, error);
        idmint_pool_close(period, NULL);
        sum->added += report.added;
        sum->known += report.known;
        sum->outside += report.outside;
        sum->issued += report.issued;
        sum->repeated += report.repeated;
    }
    return status;
}

idmint_status idmint_pool_exclude_dated(idmint_pool *pool, const int64_t *values,
                                        const idmint_date *periods, size_t count,
                                        const idmint_exclude_options *options,
                                        idmint_exclude_report *report, idmint_error *error)
{
    if (!pool->dated || (!periods && count > 0))
        return idmint_pool_exclude(pool, values, count, options, report, error);
    idmint_exclude_options chosen;
    idmint_exclude_report sum = IDMINT_EXCLUDE_REPORT;
    idmint_status status = sized_read(&chosen, sizeof chosen, options, error);
    if (status == IDMINT_OK)
        status = sized_validate(report, error);
    if (status == IDMINT_OK)
        status = validate_list_length(count, error);
    if (status != IDMINT_OK)
        return status;
    chosen.size = sizeof chosen;
    dated_value *sorted = array_resize(NULL, count + 1, sizeof *sorted);
    int64_t *room = array_resize(NULL, count + 1, sizeof *room);
    if (sorted && room) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = (dated_value){periods[i], values[i]};
        qsort(sorted, count, sizeof *sorted, by_period);
        status = exclude_periods(pool, sorted, count, room, NULL, &sum, error);
        if (status == IDMINT_OK)
            status = exclude_periods(pool, sorted, count, room, &chosen, &sum, error);
    } else {
        status = fail_memory(error);
    }
    free(sorted);
    free(room);
    if (status == IDMINT_OK && report)
        sized_write(report, &sum, sizeof sum);
    return status;
}

idmint_status idmint_pool_release_dated(idmint_pool *pool, const int64_t *values,
                                        const idmint_date *periods, size_t count,
                                        idmint_error *error)
{
    if (pool->dated && count == 0)
        return IDMINT_OK;
    if (!pool->dated || !periods)
        return idmint_pool_release(pool, values, count, error);
    /* A release is all or none, and a store changes one period at a time. */
    for (size_t i = 1; i < count; i++)
        if (periods[i] != periods[0])
            return fail(error, IDMINT_INVALID,
                        "the codes are for both %s and %s; release each period's by themselves",
                        date_text(periods[0]).text, date_text(periods[i]).text);
    idmint_pool *period;
    idmint_status status = open_period(&period, pool, periods[0], error);
    if (status == IDMINT_OK)
        status = idmint_pool_release(period, values, count, error);
    idmint_pool_close(period, NULL);
    return status;
}

/* A pool's figures. */
#include "base/error.h"
#include "base/sized.h"
#include "pool/call.h"
#include "pool/draw/recover.h"
#include "pool/draw/scope.h"
#include "pool/manage/scopes.h"

#include <string.h>

/* What the handle holds can still be drawn, so it counts as returned. */
static idmint_status describe(const pool_record *record, const idmint_code_format *format,
                              const pool_counts *counts, uint64_t held, idmint_pool_info *out,
                              idmint_error *error)
{
    uint64_t size = record_size(record);
    if (counts->excluded > size || counts->remaining > size - counts->excluded)
        return fail(error, IDMINT_DAMAGED,
                    "pool '%s' is damaged: it counts more values than its ranges hold",
                    record->reference.name);
    uint64_t reserved = size - counts->excluded - counts->remaining;
    held = smaller(held, reserved);
    idmint_pool_info info = {.values = size,
                             .used = reserved - held,
                             .excluded = counts->excluded,
                             .remaining = counts->remaining + held,
                             .returned = counts->returned + counts->released + held,
                             .released = counts->released,
                             .outside = counts->outside,
                             .room = record_room(record),
                             .warn_below = record->warn_below,
                             .grow_to = record->grows ? record->grow_to : 0,
                             .grows = record->grows,
                             .low = record_is_low(record, counts->remaining + held),
                             .retired = record->retired,
                             .range_count = record->range_count,
                             .setbacks = record->setbacks,
                             .setback_time = {.seconds = record->setback_seconds},
                             .setback_cause = record->setback_cause,
                             .scoped = record->scoped,
                             .has_scopes = record->has_scopes,
                             .scopes = counts->scopes};
    memcpy(info.name, record->reference.name, sizeof info.name);
    memcpy(info.ranges, record->ranges, record->range_count * sizeof *info.ranges);
    if (format) {
        idmint_code_format_info about = IDMINT_CODE_FORMAT_INFO;
        idmint_code_format_describe(format, &about);
        memcpy(info.format, record->format, sizeof info.format);
        info.guess_chance = (double)(size - info.remaining) / (double)size / about.variants;
    }
    *out = info;
    return IDMINT_OK;
}

/* Shows the pool as the next draw will leave it. A status writes nothing, as it may be a backup's.
 */
static void foresee(const recovery *due, pool_record *record, pool_counts *counts)
{
    counts->remaining -= smaller(due->skipped, counts->remaining);
    counts->returned -= smaller(due->skipped_returned, counts->returned);
    counts->released -= smaller(due->skipped_released, counts->released);
    if (due->cause) {
        record->setbacks = due->setbacks;
        record->setback_seconds = os_seconds();
        record->setback_cause = due->cause;
    }
}

static idmint_status read_status(idmint_pool *pool, idmint_pool_info *out, idmint_error *error)
{
    pool_order order = {0};
    pool_counts counts;
    recovery due;
    pool_lock(pool);
    idmint_status status = pool_load(pool, &order, &counts, error);
    if (status == IDMINT_OK && scope_is_set(&pool->reference.scope)) {
        uint64_t scopes = counts.scopes;
        status = call_store(pool->store, error, load_scope, &pool->reference, &counts, NULL);
        counts.scopes = scopes;
    }
    if (status == IDMINT_OK)
        status = pool_look_back(pool, &due, error);
    if (status == IDMINT_OK && !order.record.retired)
        foresee(&due, &order.record, &counts);
    uint64_t held = pool->state.block.left;
    pool_unlock(pool);
    if (status == IDMINT_OK)
        status = describe(&order.record, pool->format, &counts, held, out, error);
    order_close(&order);
    memcpy(out->scope, pool->reference.scope.text, sizeof out->scope);
    out->period = pool->reference.scope.period;
    if (out->period && out->period < pool_earliest_live(pool))
        out->low = false;
    return status;
}

static bool note_low(void *low, const idmint_scope_info *scope)
{
    *(bool *)low = scope->low;
    return false;
}

idmint_status idmint_pool_status(idmint_pool *pool, idmint_pool_info *out, idmint_error *error)
{
    const scope_key *scope = &pool->reference.scope;
    bool lacks_text = pool->scoped && !*scope->text;
    idmint_pool *today = NULL;
    idmint_pool_info info;
    idmint_status status = sized_validate(out, error);
    if (status == IDMINT_OK && lacks_text && scope->period)
        status = pool_require_scope(pool, error);
    if (status == IDMINT_OK && !lacks_text && pool_lacks_date(pool))
        status = pool_open_today(&today, pool, error);
    if (status == IDMINT_OK)
        status = read_status(today ? today : pool, &info, error);
    idmint_pool_close(today, NULL);
    if (status == IDMINT_OK && info.has_scopes && !scope_is_set(scope) && !info.low)
        status =
            pool_list_scopes(pool, info.warn_below, info.room, true, note_low, &info.low, error);
    if (status == IDMINT_OK)
        sized_write(out, &info, sizeof info);
    return status;
}

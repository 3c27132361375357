#include "pool/transfer/dump.h"

#include "base/error.h"
#include "pool/record.h"

#include <inttypes.h>
#include <string.h>

#define fail_state(error, format, ...)                                                             \
    fail(error, IDMINT_DAMAGED, "the pool's state is inconsistent: " format, __VA_ARGS__)

/* No index may be in two of these lists, and of the first two only may one be excluded. */
static idmint_status validate_runs(const pool_contents *contents, uint64_t size,
                                   idmint_error *error)
{
    index_run current = contents->fresh.current;
    const struct {
        const char *name;
        const run_list *runs;
    } lists[] = {{"fresh", &(run_list){&current, 1, current.count}},
                 {"waiting", &contents->fresh.waiting},
                 {"unused", &contents->returned},
                 {"deferred", &contents->deferred},
                 {"released", &contents->released}};
    run_list all = {0};
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < sizeof lists / sizeof lists[0]; i++) {
        const run_list *runs = lists[i].runs;
        for (size_t j = 0; status == IDMINT_OK && j < runs->count; j++)
            if (run_end(runs->items[j]) > size)
                status = fail_state(error, "%s indices go past the end of its %" PRIu64 " values",
                                    lists[i].name, size);
        for (size_t j = 0; status == IDMINT_OK && i >= 2 && j < contents->excluded.count; j++)
            if (runs_overlap(runs, (index_run){contents->excluded.items[j], 1}))
                status = fail_state(error, "index %" PRIu64 " is both %s and excluded",
                                    contents->excluded.items[j], lists[i].name);
        if (status == IDMINT_OK)
            status = runs_push_all(&all, runs, error);
        uint64_t total = all.total;
        runs_sort(&all);
        if (status == IDMINT_OK && (all.total != total || runs->total > size))
            status = fail_state(error, "an index that is %s is fresh too, or is listed twice",
                                lists[i].name);
    }
    runs_free(&all);
    return status;
}

static idmint_status validate_outside(const pool_image *image, idmint_error *error)
{
    const value_list *outside = &image->contents.outside;
    for (size_t i = 0; i < image->record.range_count; i++) {
        idmint_range range = image->record.ranges[i];
        size_t low = 0;
        for (size_t high = outside->count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (outside->items[middle] < range.min)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < outside->count && outside->items[low] <= range.max)
            return fail_state(error, "outside value %" PRId64 " is within %" PRId64 "..%" PRId64,
                              outside->items[low], range.min, range.max);
    }
    return IDMINT_OK;
}

static idmint_status validate_contents(const pool_contents *contents, uint64_t size,
                                       idmint_error *error)
{
    const index_list *excluded = &contents->excluded;
    if (contents->fresh.current.first > size)
        return fail_state(error, "cursor %" PRIu64 " is past the end of its %" PRIu64 " values",
                          contents->fresh.current.first, size);
    if (excluded->count && excluded->items[excluded->count - 1] >= size)
        return fail_state(error,
                          "excluded index %" PRIu64 " is past the end of its %" PRIu64 " values",
                          excluded->items[excluded->count - 1], size);
    return validate_runs(contents, size, error);
}

static bool has_sound_key(const pool_image *image, const idmint_code_format *format, size_t place)
{
    const scope_image *scope = &image->scopes.items[place];
    idmint_date period = 0;
    if (format_is_dated(format) && scope->period)
        idmint_code_period(format, scope->period, &period, NULL);
    return period == scope->period && (period != 0) == format_is_dated(format) &&
           (*scope->text != '\0') == image->record.scoped &&
           strlen(scope->text) < IDMINT_SCOPE_SIZE &&
           (place == 0 || scope_order(scope - 1, scope) < 0);
}

static idmint_status validate_scopes(const pool_image *image, const idmint_code_format *format,
                                     uint64_t size, idmint_error *error)
{
    const pool_contents *own = &image->contents;
    if (own->fresh.current.count != size || own->excluded.count || own->outside.count)
        return fail_state(error, "%s, and has used values itself", "it has scopes");
    for (size_t i = 0; i < image->moves.count; i++)
        if (image->moves.items[i].size > size)
            return fail_state(error, "move %zu is past the end of its values", i + 1);
    idmint_status status = IDMINT_OK;
    for (size_t i = 0; status == IDMINT_OK && i < image->scopes.count; i++) {
        const scope_image *scope = &image->scopes.items[i];
        status = has_sound_key(image, format, i) && scope->size <= size &&
                         scope->moves <= image->moves.count
                     ? validate_contents(&scope->contents, scope->size, error)
                     : fail_state(error, "scope %zu is out of order, or does not fit it", i + 1);
    }
    return status;
}

idmint_status dump_validate_image(const pool_image *image, idmint_code_format **format,
                                  idmint_error *error)
{
    idmint_status status = validate_record(&image->record, format, error);
    if (status != IDMINT_OK)
        return status;
    /* No pool gets there, and these must have room to rise. */
    if ((image->steps | image->reused | image->record.setbacks) > INT64_MAX / 2)
        return fail_state(error, "%s are past 2^62", "its steps, reused indices or setbacks");
    uint64_t size = record_size(&image->record);
    status = validate_contents(&image->contents, size, error);
    if (status == IDMINT_OK && image->record.has_scopes)
        status = validate_scopes(image, *format, size, error);
    return status == IDMINT_OK ? validate_outside(image, error) : status;
}

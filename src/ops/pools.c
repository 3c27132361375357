/* Operations that create, open and look after a pool. */
#include "base/array.h"
#include "ops/operation.h"
#include "pool/draw/handle.h"
#include "pool/record.h"

#include <string.h>

static idmint_pool_settings settings_of(const request_members *in)
{
    return (idmint_pool_settings)
        IDMINT_POOL_SETTINGS(.key = in->key.given ? in->key.key : NULL,
                             .if_not_exists = in->if_not_exists.flag,
                             .warn_below = in->warn_below.count,
                             .never_low = in->warn_below.given && !in->warn_below.count,
                             .grows = in->grow_to.given, .grow_to = in->grow_to.integer,
                             .never_grows = in->never_grows.flag, .scoped = in->scoped.flag);
}

static idmint_code_format_info description_of(const idmint_code_format *format)
{
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    if (format)
        idmint_code_format_describe(format, &info);
    return info;
}

OPERATION(create)
{
    idmint_pool_settings settings = settings_of(in);
    idmint_range range = {in->min.integer, in->max.integer};
    if (!in->format.given && !(in->min.given && in->max.given))
        return fail(error, IDMINT_INVALID, "a pool needs 'min' and 'max', or 'format'");
    if (!in->format.given)
        return idmint_pool_create(call->object, in->name.text, range.min, range.max, &settings,
                                  error);
    idmint_code_format *format;
    idmint_status status = idmint_code_format_open(&format, in->format.text, error);
    if (status != IDMINT_OK)
        return status;
    if (!in->max.given)
        range.max = (int64_t)description_of(format).capacity - 1;
    idmint_code_format_close(format);
    return idmint_code_pool_create(call->object, in->name.text, in->format.text, &range, &settings,
                                   error);
}

OPERATION(open_pool)
{
    idmint_pool *pool;
    idmint_pool_options options =
        IDMINT_POOL_OPTIONS(.largest_block = in->largest_block.count, .on_low = ops_note_low,
                            .on_setback = ops_note_setback);
    idmint_status status = idmint_pool_open(&pool, call->object, in->name.text, &options, error);
    call->opened = pool;
    if (status == IDMINT_OK) {
        reply_text(out, "format", description_of(idmint_pool_format(pool)).text);
        reply_flag(out, "has_scopes", pool_has_scopes(pool));
    }
    return status;
}

OPERATION(give_back)
{
    return idmint_pool_give_back(call->object, error);
}

static void reply_range(wiped_buffer *out, const char *name, idmint_range range)
{
    reply_literal(out, name, "{");
    reply_integer(out, "min", range.min);
    reply_integer(out, "max", range.max);
    reply_end(out, '}');
}

OPERATION(pool_status)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_status status = idmint_pool_status(call->object, &info, error);
    reply_text(out, "name", info.name);
    reply_literal(out, "ranges", "[");
    for (size_t i = 0; i < info.range_count; i++)
        reply_range(out, NULL, info.ranges[i]);
    reply_end(out, ']');
    reply_count(out, "size", info.values);
    /* A whole scoped pool has no counts of its own. The packages' types show a new scope's. */
    bool has_counts = !(in->own_counts.flag && info.scoped && !*info.scope);
    if (has_counts) {
        reply_count(out, "used", info.used);
        reply_count(out, "excluded", info.excluded);
        reply_count(out, "remaining", info.remaining);
        reply_count(out, "returned", info.returned);
        reply_count(out, "released", info.released);
        reply_count(out, "outside", info.outside);
    }
    if (info.grows)
        reply_integer(out, "grow_to", info.grow_to);
    else
        reply_text(out, "grow_to", NULL);
    reply_count(out, "room", info.room);
    reply_count(out, "warn_below", info.warn_below);
    reply_flag(out, "low", info.low);
    reply_flag(out, "retired", info.retired);
    reply_count(out, "setbacks", info.setbacks);
    reply_time(out, "setback_time", info.setback_cause ? &info.setback_time : NULL);
    reply_text(out, "setback_cause", setback_cause_name(info.setback_cause));
    if (*info.format)
        reply_text(out, "format", info.format);
    if (*info.format && has_counts)
        reply_real(out, "guess_chance", info.guess_chance);
    if (!info.has_scopes)
        return status;
    reply_flag(out, "scoped", info.scoped);
    reply_count(out, "scopes", info.scopes);
    reply_scope(out, info.scope, info.period);
    return in->scope.given || in->date.given ? status
                                             : reply_low_scopes(out, call->object, &info, error);
}

OPERATION(declare_setback)
{
    return idmint_pool_declare_setback(call->object, error);
}

OPERATION(configure)
{
    idmint_pool_settings settings = settings_of(in);
    return idmint_pool_configure(call->object, &settings, error);
}

OPERATION(extend)
{
    return in->min.given ? idmint_pool_extend(call->object, in->min.integer, in->max.integer, error)
                         : idmint_pool_extend_to(call->object, in->max.integer, error);
}

/* 40712846 could be a code with a check digit or the number in one, and excluding the wrong one
 * would protect nothing. */
static idmint_status validate_given_as(const idmint_pool *pool, bool codes, idmint_error *error)
{
    if (codes == (idmint_pool_format(pool) != NULL))
        return IDMINT_OK;
    return fail(error, IDMINT_INVALID, "pool '%s' %s", pool->reference.name,
                codes ? "has no code format: it issues numbers"
                      : "issues codes: give them as text, not as numbers");
}

OPERATION(locate)
{
    static const char *const states[] = {"outside",  "fresh",    "used",
                                         "excluded", "returned", "released"};
    if (in->code.given == in->value.given)
        return fail(error, IDMINT_INVALID, "give either 'value' or 'code'");
    int64_t value = in->value.integer;
    idmint_location found = IDMINT_LOCATION;
    idmint_status status = validate_given_as(call->object, in->code.given, error);
    idmint_date period = 0;
    idmint_pool *dated = NULL;
    if (status == IDMINT_OK && in->code.given)
        status = idmint_code_read_dated(idmint_pool_format(call->object), in->code.text,
                                        in->code.length, &value, &period, error);
    if (status == IDMINT_OK && period)
        status = idmint_scope_open(&dated, call->object, NULL, period, error);
    if (status == IDMINT_OK)
        status = idmint_pool_locate(dated ? dated : call->object, value, &found, error);
    idmint_pool_close(dated, NULL);
    reply_integer(out, "value", value);
    reply_text(out, "state", states[found.state]);
    reply_flag(out, "belongs", found.belongs);
    reply_flag(out, "reached", found.reached);
    if (found.belongs) {
        reply_count(out, "position", found.position);
        reply_range(out, "range", found.range);
    } else {
        reply_text(out, "position", NULL);
        reply_text(out, "range", NULL);
    }
    return status;
}

/* A list to exclude or release. */
typedef struct {
    const idmint_code_format *format;
    bool skips_misfits;
    uint64_t misfits;
    const int64_t *values; /* in the caller's memory, in `bytes` or in `items` */
    size_t count;
    wiped_buffer bytes;
    int64_t *items;
    struct {
        idmint_date *items;
        size_t count;
    } periods; /* of codes that have one */
} given_list;

static idmint_status add_code(void *context, const char *text, size_t length, idmint_error *error)
{
    given_list *list = context;
    int64_t value;
    idmint_date period = 0;
    idmint_recovery found = IDMINT_RECOVERY_WHOLE;
    idmint_status status =
        list->skips_misfits
            ? idmint_code_recover_dated(list->format, text, length, &value, &period, &found, error)
            : idmint_code_read_dated(list->format, text, length, &value, &period, error);
    list->misfits += found == IDMINT_RECOVERY_MISFIT;
    if (status != IDMINT_OK || found == IDMINT_RECOVERY_MISFIT)
        return status;
    int64_t *added = list_append(list);
    idmint_date *dated = period ? list_append(&list->periods) : &period;
    if (!added || !dated)
        return fail_memory(error);
    *added = value;
    *dated = period;
    list->values = list->items;
    return IDMINT_OK;
}

static idmint_status read_whole(const operation_context *call, wiped_buffer *out,
                                idmint_error *error)
{
    char piece[16384];
    size_t size;
    do
        size = call->read(call->read_context, piece, sizeof piece);
    while (size <= sizeof piece && wiped_append(out, piece, size) && size);
    os_wipe(piece, sizeof piece);
    if (out->lacks_memory)
        return fail_memory(error);
    return size ? fail(error, IDMINT_SYSTEM, "the list could not be read") : IDMINT_OK;
}

/* Free the list even if this fails. */
static idmint_status read_list(const operation_context *call, const request_members *in,
                               given_list *out, idmint_error *error)
{
    *out = (given_list){idmint_pool_format(call->object), .skips_misfits = in->skip_misfits.flag};
    const void *input = call->exchange->input;
    size_t size = call->exchange->input_size;
    idmint_status status = validate_given_as(call->object, in->codes.flag, error);
    if (status == IDMINT_OK &&
        (out->format || call->exchange->read || (uintptr_t)input % sizeof(int64_t))) {
        status = read_whole(call, &out->bytes, error);
        input = out->bytes.bytes;
        size = out->bytes.size;
    }
    if (status != IDMINT_OK)
        return status;
    if (out->format)
        return request_read_strings(out->bytes.bytes, size, add_code, out, error);
    out->values = input;
    out->count = size / sizeof(int64_t);
    return size % sizeof(int64_t)
               ? fail(error, IDMINT_INVALID,
                      "a list of numbers has 8 bytes for each, not %zu in all", size)
               : IDMINT_OK;
}

static void free_list(given_list *list)
{
    wiped_free(list->bytes.bytes, list->bytes.size);
    free(list->items);
    free(list->periods.items);
}

OPERATION(exclude)
{
    idmint_exclude_options options = IDMINT_EXCLUDE_OPTIONS(.dry_run = in->dry_run.flag);
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    given_list list;
    idmint_status status = read_list(call, in, &list, error);
    if (status == IDMINT_OK)
        status = idmint_pool_exclude_dated(call->object, list.values, list.periods.items,
                                           list.count, &options, &report, error);
    free_list(&list);
    reply_count(out, "read", list.count);
    reply_count(out, "added", report.added);
    reply_count(out, "known", report.known);
    reply_count(out, "outside", report.outside);
    reply_count(out, "issued", report.issued);
    reply_count(out, "repeated", report.repeated);
    reply_count(out, "misfits", list.misfits);
    return status;
}

OPERATION(release)
{
    given_list list;
    idmint_status status = read_list(call, in, &list, error);
    if (status == IDMINT_OK)
        status = idmint_pool_release_dated(call->object, list.values, list.periods.items,
                                           list.count, error);
    free_list(&list);
    return status;
}

OPERATION(export_values)
{
    /* In the order of idmint_export_format. */
    static const char *const formats[] = {"csv",       "postgres",    "sqlite", "mysql",
                                          "sqlserver", "spreadsheet", NULL};
    idmint_export_options options =
        IDMINT_EXPORT_OPTIONS(.table = in->table.text, .first_row = in->first_row.count,
                              .default_for = in->default_for.text, .top_up = in->top_up.flag,
                              .take_over = in->take_over.flag);
    while (in->format.given && strcmp(in->format.text, formats[options.format]) != 0)
        if (!formats[++options.format])
            return fail(error, IDMINT_INVALID,
                        "'format' must be one of csv, postgres, sqlite, mysql, sqlserver, "
                        "spreadsheet");
    return idmint_pool_export(call->object, in->count.count, &options, call->write,
                              call->write_context, error);
}

const operation_entry ops_for_pools[] = {
    {"pool.create", create, "name! min max format key warn_below grow_to if_not_exists scoped",
     .needs = IDMINT_KIND_STORE},
    {"pool.open", open_pool, "name! largest_block", .needs = IDMINT_KIND_STORE,
     .opens = IDMINT_KIND_POOL},
    {"pool.give_back", give_back, "", .needs = IDMINT_KIND_POOL},
    {"pool.status", pool_status, "scope date own_counts", .needs = IDMINT_KIND_POOL},
    {"pool.setback", declare_setback, "", .needs = IDMINT_KIND_POOL},
    {"pool.configure", configure, "warn_below grow_to never_grows", .needs = IDMINT_KIND_POOL},
    {"pool.extend", extend, "min max!", .needs = IDMINT_KIND_POOL},
    {"pool.locate", locate, "value code scope date", .needs = IDMINT_KIND_POOL},
    {"pool.exclude", exclude, "codes skip_misfits dry_run scope", .needs = IDMINT_KIND_POOL,
     .streams = true},
    {"pool.release", release, "codes scope", .needs = IDMINT_KIND_POOL, .streams = true},
    {"pool.export", export_values, "count! format table first_row default_for top_up take_over",
     .needs = IDMINT_KIND_POOL, .streams = true},
    {0},
};

/* Drawing from a pool, and looking after it. */
#include "operation.h"

static void note_low(void *context, const char *name, uint64_t left)
{
    (void)name;
    handle *self = context;
    self->turned_low = true;
    self->left = left;
}

/* JavaScript hears of a low pool with the result of the call that found it so. */
static void put_low(handle *self, fields *out)
{
    if (self->turned_low)
        put_unsigned(out, "left", self->left);
    self->turned_low = false;
}

OPERATION(status_of)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_status status = idmint_pool_status(self->pool, &info, error);
    if (status != IDMINT_OK)
        return status;
    put_row(out);
    put_text(out, "name", info.name);
    put_unsigned(out, "values", info.values);
    put_unsigned(out, "used", info.used);
    put_unsigned(out, "excluded", info.excluded);
    put_unsigned(out, "remaining", info.remaining);
    put_unsigned(out, "returned", info.returned);
    put_unsigned(out, "released", info.released);
    put_unsigned(out, "outside", info.outside);
    put_unsigned(out, "room", info.room);
    put_unsigned(out, "warnBelow", info.warn_below);
    if (info.grows)
        put_signed(out, "growTo", info.grow_to);
    put_flag(out, "low", info.low);
    put_flag(out, "retired", info.retired);
    if (*info.format) {
        put_text(out, "format", info.format);
        put_real(out, "guessChance", info.guess_chance);
    }
    for (size_t i = 0; i < info.range_count; i++) {
        put_row(out);
        put_signed(out, "min", info.ranges[i].min);
        put_signed(out, "max", info.ranges[i].max);
    }
    return IDMINT_OK;
}

/* It gives the status too, from which JavaScript sees whether numbers can hold the values. */
OPERATION(open_pool)
{
    idmint_pool_options options =
        IDMINT_POOL_OPTIONS(.largest_block = get_unsigned(in, "largestBlock"), .on_low = note_low,
                            .context = self);
    idmint_status status =
        idmint_pool_open(&self->pool, self->owner->store, get_text(in, "name"), &options, error);
    if (status == IDMINT_OK)
        status = status_of(self, in, out, error);
    if (status != IDMINT_OK)
        idmint_pool_close(self->pool, NULL);
    return status;
}

OPERATION(draw)
{
    size_t count = get_unsigned(in, "count");
    int64_t *values = put_array(out, count, sizeof *values);
    if (!values)
        return IDMINT_NO_MEMORY;
    idmint_status status = idmint_draw_many(self->pool, values, count, error);
    if (status == IDMINT_OK)
        put_low(self, out);
    return status;
}

OPERATION(give_back)
{
    return idmint_pool_give_back(self->pool, error);
}

OPERATION(configure)
{
    idmint_pool_settings settings = get_pool_settings(in);
    return idmint_pool_configure(self->pool, &settings, error);
}

OPERATION(extend)
{
    int64_t max = get_signed(in, "max");
    if (has_field(in, "min"))
        return idmint_pool_extend(self->pool, get_signed(in, "min"), max, error);
    return idmint_pool_extend_to(self->pool, max, error);
}

OPERATION(exclude)
{
    idmint_exclude_options options =
        IDMINT_EXCLUDE_OPTIONS(.advance = get_flag(in, "advance"), .force = get_flag(in, "force"),
                               .dry_run = get_flag(in, "dryRun"));
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    idmint_status status =
        idmint_pool_exclude(self->pool, get_bytes(in, "list"),
                            get_size(in, "list") / sizeof(int64_t), &options, &report, error);
    put_row(out);
    put_unsigned(out, "added", report.added);
    put_unsigned(out, "known", report.known);
    put_unsigned(out, "outside", report.outside);
    put_unsigned(out, "issued", report.issued);
    put_unsigned(out, "repeated", report.repeated);
    put_unsigned(out, "skipped", report.skipped);
    put_unsigned(out, "strays", report.strays);
    for (size_t i = 0; i < report.strays && i < IDMINT_STRAYS_NAMED; i++) {
        char name[IDMINT_CODE_SIZE];
        put_row(out);
        put_signed(out, "value", report.stray_values[i]);
        put_text(out, "code", idmint_pool_name_value(self->pool, report.stray_values[i], name));
    }
    return status;
}

OPERATION(release)
{
    return idmint_pool_release(self->pool, get_bytes(in, "list"),
                               get_size(in, "list") / sizeof(int64_t), error);
}

OPERATION(locate)
{
    idmint_location found = IDMINT_LOCATION;
    idmint_status status = idmint_pool_locate(self->pool, get_signed(in, "value"), &found, error);
    put_row(out);
    put_unsigned(out, "state", found.state);
    put_flag(out, "reached", found.reached);
    if (found.belongs) {
        put_unsigned(out, "position", found.position);
        put_row(out);
        put_signed(out, "min", found.range.min);
        put_signed(out, "max", found.range.max);
    }
    return status;
}

OPERATION(export_values)
{
    idmint_export_options options =
        IDMINT_EXPORT_OPTIONS(.format = (idmint_export_format)get_unsigned(in, "format"),
                              .table = get_text(in, "table"),
                              .first_row = get_unsigned(in, "firstRow"),
                              .default_for = get_text(in, "defaultFor"),
                              .top_up = get_flag(in, "topUp"),
                              .take_over = get_flag(in, "takeOver"));
    if (!put_array(out, 0, 1))
        return IDMINT_NO_MEMORY;
    idmint_status status =
        idmint_pool_export(self->pool, get_unsigned(in, "count"), &options, put_more, out, error);
    if (status == IDMINT_OK)
        put_low(self, out);
    return status;
}

const operation pool_operations[] = {
    {"openPool", open_pool, HANDLE_STORE, HANDLE_POOL},
    {"draw", draw, HANDLE_POOL, HANDLE_EMPTY},
    {"giveBack", give_back, HANDLE_POOL, HANDLE_EMPTY},
    {"status", status_of, HANDLE_POOL, HANDLE_EMPTY},
    {"configure", configure, HANDLE_POOL, HANDLE_EMPTY},
    {"extend", extend, HANDLE_POOL, HANDLE_EMPTY},
    {"exclude", exclude, HANDLE_POOL, HANDLE_EMPTY},
    {"release", release, HANDLE_POOL, HANDLE_EMPTY},
    {"locate", locate, HANDLE_POOL, HANDLE_EMPTY},
    {"export", export_values, HANDLE_POOL, HANDLE_EMPTY},
    {0},
};

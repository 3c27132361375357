/* The SQL functions for IDs. */
#include "extension.h"

#include "id/format/span.h"

#include <string.h>

/* With no layout named, IDs are made short, since one database is one generator, and read in
 * either length. */
static const char making[] = "16", reading[] = "24";

static idmint_status layout_text(const sql_call *call, int position, const char *otherwise,
                                 const char **out)
{
    *out = otherwise;
    return position < call->count
               ? text_of(call->arguments[position], "the layout", out, call->error)
               : IDMINT_OK;
}

idmint_status layout_named(extension_state *state, const char *text, idmint_layout **out,
                           idmint_error *error)
{
    if ((*out = cache_find(&state->layouts, text)))
        return IDMINT_OK;
    idmint_status status = idmint_layout_open(out, text, error);
    return status == IDMINT_OK ? cache_add(&state->layouts, text, *out, error) : status;
}

static idmint_status find_layout(const sql_call *call, int position, const char *otherwise,
                                 idmint_layout **out)
{
    const char *text;
    idmint_status status = layout_text(call, position, otherwise, &text);
    return status == IDMINT_OK ? layout_named(call->state, text, out, call->error) : status;
}

static idmint_status find_generator(const sql_call *call, idmint_generator **out)
{
    cache *generators = &call->state->generators;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS();
    idmint_status status = layout_text(call, 0, making, &options.layout);
    if (status != IDMINT_OK || (*out = cache_find(generators, options.layout)))
        return status;
    /* Each layout has a file in the state directory, and an untrusted schema may name layouts. */
    if (generators->count == CACHE_CAPACITY)
        return fail(call->error, IDMINT_OUT_OF_RANGE,
                    "one connection can make IDs in at most %d layouts", CACHE_CAPACITY);
    status = idmint_generator_open(out, &options, call->error);
    if (status != IDMINT_OK)
        return status;
    idmint_state_info state = IDMINT_STATE_INFO;
    if (idmint_generator_state(*out, &state, NULL) == IDMINT_OK && state.at_risk)
        sqlite3_log(SQLITE_WARNING, "idmint: IDs are unique only within this process: %s",
                    state.fallback_cause);
    return cache_add(generators, options.layout, *out, call->error);
}

static idmint_status give_text(const sql_call *call, idmint_status status, const char *text)
{
    if (status == IDMINT_OK)
        sqlite3_result_text(call->context, text, -1, SQLITE_TRANSIENT);
    return status;
}

idmint_status sql_new(const sql_call *call)
{
    idmint_generator *generator;
    char id[IDMINT_ID_SIZE];
    idmint_status status = find_generator(call, &generator);
    if (status == IDMINT_OK)
        status = idmint_new(generator, id, sizeof id, call->error);
    return give_text(call, status, id);
}

idmint_status sql_at(const sql_call *call)
{
    idmint_layout *layout;
    idmint_instant time;
    uint64_t key;
    char id[IDMINT_ID_SIZE];
    idmint_status status = find_layout(call, 2, making, &layout);
    if (status == IDMINT_OK)
        status = time_of(call->arguments[0], &time, call->error);
    if (status == IDMINT_OK)
        status = count_of(call->arguments[1], "the key", &key, call->error);
    if (status == IDMINT_OK)
        status = idmint_backfill(layout, time, key, id, sizeof id, call->error);
    return give_text(call, status, id);
}

idmint_status sql_floor(const sql_call *call)
{
    idmint_layout *layout;
    idmint_instant time;
    char id[IDMINT_ID_SIZE];
    idmint_status status = call->count == 1 ? refuse_other_layouts(call) : IDMINT_OK;
    if (status == IDMINT_OK)
        status = find_layout(call, 1, reading, &layout);
    if (status == IDMINT_OK)
        status = time_of(call->arguments[0], &time, call->error);
    if (status == IDMINT_OK)
        status = idmint_floor(layout, time, id, sizeof id, call->error);
    return give_text(call, status, id);
}

static idmint_status read_id(const sql_call *call, const char **id, idmint_layout **layout)
{
    idmint_status status = find_layout(call, 1, reading, layout);
    return status == IDMINT_OK ? text_of(call->arguments[0], "the ID", id, call->error) : status;
}

/* SQLite compares times as text, so they take the form of datetime(), with any fraction in as few
 * groups of three digits as hold it. `time` starts as 2012-05-21T15:24:08.821000Z. */
static void write_as_sqlite_does(char *time)
{
    *strchr(time, 'T') = ' ';
    char *point = strchr(time, '.'), *end = strchr(point, 'Z');
    for (; (end - point - 1) % 3; end++)
        *end = '0';
    while (end > point + 1 && strncmp(end - 3, "000", 3) == 0)
        end -= 3;
    *(end == point + 1 ? point : end) = '\0';
}

idmint_status give_time(sqlite3_context *context, idmint_instant instant, idmint_error *error)
{
    char time[IDMINT_INSTANT_SIZE];
    idmint_status status = idmint_instant_format(instant, time, sizeof time, error);
    if (status != IDMINT_OK)
        return status;
    write_as_sqlite_does(time);
    sqlite3_result_text(context, time, -1, SQLITE_TRANSIENT);
    return IDMINT_OK;
}

idmint_status sql_time(const sql_call *call)
{
    const char *id;
    idmint_layout *layout;
    idmint_fields fields;
    idmint_status status = refuse_stale_times(call);
    if (status == IDMINT_OK)
        status = read_id(call, &id, &layout);
    if (status == IDMINT_OK)
        status = idmint_parse(layout, id, strlen(id), &fields, call->error);
    return status == IDMINT_OK ? give_time(call->context, fields.time, call->error) : status;
}

static idmint_status give_id(const sql_call *call, const char *delimiter)
{
    const char *id;
    idmint_layout *layout;
    char text[2 * IDMINT_ID_SIZE];
    idmint_status status = read_id(call, &id, &layout);
    if (status == IDMINT_OK)
        status = idmint_format(layout, id, strlen(id), delimiter, text, sizeof text, call->error);
    return give_text(call, status, text);
}

idmint_status sql_format(const sql_call *call)
{
    return give_id(call, "-");
}

idmint_status sql_plain(const sql_call *call)
{
    return give_id(call, NULL);
}

idmint_status sql_between(const sql_call *call)
{
    const char *id;
    idmint_layout *layout;
    time_span span;
    bool holds;
    idmint_status status = find_layout(call, 3, reading, &layout);
    if (status == IDMINT_OK)
        status = text_of(call->arguments[0], "the ID", &id, call->error);
    if (status == IDMINT_OK)
        status = time_of(call->arguments[1], &span.from, call->error);
    if (status == IDMINT_OK)
        status = time_of(call->arguments[2], &span.to, call->error);
    if (status == IDMINT_OK)
        status = span_holds(layout, span, id, strlen(id), &holds, call->error);
    if (status == IDMINT_OK)
        sqlite3_result_int(call->context, holds);
    return status;
}

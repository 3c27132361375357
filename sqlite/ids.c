/* The SQL functions for IDs. */
#include "extension.h"

#include "id/format/span.h"

#include <string.h>

static idmint_status layout_text(const sql_call *call, int position, const char **out)
{
    *out = "16";
    return position < call->count
               ? text_of(call->arguments[position], "the layout", out, call->error)
               : IDMINT_OK;
}

static idmint_status find_layout(const sql_call *call, int position, idmint_layout **out)
{
    const char *text;
    idmint_status status = layout_text(call, position, &text);
    if (status != IDMINT_OK || (*out = cache_find(&call->state->layouts, text)))
        return status;
    status = idmint_layout_open(out, text, call->error);
    return status == IDMINT_OK ? cache_add(&call->state->layouts, text, *out, call->error) : status;
}

static idmint_status find_generator(const sql_call *call, idmint_generator **out)
{
    cache *generators = &call->state->generators;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS();
    idmint_status status = layout_text(call, 0, &options.layout);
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
    if (idmint_generator_state(*out, &state, NULL) == IDMINT_OK &&
        state.scope == IDMINT_SCOPE_PROCESS)
        sqlite3_log(SQLITE_WARNING, "idmint: IDs are unique only within this process: %s",
                    state.fallback_cause);
    return cache_add(generators, options.layout, *out, call->error);
}

static idmint_status read_time(const sql_call *call, int position, idmint_instant *out)
{
    int type = sqlite3_value_type(call->arguments[position]);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return fail(call->error, IDMINT_INVALID,
                    "the time must be text, since a number could be Unix time or a Julian day; "
                    "use datetime(x, 'unixepoch') or datetime(x)");
    const char *text;
    idmint_status status = text_of(call->arguments[position], "the time", &text, call->error);
    return status == IDMINT_OK ? idmint_instant_parse(text, strlen(text), NULL, out, call->error)
                               : status;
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
    idmint_status status = find_layout(call, 2, &layout);
    if (status == IDMINT_OK)
        status = read_time(call, 0, &time);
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
    idmint_status status = find_layout(call, 1, &layout);
    if (status == IDMINT_OK)
        status = read_time(call, 0, &time);
    if (status == IDMINT_OK)
        status = idmint_floor(layout, time, id, sizeof id, call->error);
    return give_text(call, status, id);
}

static idmint_status read_id(const sql_call *call, const char **id, idmint_layout **layout)
{
    idmint_status status = find_layout(call, 1, layout);
    return status == IDMINT_OK ? text_of(call->arguments[0], "the ID", id, call->error) : status;
}

idmint_status sql_time(const sql_call *call)
{
    const char *id;
    idmint_layout *layout;
    idmint_fields fields;
    char time[IDMINT_INSTANT_SIZE];
    idmint_status status = read_id(call, &id, &layout);
    if (status == IDMINT_OK)
        status = idmint_parse(layout, id, strlen(id), &fields, call->error);
    if (status == IDMINT_OK)
        status = idmint_instant_format(fields.time, time, sizeof time, call->error);
    return give_text(call, status, time);
}

idmint_status sql_format(const sql_call *call)
{
    const char *id;
    idmint_layout *layout;
    char grouped[2 * IDMINT_ID_SIZE];
    idmint_status status = read_id(call, &id, &layout);
    if (status == IDMINT_OK)
        status = idmint_format(layout, id, strlen(id), "-", grouped, sizeof grouped, call->error);
    return give_text(call, status, grouped);
}

idmint_status sql_between(const sql_call *call)
{
    const char *id;
    idmint_layout *layout;
    time_span span;
    bool holds;
    idmint_status status = find_layout(call, 3, &layout);
    if (status == IDMINT_OK)
        status = text_of(call->arguments[0], "the ID", &id, call->error);
    if (status == IDMINT_OK)
        status = read_time(call, 1, &span.from);
    if (status == IDMINT_OK)
        status = read_time(call, 2, &span.to);
    if (status == IDMINT_OK)
        status = span_holds(layout, span, id, strlen(id), &holds, call->error);
    if (status == IDMINT_OK)
        sqlite3_result_int(call->context, holds);
    return status;
}

/* Operations on times, layouts and generators. */
#include "id/generator/open.h"
#include "ops/operation.h"

#include <stdio.h>
#include <stdlib.h>

OPERATION(open_layout)
{
    idmint_layout *layout;
    idmint_status status = idmint_layout_open(&layout, in->layout.text, error);
    if (status != IDMINT_OK)
        return status;
    call->opened = layout;
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    reply_count(out, "length", idmint_layout_length(layout));
    reply_count(out, "short_length", info.short_length);
    reply_count(out, "tail_width", info.tail_width);
    reply_text(out, "prefix", info.prefix);
    reply_text(out, "alphabet", info.alphabet);
    reply_flag(out, "fits_uuid", idmint_fits_uuid(layout));
    return IDMINT_OK;
}

/* An operation whose reply is the text that a function of the layout writes. */
#define TEXT_OPERATION(name, function, ...)                                                        \
    OPERATION(name)                                                                                \
    {                                                                                              \
        char text[IDMINT_WORDS_SIZE];                                                              \
        idmint_status status = function(call->object, __VA_ARGS__, text, sizeof text, error);      \
        reply_text(out, "text", status == IDMINT_OK ? text : NULL);                                \
        return status;                                                                             \
    }

TEXT_OPERATION(format, idmint_format, in->id.text, in->id.length, in->delimiter.text)
TEXT_OPERATION(to_words, idmint_to_words, in->id.text, in->id.length)
TEXT_OPERATION(to_uuid, idmint_to_uuid, in->id.text, in->id.length)
TEXT_OPERATION(from_uuid, idmint_from_uuid, in->uuid.text, in->uuid.length)
TEXT_OPERATION(host_code, idmint_host_code, in->hostname.text)
TEXT_OPERATION(floor_id, idmint_floor, in->time.time)
TEXT_OPERATION(backfill, idmint_backfill, in->time.time, in->row_key.count)
TEXT_OPERATION(compose, idmint_compose,
               &(idmint_fields){in->time.time, in->host.count, in->random.count,
                                .tail = in->tail.count, .is_short = !in->tail.given})

OPERATION(bounds)
{
    char low[IDMINT_ID_SIZE + 1], high[sizeof low];
    idmint_status status =
        idmint_bounds(call->object, in->from.time, in->to.time, low, high, sizeof low, error);
    if (status == IDMINT_OK) {
        reply_text(out, "low", low);
        reply_text(out, "high", high);
    }
    return status;
}

OPERATION(candidates)
{
    /* An ID of 24 characters has up to about 200 single slips. The rest is room for 0 and O, and 1
     * and I, taken for each other in several places. */
    enum { DEFAULT_COUNT = 300, CLOCK_ALLOWANCE_SECONDS = 86400 };
    idmint_instant latest = in->latest.time;
    if (!in->latest.given) {
        os_read_clock(&latest);
        latest.seconds += CLOCK_ALLOWANCE_SECONDS;
    }
    idmint_candidate *found = malloc(IDMINT_MOST_CANDIDATES * sizeof *found);
    if (!found)
        return fail_memory(error);
    size_t count = 0, most = in->most.given ? in->most.count : DEFAULT_COUNT;
    idmint_status status = idmint_candidates(call->object, in->id.text, in->id.length, &latest,
                                             found, most, &count, error);
    reply_literal(out, "ids", "[");
    for (size_t i = 0; i < count; i++)
        reply_text(out, NULL, found[i].id);
    reply_end(out, ']');
    free(found);
    return status;
}

static idmint_status reply_state(idmint_generator *generator, idmint_state_info *state,
                                 wiped_buffer *out, idmint_error *error)
{
    static const char *const scopes[] = {"named",   "machine", "user",
                                         "process", "private", "temporary"};
    idmint_status status = idmint_generator_state(generator, state, error);
    if (status != IDMINT_OK)
        return status;
    reply_text(out, "directory", state->directory);
    reply_text(out, "mark", state->mark_name);
    reply_text(out, "scope", scopes[state->scope]);
    reply_count(out, "lead_microseconds", state->lead_microseconds);
    reply_text(out, "host", state->host_code);
    reply_flag(out, "claimed", state->claimed);
    reply_time(out, "claimed_until", state->claim_ends ? &state->claimed_until : NULL);
    reply_text(out, "fallback_cause", state->fallback_cause);
    reply_flag(out, "at_risk", state->at_risk);
    return IDMINT_OK;
}

OPERATION(generator_state)
{
    return reply_state(call->object, &(idmint_state_info)IDMINT_STATE_INFO, out, error);
}

OPERATION(set_clock)
{
    return generator_set_clock(call->object, in->time.given ? &in->time.time : NULL, error);
}

static idmint_generator_options generator_options(const request_members *in)
{
    return (idmint_generator_options)
        IDMINT_GENERATOR_OPTIONS(.layout = in->layout.text, .host_code = in->host_code.text,
                                 .hostname = in->hostname.text,
                                 .state_directory = in->state_directory.text,
                                 .coarse_clock = in->coarse_clock.flag,
                                 .largest_lead_milliseconds = in->largest_lead_ms.count);
}

OPERATION(open_generator)
{
    static atomic_bool has_warned;
    idmint_generator *generator;
    idmint_generator_options options = generator_options(in);
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_status status = idmint_generator_open(&generator, &options, error);
    call->opened = generator;
    if (status == IDMINT_OK)
        status = reply_state(generator, &state, out, error);
    if (status != IDMINT_OK)
        return status;
    char warning[sizeof error->message + 160];
    snprintf(warning, sizeof warning,
             "idmint can use no state directory, so its IDs may repeat those of other processes "
             "(%s); set IDMINT_STATE to a directory that they share",
             state.fallback_cause);
    bool warns = state.at_risk && !atomic_exchange(&has_warned, true);
    reply_text(out, "warning", warns ? warning : NULL);
    reply_count(out, "length", idmint_layout_length(idmint_generator_layout(generator)));
    return IDMINT_OK;
}

OPERATION(reset_state)
{
    idmint_generator_options options = generator_options(in);
    size_t count = 0;
    idmint_status status = idmint_state_reset(&options, &count, error);
    reply_count(out, "reset", count);
    return status;
}

const operation_entry ops_for_ids[] = {
    {"layout.open", open_layout, "layout", .opens = IDMINT_KIND_LAYOUT},
    {"layout.format", format, "id! delimiter", .needs = IDMINT_KIND_LAYOUT},
    {"layout.to_words", to_words, "id!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.to_uuid", to_uuid, "id!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.from_uuid", from_uuid, "uuid!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.host_code", host_code, "hostname", .needs = IDMINT_KIND_LAYOUT},
    {"layout.floor", floor_id, "time!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.backfill", backfill, "time! row_key!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.compose", compose, "time! host! random! tail", .needs = IDMINT_KIND_LAYOUT},
    {"layout.bounds", bounds, "from! to!", .needs = IDMINT_KIND_LAYOUT},
    {"layout.candidates", candidates, "id! most latest", .needs = IDMINT_KIND_LAYOUT},
    {"generator.open", open_generator,
     "layout host_code hostname state_directory largest_lead_ms coarse_clock",
     .opens = IDMINT_KIND_GENERATOR},
    {"generator.state", generator_state, "", .needs = IDMINT_KIND_GENERATOR},
    {"generator.set_clock", set_clock, "time", .needs = IDMINT_KIND_GENERATOR},
    {"state.reset", reset_state, .members = "layout state_directory"},
    {0},
};

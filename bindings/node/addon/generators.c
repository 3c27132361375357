/* Making IDs, and the state behind them. A single new ID has a faster way, in module.c. */
#include "operation.h"

static idmint_generator_options get_options(const fields *in)
{
    return (idmint_generator_options)IDMINT_GENERATOR_OPTIONS(
            .layout = get_text(in, "layout"), .host_code = get_text(in, "hostCode"),
            .hostname = get_text(in, "hostname"), .state_directory = get_text(in, "stateDirectory"),
            .private_mark = get_flag(in, "privateMark"),
            .largest_lead_milliseconds = get_unsigned(in, "largestLeadMs"),
            .coarse_clock = get_flag(in, "coarseClock"));
}

OPERATION(open_generator)
{
    idmint_generator_options options = get_options(in);
    idmint_status status = idmint_generator_open(&self->generator, &options, error);
    if (status == IDMINT_OK)
        self->id_length = idmint_layout_length(idmint_generator_layout(self->generator));
    return status;
}

OPERATION(new_many)
{
    size_t count = get_unsigned(in, "count"), size = count * self->id_length;
    char *ids = put_array(out, count, self->id_length);
    if (!ids)
        return IDMINT_NO_MEMORY;
    if (!has_field(in, "time"))
        return idmint_new_many(self->generator, ids, size, count, error);
    return idmint_new_many_at(self->generator, get_instant(in, "time"), ids, size, count, 0, count,
                              error);
}

OPERATION(state)
{
    idmint_state_info info = IDMINT_STATE_INFO;
    idmint_status status = idmint_generator_state(self->generator, &info, error);
    if (status != IDMINT_OK)
        return status;
    put_row(out);
    put_unsigned(out, "scope", info.scope);
    put_text(out, "directory", info.directory);
    put_text(out, "markName", info.mark_name);
    put_text(out, "fallbackCause", info.fallback_cause);
    put_flag(out, "atRisk", info.at_risk);
    put_unsigned(out, "leadMicroseconds", info.lead_microseconds);
    put_text(out, "hostCode", info.host_code);
    put_flag(out, "claimed", info.claimed);
    if (info.claim_ends)
        put_instant(out, "claimedUntil", info.claimed_until);
    return IDMINT_OK;
}

OPERATION(reset_state)
{
    idmint_generator_options options = get_options(in);
    size_t count = 0;
    idmint_status status = idmint_state_reset(&options, &count, error);
    put_row(out);
    put_unsigned(out, "count", count);
    return status;
}

const operation generator_operations[] = {
    {"openGenerator", open_generator, HANDLE_EMPTY, HANDLE_GENERATOR},
    {"newMany", new_many, HANDLE_GENERATOR, HANDLE_EMPTY},
    {"state", state, HANDLE_GENERATOR, HANDLE_EMPTY},
    {"resetState", reset_state, HANDLE_EMPTY, HANDLE_EMPTY},
    {0},
};

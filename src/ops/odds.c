/* Whether a layout is enough for a fleet, and which preset would be. */
#include "ops/operation.h"

static const double DEFAULT_RISK = 1e-6;

static double risk_of(const request_members *in)
{
    return in->risk.given ? in->risk.real : DEFAULT_RISK;
}

static idmint_status assess(const char *text, const request_members *in, idmint_odds *out,
                            idmint_error *error)
{
    idmint_fleet fleet =
        IDMINT_FLEET(.hosts = in->hosts.count, .rate = in->rate.real, .years = in->years.real,
                     .burst = in->burst.count, .replay_seconds = in->replay_seconds.real);
    idmint_layout *layout;
    *out = (idmint_odds)IDMINT_ODDS;
    idmint_status status = idmint_layout_open(&layout, text, error);
    if (status == IDMINT_OK)
        status = idmint_layout_odds(layout, &fleet, out, error);
    idmint_layout_close(layout);
    return status;
}

static idmint_risk risk_in(const idmint_odds *odds, bool assigned, bool bursts)
{
    if (assigned)
        return bursts ? odds->assigned_bursts : odds->assigned_steady;
    return bursts ? odds->hashed_bursts : odds->hashed_steady;
}

/* Bursts that all hosts start in the same tick are the worst case, so they count only if asked. */
static const char *weakness(const request_members *in, const idmint_odds *odds, bool assigned)
{
    if (odds->ordered_years_left < in->years.real)
        return "it does not last that long";
    if (odds->capacity < in->rate.real)
        return "the rate is above its capacity";
    if (risk_in(odds, assigned, in->burst.count).probability > risk_of(in))
        return "a repeat is too likely";
    return NULL;
}

static idmint_status reply_verdict(const request_members *in, const idmint_odds *odds,
                                   bool assigned, wiped_buffer *out, idmint_error *error)
{
    /* `spoken` and `public` are as long as `20` and hold less, so they are never the answer. */
    static const char *const presets[] = {"16", "20", "24", "25", NULL};
    const char *const *preset = presets;
    idmint_status status = IDMINT_OK;
    for (idmint_odds found; *preset; preset++) {
        status = assess(*preset, in, &found, error);
        if (status != IDMINT_OK || !weakness(in, &found, assigned))
            break;
    }
    reply_literal(out, assigned ? "assigned" : "hashed", "{");
    reply_real(out, "steady_repeats", risk_in(odds, assigned, false).repeats);
    reply_real(out, "steady_probability", risk_in(odds, assigned, false).probability);
    reply_real(out, "burst_repeats", risk_in(odds, assigned, true).repeats);
    reply_real(out, "burst_probability", risk_in(odds, assigned, true).probability);
    reply_flag(out, "safe", !weakness(in, odds, assigned));
    reply_text(out, "smallest_safe_preset", *preset);
    reply_text(out, "weakness", weakness(in, odds, assigned));
    reply_end(out, '}');
    return status;
}

OPERATION(work_out_odds)
{
    if (risk_of(in) <= 0 || risk_of(in) >= 1)
        return fail(error, IDMINT_INVALID, "'risk' is a probability, above 0 and below 1");
    idmint_odds odds;
    idmint_status status = assess(in->layout.text, in, &odds, error);
    reply_real(out, "lifespan_years", odds.lifespan_years);
    reply_real(out, "era_years", odds.era_years);
    reply_real(out, "ordered_years_left", odds.ordered_years_left);
    reply_real(out, "capacity_per_second", odds.capacity);
    reply_count(out, "host_codes", odds.host_codes);
    reply_real(out, "host_clash_probability", odds.host_clash_probability);
    reply_real(out, "shared_code_repeats_per_second", odds.shared_code_rate);
    reply_count(out, "burst", odds.burst);
    reply_real(out, "risk", risk_of(in));
    for (int assigned = 0; status == IDMINT_OK && assigned < 2; assigned++)
        status = reply_verdict(in, &odds, assigned, out, error);
    reply_literal(out, "clock_failure", "{");
    reply_real(out, "seconds", odds.replay_seconds);
    reply_real(out, "steady_repeats", odds.replay_steady);
    reply_real(out, "burst_repeats", odds.replay_bursts);
    reply_end(out, '}');
    return status;
}

const operation_entry ops_for_odds[] = {
    {"odds", work_out_odds, .members = "layout hosts! rate! years! burst replay_seconds risk"},
    {0},
};

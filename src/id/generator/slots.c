#include "id/generator/slots.h"

#include "base/error.h"
#include "os/os.h"

#include <inttypes.h>

#define RESET_ADVICE "if the clock was wrong and is right now, run 'idmint state reset --yes'"

/* Why slots up to `end` cannot be had. */
static idmint_status refuse_outside(const idmint_generator *generator, const id_terms *terms,
                                    idmint_instant now, uint128 end, idmint_error *error)
{
    const idmint_layout *layout = generator->layout;
    uint64_t era, tick;
    idmint_status status = layout_tick(layout, now, &era, &tick, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t last = (end < UINT64_MAX ? (uint64_t)end : UINT64_MAX) - 1;
    int128 time = time_of_slot(&generator->scale, last);
    int128 claim_end = (int128)terms->claim.until * 1000;
    if (terms->claim.standing == CLAIM_HELD && time >= claim_end)
        return fail(error, IDMINT_REFUSED,
                    "the claim on host code %.*s runs until %s, and IDs have reached %s; renew it "
                    "with 'idmint hosts claim'",
                    (int)layout->host_width, terms->model + layout->host_at,
                    instant_text_of(instant_of(claim_end)).text,
                    instant_text_of(instant_of(time)).text);
    return fail(
        error, IDMINT_OUT_OF_RANGE,
        "IDs have run ahead of the clock to the end of the layout's time, %s; " RESET_ADVICE,
        instant_text_of(instant_of(time_of_slot(&generator->scale, terms->limit))).text);
}

/* A thread that was paused after it read the clock sees a lead that is not there, so this reads it
 * again. */
static idmint_status confirm_lead(const idmint_generator *generator, uint64_t end,
                                  idmint_instant *now, idmint_error *error)
{
    *now = generator_exact_now(generator);
    idmint_status status = require_clock(*now, error);
    if (status != IDMINT_OK)
        return status;
    uint64_t clock_slot = slot_of_clock(&generator->scale, *now);
    if (end <= clock_slot || end - clock_slot <= generator->largest_lead)
        return IDMINT_OK;
    uint64_t lead = lead_microseconds(&generator->scale, end, *now) / 1000;
    return fail(error, IDMINT_OUT_OF_RANGE,
                "IDs would be %" PRIu64 ".%03" PRIu64
                " s ahead of the clock, more than was allowed; " RESET_ADVICE,
                lead / 1000, lead % 1000);
}

/* Returns with nothing raised if the slots must be worked out anew. */
static idmint_status raise_ceiling(idmint_generator *generator, taken_slots *slots, uint64_t count,
                                   idmint_error *error)
{
    /* Syncing a file that was deleted would protect nothing. */
    bool syncs = !has_long_tail(generator->layout);
    const id_terms *current = slots->terms;
    idmint_status status = syncs ? terms_refresh(generator, &current, error) : IDMINT_OK;
    if (status != IDMINT_OK || current != slots->terms)
        return status;
    /* A reading from before the clock was corrected must not undo the reset that followed. */
    idmint_instant now = generator_exact_now(generator);
    if (now.seconds < slots->now.seconds) {
        slots->now = now;
        return IDMINT_OK;
    }
    uint64_t ceiling =
        mark_want_ceiling(&current->mark, &generator->scale, slots->now, slots->start + count);
    return syncs ? mark_sync_ceiling(&current->mark, &generator->directory, &generator->scale,
                                     ceiling, error)
                 : IDMINT_OK;
}

idmint_status take_slots_with_upkeep(idmint_generator *generator, random_stream *random,
                                     idmint_instant now, uint64_t count, taken_slots *out,
                                     idmint_error *error)
{
    os_allow_cancelling();
    /* Not moved on after a sync: a slow disk could then stay behind the clock for ever. */
    out->now = now;
    for (;;) {
        idmint_status status = terms_at(generator, out->now, &out->terms, error);
        if (status != IDMINT_OK)
            return status;
        take_outcome outcome = try_take(generator, random, count, out);
        /* Neither slots nor a refusal may rest on terms that were withdrawn meanwhile. */
        const id_terms *terms = out->terms;
        if (terms->mark.file->fence != terms->fence)
            continue;
        if (outcome == TAKEN)
            return IDMINT_OK;
        if (outcome == OUTSIDE_TERMS)
            return refuse_outside(generator, terms, out->now, (uint128)out->start + count, error);
        if (outcome == TOO_FAR_AHEAD)
            status = confirm_lead(generator, out->start + count, &out->now, error);
        else
            status = raise_ceiling(generator, out, count, error);
        if (status != IDMINT_OK)
            return status;
    }
}

/* What a generator can tell of its state. */
#include "base/sized.h"
#include "id/format/text.h"
#include "id/generator/terms.h"

idmint_status idmint_generator_state(idmint_generator *generator, idmint_state_info *out,
                                     idmint_error *error)
{
    generator = generator_in_use(generator);
    const id_terms *terms;
    idmint_status status = sized_validate(out, error);
    if (status == IDMINT_OK)
        status = terms_at(generator, generator_now(generator), &terms, error);
    if (status != IDMINT_OK)
        return status;
    /* The mark before the clock, or a pause between the two would look like a lead. */
    uint64_t next = terms->mark.file->next;
    idmint_scope scope = generator->directory.scope;
    idmint_state_info state = {
        .scope = scope,
        .directory = is_on_disk(&generator->directory) ? generator->directory.path : "",
        .mark_name = is_on_disk(&generator->directory) ? generator->scale.name : "",
        .fallback_cause = scope == IDMINT_SCOPE_PROCESS || scope == IDMINT_SCOPE_TEMPORARY
                              ? generator->fallback_cause.message
                              : "",
        .lead_microseconds =
            lead_microseconds(&generator->scale, next, generator_exact_now(generator)),
        .claimed = terms->claim.standing == CLAIM_HELD,
        .at_risk = scope == IDMINT_SCOPE_PROCESS && !has_long_tail(generator->layout)};
    write_digits(generator->layout, terms->host, generator->layout->host_width, state.host_code);
    state.claim_ends = state.claimed && terms->claim.until != INT64_MAX;
    if (state.claim_ends)
        state.claimed_until = instant_of((int128)terms->claim.until * 1000);
    sized_write(out, &state, sizeof state);
    return IDMINT_OK;
}

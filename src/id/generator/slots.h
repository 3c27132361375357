/* Taking slots from the mark: the one step that makes an ID unique. */
#ifndef IDMINT_ID_GENERATOR_SLOTS_H
#define IDMINT_ID_GENERATOR_SLOTS_H

#include "base/minmax.h"
#include "base/random.h"
#include "id/generator/terms.h"

typedef struct {
    const id_terms *terms;
    idmint_instant now;
    uint64_t start;
    /* The terms, the ceiling and the largest lead also allowed the slots below this. */
    uint64_t allowed;
} taken_slots;

/* A claim that starts after the clock is met by running ahead; an epoch that does so is not. */
INLINE uint64_t earliest_slot(const idmint_generator *generator, const id_terms *terms,
                              idmint_instant now, uint64_t clock_slot)
{
    bool waits_for_claim = UNLIKELY(clock_slot < terms->first) &&
                           nanoseconds_of(now) >= nanoseconds_of(generator->layout->epoch);
    return waits_for_claim ? terms->first : clock_slot;
}

typedef enum { TAKEN, OUTSIDE_TERMS, TOO_FAR_AHEAD, ABOVE_CEILING } take_outcome;

/* After a failure, `start` is the slot that would have been the first. */
INLINE take_outcome try_take(const idmint_generator *generator, random_stream *random,
                             uint64_t count, taken_slots *slots)
{
    const id_terms *terms = slots->terms;
    mark_file *file = terms->mark.file;
    uint64_t clock_slot = slot_of_clock(&generator->scale, slots->now);
    uint64_t floor = earliest_slot(generator, terms, slots->now, clock_slot);
    uint64_t lead_limit = clock_slot + smaller(generator->largest_lead, UINT64_MAX - clock_slot);
    uint64_t next = file->next, end, ceiling;
    do {
        slots->start = next;
        if (next <= floor)
            slots->start = floor + multiply_high(random_word(random), generator->start_slots);
        if (slots->start < terms->first || __builtin_add_overflow(slots->start, count, &end) ||
            end > terms->limit)
            return OUTSIDE_TERMS;
        if (end > lead_limit)
            return TOO_FAR_AHEAD;
        ceiling = has_long_tail(generator->layout) ? file->wanted : file->synced;
        if (end > ceiling)
            return ABOVE_CEILING;
    } while (!atomic_compare_exchange_weak(&file->next, &next, end));
    slots->allowed = smaller(smaller(terms->limit, lead_limit), ceiling);
    return TAKEN;
}

idmint_status take_slots_with_upkeep(idmint_generator *generator, random_stream *random,
                                     idmint_instant now, uint64_t count, taken_slots *out,
                                     idmint_error *error);

/* Nearly always enough, because an earlier call in this second has done the upkeep. */
INLINE bool take_slots_without_upkeep(idmint_generator *generator, random_stream *random,
                                      idmint_instant now, uint64_t count, taken_slots *out)
{
    bool kept_up = generator->verified_second == now.seconds &&
                   (uint64_t)now.nanoseconds < NANOSECONDS_PER_SECOND;
    *out = (taken_slots){.terms = generator->terms, .now = now};
    return !(UNLIKELY(!kept_up) || UNLIKELY(try_take(generator, random, count, out) != TAKEN) ||
             UNLIKELY(out->terms->mark.file->fence != out->terms->fence));
}

/* Takes `count` slots in a row, refreshing the terms and raising the ceiling as needed.
 * `random` is the thread's stream, which must be prepared. */
INLINE idmint_status take_slots(idmint_generator *generator, random_stream *random,
                                idmint_instant now, uint64_t count, taken_slots *out,
                                idmint_error *error)
{
    if (UNLIKELY(!take_slots_without_upkeep(generator, random, now, count, out)))
        return take_slots_with_upkeep(generator, random, now, count, out, error);
    return IDMINT_OK;
}

#endif

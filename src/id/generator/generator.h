/* A generator. Making an ID goes from new.c through slots.* and terms.* to ../state, and takes no
 * lock, so a fork or a kill at any point leaves nobody waiting. */
#ifndef IDMINT_ID_GENERATOR_GENERATOR_H
#define IDMINT_ID_GENERATOR_GENERATOR_H

#include "id/state/scale.h"
#include "os/os.h"

typedef struct id_terms id_terms;

struct idmint_generator {
    idmint_layout *layout;
    uint64_t serial; /* unlike its address, never used again */
    _Atomic(id_terms *) terms;
    _Atomic int64_t verified_second; /* of the clock, when the directory was last looked at */
    idmint_instant (*clock)(void *context);
    void *clock_context;
    /* While a test has set the clock, the twin stands in; see set_clock.c. */
    _Atomic(idmint_generator *) stand_in, twin;
    _Atomic uint64_t set_nanoseconds;
    bool clock_is_coarse;
    uint64_t start_slots;  /* a tick's first ID takes one of these */
    uint64_t largest_lead; /* in slots from the start of the clock's tick */
    uint64_t tick_offset;  /* from the mark's ticks to the layout's, modulo 2^64 */
    mark_scale scale;
    uint64_t own_host; /* for when there is no claim */
    bool host_is_given;
    state_directory directory;
    idmint_error fallback_cause;
};

static inline idmint_generator *generator_in_use(idmint_generator *generator)
{
    idmint_generator *stand_in = generator->stand_in;
    return stand_in ? stand_in : generator;
}

static inline idmint_instant generator_now(const idmint_generator *generator)
{
    return read_clock(generator->clock, generator->clock_context);
}

/* For the age of a random stream. A caller's clock need not show that the process was paused. */
static inline idmint_instant generator_system_time(const idmint_generator *generator,
                                                   idmint_instant now)
{
    return generator->clock && !generator->clock_is_coarse ? read_clock(NULL, NULL) : now;
}

/* For measuring a lead, which the coarse clock would overstate. */
static inline idmint_instant generator_exact_now(const idmint_generator *generator)
{
    return generator->clock_is_coarse ? read_clock(NULL, NULL) : generator_now(generator);
}

#endif

/* How a mark's slots lie in time. Tick 0 is the one that holds 1970-01-01T00:00:00Z, whatever the
 * epoch, so that every mark lasts equally long. */
#ifndef IDMINT_ID_STATE_SCALE_H
#define IDMINT_ID_STATE_SCALE_H

#include "id/format/layout.h"
#include "id/state/directory.h"

/* 2500-01-01. Nanoseconds and slots up to it fit 64 bits, with decades to spare. */
#define LAST_CLOCK_SECOND INT64_C(16725225600)

typedef struct {
    divisor tick_nanoseconds, slots_per_tick;
    uint64_t shift; /* how many nanoseconds before 1970 tick 0 starts */
    /* Of the mark's file. It leaves out all that cannot tell two layouts' slots apart, so that
     * layouts which differ only in spelling, prefix, era or reserved text, or host width, share a
     * mark. */
    char name[STATE_NAME_SIZE];
} mark_scale;

mark_scale scale_of_layout(const idmint_layout *layout);
/* False if the name is not a mark's. */
bool scale_of_name(const char *name, mark_scale *out);

static inline idmint_instant read_clock(idmint_instant (*clock)(void *context), void *context)
{
    if (clock)
        return clock(context);
    idmint_instant now;
    os_read_clock(&now);
    return now;
}

/* Nanoseconds from the start of tick 0. `now` must have passed require_clock. */
static inline uint64_t scaled_clock(const mark_scale *scale, idmint_instant now)
{
    return (uint64_t)now.seconds * NANOSECONDS_PER_SECOND + (uint64_t)now.nanoseconds +
           scale->shift;
}

/* The first slot of the tick that holds `now`. */
static inline uint64_t slot_of_clock(const mark_scale *scale, idmint_instant now)
{
    return divide(scaled_clock(scale, now), scale->tick_nanoseconds) * scale->slots_per_tick.value;
}

idmint_status require_clock(idmint_instant now, idmint_error *error);

/* The first slot of the first tick that starts at or after a time, within the life of a mark. */
uint64_t slot_from(const mark_scale *scale, int128 nanoseconds);

/* When the slot's tick starts, in nanoseconds since 1970. */
int128 time_of_slot(const mark_scale *scale, uint64_t slot);

/* A time, in microseconds since 1970, past the start of the tick of every slot below `mark`. */
int64_t microseconds_past(const mark_scale *scale, uint64_t mark);

/* How far the last slot below `mark` is ahead of `now`; 0 if it is not. */
uint64_t lead_microseconds(const mark_scale *scale, uint64_t mark, idmint_instant now);

#endif

/* Waiting for other writers, within a call's time limit. */
#ifndef IDMINT_STORE_BACKOFF_H
#define IDMINT_STORE_BACKOFF_H

#include "os/os.h"

/* In nanoseconds. All requests from one start to the next share the limit. */
typedef struct {
    int64_t limit, deadline;
} call_timer;

static inline void timer_start(call_timer *timer)
{
    timer->deadline = os_monotonic_nanoseconds() + timer->limit;
}

/* Sleeps for a random time of up to `longest` nanoseconds, so that rivals fall out of step. Gives
 * false, at once, if the deadline on the monotonic clock has passed. */
bool back_off(int64_t deadline, int64_t longest);

#endif

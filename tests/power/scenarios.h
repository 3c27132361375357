/* What users do, through the public API, and what they may rely on afterwards. */
#ifndef IDMINT_TESTS_POWER_SCENARIOS_H
#define IDMINT_TESTS_POWER_SCENARIOS_H

#include <idmint.h>

/* What calls have told their callers so far. Every field is a word, so that it can be hashed. */
typedef struct {
    int64_t clock;                         /* in seconds */
    int64_t last_time, last_random;        /* of the last ID, in microseconds */
    int64_t was_reset;                     /* so the mark is not far ahead of the clock */
    int64_t claimed_until;                 /* a claim was given, and no release has begun */
    int64_t last_claimed_time;             /* of the last ID that was made under a claim */
    int64_t may_be_suspended, is_released; /* a release has begun, or is complete */
    int64_t has_pool, is_retired;
    uint64_t taken; /* a bit for each of the pool's first positions: issued or excluded */
    int64_t shown_count, shown[64]; /* what SQL has drawn */
} promises;

extern promises promised;

/* Called whenever a promise was added, and to report that one was broken. */
void note_promise(void);
_Noreturn void report_breach(const char *what);

typedef void action(void);

typedef struct {
    const char *name;
    enum { ROLLBACK, WAL, WAL_KEPT_OPEN } journal;
    action *use;   /* what any process may do next, whatever state it finds */
    action *check; /* the same after a boot, and a test of every promise */
    action *actions[12];
} scenario;

const scenario *find_scenario(const char *name);
/* Makes what the user would have made before. */
void prepare(const scenario *chosen, const char *root);
/* Runs actions, up to a NULL, as one process would. `before` is told of each. */
void run_process(const scenario *chosen, action *const *actions, void (*before)(action *next));

#endif

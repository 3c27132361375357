/* Runs a scenario again and again, with each of its allocations and file calls failing in turn. */
#ifndef IDMINT_TESTS_SWEEP_H
#define IDMINT_TESTS_SWEEP_H

#include "support/test.h"

typedef struct {
    const char *name;
    /* Each run starts with an empty current directory. */
    void (*prepare)(void);
    /* The only part in which calls fail. It passes &test_error. */
    idmint_status (*act)(void);
    /* Looks at what is left, and closes all. */
    void (*check)(idmint_status status);
} scenario;

/* The first problem and the failure that caused it, or "" if there is none. */
const char *sweep(const scenario *story);

/* These note a problem and go on, so that a test can show that a fault is caught. */
#define expect(condition) expect_that(condition, #condition)
#define expect_ok(call) expect_that((call) == IDMINT_OK, #call)
bool expect_that(bool holds, const char *what);

/* Notes a problem if this run has seen the value or ID before. */
void record_issued(const void *bytes, size_t size);

/* Runs each scenario as a test. Gives the program's exit status. */
int sweep_all(const scenario *stories, size_t count);

bool is_sanitized(void);

#endif

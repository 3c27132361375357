/* The store that --store names, and a pool in it. Each call reports a failure, and returns the exit
 * status. */
#ifndef IDMINT_CLI_STORE_H
#define IDMINT_CLI_STORE_H

#include "support/command.h"
#include "text/label.h"

/* --store and --time-limit. */
extern const struct poptOption store_options[];
extern char *store_text;
int read_time_limit(uint64_t *milliseconds);

/* --scope and --date. */
extern const struct poptOption scope_options[];
extern char *scope_text, *day_text;

/* Close it with idmint_store_close. */
int open_store(idmint_store **out);

typedef struct {
    idmint_store *store;
    idmint_pool *pool;  /* the scope that --scope and --date name, or else the pool */
    idmint_pool *whole; /* the pool, if that is a scope */
    idmint_date period;
} opened_pool;

/* A draw that leaves the pool low, or notices a setback, prints a warning. After a failure there is
 * nothing to close. */
int open_pool(opened_pool *out, const char *name);
/* The same, but with no --date, codes that print one are today's. */
int open_pool_today(opened_pool *out, const char *name);
/* Closes the pool and its store. `status` is the command's so far, and a failure in it stands. */
int close_pool(opened_pool *opened, int status);

#endif

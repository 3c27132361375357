/* A list of a pool's values, read whole from a file or standard input. */
#ifndef IDMINT_CLI_LISTS_VALUES_H
#define IDMINT_CLI_LISTS_VALUES_H

#include "support/command.h"

/* --force, --thousands, --column and the reader's options. */
extern const struct poptOption value_options[];
bool value_options_were_given(void);

typedef struct {
    int64_t *items;
    size_t count;
    struct {
        idmint_date *items;
        size_t count;
    } periods;        /* one for each value, if they are codes that print a date */
    uint64_t misfits; /* lines that were skipped as no codes of the format */
    bool stopped_at_misfit;
} listed_values;

typedef enum {
    LIST_TO_EXCLUDE,
    /* The same, but skips what never was a code, and restores a code's leading zeros. */
    LIST_SKIPS_MISFITS,
    LIST_WARY,   /* to release: what may be a total, a header or the stump of a value is a fault */
    LIST_FORCED, /* what --force makes of that */
} list_manner;

/* Reads numbers, or the pool's codes. `path` is NULL or "-" for standard input. Reports the first
 * fault and returns the exit status. `values` starts as zeros; free them either way. */
int read_values(const idmint_pool *pool, const char *path, list_manner manner,
                listed_values *values);

/* Adds one number or code from the command line. */
int value_argument(const idmint_pool *pool, const char *text, listed_values *values);
void free_values(listed_values *values);

#endif

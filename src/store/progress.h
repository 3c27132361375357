/* How far a pool is known to have come. A store that is behind this has been set back. */
#ifndef IDMINT_STORE_PROGRESS_H
#define IDMINT_STORE_PROGRESS_H

#include "store/runs.h"

enum { MOST_RECENT_RUNS = 1024 };

/* All zeros knows nothing. */
typedef struct {
    /* Each reservation is a step. Those past `committed` were in a transaction of the store's host,
     * which may have been rolled back. */
    uint64_t steps, committed;
    uint64_t setbacks; /* as of `committed` */
    run_list reached;  /* indices that are no longer fresh, sorted */

    /* The indices that were reserved again, as returned, deferred or released ones: their number,
     * what that number was after the latest that was not a returned one, and the latest of them in
     * the order of their taking. */
    uint64_t reused, last_resort;
    run_list recent;
} pool_progress;

/* Adds what `news` knows, in whichever order the two were made. After an error `known` is sound,
 * and has part of that. */
idmint_status progress_merge(pool_progress *known, const pool_progress *news, idmint_error *error);
/* Appends the indices that were reused after the first `reused`, as far as `recent` has them. */
idmint_status progress_reused_since(const pool_progress *known, uint64_t reused, run_list *out,
                                    idmint_error *error);
/* Leaves all zeros. */
void progress_free(pool_progress *progress);

#endif

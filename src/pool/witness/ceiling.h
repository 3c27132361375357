/* How far a pool can have come before a power cut.
 *
 * The SQLite extension gives a value before its transaction is on disk, and a witness is not synced
 * for each draw. So its file has a ceiling, which is synced before any draw passes it. The next
 * boot takes all below the ceiling as issued. */
#ifndef IDMINT_POOL_WITNESS_CEILING_H
#define IDMINT_POOL_WITNESS_CEILING_H

#include "store/progress.h"

/* Words, in the order that the file has them. One draw's needs have the same form. */
typedef struct {
    uint64_t boot, steps;
    /* One of these three at most. A witness knows no scope's indices, so there the steps count as
     * committed, and a store that lacks them has had a setback. */
    uint64_t committed;
    index_run fresh;
    uint64_t reused;
    uint64_t shape; /* changes with whatever else a power cut must not undo */
    uint64_t period, raises;
    /* Set after the sync of the file and of its directory, as the writer may be killed before. */
    uint64_t is_synced, has_lasting_name;
} witness_ceiling;

uint64_t ceiling_period(void);
bool ceiling_covers(const witness_ceiling *ceiling, const witness_ceiling *need);
/* Goes at most `room` past the need. */
void ceiling_raise(witness_ceiling *ceiling, const witness_ceiling *need, uint64_t room);
/* Adds to `seen` what may have been drawn under the ceiling of an earlier boot. `steps` are those
 * of its file, and `is_torn` says that the file's lists are lost. */
void ceiling_reach(witness_ceiling ceiling, uint64_t steps, bool is_torn, pool_progress *seen);

#endif

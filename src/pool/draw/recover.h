/* Bringing a pool up to date with its witness, and past a setback. The handle is locked. */
#ifndef IDMINT_POOL_DRAW_RECOVER_H
#define IDMINT_POOL_DRAW_RECOVER_H

#include "pool/draw/handle.h"

/* What pool_recover would do. It changes nothing, and `out` needs no freeing. */
idmint_status pool_look_back(idmint_pool *pool, recovery *out, idmint_error *error);
/* Does nothing to a pool that is in order, unless the setback is `declared`. */
idmint_status pool_recover(idmint_pool *pool, bool declared, idmint_error *error);
/* The same with no handle, where a failure is no reason to stop. */
void pool_try_recover(idmint_store *store, const char *name);

/* The last values of a pool that was set back may have been issued. So if it can grow, it does that
 * once half are gone. */
idmint_status pool_grow_early(idmint_pool *pool, const pool_record *record, uint64_t remaining,
                              idmint_error *error);

#endif

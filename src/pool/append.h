/* Adding a range to a pool, for growth and for extending. */
#ifndef IDMINT_POOL_APPEND_H
#define IDMINT_POOL_APPEND_H

#include "pool/record.h"

/* Sets `stale`, and changes nothing, if the pool has changed since `record` was loaded. */
idmint_status append_range(idmint_store *store, const pool_record *record,
                           const idmint_code_format *format, idmint_range range, bool *stale,
                           idmint_error *error);
/* Grows a pool that has room for `least` more values, unless it has changed since `record`. */
idmint_status append_growth(idmint_store *store, const pool_record *record,
                            const idmint_code_format *format, uint64_t least, idmint_error *error);

#endif

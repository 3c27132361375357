/* All of a pool, within a session. The contents are those of the pool or scope that the head stands
 * for. */
#ifndef IDMINT_STORE_LEDGER_IMAGE_H
#define IDMINT_STORE_LEDGER_IMAGE_H

#include "store/ledger/session.h"

/* Each fills something that is all zeros, and the caller frees it either way. */
idmint_status image_read(session *current, pool_image *image);
idmint_status contents_read(session *current, pool_contents *out);

/* Empties the head's five sets. */
idmint_status sets_discard(session *current);

#endif

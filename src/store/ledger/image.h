/* All of a pool, within a session. */
#ifndef IDMINT_STORE_LEDGER_IMAGE_H
#define IDMINT_STORE_LEDGER_IMAGE_H

#include "store/ledger/session.h"

/* Fills an image that is all zeros, and the caller frees it either way. */
idmint_status image_read(session *current, pool_image *image);

#endif

#ifndef IDMINT_POSTGRES_PERMUTE_H
#define IDMINT_POSTGRES_PERMUTE_H

#include "extension.h"

/* The value at an index of a range. */
int64 permute(const uint8 *key, int64 min, int64 max, int64 index, bool in_scope);

#endif

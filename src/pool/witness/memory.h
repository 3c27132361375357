/* The witnesses of stores that end with the process. They outlast handles, and serve all the
 * connections to a database in memory. */
#ifndef IDMINT_POOL_WITNESS_MEMORY_H
#define IDMINT_POOL_WITNESS_MEMORY_H

#include "pool/witness/file.h"

enum { MOST_WITNESSES = 1024 };

/* Afterwards `known` and the process each know what either did. */
void witness_memory_exchange(testimony known);

#endif

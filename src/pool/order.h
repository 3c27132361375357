/* A pool's order: which value stands at which index. One thread uses an order at a time. */
#ifndef IDMINT_POOL_ORDER_H
#define IDMINT_POOL_ORDER_H

#include "pool/record.h"

/* All zeros is an order that has not been loaded. */
typedef struct {
    pool_record record;
    scope_key scope;                                      /* set it before the first use */
    idmint_permutation *permutations[IDMINT_MOST_RANGES]; /* each opened at its first use */
} pool_order;

/* Takes a valid record in place of the one it has, which must be of the same pool. */
void order_set(pool_order *order, const pool_record *record);
/* Wipes the key, and leaves all zeros. */
void order_close(pool_order *order);

/* One range, and the index of its first value. */
typedef struct {
    size_t number;
    uint64_t start, size;
} order_part;

/* False if no range has it. */
bool part_with_value(const pool_record *record, int64_t value, order_part *out);

/* Replaces each index with its value. */
idmint_status order_values(pool_order *order, int64_t *items, size_t count, idmint_error *error);
/* The indices of values that all lie in one part. `out` may be the input array. */
idmint_status order_indices(pool_order *order, order_part part, const int64_t *values, size_t count,
                            uint64_t *out, idmint_error *error);

#endif

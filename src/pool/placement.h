/* Finding where a list of values stands in a pool's order. */
#ifndef IDMINT_POOL_PLACEMENT_H
#define IDMINT_POOL_PLACEMENT_H

#include "pool/order.h"

typedef struct {
    index_list indices; /* of the values that a range covers */
    value_list outside; /* the others */
    size_t repeated;    /* values that came before too, */
    int64_t repeat;     /* and one of them */
} placement;

/* The values come in any order. `progress` may be NULL. Free the placement even after an error. */
idmint_status place_values(pool_order *order, const int64_t *values, size_t count,
                           const idmint_exclude_options *progress, placement *out,
                           idmint_error *error);
void placement_free(placement *placed);

/* IDMINT_OUT_OF_RANGE past IDMINT_MOST_LISTED. */
idmint_status validate_list_length(size_t count, idmint_error *error);

#endif

/* Reserved indices, and how far they have been handed out. */
#ifndef IDMINT_POOL_DRAW_BLOCK_H
#define IDMINT_POOL_DRAW_BLOCK_H

#include "pool/order.h"

/* All zeros is an empty block. A copy is a second position in the same runs. */
typedef struct {
    run_list runs;
    size_t run;      /* the next index is in this run, */
    uint64_t offset; /* this far from its first */
    uint64_t left;
} index_block;

/* Takes over the runs, and starts at their beginning. */
index_block block_of(run_list runs);
void block_free(index_block *block);

/* In these, `count` is at most what is left. Only block_skip moves on. */
void block_skip(index_block *block, uint64_t count);
idmint_status block_values(const index_block *block, pool_order *order, int64_t *out, size_t count,
                           idmint_error *error);
/* Appends the next indices to `out`. */
idmint_status block_copy(const index_block *block, uint64_t count, run_list *out,
                         idmint_error *error);

/* Finds one of the indices among those that are left. */
bool block_holds_any(const index_block *block, const index_list *indices, uint64_t *found);

/* Returns what is left to the store. The block is freed even after an error, because the store may
 * have taken the indices all the same. */
idmint_status block_give_back(index_block *block, idmint_store *store, const pool_reference *pool,
                              block_ticket ticket, idmint_error *error);

#endif

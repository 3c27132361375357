#include "pool/draw/block.h"

#include "pool/call.h"

#include <stdlib.h>

index_block block_of(run_list runs)
{
    return (index_block){.runs = runs, .left = runs.total};
}

void block_free(index_block *block)
{
    runs_free(&block->runs);
    *block = (index_block){0};
}

/* Moves past up to `most` indices in a row, and gives them. */
static index_run take_run(index_block *block, uint64_t most)
{
    index_run whole = block->runs.items[block->run];
    index_run taken = {whole.first + block->offset, smaller(most, whole.count - block->offset)};
    block->left -= taken.count;
    block->offset += taken.count;
    if (block->offset == whole.count) {
        block->run++;
        block->offset = 0;
    }
    return taken;
}

void block_skip(index_block *block, uint64_t count)
{
    while (count > 0)
        count -= take_run(block, count).count;
}

idmint_status block_values(const index_block *block, pool_order *order, int64_t *out, size_t count,
                           idmint_error *error)
{
    /* Exclusions cut a block into short runs. Permuted together, they cost no more than one. */
    index_block ahead = *block;
    for (size_t done = 0; done < count;) {
        index_run run = take_run(&ahead, count - done);
        for (uint64_t i = 0; i < run.count; i++)
            out[done++] = (int64_t)(run.first + i);
    }
    return order_values(order, out, count, error);
}

idmint_status block_copy(const index_block *block, uint64_t count, run_list *out,
                         idmint_error *error)
{
    index_block ahead = *block;
    idmint_status status = IDMINT_OK;
    while (count > 0 && status == IDMINT_OK) {
        index_run run = take_run(&ahead, count);
        count -= run.count;
        status = runs_append(out, run.first, run.count, error);
    }
    return status;
}

static int compare_run_to_index(const void *sought, const void *item)
{
    const index_run *run = sought;
    uint64_t index = *(const uint64_t *)item;
    return index < run->first ? 1 : -(index - run->first >= run->count);
}

bool block_holds_any(const index_block *block, const index_list *indices, uint64_t *found)
{
    for (index_block ahead = *block; ahead.left > 0;) {
        index_run run = take_run(&ahead, ahead.left);
        const uint64_t *within =
            bsearch(&run, indices->items, indices->count, sizeof *within, compare_run_to_index);
        if (within) {
            *found = *within;
            return true;
        }
    }
    return false;
}

idmint_status block_give_back(index_block *block, idmint_store *store, const pool_reference *pool,
                              block_ticket ticket, idmint_error *error)
{
    run_list rest = {0};
    idmint_status status = block_copy(block, block->left, &rest, error);
    block_free(block);
    give_back_request terms = {&rest, ticket};
    if (status == IDMINT_OK && rest.total > 0)
        status = call_store(store, error, give_back, pool, &terms);
    else if (ticket)
        call_store(store, NULL, give_back, pool, &terms);
    runs_free(&rest);
    /* A pool that was dropped has no use for them. */
    return status == IDMINT_NOT_FOUND ? IDMINT_OK : status;
}

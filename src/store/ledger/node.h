/* The nodes of a set's tree.
 *
 * A leaf holds pairs: the distance to a run from the end of the one before, and its length less
 * one. A branch holds a link for each child. Runs that touch may lie in neighbouring leaves.
 */
#ifndef IDMINT_STORE_LEDGER_NODE_H
#define IDMINT_STORE_LEDGER_NODE_H

#include "store/ledger/set.h"

typedef struct {
    uint64_t page, lowest, total;
} node_link;

enum { LINK_WORDS = 3, RUN_WORDS = 2 };

typedef struct {
    union {
        uint64_t *words; /* for the reader to free */
        interval *runs;
        node_link *links;
    };
    size_t count;
} node;

/* IDMINT_DAMAGED unless the node holds what its link says, all within its share. A checksum shows
 * that a page is whole, but not that it agrees with the others. */
idmint_status node_read(session *current, node_link link, uint64_t height, interval share,
                        node *out);

static inline node_link root_of(const page_set *set)
{
    return (node_link){.page = set->page, .total = set->total};
}

/* The numbers that belong under one child of a branch, out of those that belong under the branch.
 */
static inline interval node_share(const node *branch, size_t child, interval whole)
{
    return (interval){child == 0 ? whole.first : branch->links[child].lowest,
                      child + 1 == branch->count ? whole.last
                                                 : branch->links[child + 1].lowest - 1};
}

/* Reads a list once, from front to back. */
typedef struct {
    interval_list list;
    size_t place;
} interval_reader;

/* The first part of the list that lies within the bounds, whose start must never move back. */
static inline bool reader_find(interval_reader *reader, interval bounds, interval *found)
{
    for (; reader->place < reader->list.count; reader->place++) {
        interval next = interval_at(&reader->list, reader->place);
        if (next.last >= bounds.first) {
            *found = (interval){larger(next.first, bounds.first), smaller(next.last, bounds.last)};
            return next.first <= bounds.last;
        }
    }
    return false;
}

/* The same, and then takes what was found off the bounds. Start with `more` set. */
static inline bool reader_take(interval_reader *reader, interval *bounds, bool *more,
                               interval *found)
{
    if (!*more || !reader_find(reader, *bounds, found))
        return false;
    *more = found->last < bounds->last;
    bounds->first = found->last + 1;
    return true;
}

#endif

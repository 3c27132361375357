/* A B-tree of pages, with an entry for each scope. Keys and values are lists of words. */
#ifndef IDMINT_STORE_LEDGER_SCOPE_TREE_H
#define IDMINT_STORE_LEDGER_SCOPE_TREE_H

#include "store/ledger/session.h"

typedef struct {
    const uint64_t *words;
    size_t count;
} word_span;

/* All zeros is empty. The owner frees `words`. */
typedef struct {
    uint64_t *words;
    size_t count, room;
} word_buffer;

typedef struct {
    word_span key, value;
    /* The values that the scope has used up. Each branch bounds the weights below it, so that heavy
     * entries are found without reading the others. */
    uint64_t weight;
} tree_entry;

enum { TALLEST_TREE = 32, LONGEST_KEY = IDMINT_SCOPE_SIZE + 1 };

/* The nodes from a leaf, at level 0, up to the root, and an entry's place in each. */
typedef struct {
    struct {
        uint64_t page, *words;
        size_t count, start, end;
    } levels[TALLEST_TREE];
    tree_entry found; /* all zeros if the key has no entry */
} tree_path;

/* Free the path even if this fails. */
idmint_status tree_find(session *current, word_span key, tree_path *out);
void tree_path_free(tree_path *path);
/* Puts an entry where tree_find looked for its key, or with NULL removes the one there. */
idmint_status tree_put(session *current, const tree_path *path, const tree_entry *entry);

/* It must not change the tree. */
typedef idmint_status tree_visitor(session *current, void *context, const tree_entry *entry,
                                   bool *stop);
/* Visits, in order, the entries above a key that weigh at least so much. */
idmint_status tree_visit(session *current, word_span after, uint64_t least_weight,
                         tree_visitor *visit, void *context);
/* Visits all entries, and leaves the tree empty. */
idmint_status tree_clear(session *current, tree_visitor *visit, void *context);

idmint_status words_add(word_buffer *buffer, word_span more, idmint_error *error);
idmint_status entries_add(word_buffer *entries, const tree_entry *entry, idmint_error *error);
/* Fills an empty tree with entries that were added in order. */
idmint_status tree_build(session *current, word_span entries);

#endif

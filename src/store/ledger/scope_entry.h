/* A scope as an entry of the tree. */
#ifndef IDMINT_STORE_LEDGER_SCOPE_ENTRY_H
#define IDMINT_STORE_LEDGER_SCOPE_ENTRY_H

#include "store/ledger/scope_tree.h"

/* What a scope has beside the figures and sets that it lends to the head. */
typedef struct {
    bool dropped;
    uint64_t moves;
    run_list waiting;
} scope_state;

/* A word for each byte of the text, a zero, and the period. None gives an empty key. */
word_span entry_key(const char *text, idmint_date period, uint64_t room[LONGEST_KEY]);
idmint_status entry_key_read(session *current, word_span words, scope_key *out);

/* Sets the head's figures and sets to a scope's. A value with no words is a new scope, of size 0.
 * The caller frees the waiting runs, even if this fails. */
idmint_status entry_read(session *current, word_span value, scope_state *out);
/* The entry for the head as it stands. Its value is in `room`, which the caller frees. */
idmint_status entry_make(session *current, word_span key, const scope_state *state,
                         word_buffer *room, tree_entry *out);
bool entry_is_dropped(const tree_entry *entry);

/* Gives the head back the figures of its pool, which has so many indices. */
void head_leave_scope(pool_head *head, uint64_t size);

#endif

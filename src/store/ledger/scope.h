/* Working on one scope. The head stands for it meanwhile, so that all the ledger's work on a pool
 * serves a scope unchanged. */
#ifndef IDMINT_STORE_LEDGER_SCOPE_H
#define IDMINT_STORE_LEDGER_SCOPE_H

#include "store/ledger/scope_entry.h"

/* Catches the scope up, runs the work, and writes the scope if the work has changed it. */
idmint_status within_scope(session *current, const scope_key *scope, session_work *work,
                           void *request);
/* For a head that stands for a scope. Only the moves that it has missed are read. */
idmint_status scope_catch_up(session *current, scope_state *state, const move_list *moves,
                             uint64_t pool_size);
/* The outside values that a range has come to cover. 0 outside a scope. */
idmint_status scope_count_unplaced(session *current, uint64_t *count);

/* The caller frees them, even if this fails. */
idmint_status moves_read(session *current, uint64_t pool_size, move_list *out);
idmint_status moves_write(session *current, const move_list *moves);
/* Records a setback, after `missed` ones that the store has lost. */
idmint_status moves_add(session *current, uint64_t missed, uint64_t chance);

#endif

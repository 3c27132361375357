/* Comparing a pool with its home and with a witness. */
#ifndef IDMINT_STORE_LEDGER_RECOVER_H
#define IDMINT_STORE_LEDGER_RECOVER_H

#include "store/ledger/session.h"

/* As session_run, for work that starts with `consult`. `witness` may be NULL in both. */
idmint_status run_witnessed(store_connection *connection, session_target target,
                            store_witness *witness, session_work *work, void *request,
                            progress_report *report, idmint_error *error);
const pool_progress *consult(session *current, store_witness *witness);

/* Whether the pool has moved, or lacks some of what was seen within the runs given. */
bool is_behind(const session *current, const fresh_runs *fresh, const pool_progress *seen);

/* Counts a step, records the home, and reports both. It leaves `reached` and `recent`. */
void take_step(session *current, progress_report *report);

/* Takes what was seen out of the pool, and out of `fresh`, which the caller writes. With `dry_run`
 * it only counts. */
idmint_status skip_seen(session *current, fresh_runs *fresh, const pool_progress *seen,
                        bool dry_run, recovery *counts);

#endif

/* A pool's fresh runs. The current one is in the head, and the waiting ones are in one page. */
#ifndef IDMINT_STORE_LEDGER_WAITING_H
#define IDMINT_STORE_LEDGER_WAITING_H

#include "store/ledger/session.h"

static inline index_run current_run(const pool_head *head)
{
    return (index_run){head->cursor, head->run_end - head->cursor};
}

/* Makes the run the head's current one. */
void enter_run(pool_head *head, index_run run);

/* The caller frees the waiting runs, even if this fails. */
idmint_status waiting_read(session *current, fresh_runs *out);
idmint_status waiting_write(session *current, const fresh_runs *fresh);

/* The indices that are not reached, excluded ones too, as fresh_indices gives them. */
idmint_status list_unreached(session *current, run_list *out);

#endif

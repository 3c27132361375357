/* Excluding, within a session. */
#ifndef IDMINT_STORE_LEDGER_EXCLUDE_H
#define IDMINT_STORE_LEDGER_EXCLUDE_H

#include "store/ledger/session.h"

/* `counts` starts as zeros. */
idmint_status exclude_listed(session *current, const exclusion *listed, exclusion_counts *counts);

#endif

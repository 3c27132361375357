/* A dry run for any store: the real exclusion, on a ledger that lives in memory. */
#ifndef IDMINT_STORE_LEDGER_TRIAL_H
#define IDMINT_STORE_LEDGER_TRIAL_H

#include "store/store.h"

idmint_status trial_exclude(const pool_image *image, const exclusion *request,
                            exclusion_counts *counts, idmint_error *error);

#endif

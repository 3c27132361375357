#include "claim/claimant.h"

idmint_status idmint_host_list(idmint_store *store, const idmint_claim_options *options,
                               void (*visit)(void *context, const idmint_claim_info *claim),
                               void *context, idmint_error *error)
{
    claimant self;
    idmint_status status = claimant_open(&self, store, options, error);
    if (status == IDMINT_OK)
        status = claimant_look(&self, error);
    if (status == IDMINT_OK) {
        claimant_recall(&self);
        for (size_t i = 0; i < self.entry_count; i++) {
            idmint_claim_info info = claimant_describe(&self, &self.entries[i]);
            visit(context, &info);
        }
    }
    claimant_close(&self);
    return status;
}

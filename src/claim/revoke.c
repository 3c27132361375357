/* Ending the claim of a host that is gone. Nobody can stop its generators or read its mark, so this
 * rests on the caller's word, and on clocks. */
#include "base/error.h"
#include "base/sized.h"
#include "claim/claimant.h"
#include "id/state/host.h"

/* More than a clock that is set to the wrong zone is off by. */
#define MARGIN_MICROSECONDS DAY_MICROSECONDS

typedef struct {
    uint64_t code;
    bool has_tried;
    claim_record entry;
} revoke_job;

static idmint_status try_revoke(claimant *self, void *context, bool *again, idmint_error *error)
{
    revoke_job *job = context;
    const claim_record *entry = claimant_entry(self, job->code);
    if (!entry) {
        idmint_claim_info info = claimant_describe(self, &(claim_record){.code = job->code});
        return fail(error, IDMINT_NOT_FOUND, "this store has no claim on host code %s",
                    info.host_code);
    }
    if (claimant_holds(self, entry))
        return fail(error, IDMINT_REFUSED,
                    "'%s' holds that claim itself; run 'idmint hosts release', which also stops "
                    "its generators",
                    self->directory.path);
    job->entry = *entry;
    int128 end = (int128)later_of(entry->from, self->now) + MARGIN_MICROSECONDS;
    if (entry->until <= end)
        return IDMINT_OK;
    if (job->has_tried)
        return fail(error, IDMINT_REFUSED,
                    "the claim was renewed just now, so its holder is not gone");
    job->has_tried = true;
    job->entry.until = (int64_t)end;
    return claimant_swap(self, &job->entry, again, error);
}

idmint_status idmint_host_revoke(idmint_store *store, const idmint_claim_options *options,
                                 const char *host_code, idmint_claim_info *out, idmint_error *error)
{
    if (!host_code)
        return fail(error, IDMINT_INVALID, "name the host code whose claim is to end");
    claimant self;
    revoke_job job = {0};
    idmint_status status = claimant_open(&self, store, options, error);
    if (status == IDMINT_OK)
        status = sized_validate(out, error);
    if (status == IDMINT_OK)
        status = host_of_code(self.layout, host_code, &job.code, error);
    if (status == IDMINT_OK)
        status = claimant_look(&self, error);
    if (status == IDMINT_OK) {
        claimant_recall(&self);
        status = claimant_repeat(&self, try_revoke, &job, error);
    }
    if (status == IDMINT_OK && out) {
        idmint_claim_info info = claimant_describe(&self, &job.entry);
        sized_write(out, &info, sizeof info);
    }
    claimant_close(&self);
    return status;
}

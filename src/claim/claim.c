/* Claiming and renewing. A code's next period starts where its last one ended, whatever any clock
 * says; clocks only guide the choice of a code. */
#include "base/error.h"
#include "base/random.h"
#include "base/sized.h"
#include "claim/claimant.h"
#include "id/state/host.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_MILLISECONDS (UINT64_C(36525) * 86400000)

typedef struct {
    uint64_t preferred;
    int64_t used_until;
    claim_record entry;
} claim_job;

/* A write that timed out and landed late can leave a holder with two. The one in use goes first. */
static bool find_own_entry(const claimant *self, claim_record *out)
{
    bool found = false;
    for (size_t i = 0; i < self->entry_count; i++) {
        const claim_record *entry = &self->entries[i];
        if (claimant_holds(self, entry) && (!found || entry->code == self->saved.code)) {
            *out = *entry;
            found = true;
        }
    }
    return found;
}

static const claim_record *first_to_end(const claimant *self)
{
    const claim_record *first = self->entries;
    for (size_t i = 1; i < self->entry_count; i++)
        if (self->entries[i].until < first->until)
            first = &self->entries[i];
    return first;
}

static idmint_status refuse_none_left(const claimant *self, int64_t first_end, idmint_error *error)
{
    if (first_end == FOR_GOOD)
        return fail(error, IDMINT_EXHAUSTED,
                    "all %" PRIu64 " host codes are claimed for good; release one, or use a layout "
                    "with a wider host field",
                    self->layout->host_values);
    return fail(error, IDMINT_EXHAUSTED,
                "all %" PRIu64 " host codes are claimed, and the first claim ends at %s; wait, "
                "release one, or use a layout with a wider host field",
                self->layout->host_values,
                instant_text_of(instant_of((int128)first_end * 1000)).text);
}

/* A code that expired within the last day is the last resort, since its holder may only be late.
 * Older ones go before new ones, so that passing hosts do not fill the store. */
static idmint_status choose_code(const claimant *self, uint64_t preferred, claim_record *out,
                                 idmint_error *error)
{
    *out = (claim_record){.code = preferred};
    if (!claimant_entry(self, preferred))
        return IDMINT_OK;
    const claim_record *oldest = first_to_end(self);
    uint64_t codes = self->layout->host_values;
    if (self->entry_count < codes && oldest->until > self->now - DAY_MICROSECONDS) {
        while (claimant_entry(self, out->code))
            out->code = (out->code + 1) % codes;
        return IDMINT_OK;
    }
    if (oldest->until > self->now)
        return refuse_none_left(self, oldest->until, error);
    *out = *oldest;
    out->from = oldest->until;
    return IDMINT_OK;
}

static int64_t period_end(const claimant *self, const claim_job *job)
{
    if (self->options.duration_milliseconds == 0)
        return FOR_GOOD;
    /* From where IDs are, which is ahead of a clock that was set back. */
    int64_t start = later_of(later_of(self->now, job->used_until), job->entry.from), end;
    if (__builtin_add_overflow(start, (int64_t)self->options.duration_milliseconds * 1000, &end))
        return FOR_GOOD;
    /* Generators may be using the saved period, even if this store has forgotten it. */
    if (self->saved.standing == CLAIM_HELD && self->saved.code == job->entry.code)
        end = later_of(end, self->saved.until);
    return later_of(end, job->entry.until);
}

static idmint_status try_claim(claimant *self, void *context, bool *again, idmint_error *error)
{
    claim_job *job = context;
    idmint_status status = IDMINT_OK;
    if (!find_own_entry(self, &job->entry))
        status = choose_code(self, job->preferred, &job->entry, error);
    if (status == IDMINT_OK)
        status = this_hostname(job->entry.hostname, error);
    if (status != IDMINT_OK)
        return status;
    memcpy(job->entry.holder, self->saved.holder, sizeof job->entry.holder);
    job->entry.until = period_end(self, job);
    /* Even with nothing to change: that defeats a release whose write is still on its way. */
    return claimant_swap(self, &job->entry, again, error);
}

/* The holder is on disk before the store hears of it, so a second try finds what the first got. */
static idmint_status become_holder(claimant *self, int64_t *used_until, idmint_error *error)
{
    if (self->saved.standing != CLAIM_NONE && self->saved.standing != CLAIM_COPIED)
        return fence_generators(&self->directory, used_until, error);
    saved_claim asked = {.standing =
                             self->saved.standing == CLAIM_NONE ? CLAIM_ASKED : CLAIM_SUSPENDED};
    idmint_status status = random_bytes(asked.holder, sizeof asked.holder, error);
    return status == IDMINT_OK ? claimant_save(self, &asked, used_until, error) : status;
}

static idmint_status claim(claimant *self, claim_job *job, idmint_error *error)
{
    if (self->options.duration_milliseconds > LONGEST_MILLISECONDS)
        return fail(error, IDMINT_INVALID, "a claim lasts at most 100 years, or else for good");
    idmint_status status = claimant_lock(self, error);
    job->preferred = self->saved.code;
    if (status == IDMINT_OK && self->saved.standing != CLAIM_HELD)
        status = host_of_name(self->layout, NULL, &job->preferred, error);
    if (status == IDMINT_OK)
        status = claimant_look(self, error);
    if (status == IDMINT_OK)
        status = become_holder(self, &job->used_until, error);
    if (status == IDMINT_OK)
        status = claimant_repeat(self, try_claim, job, error);
    if (status != IDMINT_OK)
        return status;

    saved_claim held = {.code = job->entry.code,
                        .from = job->entry.from,
                        .until = job->entry.until,
                        .standing = CLAIM_HELD};
    memcpy(held.holder, job->entry.holder, sizeof held.holder);
    return claimant_save(self, &held, &job->used_until, error);
}

idmint_status idmint_host_claim(idmint_store *store, const idmint_claim_options *options,
                                idmint_claim_info *out, idmint_error *error)
{
    claimant self;
    claim_job job = {0};
    idmint_status status = claimant_open(&self, store, options, error);
    if (status == IDMINT_OK)
        status = sized_validate(out, error);
    if (status == IDMINT_OK)
        status = claim(&self, &job, error);
    if (status == IDMINT_OK && out) {
        idmint_claim_info info = claimant_describe(&self, &job.entry);
        sized_write(out, &info, sizeof info);
    }
    claimant_close(&self);
    return status;
}

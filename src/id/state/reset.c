/* Resetting marks. A reset abandons the ticks between the clock and the mark, and must not lead
 * anyone straight back to them: neither generators whose claim starts among them, nor a code's next
 * holder. A mark does not say which claims it served, so every claim of the directory counts. */
#include "base/error.h"
#include "base/sized.h"
#include "id/state/choice.h"
#include "id/state/reach.h"

#include <string.h>

/* A burst or a new boot leaves less. Giving that up would hand out the same ticks again at once. */
enum { HARMLESS_LEAD_MICROSECONDS = 5000000 };

typedef struct {
    idmint_generator_options options;
    char only[STATE_NAME_SIZE]; /* empty for every mark */
    size_t count;
    int64_t refused_until; /* in microseconds; 0 unless a claim kept a mark from being reset */
} reset_job;

typedef struct {
    const mark_scale *scale;
    idmint_instant now;
    mark_file *old; /* NULL for a damaged mark */
    uint64_t fresh; /* where the new mark starts */
    int64_t refused_until, reach;
} restart_plan;

static bool may_have_been_used(const saved_claim *claim)
{
    return claim->standing == CLAIM_HELD || claim->standing == CLAIM_SUSPENDED;
}

/* Until the clock reaches a claim, IDs come from its first ticks, and would again after a reset. */
static idmint_status mind_claim(const state_directory *directory, const char *name, void *context,
                                idmint_error *error)
{
    restart_plan *plan = context;
    saved_claim claim;
    idmint_status status = claim_file_peek(directory, name, &claim, error);
    int128 safe_from = (int128)claim.from + HARMLESS_LEAD_MICROSECONDS;
    if (status != IDMINT_OK || !may_have_been_used(&claim) || claim.from == 0 ||
        nanoseconds_of(plan->now) >= safe_from * 1000)
        return status;
    if (plan->old) {
        if (plan->old->next > slot_from(plan->scale, (int128)claim.from * 1000) &&
            safe_from > plan->refused_until)
            plan->refused_until = safe_from < INT64_MAX ? (int64_t)safe_from : INT64_MAX;
        return IDMINT_OK;
    }
    /* A damaged mark does not say how far it came, so skip more than a burst could have used. */
    int64_t reach;
    status = reach_read(directory, name, &claim, &reach, error);
    uint64_t used =
        slot_from(plan->scale, (int128)(reach > claim.from ? reach : claim.from) * 1000);
    uint64_t past = slot_from(plan->scale, time_of_slot(plan->scale, used) +
                                               HARMLESS_LEAD_MICROSECONDS * INT64_C(1000));
    plan->fresh = past > plan->fresh ? past : plan->fresh;
    return status;
}

static idmint_status note_reach(const state_directory *directory, const char *name, void *context,
                                idmint_error *error)
{
    const restart_plan *plan = context;
    saved_claim claim;
    idmint_status status = claim_file_peek(directory, name, &claim, error);
    if (status != IDMINT_OK || !may_have_been_used(&claim))
        return status;
    return reach_raise(directory, name, &claim, plan->reach, error);
}

static idmint_status replace(const state_directory *directory, restart_plan *plan,
                             idmint_error *error)
{
    /* The ceiling, and before the mark goes: generators are still running, and power may fail. */
    mark_file *old = plan->old;
    plan->reach = microseconds_past(plan->scale, old ? old->wanted : plan->fresh);
    idmint_status status = for_each_name(directory, note_reach, plan, error);
    if (status == IDMINT_OK)
        status = mark_replace(directory, plan->scale, plan->fresh, error);
    /* Generators whose file is damaged find the new one within a second. */
    if (!old)
        return status;
    /* Even after a failure, which may have come once the new file had its name. */
    old->fence++;
    plan->reach = microseconds_past(plan->scale, old->next);
    return status == IDMINT_OK ? for_each_name(directory, note_reach, plan, error) : status;
}

static idmint_status restart(const state_directory *directory, const mark_scale *scale,
                             mark_file *old, reset_job *job, idmint_error *error)
{
    uint64_t next = old ? old->next : 0;
    idmint_instant now = read_clock(job->options.clock, job->options.clock_context);
    idmint_status status = require_clock(now, error);
    if (status != IDMINT_OK)
        return status;
    /* The next tick, for this one may have been used while the clock was still right. */
    restart_plan plan = {
        .scale = scale, .now = now, .old = old, .fresh = slot_from(scale, nanoseconds_of(now) + 1)};
    if (old && lead_microseconds(scale, next, now) <= HARMLESS_LEAD_MICROSECONDS)
        return IDMINT_OK;
    /* With a coarse unit, the lead may lie in that very tick. */
    if (old && next <= plan.fresh + scale->slots_per_tick.value)
        return IDMINT_OK;
    status = for_each_name(directory, mind_claim, &plan, error);
    if (plan.refused_until > job->refused_until)
        job->refused_until = plan.refused_until;
    if (status != IDMINT_OK || plan.refused_until)
        return status;
    status = replace(directory, &plan, error);
    job->count += status == IDMINT_OK;
    return status;
}

static idmint_status reset_mark(const state_directory *directory, const mark_scale *scale,
                                void *context, idmint_error *error)
{
    reset_job *job = context;
    if (*job->only && strcmp(job->only, scale->name) != 0)
        return IDMINT_OK;
    mark_handle mark;
    idmint_status status = mark_open(&mark, directory, scale, NULL, error);
    if (status == IDMINT_DAMAGED)
        return restart(directory, scale, NULL, job, error);
    if (status != IDMINT_OK)
        return status;
    status = restart(directory, scale, mark.file, job, error);
    mark_close(&mark);
    return status;
}

static idmint_status choose_marks(reset_job *job, state_directory *directory, idmint_error *error)
{
    idmint_layout *layout;
    idmint_status status = idmint_layout_open(&layout, job->options.layout, error);
    if (status != IDMINT_OK)
        return status;
    mark_scale scale = scale_of_layout(layout);
    if (job->options.layout)
        memcpy(job->only, scale.name, sizeof job->only);
    status = choose_directory(directory, job->options.state_directory, layout, false, error);
    idmint_layout_close(layout);
    return status;
}

idmint_status idmint_state_reset(const idmint_generator_options *options, size_t *reset,
                                 idmint_error *error)
{
    reset_job job = {0};
    state_directory directory;
    os_directory_lock lock;
    idmint_status status = sized_read(&job.options, sizeof job.options, options, error);
    if (status == IDMINT_OK)
        status = choose_marks(&job, &directory, error);
    if (status == IDMINT_OK)
        status = directory_lock(&directory, &lock, error);
    if (status == IDMINT_OK) {
        status = for_each_mark(&directory, reset_mark, &job, error);
        os_unlock_directory(&lock);
    }
    if (reset)
        *reset = job.count;
    if (status == IDMINT_OK && job.refused_until)
        return fail(error, IDMINT_REFUSED,
                    "a mark was not reset: its IDs lead the clock because the host claim in '%s' "
                    "starts ahead of it, and they would be made again; reset after %s, or first "
                    "run 'idmint hosts release'",
                    directory.path,
                    instant_text_of(instant_of((int128)job.refused_until * 1000)).text);
    return status;
}

#include "pool/witness/ceiling.h"

#include "base/minmax.h"
#include "os/os.h"

/* Each period starts with no room, and each raise within it gives four times as much. So a restart
 * costs a pool that is used slowly nothing, and a busy one has few syncs. */
enum { PERIOD_SECONDS = 4, MOST_ROOM_BITS = 14 };
/* With scopes, any room that is left at a restart costs a setback. */
enum { EXACT_COMMITS = 16 };

uint64_t ceiling_period(void)
{
    return (uint64_t)os_seconds() / PERIOD_SECONDS;
}

bool ceiling_covers(const witness_ceiling *ceiling, const witness_ceiling *need)
{
    return ceiling->is_synced && ceiling->period == need->period && ceiling->shape == need->shape &&
           ceiling->steps >= need->steps && ceiling->committed >= need->committed &&
           ceiling->reused >= need->reused &&
           (need->fresh.count == 0 || (ceiling->fresh.first <= need->fresh.first &&
                                       run_end(ceiling->fresh) >= run_end(need->fresh)));
}

void ceiling_raise(witness_ceiling *ceiling, const witness_ceiling *need, uint64_t room)
{
    uint64_t raises = ceiling->period == need->period ? ceiling->raises : 0;
    uint64_t bits = !need->committed         ? smaller(2 * raises, MOST_ROOM_BITS)
                    : raises < EXACT_COMMITS ? 0
                                             : MOST_ROOM_BITS;
    room = need->boot == OS_UNKNOWN_BOOT ? 0 : smaller(room, (UINT64_C(1) << bits) - 1);
    uint64_t has_lasting_name = ceiling->has_lasting_name;
    *ceiling = *need;
    ceiling->has_lasting_name = has_lasting_name;
    ceiling->raises = raises + 1;
    ceiling->steps += room;
    ceiling->committed += need->committed ? room : 0;
    ceiling->fresh.count += need->fresh.count ? room : 0;
    ceiling->reused += need->reused ? room : 0;
}

void ceiling_reach(witness_ceiling ceiling, uint64_t steps, bool is_torn, pool_progress *seen)
{
    /* With a step that was never committed, the skip passes for a rollback's, and is no setback. */
    steps = larger(ceiling.steps, steps + (ceiling.fresh.count || ceiling.reused));
    pool_progress reach = {
        .steps = steps,
        .committed = is_torn ? steps : ceiling.committed,
        .reached = {&ceiling.fresh, ceiling.fresh.count > 0, ceiling.fresh.count},
        .reused = ceiling.reused};
    progress_merge(seen, &reach, NULL);
}

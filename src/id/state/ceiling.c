/* Raising a mark's ceiling: the only time that making an ID waits for the disk. */
#include "base/error.h"
#include "base/paths.h"
#include "id/state/mark.h"

enum { CEILING_SECONDS_AHEAD = 3 };

/* The room to leave above `end`, which matters when the mark is ahead of the clock or the unit is
 * coarse. A new boot wastes it, so it is no more than this boot has used: otherwise containers with
 * different boot ids, opening the file in turns, would push the mark ever further. */
static uint64_t headroom(const mark_file *file, const mark_scale *scale, uint64_t end)
{
    uint64_t slots = scale->slots_per_tick.value;
    uint64_t ticks_a_second = divide(NANOSECONDS_PER_SECOND, scale->tick_nanoseconds);
    uint64_t most = ticks_a_second ? ticks_a_second * slots : slots / 64;
    uint64_t boot_slot = file->boot_slot;
    uint64_t used = end > boot_slot ? end - boot_slot : 0;
    return used < most ? used : most;
}

uint64_t mark_want_ceiling(const mark_handle *mark, const mark_scale *scale, idmint_instant now,
                           uint64_t end)
{
    idmint_instant until = {now.seconds + CEILING_SECONDS_AHEAD, now.nanoseconds};
    uint64_t by_clock = slot_of_clock(scale, until),
             by_use = end + headroom(mark->file, scale, end);
    uint64_t ceiling = by_clock > by_use ? by_clock : by_use;
    raise_to(&mark->file->wanted, ceiling);
    return ceiling;
}

idmint_status mark_sync_ceiling(const mark_handle *mark, const state_directory *directory,
                                const mark_scale *scale, uint64_t ceiling, idmint_error *error)
{
    mark_file *file = mark->file;
    state_path path = path_in(directory, scale->name);
    os_cause cause = os_flush(file, sizeof *file, path.text);
    if (cause != OS_OK)
        return fail_system(error, cause, "cannot sync the state file '%s'", path.text);
    idmint_status status = require_usable(file, path.text, error);
    /* Whoever made the file may not have synced its name yet. */
    if (status == IDMINT_OK && file->synced == 0)
        status = sync_directory(directory->path, error);
    if (status == IDMINT_OK)
        raise_to(&file->synced, ceiling);
    return status;
}

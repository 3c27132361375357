#include "pool/witness/file.h"

#include "base/bytes.h"
#include "store/ledger/session.h"

#include <stdlib.h>

/* The file is little-endian words: these, then two for each item of the three lists, and a
 * checksum. These have one of their own, and lie in one sector, which a power cut does not tear. */
enum {
    AT_MAGIC,
    AT_VERSION,
    AT_LINEAGE,
    AT_STEPS,
    AT_COMMITTED,
    AT_SETBACKS,
    AT_REUSED,
    AT_LAST_RESORT,
    AT_REACHED_COUNT,
    AT_RECENT_COUNT,
    AT_RANGE_COUNT,
    AT_CEILING,
    AT_CHECKSUM = AT_CEILING + sizeof(witness_ceiling) / sizeof(uint64_t),
    AT_LISTS,
};
enum { VERSION = 1, MOST_REACHED_RUNS = 1024 };
enum { MOST_ITEMS = MOST_REACHED_RUNS + MOST_RECENT_RUNS + IDMINT_MOST_RANGES };
#define MAGIC UINT64_C(0x0A7373656E746977) /* "witness\n" */

static void turn(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = little_endian64(words[i]);
}

/* Points a list at its words, and moves past them. False if a run is no pool's. */
static bool view_runs(uint64_t **words, size_t count, run_list *out)
{
    *out = (run_list){(index_run *)*words, count, 0};
    *words += 2 * count;
    for (size_t i = 0; i < count; i++) {
        index_run run = out->items[i];
        if (run.first > INT64_MAX || run.count > INT64_MAX - run.first ||
            run.count > INT64_MAX - out->total)
            return false;
        out->total += run.count;
    }
    return true;
}

/* False if they are torn or damaged. */
static bool merge_with_lists(uint64_t *words, size_t count, pool_progress found, testimony into)
{
    if (words[AT_REACHED_COUNT] > MOST_REACHED_RUNS || words[AT_RECENT_COUNT] > MOST_RECENT_RUNS ||
        words[AT_RANGE_COUNT] > IDMINT_MOST_RANGES)
        return false;
    size_t used =
        AT_LISTS + 2 * (words[AT_REACHED_COUNT] + words[AT_RECENT_COUNT] + words[AT_RANGE_COUNT]);
    uint64_t *next = words + AT_LISTS;
    if (used >= count || words[used] != checksum_of(0, words, used) ||
        !view_runs(&next, words[AT_REACHED_COUNT], &found.reached) ||
        !view_runs(&next, words[AT_RECENT_COUNT], &found.recent) ||
        found.recent.total > found.reused)
        return false;
    if (found.steps > into.seen->steps) {
        into.ranges->count = words[AT_RANGE_COUNT];
        memcpy(into.ranges->items, next, into.ranges->count * sizeof(idmint_range));
    }
    progress_merge(into.seen, &found, NULL);
    return true;
}

static void merge_words(uint64_t *words, size_t count, testimony into)
{
    if (count < AT_LISTS || words[AT_LINEAGE] != into.lineage ||
        words[AT_CHECKSUM] != checksum_of(0, words, AT_CHECKSUM))
        return;
    pool_progress found = {.steps = words[AT_STEPS],
                           .committed = words[AT_COMMITTED],
                           .setbacks = words[AT_SETBACKS],
                           .reused = words[AT_REUSED],
                           .last_resort = words[AT_LAST_RESORT]};
    witness_ceiling ceiling;
    memcpy(&ceiling, words + AT_CEILING, sizeof ceiling);
    if ((found.steps | found.reused | ceiling.steps | ceiling.reused) > INT64_MAX / 2 ||
        (ceiling.fresh.first | ceiling.fresh.count | run_end(ceiling.fresh)) > INT64_MAX)
        return;
    bool is_torn = !merge_with_lists(words, count, found, into);
    if (ceiling.boot == into.boot && into.boot != OS_UNKNOWN_BOOT) {
        *into.ceiling = ceiling;
        return;
    }
    if (is_torn)
        progress_merge(into.seen, &found, NULL);
    ceiling_reach(ceiling, found.steps, is_torn, into.seen);
}

bool witness_file_read(os_file file, testimony into)
{
    const size_t room = (AT_LISTS + 2 * MOST_ITEMS + 1) * sizeof(uint64_t);
    uint64_t *words = malloc(room);
    size_t size = 0;
    *into.ceiling = (witness_ceiling){.boot = into.boot};
    /* To write over a file that could not be read would lose what it knows. */
    bool may_write = words && os_read(file, words, room, &size, &(os_file_facts){0}) == OS_OK;
    size_t count = size / sizeof *words;
    turn(words, count);
    if (count > AT_VERSION && words[AT_MAGIC] == MAGIC) {
        /* A version that is far ahead is damage. */
        may_write = words[AT_VERSION] <= VERSION || words[AT_VERSION] > UINT8_MAX;
        if (words[AT_VERSION] == VERSION)
            merge_words(words, count, into);
    }
    free(words);
    return may_write;
}

static uint64_t *put_items(uint64_t *out, const void *items, size_t count)
{
    if (count > 0)
        memcpy(out, items, 2 * count * sizeof *out);
    return out + 2 * count;
}

void witness_file_write(os_file file, testimony from)
{
    const pool_progress *seen = from.seen;
    if (seen->reached.count > MOST_REACHED_RUNS)
        return;
    size_t used = AT_LISTS + 2 * (seen->reached.count + seen->recent.count + from.ranges->count);
    uint64_t *words = malloc((used + 1) * sizeof *words);
    if (!words)
        return;
    const uint64_t fixed[AT_LISTS] = {[AT_MAGIC] = MAGIC,
                                      [AT_VERSION] = VERSION,
                                      [AT_LINEAGE] = from.lineage,
                                      [AT_STEPS] = seen->steps,
                                      [AT_COMMITTED] = seen->committed,
                                      [AT_SETBACKS] = seen->setbacks,
                                      [AT_REUSED] = seen->reused,
                                      [AT_LAST_RESORT] = seen->last_resort,
                                      [AT_REACHED_COUNT] = seen->reached.count,
                                      [AT_RECENT_COUNT] = seen->recent.count,
                                      [AT_RANGE_COUNT] = from.ranges->count};
    memcpy(words, fixed, sizeof fixed);
    memcpy(words + AT_CEILING, from.ceiling, sizeof *from.ceiling);
    words[AT_CHECKSUM] = checksum_of(0, words, AT_CHECKSUM);
    uint64_t *next = put_items(words + AT_LISTS, seen->reached.items, seen->reached.count);
    next = put_items(next, seen->recent.items, seen->recent.count);
    put_items(next, from.ranges->items, from.ranges->count);
    words[used] = checksum_of(0, words, used);
    turn(words, used + 1);
    os_write(file, words, (used + 1) * sizeof *words);
    free(words);
}

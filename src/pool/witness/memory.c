#include "pool/witness/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t lineage;
    pool_progress seen;
    witnessed_ranges ranges;
} remembered;

static os_mutex lock;
static remembered *all[MOST_WITNESSES]; /* the latest to be used comes first */

static remembered *find(uint64_t lineage)
{
    size_t place = 0;
    while (place < MOST_WITNESSES - 1 && all[place] && all[place]->lineage != lineage)
        place++;
    remembered *found = all[place] ? all[place] : calloc(1, sizeof *found);
    if (!found)
        return NULL;
    if (found->lineage != lineage) {
        progress_free(&found->seen);
        *found = (remembered){.lineage = lineage};
    }
    for (; place > 0; place--)
        all[place] = all[place - 1];
    return all[0] = found;
}

static void pass_on(testimony from, testimony to)
{
    if (from.seen->steps > to.seen->steps) {
        to.ranges->count = from.ranges->count;
        memcpy(to.ranges->items, from.ranges->items, to.ranges->count * sizeof(idmint_range));
    }
    progress_merge(to.seen, from.seen, NULL);
}

void witness_memory_exchange(testimony known)
{
    /* A fork in the middle of a change leaves nothing that can be trusted. */
    if (!os_lock(&lock))
        memset((void *)all, 0, sizeof all);
    remembered *found = find(known.lineage);
    if (found) {
        testimony kept = {.seen = &found->seen, .ranges = &found->ranges};
        pass_on(kept, known);
        pass_on(known, kept);
    }
    os_unlock(&lock);
}

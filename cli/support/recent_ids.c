#include "support/recent_ids.h"

#include <stdlib.h>
#include <string.h>

enum { PLACE_BITS = 20, PLACES = 1 << PLACE_BITS, MOST_HELD = PLACES / 2 };

typedef struct {
    uint64_t tick, key_and_one; /* 0 for a free place */
} entry;

struct recent_ids {
    idmint_layout_info layout;
    uint64_t count;
    entry tables[2][PLACES]; /* when one is full, the other is emptied and takes over */
};

recent_ids *recent_ids_new(const idmint_layout *layout)
{
    recent_ids *recent = calloc(1, sizeof *recent);
    if (recent) {
        recent->layout = (idmint_layout_info)IDMINT_LAYOUT_INFO;
        idmint_layout_describe(layout, &recent->layout);
    }
    return recent;
}

/* Where the entry is, or the free place for it. */
static entry *place_in(entry *table, entry wanted)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t at = (wanted.tick * odd + wanted.key_and_one) * odd >> (64 - PLACE_BITS);
    while (table[at].key_and_one && memcmp(&table[at], &wanted, sizeof wanted) != 0)
        at = (at + 1) % PLACES;
    return &table[at];
}

bool recent_ids_add(recent_ids *recent, idmint_instant time, int64_t key)
{
    const idmint_layout_info *layout = &recent->layout;
    __extension__ __int128 elapsed = time.seconds - layout->epoch.seconds;
    elapsed = elapsed * 1000000000 + time.nanoseconds - layout->epoch.nanoseconds;
    entry id = {(uint64_t)(elapsed / layout->tick_nanoseconds), (uint64_t)key + 1};
    uint64_t current = recent->count / MOST_HELD % 2;
    entry *place = place_in(recent->tables[current], id), *older = recent->tables[!current];
    if (place->key_and_one || (recent->count >= MOST_HELD && place_in(older, id)->key_and_one))
        return false;
    *place = id;
    if (++recent->count % MOST_HELD == 0)
        memset(older, 0, sizeof recent->tables[0]);
    return true;
}

#include "support/recent_ids.h"

#include <string.h>

enum { PLACE_BITS = 20, PLACES = 1 << PLACE_BITS, MOST_HELD = PLACES / 2 };

typedef struct {
    uint64_t tick, key_and_one; /* 0 for a free place */
} entry;

/* When one table is full, the other is emptied and takes over. */
static entry tables[2][PLACES];
static uint64_t noted;

/* Where the entry is, or the free place for it. */
static entry *place_in(entry *table, entry wanted)
{
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t at = (wanted.tick * odd + wanted.key_and_one) * odd >> (64 - PLACE_BITS);
    while (table[at].key_and_one && memcmp(&table[at], &wanted, sizeof wanted) != 0)
        at = (at + 1) % PLACES;
    return &table[at];
}

bool note_new_id(const idmint_layout_info *layout, idmint_instant time, int64_t key)
{
    __extension__ __int128 elapsed = time.seconds - layout->epoch.seconds;
    elapsed = elapsed * 1000000000 + time.nanoseconds - layout->epoch.nanoseconds;
    entry id = {(uint64_t)(elapsed / layout->tick_nanoseconds), (uint64_t)key + 1};
    uint64_t current = noted / MOST_HELD % 2;
    entry *place = place_in(tables[current], id);
    if (place->key_and_one || (noted >= MOST_HELD && place_in(tables[!current], id)->key_and_one))
        return false;
    *place = id;
    if (++noted % MOST_HELD == 0)
        memset(tables[!current], 0, sizeof tables[0]);
    return true;
}

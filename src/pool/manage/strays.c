#include "pool/manage/strays.h"

#include "base/error.h"
#include "pool/order.h"

#include <math.h>
#include <stdlib.h>

/* Values whose closeness is less likely than this, by chance, came from the pool. */
static const double chance_limit = 0.001;

/* The last values stand apart if their mean gap is SPARSER times that of the NEIGHBOURS below. */
enum { SPARSER = 50, NEIGHBOURS = 16 };

/* The rank just after the first `count` values. */
static uint64_t after(const uint64_t *ranks, size_t count)
{
    return count > 0 ? ranks[count - 1] + 1 : 0;
}

/* The chance that `tail` values, thrown anywhere from `from` to `end`, all land before `past`. */
static double chance_of(size_t tail, uint64_t from, uint64_t past, uint64_t end)
{
    return pow((double)(past - from) / (double)(end + 1 - from), (double)tail);
}

static bool stands_apart(const uint64_t *ranks, size_t below, size_t tail, uint64_t past)
{
    size_t neighbours = smaller(below, NEIGHBOURS);
    uint64_t from = after(ranks, below), crowd = from - after(ranks, below - neighbours);
    return neighbours >= 2 &&
           (double)(past - from) / (double)tail > SPARSER * (double)crowd / (double)neighbours;
}

/* Little is at stake if the advance skips no more values than it is given, or a hundredth of the
 * rest of the range, or one block that a crash may have lost. */
static bool skips_little(size_t tail, uint64_t from, uint64_t past, uint64_t end)
{
    uint64_t skipped = past - from - tail, rest = end - from;
    return skipped <= tail || skipped <= rest / 100 || skipped <= smaller(rest / 16, 2 * from);
}

size_t count_strays(const uint64_t *ranks, size_t count, uint64_t cursor, uint64_t end)
{
    uint64_t past = after(ranks, count);
    if (past <= cursor)
        return 0;
    /* The tail takes in one more value at a time, from the last one down. */
    for (size_t tail = 1;; tail++) {
        size_t below = count - tail;
        uint64_t from = after(ranks, below);
        double chance = chance_of(tail, from, past, end);
        /* Each longer tail is one more try for chance, so it has a stricter limit. */
        if (chance <= chance_limit / (double)tail)
            return 0;
        if (from <= cursor || stands_apart(ranks, below, tail, past))
            return chance <= chance_limit || skips_little(tail, larger(from, cursor), past, end)
                       ? 0
                       : tail;
    }
}

/* Moves `below` up to the number of excluded indices below this one, so ask in ascending order. */
static uint64_t rank_of(const index_list *excluded, size_t *below, uint64_t index)
{
    while (*below < excluded->count && excluded->items[*below] < index)
        ++*below;
    return index - *below;
}

static uint64_t index_of(const index_list *excluded, uint64_t rank)
{
    for (size_t i = 0; i < excluded->count && excluded->items[i] <= rank; i++)
        rank++;
    return rank;
}

idmint_status find_strays(const pool_image *image, const index_list *listed,
                          idmint_exclude_report *report, idmint_error *error)
{
    const index_list *excluded = &image->excluded;
    uint64_t *ranks = calloc(listed->count + 1, sizeof *ranks);
    if (!ranks)
        return fail_memory(error);
    size_t count = 0;
    for (size_t i = 0, below = 0; i < listed->count; i++) {
        ranks[count] = rank_of(excluded, &below, listed->items[i]);
        count += below == excluded->count || excluded->items[below] != listed->items[i];
    }
    order_part part;
    if (count > 0 && part_with_index(&image->record, index_of(excluded, ranks[count - 1]), &part))
        report->strays = count_strays(ranks, count, rank_of(excluded, &(size_t){0}, image->cursor),
                                      rank_of(excluded, &(size_t){0}, part.start + part.size));
    for (size_t i = 0; i < smaller(report->strays, IDMINT_STRAYS_NAMED); i++)
        report->stray_values[i] = (int64_t)index_of(excluded, ranks[count - 1 - i]);
    free(ranks);
    return IDMINT_OK;
}

/* One view of the several kinds of ascending list, so that millions need not be copied. */
#ifndef IDMINT_STORE_LEDGER_INTERVALS_H
#define IDMINT_STORE_LEDGER_INTERVALS_H

#include "base/minmax.h"
#include "store/store.h"

/* Both ends are included, since a set of values may reach the very last number. */
typedef struct {
    uint64_t first, last;
} interval;

typedef struct {
    enum { INTERVALS_OF_INDICES, INTERVALS_OF_VALUES, INTERVALS_OF_RUNS, ONE_INTERVAL } kind;
    const void *items;
    size_t count;
    interval only;
} interval_list;

/* Signed values are kept as unsigned numbers in the same order. */
static inline uint64_t number_of_value(int64_t value)
{
    return (uint64_t)value ^ UINT64_C(1) << 63;
}

static inline int64_t value_of_number(uint64_t number)
{
    return (int64_t)(number ^ UINT64_C(1) << 63);
}

static inline interval_list intervals_of_indices(const index_list *indices)
{
    return (interval_list){
        .kind = INTERVALS_OF_INDICES, .items = indices->items, .count = indices->count};
}

static inline interval_list intervals_of_values(const value_list *values)
{
    return (interval_list){
        .kind = INTERVALS_OF_VALUES, .items = values->items, .count = values->count};
}

static inline interval_list intervals_of_runs(const run_list *runs)
{
    return (interval_list){.kind = INTERVALS_OF_RUNS, .items = runs->items, .count = runs->count};
}

static inline interval_list one_interval(uint64_t first, uint64_t last)
{
    return (interval_list){.kind = ONE_INTERVAL, .count = first <= last, .only = {first, last}};
}

static inline interval_list interval_of_range(idmint_range range)
{
    return one_interval(number_of_value(range.min), number_of_value(range.max));
}

static inline interval interval_at(const interval_list *list, size_t place)
{
    if (list->kind == ONE_INTERVAL)
        return list->only;
    if (list->kind == INTERVALS_OF_RUNS) {
        index_run run = ((const index_run *)list->items)[place];
        return (interval){run.first, run.first + run.count - 1};
    }
    uint64_t number = list->kind == INTERVALS_OF_INDICES
                          ? ((const uint64_t *)list->items)[place]
                          : number_of_value(((const int64_t *)list->items)[place]);
    return (interval){number, number};
}

static inline uint64_t interval_length(interval numbers)
{
    return numbers.last - numbers.first + 1;
}

#endif

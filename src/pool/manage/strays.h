/* Telling stray values from those that a pool issued, before an advance.
 *
 * An advance skips everything before the last listed value in the pool's order. The values that the
 * pool issued crowd together at the start of that order. A stray, such as a number that was typed
 * by hand, lies anywhere in it, and would take the advance along. docs/internals/formulas.md gives
 * the rule.
 */
#ifndef IDMINT_POOL_MANAGE_STRAYS_H
#define IDMINT_POOL_MANAGE_STRAYS_H

#include "store/store.h"

/* A rank is an index less the number of excluded indices below it. `ranks` ascend, and are those of
 * the listed values that are not excluded yet. `cursor` is the rank of the pool's cursor, and `end`
 * is one past the last rank of the range that holds the last value.
 *
 * Returns how many of the last values are strays: 0 if the advance may go ahead. */
size_t count_strays(const uint64_t *ranks, size_t count, uint64_t cursor, uint64_t end);

/* Sets the report's strays for an advance to `listed`, with indices in place of their values. */
idmint_status find_strays(const pool_image *image, const index_list *listed,
                          idmint_exclude_report *report, idmint_error *error);

#endif

/* Sets of numbers in pages. A call costs the length of its list, and the pages that it touches. */
#ifndef IDMINT_STORE_LEDGER_SET_H
#define IDMINT_STORE_LEDGER_SET_H

#include "store/ledger/intervals.h"
#include "store/ledger/session.h"

typedef idmint_status interval_visitor(void *context, interval members, bool *stop,
                                       idmint_error *error);

/* Visits, in order, the members that are also in the list. */
idmint_status set_visit(session *current, const page_set *set, interval_list within,
                        interval_visitor *visit, void *context);
idmint_status set_count(session *current, const page_set *set, interval_list within,
                        uint64_t *count);
/* Appends the lowest `most` of them to `out`. */
idmint_status set_gather(session *current, const page_set *set, interval_list within, uint64_t most,
                         run_list *out);
/* Replaces each rank with the member that has so many below it. The ranks ascend, and are less than
 * the set's total. */
idmint_status set_select(session *current, const page_set *set, index_list ranks);

idmint_status set_add(session *current, page_set *set, interval_list numbers);
idmint_status set_remove(session *current, page_set *set, interval_list numbers);
/* Moves the members that are also in the list to another set. */
idmint_status set_move(session *current, page_set *from, interval_list within, page_set *to);

#endif

/* Spans of time as SQL's idmint_between takes them. Both ends are rounded down to a tick, as in
 * idmint_bounds, but a span may also cross eras, reach past the layout's times, or be empty. */
#ifndef IDMINT_ID_FORMAT_SPAN_H
#define IDMINT_ID_FORMAT_SPAN_H

#include "id/format/layout.h"

typedef struct {
    idmint_instant from, to;
} time_span;

/* Whether the ID's time is in the span. Reads the ID as idmint_parse does. */
idmint_status span_holds(const idmint_layout *layout, time_span span, const char *text,
                         size_t length, bool *out, idmint_error *error);

/* Each ID of a span has least <= id <= greatest, and also id >= tail or id <= head. The second pair
 * serves a span that takes in the tail of one era and the head of the next. SQL has these numbers.
 */
typedef enum { SPAN_LEAST = 0, SPAN_GREATEST = 1, SPAN_TAIL = 2, SPAN_HEAD = 3 } span_side;

/* Text as long as an ID, and a NUL. IDs of other eras may lie within the bounds too. */
void span_bound(const idmint_layout *layout, time_span span, span_side side,
                char out[IDMINT_ID_SIZE]);

#endif

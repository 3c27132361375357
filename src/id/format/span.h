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

/* Text as long as an ID, and a NUL, such that least <= id <= greatest for each ID of the span. IDs
 * of other eras lie between them too. */
void span_least(const idmint_layout *layout, time_span span, char out[IDMINT_ID_SIZE]);
void span_greatest(const idmint_layout *layout, time_span span, char out[IDMINT_ID_SIZE]);

#endif

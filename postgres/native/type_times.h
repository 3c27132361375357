/* Keeping dates and times from being taken for IDs. As IDs they would sort before or after nearly
 * all real ones, so that `DELETE ... WHERE id >= '2026-12-20'` would empty the table. */
#ifndef IDMINT_POSTGRES_TYPE_TIMES_H
#define IDMINT_POSTGRES_TYPE_TIMES_H

#include "extension.h"

#define TIME_HINT                                                                                  \
    "To select by time, use idmint_between(id, from, to), or compare with idmint_floor(time)."

/* Whether the text is a date, a time of day or both, written with delimiters. */
bool is_written_time(const char *text, size_t length);

#endif

/* What makes a pool's record sound, and the figures that follow from it. */
#ifndef IDMINT_POOL_RECORD_H
#define IDMINT_POOL_RECORD_H

#include "base/minmax.h"
#include "store/store.h"

enum { PERMUTATION_VERSION = 1 };

/* IDMINT_INVALID unless this can name a pool. */
idmint_status validate_pool_name(const char *name, idmint_error *error);

/* IDMINT_INVALID unless this can name a scope. */
idmint_status validate_scope_text(const char *text, idmint_error *error);
/* `format` is NULL for a pool of numbers. */
bool format_is_dated(const idmint_code_format *format);

/* For a record from a store or a dump: IDMINT_TOO_NEW for a later permutation, and IDMINT_DAMAGED
 * unless the ranges are disjoint, and within the limits and the format. If the record has a format
 * and `*format` is NULL, this opens it, and the caller closes it even after an error. */
idmint_status validate_record(const pool_record *record, idmint_code_format **format,
                              idmint_error *error);

/* Whether each number of the range has a code. `format` is NULL for a pool of numbers. */
idmint_status validate_fits_format(const idmint_code_format *format, idmint_range range,
                                   idmint_error *error);

/* Whether the range can be appended to those of the record. */
idmint_status validate_new_range(const pool_record *record, const idmint_code_format *format,
                                 idmint_range range, idmint_error *error);

/* The word for it in a status. NULL for none. */
static inline const char *setback_cause_name(idmint_setback_cause cause)
{
    static const char *const names[] = {NULL, "moved", "witnessed", "restored", "declared"};
    return names[cause];
}

/* These take a valid record. */
uint64_t range_size(idmint_range range);
uint64_t record_size(const pool_record *record);
int64_t record_highest(const pool_record *record);
/* How many values growth can still add. */
uint64_t record_room(const pool_record *record);
bool record_is_low(const pool_record *record, uint64_t remaining);

#endif

/* The stored form of the type idmint. It is on users' disks, so it never changes. */
#ifndef IDMINT_POSTGRES_PACKED_ID_H
#define IDMINT_POSTGRES_PACKED_ID_H

#include "extension.h"

enum { HALF_LENGTH = 12, PACKED_LENGTH = 2 * HALF_LENGTH };

/* Each half is 12 digits in base 37: 0 past the end of the ID, and 1 to 36 for 0-9A-Z. So the
 * numbers compare as the text does in the C collation. A half is below 2^63, which leaves the top
 * bit to tell a later form by. As for uuid, rows spend no bytes on aligning it. */
typedef struct __attribute__((packed)) {
    uint64 high, low;
} packed_id;

static inline const packed_id *packed_id_of(Datum datum)
{
    return (const packed_id *)DatumGetPointer(datum);
}

/* Writes the characters, with no NUL, and gives their number. */
size_t unpack_id(const packed_id *id, char out[PACKED_LENGTH]);

#endif

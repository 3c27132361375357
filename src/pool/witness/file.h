/* A witness on disk.
 *
 * The file is read and written, not mapped: a mapped file that someone cuts short kills the
 * process. Nothing here reports a failure, since a witness is only a help. */
#ifndef IDMINT_POOL_WITNESS_FILE_H
#define IDMINT_POOL_WITNESS_FILE_H

#include "os/os.h"
#include "pool/witness/ceiling.h"

typedef struct {
    size_t count;
    idmint_range items[IDMINT_MOST_RANGES];
} witnessed_ranges;

/* What a file holds. The ranges are those that its indices refer to. */
typedef struct {
    uint64_t lineage;
    pool_progress *seen;
    witnessed_ranges *ranges;
    uint64_t boot;
    witness_ceiling *ceiling; /* reading leaves one of this boot */
} testimony;

/* Adds what the file knows of the lineage. False if it is from a later release, and is to be left
 * as it is. */
bool witness_file_read(os_file file, testimony into);
void witness_file_write(os_file file, testimony from);

#endif

/* Public structs that begin with their size, so that they can grow. */
#ifndef IDMINT_BASE_SIZED_H
#define IDMINT_BASE_SIZED_H

#include <idmint.h>

/* Copies a caller's options, which may be NULL, shorter or longer than ours. What the caller lacks
 * becomes zero; an option that this release does not know is an error if it is set. */
idmint_status sized_read(void *ours, size_t size, const void *theirs, idmint_error *error);

/* Whether a caller's struct, which may be NULL, has a size. Ask before changing anything. */
idmint_status sized_validate(const void *theirs, idmint_error *error);

/* Copies as much of a result as the caller's struct holds, and zeroes any rest of it. */
void sized_write(void *theirs, const void *ours, size_t size);

#endif

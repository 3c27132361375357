/* Standard output. Commands print with stdio or the calls here; a write that failed is reported
 * once, when the command has ended. */
#ifndef IDMINT_CLI_OUTPUT_H
#define IDMINT_CLI_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* Writes past stdio's buffer, and returns how many bytes left the process. Fewer than `size` means
 * that the output has failed. */
size_t output_write(const void *data, size_t size);

/* For output that holds a key or coming values: if it goes to a regular file, only the owner may
 * read that from now on. Returns the exit status. */
int output_make_private(void);

/* For long loops, which should stop once nobody gets their output. */
bool output_failed(void);

/* Prints an object as one line, and frees it. NULL counts as a failed write. */
void output_json(json_t *object);

/* Flushes, and returns the exit status of the process. */
int output_finish(int status);

#endif

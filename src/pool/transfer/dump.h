/* What writing and reading a dump share. The format is in docs/internals/formats.md. */
#ifndef IDMINT_POOL_TRANSFER_DUMP_H
#define IDMINT_POOL_TRANSFER_DUMP_H

#include "store/store.h"

#include <jansson.h>

#define DUMP_FORMAT "idmint pool"
enum { DUMP_VERSION = 3 };
enum { CHECKSUM_TEXT_SIZE = 65 };

/* Reads the JSON, and stops early at text that is too large or cannot be a dump. The caller
 * releases the document either way. */
idmint_status dump_load(idmint_read_function *read, void *context, json_t **document,
                        idmint_error *error);

/* Of a document without its name and checksum, whatever its spacing and the order of its keys. */
idmint_status dump_checksum(json_t *document, char out[CHECKSUM_TEXT_SIZE], idmint_error *error);

/* IDMINT_DAMAGED unless a pool could be in this state. The lists are known to ascend.
 * `format` is as for validate_record. */
idmint_status dump_validate_image(const pool_image *image, idmint_code_format **format,
                                  idmint_error *error);

#endif

/* Integers as they stand in users' files. */
#ifndef IDMINT_CLI_READER_INTEGER_H
#define IDMINT_CLI_READER_INTEGER_H

#include "reader/reader.h"

/* For reader_column.judge. */
appearance judge_integer(const char *text, size_t length, const void *context);

/* For reader_request.commas. */
comma_meaning commas_of(const char *thousands);

/* `thousands` is the sign between groups of three digits, or NULL if there are none. Gives NULL, or
 * what is wrong with the field and the way out, to follow its text in a message. */
const char *read_integer(const reader_field *typed, const char *thousands, int64_t *out);

#endif

/* Numbers of a list that are unlikely to be its values. */
#ifndef IDMINT_CLI_LISTS_SUSPECTS_H
#define IDMINT_CLI_LISTS_SUSPECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool first_may_be_header(const int64_t *values, size_t count);

/* Whether the long numbers have nothing but zeros after the 15 digits that a spreadsheet keeps. */
bool look_rounded(const int64_t *values, size_t count);

/* What else the last value could be, to follow it in a message; or NULL. */
const char *doubt_about_last(const int64_t *values, size_t count, bool lacks_line_end);

#endif

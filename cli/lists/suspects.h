/* Numbers of a list that are unlikely to be its values. */
#ifndef IDMINT_CLI_LISTS_SUSPECTS_H
#define IDMINT_CLI_LISTS_SUSPECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool first_may_be_header(const int64_t *values, size_t count);

/* The digits of a list after the 15 of each number that a spreadsheet keeps. */
typedef struct {
    uint64_t zeros;
    bool any_other;
} late_digits;
void note_late_digits(late_digits *seen, int64_t number);
bool look_rounded(late_digits seen);

/* What else the last value could be, to follow it in a message; or NULL. */
const char *doubt_about_last(const int64_t *values, size_t count, bool lacks_line_end);

#endif

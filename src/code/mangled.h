/* Telling a code that was typed from one that a program took for a number or a date.
 * docs/internals/mangled-codes.md has the rules. */
#ifndef IDMINT_CODE_MANGLED_H
#define IDMINT_CODE_MANGLED_H

#include "code/format.h"

enum { FLOAT_DIGITS = 15 }; /* that floating point and spreadsheets keep */

/* The text in upper-case ASCII, with a space for each character that no number or date has, and
 * its ends trimmed. It is empty if the text is far longer than any code. */
typedef struct {
    char text[2 * IDMINT_CODE_SIZE];
} outline;
outline outline_of(const char *text, size_t length);

/* The length of the outline without a point and zeros at its end. */
size_t before_zero_fraction(const char *plain);

/* Whether it is digits, perhaps with a point and zeros, that stand for no other digits. */
bool is_sure_integer(const idmint_code_format *format, const char *plain);

/* For an outline whose letters and digits make `code`: what else it looks like, or NULL. */
const char *other_meaning(const idmint_code_format *format, const char *plain, const char *code);

/* For an outline that is no code: what a program may have made of one to give it, or NULL. */
const char *lost_form(const idmint_code_format *format, const char *plain);

#endif

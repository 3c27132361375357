/* Finding the characters of an ID or a code in text that was typed or pasted. */
#ifndef IDMINT_TEXT_CHARACTERS_H
#define IDMINT_TEXT_CHARACTERS_H

#include "base/bytes.h"

#include <idmint.h>

enum { MOST_TYPED = 64, NOT_A_DIGIT = 0xFF };

typedef struct {
    const char *alphabet;
    const uint8_t *digit_of; /* for each ASCII character, its place in that or NOT_A_DIGIT */
} spelling;

/* An ASCII digit or letter in upper case, whatever the locale, and 0 for any other character. */
static inline char capital_of(uint32_t character)
{
    bool is_digit = character <= 'z' && is_letter_or_digit((char)character);
    return (char)(is_digit ? upper_case((char)character) : 0);
}

/* Drops what parsing ignores and the first `skipped` letters and digits. Puts the others after the
 * `count` in `out`, as `digits` spells them; NULL takes all of 0-9A-Z. `count` can pass MOST_TYPED,
 * but no more than that is written. `refusal` is IDMINT_BAD_ID or IDMINT_BAD_CODE. */
idmint_status typed_characters(idmint_status refusal, const spelling *digits, const char *text,
                               size_t length, size_t skipped, char out[MOST_TYPED], size_t *count,
                               idmint_error *error);

#endif

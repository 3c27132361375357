/* The literal text before an ID. Like the rest, it is read without regard to case or delimiters. */
#ifndef IDMINT_ID_FORMAT_PREFIX_H
#define IDMINT_ID_FORMAT_PREFIX_H

#include "base/bytes.h"
#include "id/format/layout.h"

/* An ASCII digit or letter in upper case, whatever the locale, and 0 for any other character. */
static inline char capital_of(uint32_t character)
{
    bool is_digit = character <= 'z' && is_letter_or_digit((char)character);
    return (char)(is_digit ? upper_case((char)character) : 0);
}

/* For a message that counts the characters of a body. */
static inline const char *after_prefix(const idmint_layout *layout)
{
    return layout->time_at ? " after the prefix" : "";
}

/* Gives a layout its prefix, or none if `text` is empty. */
idmint_status prefix_set(idmint_layout *layout, const char *text, idmint_error *error);

/* IDMINT_BAD_ID if the text has no prefix or another one. The layout must have one. */
idmint_status prefix_require(const idmint_layout *layout, const char *text, size_t length,
                             idmint_error *error);

#endif

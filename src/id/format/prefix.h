/* The literal text before an ID. Like the rest, it is read without regard to case or delimiters. */
#ifndef IDMINT_ID_FORMAT_PREFIX_H
#define IDMINT_ID_FORMAT_PREFIX_H

#include "id/format/layout.h"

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

/* An SQL value as the text that the library's reader of codes takes. */
#ifndef IDMINT_SQLITE_CODE_TEXT_H
#define IDMINT_SQLITE_CODE_TEXT_H

#include "extension.h"

typedef struct {
    const char *text;
    char digits[24]; /* holds the text of a number */
} code_text;

idmint_status code_text_of(const idmint_code_format *format, sqlite3_value *value, code_text *out,
                           idmint_error *error);

#endif

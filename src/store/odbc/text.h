/* Text that grows: a statement or a connection string. Both hold secrets, so it is wiped. */
#ifndef IDMINT_STORE_ODBC_TEXT_H
#define IDMINT_STORE_ODBC_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is empty. After memory has run short it is `spoilt`, and adding does nothing. */
typedef struct {
    char *bytes;
    size_t length, room;
    bool spoilt;
} growing_text;

void text_add(growing_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(growing_text *text, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));
void text_add_hexadecimal(growing_text *text, const void *bytes, size_t size);
void text_free(growing_text *text);

#endif

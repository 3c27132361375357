#include "store/odbc/text.h"

#include "base/bytes.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

void text_free(growing_text *text)
{
    if (text->bytes)
        os_wipe(text->bytes, text->length);
    free(text->bytes);
    *text = (growing_text){0};
}

/* Gives the place for `length` more bytes and a NUL, or NULL. */
static char *lengthen(growing_text *text, size_t length)
{
    size_t old = text->length, needed = old + length + 1;
    if (!text->spoilt && needed > text->room) {
        char *bytes = malloc(2 * needed);
        if (bytes && old > 0)
            memcpy(bytes, text->bytes, old);
        text_free(text);
        *text = (growing_text){bytes, old, 2 * needed, !bytes};
    }
    if (text->spoilt)
        return NULL;
    text->length += length;
    return text->bytes + old;
}

void text_add_list(growing_text *text, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    size_t length = (size_t)vsnprintf(NULL, 0, format, values);
    char *place = lengthen(text, length);
    if (place)
        vsnprintf(place, length + 1, format, again);
    va_end(again);
}

void text_add(growing_text *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    text_add_list(text, format, values);
    va_end(values);
}

void text_add_hexadecimal(growing_text *text, const void *bytes, size_t size)
{
    char *place = lengthen(text, 2 * size);
    if (place)
        put_hexadecimal(place, bytes, size);
}

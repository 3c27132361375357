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

static int value_of_digit(char digit)
{
    int letter = digit | 0x20;
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool read_hexadecimal(const char *digits, void *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        int high = value_of_digit(digits[2 * i]);
        int low = high < 0 ? -1 : value_of_digit(digits[2 * i + 1]);
        if (low < 0)
            return false;
        ((uint8_t *)out)[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

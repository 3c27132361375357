/* Byte order, and what ISO C leaves out for text or leaves to the locale. */
#ifndef IDMINT_BASE_BYTES_H
#define IDMINT_BASE_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

/* Each of these three converts in either direction. */
static inline uint32_t big_endian32(uint32_t word)
{
    return IS_LITTLE_ENDIAN ? __builtin_bswap32(word) : word;
}

static inline uint64_t big_endian64(uint64_t word)
{
    return IS_LITTLE_ENDIAN ? __builtin_bswap64(word) : word;
}

static inline uint64_t little_endian64(uint64_t word)
{
    return IS_LITTLE_ENDIAN ? word : __builtin_bswap64(word);
}

/* Each of these two returns the end of the copy, which for a text is its NUL. */
static inline char *put_bytes(void *out, const void *bytes, size_t size)
{
    return (char *)memcpy(out, bytes, size) + size;
}

static inline char *put_text(char *out, const char *text)
{
    return put_bytes(out, text, strlen(text) + 1) - 1;
}

/* Writes two lower-case digits for each byte, and a NUL. */
static inline void put_hexadecimal(char *out, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++)
        out[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 ? 0 : 4)) & 15];
    out[2 * size] = '\0';
}

static inline char upper_case(char character)
{
    return (char)(character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character);
}

static inline char lower_case(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

/* Gives -1 for any other character than a hexadecimal digit of either case. */
static inline int hexadecimal_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return lower_case(digit) >= 'a' && lower_case(digit) <= 'f' ? lower_case(digit) - 'a' + 10 : -1;
}

/* Reads `2 * size` digits, and stops at the first character that is none. */
static inline bool read_hexadecimal(const char *digits, void *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        int high = hexadecimal_value(digits[2 * i]);
        int low = high < 0 ? -1 : hexadecimal_value(digits[2 * i + 1]);
        if (low < 0)
            return false;
        ((uint8_t *)out)[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

static inline bool is_letter_or_digit(char character)
{
    return (character >= '0' && character <= '9') || upper_case(character) != lower_case(character);
}

/* The length of a text, but at most `most`. */
static inline size_t text_length(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

/* Ends a text at its first separator and returns it. `rest` moves past that, or becomes NULL. */
static inline char *cut_field(char **rest, char separator)
{
    char *field = *rest, *end = field ? strchr(field, separator) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return field;
}

#endif

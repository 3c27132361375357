/* Decoding typed text. It is all inline, so that the command can use it too. */
#ifndef IDMINT_TEXT_UTF8_H
#define IDMINT_TEXT_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum { NOT_UTF8 = 0x110000 };

/* Takes the character at `at`, and gives a full-width one as its ASCII form. Nothing that parsing
 * accepts has over three bytes, so a longer one is NOT_UTF8, byte by byte. */
static inline uint32_t next_character(const char *text, size_t length, size_t *at)
{
    uint8_t first = (uint8_t)text[(*at)++];
    if (first < 0x80)
        return first;
    size_t more = first >= 0xE0 ? 2 : 1;
    if (first < 0xC2 || first > 0xEF || length - *at < more)
        return NOT_UTF8;
    uint32_t character = first & (0x3FU >> more);
    for (size_t i = 0; i < more; i++) {
        uint8_t next = (uint8_t)text[*at + i];
        if ((next & 0xC0) != 0x80)
            return NOT_UTF8;
        character = character << 6 | (next & 0x3F);
    }
    if (more == 2 && character < 0x800)
        return NOT_UTF8;
    *at += more;
    /* Keyboards for Chinese and Japanese type ASCII in these wider forms. */
    return character >= 0xFF01 && character <= 0xFF5E ? character - 0xFF01 + '!' : character;
}

#endif

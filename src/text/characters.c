/* Finding the characters of an ID or a code in text that was typed or pasted. */
#include "base/error.h"
#include "id/format/prefix.h"
#include "id/format/text.h"

#include <stdio.h>

enum { MOST_WRAPPERS = 4, NOT_UTF8 = 0x110000 };

/* Nothing that parsing accepts has over three bytes. */
uint32_t next_character(const char *text, size_t length, size_t *at)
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

static bool is_ignored(uint32_t character)
{
    static const uint16_t ranges[][2] = {
        /* Delimiters */
        {'-', '/'},
        {':', ':'},
        {'_', '_'},
        /* White space, and spaces that do not break or have no width */
        {' ', ' '},
        {'\t', '\r'},
        {0x85, 0x85},
        {0xA0, 0xA0},
        {0x2000, 0x200B},
        {0x2028, 0x2029},
        {0x202F, 0x202F},
        {0x205F, 0x2060},
        {0x3000, 0x3000},
        {0xFEFF, 0xFEFF},
        /* Dashes */
        {0xAD, 0xAD},
        {0x2010, 0x2015},
        {0x2212, 0x2212},
        {0x2E3A, 0x2E3B},
        {0xFE58, 0xFE58},
        {0xFE63, 0xFE63},
        /* The long vowel mark, which a Japanese keyboard types for the dash's key */
        {0x30FC, 0x30FC}};
    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++)
        if (character >= ranges[i][0] && character <= ranges[i][1])
            return true;
    return false;
}

/* What closes a brace or a quote, or 0 for any other character. */
static uint32_t closer_of(uint32_t character)
{
    static const uint16_t pairs[][2] = {{'{', '}'},       {'"', '"'},       {'\'', '\''},
                                        {'`', '`'},       {0x2018, 0x2019}, {0x201C, 0x201D},
                                        {0x201E, 0x201C}, {0xAB, 0xBB}};
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++)
        if (character == pairs[i][0])
            return pairs[i][1];
    return 0;
}

/* As the alphabet spells it, or 0 if it is no digit. */
static char spelling_of(const idmint_layout *layout, uint32_t character)
{
    if (!layout || character > 'z')
        return capital_of(character);
    uint8_t digit = layout->digit_of[character];
    return (char)(digit == NOT_A_DIGIT ? 0 : layout->alphabet[digit]);
}

static const char *noun_for(idmint_status refusal)
{
    return refusal == IDMINT_BAD_CODE ? "a code" : "an ID";
}

static idmint_status refuse_character(idmint_status refusal, excerpt text, uint32_t character,
                                      uint8_t first_byte, size_t position, const char *why,
                                      idmint_error *error)
{
    char name[24];
    if (character > ' ' && character <= '~')
        snprintf(name, sizeof name, "'%c'", (char)character);
    else if (character >= 0x80 && character != NOT_UTF8)
        snprintf(name, sizeof name, "U+%04X", character);
    else
        snprintf(name, sizeof name, "the byte 0x%02X", first_byte);
    return fail(error, refusal, "'%s' is not %s: %s at position %zu %s", text.text,
                noun_for(refusal), name, position, why);
}

/* Passes over `skipped` letters and digits, and puts the others after the `count` in `out`. */
static idmint_status gather(idmint_status refusal, const idmint_layout *layout, const char *text,
                            size_t length, size_t skipped, char out[LONGEST_ID], size_t *count,
                            idmint_error *error)
{
    uint32_t closers[MOST_WRAPPERS];
    size_t open = 0, found = *count;
    bool started = false, ended = false;
    for (size_t at = 0, position = 1; at < length; position++) {
        uint8_t first_byte = (uint8_t)text[at];
        uint32_t character = next_character(text, length, &at);
        char spelt = spelling_of(skipped ? NULL : layout, character);
        started |= spelt != 0;
        if (spelt && !ended && skipped) {
            skipped--;
        } else if (spelt && !ended) {
            if (found < LONGEST_ID)
                out[found] = spelt;
            found++;
        } else if (is_ignored(character)) {
            continue;
        } else if (open && character == closers[open - 1]) {
            open--;
            ended = true;
        } else if (!started && !ended && open < MOST_WRAPPERS && closer_of(character)) {
            closers[open++] = closer_of(character);
        } else {
            return refuse_character(
                refusal, excerpt_of(text, length), character, first_byte, position,
                spelt ? "follows the closing quote or brace" : "is not in the alphabet", error);
        }
    }
    if (open)
        return fail(error, refusal, "'%s' is not %s: a quote or brace is not closed",
                    excerpt_of(text, length).text, noun_for(refusal));
    *count = found;
    return IDMINT_OK;
}

idmint_status typed_characters(idmint_status refusal, const idmint_layout *layout, const char *text,
                               size_t length, char out[LONGEST_ID], size_t *count,
                               idmint_error *error)
{
    *count = 0;
    return gather(refusal, layout, text, length, 0, out, count, error);
}

static idmint_status gather_with_prefix(const idmint_layout *layout, const idmint_layout *spelling,
                                        const char *text, size_t length, char out[LONGEST_ID],
                                        size_t *count, idmint_error *error)
{
    if (!layout || layout->time_at == 0)
        return typed_characters(IDMINT_BAD_ID, spelling, text, length, out, count, error);
    idmint_status status = prefix_require(layout, text, length, error);
    if (status != IDMINT_OK)
        return status;
    *count = layout->time_at;
    memcpy(out, layout->prefix, *count);
    return gather(IDMINT_BAD_ID, spelling, text, length, strlen(layout->prefix_letters), out, count,
                  error);
}

idmint_status id_characters(const idmint_layout *layout, const char *text, size_t length,
                            char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    return gather_with_prefix(layout, layout, text, length, out, count, error);
}

idmint_status heard_characters(const idmint_layout *layout, const char *text, size_t length,
                               char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    return gather_with_prefix(layout, NULL, text, length, out, count, error);
}

#include "text/characters.h"

#include "base/error.h"
#include "text/utf8.h"

#include <stdio.h>

enum { MOST_WRAPPERS = 4 };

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
static char spelling_of(const spelling *digits, uint32_t character)
{
    if (!digits || character > 'z')
        return capital_of(character);
    uint8_t digit = digits->digit_of[character];
    return (char)(digit == NOT_A_DIGIT ? 0 : digits->alphabet[digit]);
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

idmint_status typed_characters(idmint_status refusal, const spelling *digits, const char *text,
                               size_t length, size_t skipped, char out[MOST_TYPED], size_t *count,
                               idmint_error *error)
{
    uint32_t closers[MOST_WRAPPERS];
    size_t open = 0, found = *count;
    bool started = false, ended = false;
    for (size_t at = 0, position = 1; at < length; position++) {
        uint8_t first_byte = (uint8_t)text[at];
        uint32_t character = next_character(text, length, &at);
        char spelt = spelling_of(skipped ? NULL : digits, character);
        started |= spelt != 0;
        if (spelt && !ended && skipped) {
            skipped--;
        } else if (spelt && !ended) {
            if (found < MOST_TYPED)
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

#include "reader/integer.h"

#include "reader/fields.h"

#include <string.h>

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(char character)
{
    return (character & 0x80) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

appearance judge_integer(const char *text, size_t length, const void *context)
{
    (void)context;
    size_t digits = 0, letters = 0;
    for (size_t i = 0; i < length; i++) {
        digits += is_digit(text[i]);
        letters += is_letter(text[i]);
    }
    bool is_one_word = !memchr(text, ' ', length);
    /* "#REF!" and "######" are what a spreadsheet leaves where a number was. */
    if (is_one_word && length > 1 && text[0] == '#' && (!letters || text[1] < 'a'))
        return LOOKS_LIKE_VALUE;
    if (!digits)
        return LOOKS_LIKE_LABEL;
    bool is_mistyped = is_digit(text[0]) || (digits >= letters && (is_one_word || letters < 4));
    return is_mistyped ? LOOKS_LIKE_VALUE : LOOKS_DOUBTFUL;
}

comma_meaning commas_of(const char *thousands)
{
    if (!thousands)
        return COMMAS_IN_DOUBT;
    return *thousands == ',' ? COMMAS_GROUP_DIGITS : COMMAS_SEPARATE;
}

static const char *diagnose(const reader_field *field)
{
    const char *text = field->text + (*field->text == '-' || *field->text == '+');
    const char *rest = text + strspn(text, "0123456789.,");
    if (rest > text && (*rest == 'e' || *rest == 'E') && rest[1] && strchr("+-0123456789", rest[1]))
        return "is in scientific notation, which may have lost digits; export the column as whole "
               "numbers or as text";
    if (strchr(text, '|'))
        return "is not one number; export one column, or CSV (psql --csv)";
    if (is_digit(*text) && strspn(text, "0123456789.,' \xC2\xA0\xE2\x80\xAF") == strlen(text) &&
        strlen(field->text) == field->length)
        return "could be a fraction, several numbers, or one with its digits in groups; for "
               "groups of three, give their sign, as in --thousands ,";
    return "is not a whole number; mend or remove the line (at the top of a file, --skip leaves "
           "out lines)";
}

/* The length of the sign if it stands here before three digits, or else 0. */
static size_t group_sign_at(const char *text, const char *thousands)
{
    size_t size = strncmp(text, thousands, strlen(thousands)) == 0 ? strlen(thousands) : 0;
    /* Spreadsheets write a no-break space where people see a space. */
    if (!size && *thousands == ' ')
        size = strncmp(text, "\xC2\xA0", 2) == 0       ? 2
               : strncmp(text, "\xE2\x80\xAF", 3) == 0 ? 3
                                                       : 0;
    return size && strspn(text + size, "0123456789") == 3 ? size : 0;
}

/* A column with NULLs often passes through floating point, which adds ".0". Three zeros are left
 * out: in "12.000" they may be a group. */
static bool is_zero_fraction(const char *text, const char *end)
{
    size_t zeros = *text == '.' ? strspn(text + 1, "0") : 0;
    return zeros && zeros != 3 && text + 1 + zeros == end;
}

const char *read_integer(const reader_field *typed, const char *thousands, int64_t *out)
{
    char room[NARROWED_SIZE];
    const reader_field plain = narrowed(typed, room), *field = &plain;
    const char *end = field->text + field->length;
    bool is_negative = *field->text == '-', overflows = false;
    const char *first = field->text + (is_negative || *field->text == '+'), *next = first;
    if (!is_digit(*next))
        return diagnose(field);
    bool may_group = thousands && *first != '0' && strspn(first, "0123456789") <= 3;
    uint64_t size = 0;
    for (size_t sign = 1; sign; next += sign) {
        for (; is_digit(*next); next++) {
            overflows |= size > UINT64_MAX / 10 - 1;
            size = size * 10 + (uint64_t)(*next - '0');
        }
        sign = may_group ? group_sign_at(next, thousands) : 0;
    }
    if (next < end && !is_zero_fraction(next, end))
        return diagnose(field);
    if (overflows || size > (uint64_t)INT64_MAX + is_negative)
        return "does not fit in a signed 64-bit integer";
    if (next < end && size >= UINT64_C(1) << 53)
        return "may have been rounded as floating point; export the column as whole numbers";
    *out = (int64_t)(is_negative ? -size : size);
    return NULL;
}

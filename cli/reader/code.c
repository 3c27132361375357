#include "reader/code.h"

#include "reader/fields.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

code_column code_column_of(const idmint_code_format *format)
{
    code_column column = {.format = format, .info = IDMINT_CODE_FORMAT_INFO};
    idmint_code_format_describe(format, &column.info);
    text_is_secret = column.info.random_places > 0;
    return column;
}

static bool is_as_printed(const code_column *column, const char *text, size_t length)
{
    char code[IDMINT_CODE_SIZE];
    return idmint_code_normalize(column->format, text, length, code, sizeof code, NULL) ==
               IDMINT_OK &&
           strcmp(code, text) == 0;
}

bool is_column_name(const code_column *column, const char *text, size_t length)
{
    static const char *const words[] = {
        "barcode", "booking", "card",      "code",    "column", "coupon", "customer",
        "data",    "gift",    "id",        "invoice", "item",   "key",    "link",
        "name",    "no",      "nr",        "null",    "num",    "number", "order",
        "pin",     "promo",   "reference", "ref",     "serial", "sku",    "slug",
        "text",    "ticket",  "token",     "value",   "voucher"};
    const char *pattern = column->info.text;
    /* Every code of such a format ends in a word. */
    if (isalpha((unsigned char)pattern[strcspn(pattern, ",") - 1]) ||
        count_where(isdigit, text, length))
        return false;
    while (length && !isalpha((unsigned char)text[length - 1]))
        length--;
    size_t start = length;
    while (start && isalpha((unsigned char)text[start - 1]))
        start--;
    size_t size = length - start - (length > start && toupper(text[length - 1]) == 'S');
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i]) == size && strncasecmp(text + start, words[i], size) == 0)
            return true;
    return false;
}

/* Where the text goes on after the fixed letters and digits that start each code; 0 without them.
 */
static size_t after_prefix(const char *pattern, const char *text, size_t length)
{
    size_t at = 0;
    for (; !strchr("#*?{", *pattern); pattern++) {
        if (!isalnum((unsigned char)*pattern))
            continue;
        while (at < length && !isalnum((unsigned char)text[at]))
            at++;
        if (at == length || toupper((unsigned char)text[at++]) != toupper(*pattern))
            return 0;
    }
    return at;
}

/* The letters that no place can hold: in most formats, the vowels. */
static size_t count_foreign(const code_column *column, const char *text, size_t length)
{
    const char *alphabet = strpbrk(column->info.text, "*?") ? column->info.alphabet : "";
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        int one = (unsigned char)text[i];
        /* In UTF-8, C2 and E2 start spaces, dashes and quotes. */
        count += isalpha(one) ? !strchr(alphabet, toupper(one)) && !strchr(alphabet, tolower(one))
                              : one > 0xC2 && one != 0xE2;
    }
    return count;
}

static int is_vowel(int character)
{
    return character && strchr("AEIOU", toupper(character));
}

static appearance judge_misfit(const code_column *column, const char *text, size_t length)
{
    if (is_column_name(column, text, length))
        return LOOKS_LIKE_LABEL;
    size_t start = after_prefix(column->info.text, text, length), places = column->info.places;
    size_t count = count_where(isalnum, text, length), digits = count_where(isdigit, text, length);
    size_t foreign = count_foreign(column, text + start, length - start);
    bool is_near = count + 1 >= places && count <= places + 1;
    if (is_near && foreign < 2 && count > foreign)
        return LOOKS_LIKE_VALUE;
    bool has_prefix = start && (is_near || !isalnum((unsigned char)text[start]));
    if (has_prefix || digits > !is_near)
        return LOOKS_DOUBTFUL;
    bool is_wordy = foreign * 4 >= count ||
                    (count > places + 1 && count_where(is_vowel, text, length) * 4 >= count);
    return is_wordy ? LOOKS_LIKE_LABEL : LOOKS_DOUBTFUL;
}

appearance judge_code(const char *text, size_t length, const void *context)
{
    const code_column *column = context;
    int64_t value;
    idmint_recovery found;
    if (idmint_code_recover(column->format, text, length, &value, &found, NULL) != IDMINT_OK)
        return length > 1 || *text != '#' ? LOOKS_LIKE_VALUE : LOOKS_LIKE_LABEL;
    if (found == IDMINT_RECOVERY_MISFIT)
        return judge_misfit(column, text, length);
    return column->skips_names && is_column_name(column, text, length) &&
                   !is_as_printed(column, text, length)
               ? LOOKS_LIKE_LABEL
               : LOOKS_LIKE_VALUE;
}

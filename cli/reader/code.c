#include "reader/code.h"

#include "reader/fields.h"
#include "reader/integer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

code_column code_column_of(const idmint_code_format *format)
{
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    size_t pattern = strcspn(info.text, ",");
    bool is_numeric = strspn(info.text, "#0123456789 -") == pattern ||
                      (strspn(info.text, "#*?0123456789 -") == pattern &&
                       !count_where(isalpha, info.alphabet, strlen(info.alphabet)));
    return (code_column){format, info.places, is_numeric};
}

appearance judge_code(const char *text, size_t length, const void *context)
{
    const code_column *column = context;
    int64_t value;
    if (idmint_code_read(column->format, text, length, &value, NULL) == IDMINT_OK)
        return LOOKS_LIKE_VALUE;
    if (column->is_numeric)
        return judge_integer(text, length, NULL);
    /* A header is words: it has vowels, and seldom two digits. */
    size_t places = count_where(isalnum, text, length), digits = count_where(isdigit, text, length);
    bool is_near_miss = places + 1 >= column->places && places <= column->places + 1;
    if (!is_near_miss)
        return digits < 2 ? LOOKS_LIKE_LABEL : LOOKS_DOUBTFUL;
    bool ends_in_a_word = length >= 4 && strpbrk(text + length - 4, "aeiouAEIOU");
    return digits == 0 && ends_in_a_word ? LOOKS_LIKE_LABEL : LOOKS_DOUBTFUL;
}

static code_verdict read_as_number(const code_column *column, const reader_field *field,
                                   int64_t number, int64_t *out, idmint_error *problem)
{
    size_t digits = count_where(isdigit, field->text, field->length);
    const char *point = strrchr(field->text, '.');
    if (point && strlen(point + 1) != 3)
        digits -= strlen(point + 1);
    char code[IDMINT_CODE_SIZE];
    int length = snprintf(code, sizeof code, "%0*" PRId64, (int)column->places, number);
    if (digits > column->places ||
        idmint_code_read(column->format, code, (size_t)length, out, NULL) != IDMINT_OK) {
        int64_t ignored;
        idmint_code_read(column->format, field->text,
                         point ? (size_t)(point - field->text) : field->length, &ignored, problem);
        return FIELD_IS_MISFIT;
    }
    if (digits == column->places)
        return FIELD_IS_CODE;
    snprintf(problem->message, sizeof problem->message,
             "'%s' has %zu digits and a code has %zu, so it may be %s without its leading zeros",
             shown(field->text, field->length).text, digits, column->places, code);
    return FIELD_LACKS_ZEROS;
}

/* 1234.56 has the digits of a code, but is likelier an amount. Three decimals may be a group. */
static bool is_fraction(const char *text)
{
    const char *point = text + strspn(text, "0123456789");
    size_t decimals = *point == '.' ? strspn(point + 1, "0123456789") : 0;
    return decimals && decimals != 3 && !point[1 + decimals];
}

code_verdict read_code(const code_column *column, const reader_field *field, const char *thousands,
                       int64_t *out, idmint_error *problem)
{
    const char *text = field->text, *as_number = NULL;
    if (column->is_numeric && isdigit((unsigned char)*text)) {
        int64_t number;
        as_number = read_integer(field, thousands, &number);
        if (!as_number)
            return read_as_number(column, field, number, out, problem);
    }
    if (idmint_code_read(column->format, text, field->length, out, problem) == IDMINT_OK &&
        !(as_number && is_fraction(text)))
        return FIELD_IS_CODE;
    if (!as_number || strspn(text, "0123456789.,'eE+") < field->length || !strpbrk(text, ".,'+"))
        return FIELD_IS_MISFIT;
    snprintf(problem->message, sizeof problem->message, "'%s' %s", shown(text, field->length).text,
             as_number);
    return FIELD_IS_MANGLED;
}

/* From a code, as someone typed it or a program saved it, to its number. */
#include "base/bytes.h"
#include "base/error.h"
#include "code/date.h"
#include "code/mangled.h"
#include "text/characters.h"
#include "text/room.h"

#include <stdio.h>

_Static_assert((int)MOST_PLACES == (int)MOST_TYPED, "typed_characters fills a code's places");

typedef struct {
    const idmint_code_format *format;
    const char *text;
    size_t length;
    char code[IDMINT_CODE_SIZE]; /* as it is printed */
    int64_t number;
    idmint_date period;
} reading;

typedef struct {
    char text[sizeof(excerpt) + 2];
} mention;

/* A slip in a secret code is nearly the code, and messages end up in logs. */
static mention mention_of(const reading *from, const char *text, size_t length, const char *secret)
{
    mention out;
    if (from->format->random_count)
        put_text(out.text, secret);
    else
        snprintf(out.text, sizeof out.text, "'%s'", excerpt_of(text, length).text);
    return out;
}

#define fail_text(from, words, ...)                                                                \
    (error ? fail(error, IDMINT_BAD_CODE, "%s " words,                                             \
                  mention_of(from, (from)->text, (from)->length, "the text").text,                 \
                  (from)->format->text, __VA_ARGS__)                                               \
           : IDMINT_BAD_CODE)
#define fail_code(from, why, ...)                                                                  \
    fail_text(from, "is not a code of the format '%s': " why, __VA_ARGS__)

/* `typed` has a letter or digit for each place. */
static idmint_status read_places(reading *into, const char *typed, idmint_error *error)
{
    const idmint_code_format *format = into->format;
    char *code = into->code;
    memcpy(code, format->model, format->length + 1);
    uint64_t value = 0;
    for (uint32_t i = 0; i < format->place_count; i++) {
        const code_place *place = &format->places[i];
        if (place->kind == PLACE_FIXED) {
            if (typed[i] != upper_case(code[place->at]))
                return fail_code(into, "it has %s at character %u, where the format has '%c'",
                                 mention_of(into, typed + i, 1, "a slip").text, i + 1,
                                 code[place->at]);
            continue;
        }
        uint8_t index = place->symbols->index_of[(uint8_t)typed[i]];
        if (index == NOT_A_SYMBOL)
            return fail_code(into, "it has %s at character %u, which takes one of %s",
                             mention_of(into, typed + i, 1, "a slip").text, i + 1,
                             place->symbols->printed);
        code[place->at] = place->symbols->printed[index];
        if (place->kind == PLACE_VALUE)
            value = value * place->symbols->size + index;
    }
    const check_machine *check = &format->check;
    if (memcmp(code + format->length - check->width, check->ending[check_state(check, code)],
               check->width) != 0)
        return fail_code(into, "%s",
                         "its check does not match, so a character is wrong or two are swapped");
    if (format->date_count && !code_shown_period(format, code, &into->period))
        return fail_code(into, "%s", "its date does not exist");
    into->number = (int64_t)value;
    return IDMINT_OK;
}

/* Reads the digits of a whole number, with the leading zeros that make as many as the format has.
 * Too many give no message. */
static idmint_status read_padded(reading *into, const char *plain, idmint_error *error)
{
    char typed[MOST_PLACES];
    const char *first = plain + strspn(plain, "0");
    size_t count = strcspn(first, "."), places = into->format->place_count;
    if (count > places)
        return IDMINT_BAD_CODE;
    memset(typed, '0', places);
    memcpy(typed + places - count, first, count);
    return read_places(into, typed, error);
}

/* For the end of a message. */
static const char *hint_of_zeros(reading *from, const char *plain)
{
    bool is_short = is_sure_integer(from->format, plain) &&
                    strcspn(plain, ".") < from->format->place_count &&
                    read_padded(from, plain, NULL) == IDMINT_OK;
    return is_short ? "; it may be a code without its leading zeros" : "";
}

static idmint_status read_wrong_length(reading *into, size_t count, idmint_error *error)
{
    const idmint_code_format *format = into->format;
    outline plain = outline_of(into->text, into->length);
    if (is_sure_integer(format, plain.text) && strcspn(plain.text, ".") == format->place_count)
        return read_padded(into, plain.text, error);
    return fail_code(into, "it has %zu letters and digits, and the format has %u%s", count,
                     format->place_count, hint_of_zeros(into, plain.text));
}

/* Keeps only the place from typed_characters' message, which starts with a quotation. */
static idmint_status refuse_secret(const reading *from, idmint_error *error)
{
    idmint_error quoting = *error;
    const char *place = strstr(strrchr(quoting.message, '\''), "at position");
    return place ? fail_code(from, "the character %s", place)
                 : fail_code(from, "%s", "a quote or brace is not closed");
}

static idmint_status read_code(reading *into, const idmint_code_format *format, const char *text,
                               size_t length, idmint_error *error)
{
    *into = (reading){.format = format, .text = text, .length = length};
    char typed[MOST_PLACES];
    size_t count = 0;
    idmint_status status =
        typed_characters(IDMINT_BAD_CODE, NULL, text, length, 0, typed, &count, error);
    if (status != IDMINT_OK)
        return error && format->random_count ? refuse_secret(into, error) : status;
    if (count != format->place_count)
        return read_wrong_length(into, count, error);
    status = read_places(into, typed, error);
    if (status != IDMINT_OK || length == count ||
        (length == format->length && memcmp(text, into->code, length) == 0))
        return status;
    outline plain = outline_of(text, length);
    const char *meaning = other_meaning(format, plain.text, into->code);
    return meaning ? fail_code(into, "it looks like %s%s", meaning, hint_of_zeros(into, plain.text))
                   : IDMINT_OK;
}

idmint_status idmint_code_read(const idmint_code_format *format, const char *text, size_t length,
                               int64_t *out, idmint_error *error)
{
    idmint_date period;
    return idmint_code_read_dated(format, text, length, out, &period, error);
}

idmint_status idmint_code_read_dated(const idmint_code_format *format, const char *text,
                                     size_t length, int64_t *out, idmint_date *period,
                                     idmint_error *error)
{
    reading read;
    idmint_status status = read_code(&read, format, text, length, error);
    if (status == IDMINT_OK) {
        *out = read.number;
        *period = read.period;
    }
    return status;
}

idmint_status idmint_code_normalize(const idmint_code_format *format, const char *text,
                                    size_t length, char *out, size_t size, idmint_error *error)
{
    reading read;
    idmint_status status = require_room(size, format->length, error);
    if (status == IDMINT_OK)
        status = read_code(&read, format, text, length, error);
    if (status == IDMINT_OK)
        memcpy(out, read.code, format->length + 1);
    return status;
}

/* Whether the letters and digits at the start of an outline make a code. */
static bool holds_code(reading *into, const char *plain, size_t length)
{
    outline typed;
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (is_letter_or_digit(plain[i]))
            typed.text[count++] = plain[i];
    return count == into->format->place_count && read_places(into, typed.text, NULL) == IDMINT_OK;
}

/* For text that read_code refused. Gives what it looks like, if it may have been a code. */
static const char *recover(reading *into, idmint_recovery *found)
{
    const idmint_code_format *format = into->format;
    outline whole = outline_of(into->text, into->length);
    const char *plain = whole.text, *form = lost_form(format, plain);
    if (form)
        return form;
    size_t end = before_zero_fraction(plain), size = end - strspn(plain, "0");
    bool is_number = is_sure_integer(format, plain);
    bool is_padded =
        is_number && end != format->place_count && read_padded(into, plain, NULL) == IDMINT_OK;
    *found = is_padded ? IDMINT_RECOVERY_PADDED : IDMINT_RECOVERY_MISFIT;
    if (is_padded)
        return NULL;
    if (is_number && size > FLOAT_DIGITS && size <= format->place_count && plain[end - 1] == '0')
        return "a number that was rounded";
    return holds_code(into, plain, end) || holds_code(into, plain, strlen(plain))
               ? "one with a sign, a fraction or a stray character"
               : NULL;
}

idmint_status idmint_code_recover_dated(const idmint_code_format *format, const char *text,
                                        size_t length, int64_t *out, idmint_date *period,
                                        idmint_recovery *found, idmint_error *error)
{
    reading read;
    idmint_recovery recovery = IDMINT_RECOVERY_WHOLE;
    const char *form = read_code(&read, format, text, length, NULL) == IDMINT_OK
                           ? NULL
                           : recover(&read, &recovery);
    if (form)
        return fail_text(&read,
                         "may have been a code of the format '%s', but it looks like %s; mend it, "
                         "or export the codes as text",
                         form);
    *found = recovery;
    if (recovery != IDMINT_RECOVERY_MISFIT) {
        *out = read.number;
        *period = read.period;
    }
    return IDMINT_OK;
}

idmint_status idmint_code_recover(const idmint_code_format *format, const char *text, size_t length,
                                  int64_t *out, idmint_recovery *found, idmint_error *error)
{
    idmint_date period;
    return idmint_code_recover_dated(format, text, length, out, &period, found, error);
}

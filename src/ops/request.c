/* Not Jansson, which leaves copies of keys in freed memory, and refuses a path that is not UTF-8.
 */
#include "ops/request.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* ---- JSON ---- */

typedef struct {
    char *text;
    size_t length;
    bool is_string, has_half_character;
} token;

static bool take(char **at, char wanted)
{
    *at += strspn(*at, " \t\r\n");
    bool found = **at == wanted;
    *at += found && wanted;
    return found;
}

/* The number in \uXXXX, or -1. */
static long unit_at(const char *at)
{
    char digits[5] = "";
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    strncpy(digits, at + 2, 4);
    return strspn(digits, DIGITS "abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

/* As UTF-8, which is never longer than the escape. */
static bool take_unicode(char **at, token *out)
{
    long code = unit_at(*at);
    if (code < 0)
        return false;
    *at += 6;
    long low = code >> 10 == 0xD800 >> 10 ? unit_at(*at) : 0;
    if (low >= 0xDC00 && low <= 0xDFFF) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        *at += 6;
    }
    out->has_half_character |= code >= 0xD800 && code <= 0xDFFF;
    static const long leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out->text[out->length++] = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        out->text[out->length++] = (char)(0x80 | (code >> 6 * more & 0x3F));
    return true;
}

static bool take_string(char **at, token *out)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (!take(at, '"'))
        return false;
    *out = (token){.text = *at, .is_string = true};
    while (**at != '"') {
        const char *escape = **at == '\\' && (*at)[1] ? strchr(escapes, (*at)[1]) : NULL;
        if (escape) {
            out->text[out->length++] = meanings[escape - escapes];
            *at += 2;
        } else if (**at != '\\' && (unsigned char)**at >= ' ') {
            out->text[out->length++] = *(*at)++;
        } else if (!take_unicode(at, out)) {
            return false;
        }
    }
    ++*at;
    out->text[out->length] = '\0';
    return true;
}

/* A string, or a word such as a number. An array or an object is an empty word, of no type. */
static bool take_value(char **at, token *out)
{
    *at += strspn(*at, " \t\r\n");
    if (**at == '"')
        return take_string(at, out);
    *out = (token){.text = *at, .length = strcspn(*at, ",:{}[]\" \t\r\n")};
    *at += out->length;
    return out->length || **at == '[' || **at == '{';
}

static bool is_word(token value, const char *word)
{
    return !value.is_string && value.length == strlen(word) &&
           memcmp(value.text, word, value.length) == 0;
}

idmint_status request_read_strings(char *json, size_t size,
                                   idmint_status (*visit)(void *context, const char *text,
                                                          size_t length, idmint_error *error),
                                   void *context, idmint_error *error)
{
    char *at = json;
    bool is_sound = take(&at, '[');
    for (size_t place = 1; is_sound && !take(&at, ']'); place++) {
        token item;
        is_sound = (place == 1 || take(&at, ',')) && take_string(&at, &item);
        idmint_status status = is_sound ? visit(context, item.text, item.length, error) : IDMINT_OK;
        /* No message quotes a secret code, so only its place can say which it is. */
        if (status != IDMINT_OK)
            return fail(error, status, "item %zu: %s", place, error->message);
    }
    return is_sound && take(&at, '\0') && at == json + size
               ? IDMINT_OK
               : fail(error, IDMINT_INVALID,
                      "a list of codes must be a JSON array of strings; see its byte %zu",
                      (size_t)(at - json));
}

/* ---- Members ---- */

typedef enum { FLAG, INTEGER, COUNT, REAL, NAME, TEXT, TIME, DATE, KEY } member_type;

static const struct {
    const char *name;
    member_type type;
    size_t offset;
} members[] = {
#define DESCRIBE(type, name) {#name, type, offsetof(request_members, name)},
    REQUEST_MEMBERS(DESCRIBE)};
enum { MEMBER_COUNT = sizeof members / sizeof *members };

static idmint_status read_integer(const char *name, member_type type, token value,
                                  request_member *out, idmint_error *error)
{
    bool is_negative = *value.text == '-';
    size_t digits = strspn(value.text + is_negative, DIGITS);
    if (!digits || is_negative + digits != value.length)
        return fail(error, IDMINT_INVALID, "'%s' must be an integer", name);
    errno = 0;
    uint64_t size = strtoull(value.text + is_negative, NULL, 10);
    uint64_t most = type == INTEGER ? (uint64_t)INT64_MAX + is_negative
                    : is_negative   ? 0
                                    : UINT64_MAX;
    if (errno || size > most)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "'%s' is %s, which does not fit in %s 64-bit integer", name,
                    excerpt_of(value.text, value.length).text,
                    type == INTEGER ? "a signed" : "an unsigned");
    if (!value.is_string && size >> 53)
        return fail(error, IDMINT_INVALID, "'%s' may have been rounded; give it as a string", name);
    out->count = is_negative ? 0 - size : size;
    return IDMINT_OK;
}

/* It moves the decimal point into the exponent, because strtod expects that of the locale. */
static bool read_real(token value, double *out)
{
    char plain[96], *end = value.text + (*value.text == '-');
    size_t digits = strspn(end, DIGITS);
    end += digits;
    int whole = (int)(end - value.text);
    const char *fraction = end + (*end == '.');
    int places = (int)strspn(fraction, DIGITS);
    end += places ? places + 1 : 0;
    long exponent = *end == 'e' || *end == 'E' ? strtol(end + 1, &end, 10) : 0;
    if (value.is_string || !digits || end != value.text + value.length || value.length > 64 ||
        exponent < -999 || exponent > 999)
        return false;
    snprintf(plain, sizeof plain, "%.*s%.*se%ld", whole, value.text, places, fraction,
             exponent - places);
    *out = strtod(plain, NULL);
    return isfinite(*out);
}

/* No message quotes text, which may be a key or a password. */
static idmint_status read_member(const char *name, member_type type, token value,
                                 request_member *out, idmint_error *error)
{
    out->given = true;
    if (type == FLAG) {
        out->flag = is_word(value, "true");
        return out->flag || is_word(value, "false")
                   ? IDMINT_OK
                   : fail(error, IDMINT_INVALID, "'%s' must be true or false", name);
    }
    if (type == INTEGER || type == COUNT)
        return read_integer(name, type, value, out, error);
    if (type == REAL)
        return read_real(value, &out->real)
                   ? IDMINT_OK
                   : fail(error, IDMINT_INVALID, "'%s' must be a number", name);
    if (!value.is_string)
        return fail(error, IDMINT_INVALID, "'%s' must be a string", name);
    if (type == KEY)
        return idmint_key_parse(value.text, value.length, out->key, error);
    if (type == DATE)
        return idmint_date_parse(value.text, value.length, &out->date, error);
    if (type == TIME)
        return idmint_instant_parse(value.text, value.length, NULL, IDMINT_DATE_ORDER_UNKNOWN,
                                    &out->time, error);
    if (type == NAME && (strlen(value.text) != value.length || value.has_half_character))
        return fail(error, IDMINT_INVALID, "'%s' cannot hold a NUL or half a surrogate pair", name);
    out->text = value.text;
    out->length = value.length;
    return IDMINT_OK;
}

/* What follows the name in the list: '!', ' ' or the end. NULL if it is not there. */
static const char *after_name(const char *allowed, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = allowed; (at = strstr(at, name)); at += length)
        if ((at == allowed || at[-1] == ' ') && strchr("! ", at[length]))
            return at + length;
    return NULL;
}

static request_member *member_in(request_members *all, size_t index)
{
    return (request_member *)((char *)all + members[index].offset);
}

static idmint_status read_named(token name, token value, const char *allowed, request_members *out,
                                idmint_error *error)
{
    size_t i = 0;
    while (i < MEMBER_COUNT && strcmp(members[i].name, name.text) != 0)
        i++;
    if (i == MEMBER_COUNT || strlen(name.text) != name.length || !after_name(allowed, name.text))
        return fail(error, IDMINT_INVALID, "this operation has no member '%s'",
                    excerpt_of(name.text, name.length).text);
    if (member_in(out, i)->given)
        return fail(error, IDMINT_INVALID, "'%s' is given twice", name.text);
    return is_word(value, "null")
               ? IDMINT_OK
               : read_member(name.text, members[i].type, value, member_in(out, i), error);
}

idmint_status request_read(char *json, const char *allowed, request_members *out,
                           idmint_error *error)
{
    char *at = json;
    bool is_sound = take(&at, '{');
    for (bool is_first = true; is_sound && !take(&at, '}'); is_first = false) {
        token name, value;
        is_sound = (is_first || take(&at, ',')) && take_string(&at, &name) && take(&at, ':') &&
                   take_value(&at, &value);
        idmint_status status = is_sound ? read_named(name, value, allowed, out, error) : IDMINT_OK;
        if (status != IDMINT_OK)
            return status;
    }
    if (!is_sound || !take(&at, '\0'))
        return fail(error, IDMINT_INVALID, "a request must be a JSON object; see its byte %zu",
                    (size_t)(at - json));
    for (size_t i = 0; i < MEMBER_COUNT; i++) {
        const char *mark = after_name(allowed, members[i].name);
        if (mark && *mark == '!' && !member_in(out, i)->given)
            return fail(error, IDMINT_INVALID, "'%s' is missing", members[i].name);
    }
    return IDMINT_OK;
}

/* Reading the string that describes a code format. */
#include "code/format.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/sized.h"
#include "text/alphabets.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    idmint_code_format *format;
    const char *copy; /* of the format's text, cut at its commas; a fault's place is a part of it */
    const char *alphabet, *alphabet_setting, *check_setting;
    check_scheme scheme;
    bool lower, has_lookalikes;
    idmint_error *error;
} draft;

__attribute__((format(printf, 3, 4))) static idmint_status
refuse(const draft *from, const char *where, const char *cause, ...)
{
    char words[256];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(words, sizeof words, cause, arguments);
    va_end(arguments);
    const char *text = from->format->text;
    return fail(from->error, IDMINT_INVALID, "bad code format '%s': at position %zu, %s",
                excerpt_of(text, strlen(text)).text, (size_t)(where - from->copy) + 1, words);
}

static excerpt shown(const char *text)
{
    return excerpt_of(text, strlen(text));
}

static idmint_status take_alphabet(draft *into, const char *setting, const char *characters)
{
    if (into->alphabet_setting)
        return refuse(into, setting, "the alphabet is given a second time");
    into->alphabet_setting = setting;
    into->alphabet = characters;
    return IDMINT_OK;
}

static idmint_status set_alphabet(draft *into, const char *setting, const char *name)
{
    name = name ? name : "";
    into->has_lookalikes = strcmp(name, "crockford") == 0;
    if (alphabet_named(name))
        return take_alphabet(into, setting, alphabet_named(name));
    return refuse(into, setting,
                  "alphabet= takes safe, crockford or base36, not '%s'; for one of your own, "
                  "use chars=",
                  shown(name).text);
}

static idmint_status set_chars(draft *into, const char *setting, const char *characters)
{
    if (!characters || strlen(characters) < 2)
        return refuse(into, setting, "chars= needs at least two letters or digits");
    for (const char *one = characters; *one; one++) {
        if (!is_letter_or_digit(*one))
            return refuse(into, one, "chars= takes only letters and digits, not '%s'",
                          excerpt_of(one, 1).text);
        for (const char *earlier = characters; earlier < one; earlier++)
            if (upper_case(*earlier) == upper_case(*one))
                return refuse(into, one, "chars= has '%c' a second time; case does not count",
                              *one);
    }
    return take_alphabet(into, setting, characters);
}

static idmint_status set_check(draft *into, const char *setting, const char *name)
{
    static const char *const names[] = {[CHECK_LUHN] = "luhn",
                                        [CHECK_DAMM] = "damm",
                                        [CHECK_VERHOEFF] = "verhoeff",
                                        [CHECK_MOD97] = "mod97"};
    if (into->check_setting)
        return refuse(into, setting, "the check is given a second time");
    into->check_setting = setting;
    into->scheme = CHECK_OWN;
    if (!name)
        return IDMINT_OK;
    for (into->scheme = CHECK_LUHN; into->scheme < COUNT(names); into->scheme++)
        if (strcmp(name, names[into->scheme]) == 0)
            return IDMINT_OK;
    return refuse(into, setting, "check= takes luhn, damm, verhoeff or mod97, not '%s'",
                  shown(name).text);
}

static idmint_status set_lower(draft *into, const char *setting, const char *value)
{
    into->lower = true;
    return value ? refuse(into, setting, "lower takes no value") : IDMINT_OK;
}

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static idmint_status read_setting(draft *into, char *value)
{
    static const struct {
        const char *name;
        idmint_status (*set)(draft *into, const char *setting, const char *value);
    } settings[] = {{"alphabet", set_alphabet},
                    {"chars", set_chars},
                    {"check", set_check},
                    {"lower", set_lower}};
    const char *name = trimmed(cut_field(&value, '='));
    for (size_t i = 0; i < COUNT(settings); i++)
        if (strcmp(name, settings[i].name) == 0)
            return settings[i].set(into, name, value ? trimmed(value) : NULL);
    return refuse(into, name,
                  "'%s' is no setting; after a comma come alphabet=, chars=, check or lower",
                  shown(name).text);
}

static void fill_set(symbol_set *set, const char *characters, bool lower)
{
    memset(set->index_of, NOT_A_SYMBOL, sizeof set->index_of);
    for (; characters[set->size]; set->size++) {
        char one = characters[set->size];
        set->printed[set->size] = (char)(lower ? lower_case(one) : one);
        set->index_of[(uint8_t)upper_case(one)] = (uint8_t)set->size;
    }
}

static idmint_status add_character(draft *into, const char *where, char character)
{
    idmint_code_format *format = into->format;
    if (format->length == LONGEST_CODE)
        return refuse(into, where, "its codes pass the limit of %d characters", LONGEST_CODE);
    format->model[format->length++] = character;
    return IDMINT_OK;
}

static written_place written(code_place place)
{
    written_place out = {.at = place.at, .radix = place.symbols->size};
    for (uint32_t i = 0; i < out.radix; i++)
        out.entries[i] = (uint8_t)place.symbols->printed[i];
    return out;
}

static idmint_status add_place(draft *into, const char *where, place_kind kind,
                               const symbol_set *symbols)
{
    idmint_code_format *format = into->format;
    if (format->place_count == MOST_PLACES)
        return refuse(into, where, "its codes pass the limit of %d letters and digits",
                      MOST_PLACES);
    code_place place = {kind, format->length, symbols};
    format->places[format->place_count++] = place;
    if (kind == PLACE_RANDOM)
        format->random_places[format->random_count++] = written(place);
    if (kind == PLACE_DATE)
        format->date_places[format->date_count++] = written(place);
    if (kind == PLACE_VALUE) {
        if (format->capacity > INT64_MAX / symbols->size)
            return refuse(into, where,
                          "the # and * places hold over 2^63 - 1 numbers; write ? for the rest");
        format->capacity *= symbols->size;
        format->value_places[format->value_count++] = written(place);
    }
    return add_character(into, where, (char)(kind == PLACE_DATE ? '#' : *where));
}

/* Moves `one` from the field's opening brace to its closing one. */
static idmint_status read_date_field(draft *into, const char **one)
{
    static const struct {
        const char *name;
        uint32_t first_weight;
    } fields[] = {{"{yyyy}", 1000 * YEAR_WEIGHT},
                  {"{yy}", 10 * YEAR_WEIGHT},
                  {"{mm}", 10 * MONTH_WEIGHT},
                  {"{dd}", 10}};
    idmint_code_format *format = into->format;
    const char *start = *one;
    size_t length = strcspn(start, "}") + 1, field = 0;
    while (field < COUNT(fields) && strncmp(start, fields[field].name, length) != 0)
        field++;
    if (field == COUNT(fields))
        return refuse(into, start, "'{' must start {yyyy}, {yy}, {mm} or {dd}");
    *one += length - 1;
    uint32_t weight = fields[field].first_weight;
    for (const char *letter = start + 1; letter < *one; letter++, weight /= 10) {
        idmint_status status = add_place(into, start, PLACE_DATE, &format->digits);
        if (status != IDMINT_OK)
            return status;
        format->date_weights[format->date_count - 1] = weight;
    }
    return IDMINT_OK;
}

static idmint_status read_pattern_character(draft *into, const char *one)
{
    const idmint_code_format *format = into->format;
    if (*one == '#')
        return add_place(into, one, PLACE_VALUE, &format->digits);
    if (*one == '*' || *one == '?')
        return add_place(into, one, *one == '*' ? PLACE_VALUE : PLACE_RANDOM, &format->alphabet);
    if (is_letter_or_digit(*one))
        return add_place(into, one, PLACE_FIXED, NULL);
    if (strchr("-_.:/ ", *one))
        return add_character(into, one, *one);
    return refuse(into, one,
                  "'%s' cannot stand in a pattern, which takes # * ?, a date such as {yyyy}, "
                  "letters, digits, - _ . : / and spaces",
                  excerpt_of(one, 1).text);
}

static idmint_status add_check(draft *into, const char *pattern)
{
    idmint_code_format *format = into->format;
    const char *lettered = strpbrk(pattern, "*?");
    const symbol_set *symbols = lettered ? &format->alphabet : &format->digits;
    if (lettered && into->scheme != CHECK_OWN)
        return refuse(into, lettered,
                      "'%c' does not go with a check for digits; use # alone, or plain 'check'",
                      *lettered);
    /* With fewer, some wrong character or swap would have to give the same check. */
    uint32_t least = strchr(format->model, '#') ? 10 : 3;
    if (symbols->size < least)
        return refuse(into, into->check_setting,
                      "check needs an alphabet of at least %u characters for this pattern", least);
    idmint_status status = add_place(into, into->check_setting, PLACE_CHECK, symbols);
    if (status == IDMINT_OK && into->scheme == CHECK_MOD97)
        status = add_place(into, into->check_setting, PLACE_CHECK, symbols);
    if (status == IDMINT_OK)
        check_machine_build(format, into->scheme, symbols);
    return status;
}

static idmint_status read_format(idmint_code_format *format, idmint_error *error)
{
    char copy[IDMINT_CODE_FORMAT_SIZE], *rest = copy;
    put_text(copy, format->text);
    draft into = {.format = format, .copy = copy, .alphabet = ALPHABET_SAFE, .error = error};
    const char *pattern = cut_field(&rest, ',');
    idmint_status status = IDMINT_OK;
    while (rest && status == IDMINT_OK)
        status = read_setting(&into, cut_field(&rest, ','));
    if (status != IDMINT_OK)
        return status;

    fill_set(&format->digits, "0123456789", false);
    fill_set(&format->alphabet, into.alphabet, into.lower);
    if (into.has_lookalikes) {
        format->alphabet.index_of['O'] = 0;
        format->alphabet.index_of['I'] = format->alphabet.index_of['L'] = 1;
    }
    format->capacity = 1;
    for (const char *one = pattern; *one && status == IDMINT_OK; one++)
        status = *one == '{' ? read_date_field(&into, &one) : read_pattern_character(&into, one);
    if (status != IDMINT_OK)
        return status;
    if (format->value_count == 0)
        return refuse(&into, pattern,
                      "the pattern has no # or *, so nothing would keep two codes apart");
    format->reciprocal = ~(uint128)0 / format->capacity + 1;
    return into.scheme == CHECK_NONE ? IDMINT_OK : add_check(&into, pattern);
}

idmint_status idmint_code_format_open(idmint_code_format **out, const char *text,
                                      idmint_error *error)
{
    *out = NULL;
    if (text_length(text, IDMINT_CODE_FORMAT_SIZE) == IDMINT_CODE_FORMAT_SIZE)
        return fail(error, IDMINT_INVALID, "bad code format '%s': it has over %d characters",
                    excerpt_of(text, IDMINT_CODE_FORMAT_SIZE).text, IDMINT_CODE_FORMAT_SIZE - 1);
    idmint_code_format *format = calloc(1, sizeof *format);
    if (!format)
        return fail_memory(error);
    put_text(format->text, text);
    idmint_status status = read_format(format, error);
    if (status == IDMINT_OK)
        *out = format;
    else
        free(format);
    return status;
}

void idmint_code_format_close(idmint_code_format *format)
{
    free(format);
}

void idmint_code_format_describe(const idmint_code_format *format, idmint_code_format_info *out)
{
    idmint_code_format_info info = {.text = format->text,
                                    .alphabet = format->alphabet.printed,
                                    .length = format->length,
                                    .capacity = format->capacity,
                                    .variants = 1,
                                    .random_places = format->random_count,
                                    .places = format->place_count,
                                    .check_places = format->check.width,
                                    .date_places = format->date_count};
    for (uint32_t i = 0; i < format->random_count; i++)
        info.variants *= format->alphabet.size;
    sized_write(out, &info, sizeof info);
}

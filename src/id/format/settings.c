/* Reading the string that describes a layout. */
#include "base/bytes.h"
#include "base/error.h"
#include "id/format/prefix.h"
#include "text/alphabets.h"

#include <string.h>

enum { LONGEST_SETTINGS = 1024 };

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    idmint_layout *layout;
    uint32_t groups[LONGEST_ID];
    size_t group_count; /* a lone size repeats */
} draft;

static const struct {
    const char *name, *settings;
} presets[] = {
    {"16", "time=10,host=2,era,random=3,groups=4"},
    {"24", "time=10,host=2,era,random=3,tail=8,groups=4"},
    {"20", "time=11,host=4,random=5"},
    {"25", "time=12,host=6,random=7"},
    {"spoken", "alphabet=crockford,time=11,host=3,random=5,check"},
    {"public", "alphabet=safe,time=11,host=4,random=4,check"},
};

static excerpt shown(const char *text)
{
    return excerpt_of(text, strlen(text));
}

/* Reads one or two digits, and returns what follows them, or NULL. */
static const char *read_number(const char *text, uint32_t *out)
{
    size_t digits = strspn(text, "0123456789");
    if (digits < 1 || digits > 2)
        return NULL;
    *out = (uint32_t)(digits == 1 ? text[0] - '0' : (text[0] - '0') * 10 + text[1] - '0');
    return text + digits;
}

static idmint_status read_width(const char *name, const char *value, uint32_t least, uint32_t *out,
                                idmint_error *error)
{
    const char *rest = read_number(value, out);
    if (!rest || *rest || *out < least || *out > WIDEST_FIELD)
        return fail(error, IDMINT_INVALID, "%s= takes a width from %u to %d, not '%s'", name, least,
                    WIDEST_FIELD, shown(value).text);
    return IDMINT_OK;
}

static idmint_status set_time(draft *into, const char *value, idmint_error *error)
{
    return read_width("time", value, 1, &into->layout->time_width, error);
}

static idmint_status set_host(draft *into, const char *value, idmint_error *error)
{
    return read_width("host", value, 0, &into->layout->host_width, error);
}

static idmint_status set_random(draft *into, const char *value, idmint_error *error)
{
    return read_width("random", value, 0, &into->layout->random_width, error);
}

static idmint_status set_tail(draft *into, const char *value, idmint_error *error)
{
    return read_width("tail", value, 0, &into->layout->tail_width, error);
}

static idmint_status set_unit(draft *into, const char *value, idmint_error *error)
{
    static const struct {
        const char *name;
        int64_t nanoseconds;
    } units[] = {{"day", 86400000000000}, {"hour", 3600000000000}, {"minute", 60000000000},
                 {"s", 1000000000},       {"ms", 1000000},         {"us", 1000},
                 {"100ns", 100}};
    for (size_t i = 0; i < COUNT(units); i++) {
        if (strcmp(value, units[i].name) == 0) {
            into->layout->tick_nanoseconds = units[i].nanoseconds;
            return IDMINT_OK;
        }
    }
    return fail(error, IDMINT_INVALID,
                "unit= takes day, hour, minute, s, ms, us or 100ns, not '%s'", shown(value).text);
}

static idmint_status set_epoch(draft *into, const char *value, idmint_error *error)
{
    idmint_error cause;
    if (idmint_instant_parse(value, strlen(value), NULL, IDMINT_DATE_ORDER_UNKNOWN,
                             &into->layout->epoch, &cause) != IDMINT_OK)
        return fail(error, IDMINT_INVALID, "epoch= takes a date or a time: %s", cause.message);
    return IDMINT_OK;
}

static idmint_status set_reserved(draft *into, const char *value, idmint_error *error)
{
    size_t length = strlen(value);
    if (length >= LONGEST_ID)
        return fail(error, IDMINT_INVALID, "reserved= has %zu characters, and an ID at most %d",
                    length, LONGEST_ID);
    for (size_t i = 0; i <= length; i++)
        into->layout->reserved[i] = upper_case(value[i]);
    into->layout->has_era = false;
    return IDMINT_OK;
}

static idmint_status set_hash(draft *into, const char *value, idmint_error *error)
{
    bool funcular = strcmp(value, "funcular") == 0;
    if (!funcular && strcmp(value, "sha256") != 0)
        return fail(error, IDMINT_INVALID, "hash= takes sha256 or funcular, not '%s'",
                    shown(value).text);
    into->layout->hash = funcular ? HASH_FUNCULAR : HASH_SHA256;
    return IDMINT_OK;
}

static idmint_status set_alphabet(draft *into, const char *value, idmint_error *error)
{
    const char *alphabet = alphabet_named(value);
    if (!alphabet)
        return fail(error, IDMINT_INVALID, "alphabet= takes base36, crockford or safe, not '%s'",
                    shown(value).text);
    into->layout->radix = (uint32_t)strlen(alphabet);
    memcpy(into->layout->alphabet, alphabet, into->layout->radix + 1);
    return IDMINT_OK;
}

static idmint_status set_prefix(draft *into, const char *value, idmint_error *error)
{
    return prefix_set(into->layout, value, error);
}

static idmint_status set_groups(draft *into, const char *value, idmint_error *error)
{
    const char *rest = value;
    for (into->group_count = 0; into->group_count < LONGEST_ID; rest++) {
        uint32_t *size = &into->groups[into->group_count++];
        rest = read_number(rest, size);
        if (!rest || *size == 0 || (*rest && *rest != '/'))
            break;
        if (!*rest)
            return IDMINT_OK;
    }
    return fail(error, IDMINT_INVALID, "groups= takes sizes such as 4/4/4/4, not '%s'",
                shown(value).text);
}

static const struct {
    const char *name;
    idmint_status (*set)(draft *into, const char *value, idmint_error *error);
} setters[] = {{"time", set_time},     {"host", set_host},         {"random", set_random},
               {"unit", set_unit},     {"epoch", set_epoch},       {"reserved", set_reserved},
               {"hash", set_hash},     {"alphabet", set_alphabet}, {"groups", set_groups},
               {"prefix", set_prefix}, {"tail", set_tail}};

static char *trimmed(char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length && strchr(blanks, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static const char *preset_settings(const char *name)
{
    for (size_t i = 0; i < COUNT(presets); i++)
        if (strcmp(name, presets[i].name) == 0)
            return presets[i].settings;
    return NULL;
}

static idmint_status apply_setting(draft *into, char *setting, idmint_error *error)
{
    char *value = setting;
    const char *name = trimmed(cut_field(&value, '='));
    for (size_t i = 0; i < COUNT(setters); i++) {
        if (strcmp(name, setters[i].name) != 0)
            continue;
        if (!value)
            return fail(error, IDMINT_INVALID, "%s needs '=' and a value", name);
        return setters[i].set(into, trimmed(value), error);
    }

    if (strcmp(name, "era") == 0) {
        into->layout->has_era = true;
        into->layout->reserved[0] = '\0';
    } else if (strcmp(name, "check") == 0) {
        into->layout->has_check = true;
    } else if (preset_settings(name)) {
        return fail(error, IDMINT_INVALID, "the preset %s must stand first, on its own", name);
    } else if (!*name) {
        return fail(error, IDMINT_INVALID, "a setting is empty");
    } else {
        return fail(
            error, IDMINT_INVALID,
            "'%s' is neither a preset (16, 20, 24, 25, spoken, public) nor a setting (time, host, "
            "random, tail, unit, epoch, era, reserved, hash, alphabet, check, groups, prefix)",
            shown(name).text);
    }
    return value ? fail(error, IDMINT_INVALID, "%s takes no value", name) : IDMINT_OK;
}

static idmint_status apply_list(draft *into, char *list, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    while (list && status == IDMINT_OK)
        status = apply_setting(into, cut_field(&list, ','), error);
    return status;
}

static idmint_status apply_text(draft *into, const char *text, idmint_error *error)
{
    char copy[LONGEST_SETTINGS + 1], expanded[64];
    size_t length = text_length(text, sizeof copy);
    if (length > LONGEST_SETTINGS)
        return fail(error, IDMINT_INVALID, "it is longer than %d bytes", LONGEST_SETTINGS);
    char *rest = memcpy(copy, text, length + 1);
    char *first = trimmed(cut_field(&rest, ','));
    const char *preset = preset_settings(first);
    if (preset)
        first = memcpy(expanded, preset, strlen(preset) + 1);
    idmint_status status = apply_list(into, first, error);
    return status == IDMINT_OK ? apply_list(into, rest, error) : status;
}

static bool has_fields_of_24(const idmint_layout *layout)
{
    return layout->radix == 36 && layout->time_width == 10 && layout->host_width == 2 &&
           layout->has_era && layout->random_width == 3 && layout->tail_width == 8 &&
           !layout->has_check;
}

static idmint_status place_fields(idmint_layout *layout, idmint_error *error)
{
    if (layout->time_width == 0)
        return fail(error, IDMINT_INVALID,
                    "it has no time field; give time=N, or start with a preset such as 24");
    const char *stray = layout->reserved + strspn(layout->reserved, layout->alphabet);
    if (*stray)
        return fail(error, IDMINT_INVALID, "reserved= holds '%s', which is not in the alphabet",
                    excerpt_of(stray, 1).text);
    if (layout->hash == HASH_FUNCULAR && layout->radix != 36)
        return fail(error, IDMINT_INVALID,
                    "hash=funcular gives base 36, so it cannot go with another alphabet");
    layout->time_at = (uint32_t)strlen(layout->prefix);
    layout->host_at = layout->time_at + layout->time_width;
    layout->reserved_at = layout->host_at + layout->host_width;
    layout->random_at = layout->reserved_at + layout->has_era + (uint32_t)strlen(layout->reserved);
    layout->tail_at = layout->random_at + layout->random_width;
    layout->length = layout->tail_at + layout->tail_width + layout->has_check;
    layout->short_length = has_fields_of_24(layout) ? layout->tail_at : layout->length;
    if (layout->length > LONGEST_ID)
        return fail(error, IDMINT_INVALID, "its IDs have %u characters%s; the limit is %d",
                    layout->length, layout->time_at ? " with the prefix" : "", LONGEST_ID);
    return IDMINT_OK;
}

static idmint_status place_groups(const draft *from, idmint_error *error)
{
    idmint_layout *layout = from->layout;
    bool repeats = from->group_count == 1;
    uint32_t at = layout->time_at;
    for (size_t i = 0; repeats ? at < layout->length : i < from->group_count; i++) {
        at += from->groups[repeats ? 0 : i];
        if (at < layout->length)
            layout->group_starts |= UINT64_C(1) << at;
    }
    if (!repeats && at != layout->length)
        return fail(error, IDMINT_INVALID,
                    "groups= adds up to %u, and its IDs have %u characters%s", at - layout->time_at,
                    body_length(layout), after_prefix(layout));
    return IDMINT_OK;
}

idmint_status layout_read_settings(idmint_layout *layout, const char *text, idmint_error *error)
{
    draft read = {.layout = layout};
    idmint_error cause;
    if (apply_text(&read, "unit=us,alphabet=base36,groups=5", &cause) != IDMINT_OK ||
        apply_text(&read, text, &cause) != IDMINT_OK || place_fields(layout, &cause) != IDMINT_OK ||
        place_groups(&read, &cause) != IDMINT_OK)
        return fail(error, IDMINT_INVALID, "bad layout '%s': %s", shown(text).text, cause.message);
    return IDMINT_OK;
}

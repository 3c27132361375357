#include "id/format/text.h"

#include "base/bytes.h"
#include "base/error.h"
#include "id/format/check.h"
#include "id/format/prefix.h"

#include <inttypes.h>
#include <stdio.h>

uint64_t read_digits(const idmint_layout *layout, const char *text, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value * layout->radix + layout->digit_of[(uint8_t)text[i]];
    return value;
}

void id_write(const idmint_layout *layout, uint64_t era, uint64_t tick, uint64_t host,
              uint64_t random, char *out)
{
    memcpy(out, layout->prefix, layout->time_at);
    write_digits(layout, tick, layout->time_width, out + layout->time_at);
    write_digits(layout, host, layout->host_width, out + layout->host_at);
    if (layout->has_era)
        out[layout->reserved_at] = layout->alphabet[layout->radix - 1 - era];
    else
        memcpy(out + layout->reserved_at, layout->reserved,
               layout->random_at - layout->reserved_at);
    write_digits(layout, random, layout->random_width, out + layout->random_at);
    id_set_tail(layout, 0, out);
}

void id_set_tail(const idmint_layout *layout, uint64_t tail, char *id)
{
    write_digits(layout, tail, layout->tail_width, id + layout->tail_at);
    if (layout->has_check)
        id[layout->length - 1] = check_character(layout, id);
}

lengths_text body_lengths(const idmint_layout *layout)
{
    lengths_text out;
    snprintf(out.text, sizeof out.text, reads_short_ids(layout) ? "%u or %u" : "%u",
             layout->short_length - layout->time_at, body_length(layout));
    return out;
}

idmint_status id_read(const idmint_layout *layout, const char *text, size_t length,
                      char out[LONGEST_ID], size_t *count, idmint_error *error)
{
    idmint_status status = id_characters(layout, text, length, out, count, error);
    if (status != IDMINT_OK)
        return status;
    if (*count != layout->length && *count != layout->short_length)
        return fail(error, IDMINT_BAD_ID,
                    "'%s' is not an ID: it has %zu characters%s, and the layout has %s",
                    excerpt_of(text, length).text, *count - layout->time_at, after_prefix(layout),
                    body_lengths(layout).text);
    int reserved_width = (int)strlen(layout->reserved);
    if (memcmp(out + layout->reserved_at, layout->reserved, (size_t)reserved_width) != 0)
        return fail(error, IDMINT_BAD_ID,
                    "'%s' is not an ID: it has '%.*s' at character %u, where the layout's "
                    "reserved text is '%s'",
                    excerpt_of(text, length).text, reserved_width, out + layout->reserved_at,
                    layout->reserved_at + 1, layout->reserved);
    if (layout->has_check && out[*count - 1] != check_character(layout, out))
        return fail(error, IDMINT_BAD_ID,
                    "'%s' is not an ID: its check character does not match, so a character is "
                    "wrong or two are swapped",
                    excerpt_of(text, length).text);
    return IDMINT_OK;
}

idmint_status idmint_parse(const idmint_layout *layout, const char *text, size_t length,
                           idmint_fields *out, idmint_error *error)
{
    return layout->parse(layout, text, length, out, error);
}

static idmint_status require_fit(const char *field, uint64_t value, uint64_t values,
                                 idmint_error *error)
{
    if (value >= values)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "%" PRIu64 " does not fit the %s field, which goes up to %" PRIu64, value,
                    field, values - 1);
    return IDMINT_OK;
}

idmint_status idmint_compose(const idmint_layout *layout, const idmint_fields *fields, char *out,
                             size_t size, idmint_error *error)
{
    uint64_t era, tick;
    size_t length = fields->is_short ? layout->short_length : layout->length;
    idmint_status status = require_room(size, length, error);
    if (status == IDMINT_OK)
        status =
            require_fit("tail", fields->tail, fields->is_short ? 1 : layout->tail_values, error);
    if (status == IDMINT_OK)
        status = require_fit("host", fields->host, layout->host_values, error);
    if (status == IDMINT_OK)
        status = require_fit("random", fields->random, layout->random_values, error);
    if (status == IDMINT_OK)
        status = layout_tick(layout, fields->time, &era, &tick, error);
    if (status != IDMINT_OK)
        return status;
    char id[LONGEST_ID];
    id_write(layout, era, tick, fields->host, fields->random, id);
    id_set_tail(layout, fields->tail, id);
    *(char *)put_bytes(out, id, length) = '\0';
    return IDMINT_OK;
}

idmint_status idmint_time_field(const idmint_layout *layout, idmint_instant time, char *out,
                                size_t size, idmint_error *error)
{
    uint64_t era, tick;
    idmint_status status = require_room(size, layout->time_width, error);
    if (status == IDMINT_OK)
        status = layout_tick(layout, time, &era, &tick, error);
    if (status != IDMINT_OK)
        return status;
    write_digits(layout, tick, layout->time_width, out);
    out[layout->time_width] = '\0';
    return IDMINT_OK;
}

idmint_status idmint_format(const idmint_layout *layout, const char *text, size_t length,
                            const char *delimiter, char *out, size_t size, idmint_error *error)
{
    if (!delimiter)
        delimiter = "";
    size_t width = strspn(delimiter, "-_.:/ ");
    if (delimiter[width] || width > IDMINT_LONGEST_DELIMITER)
        return fail(
            error, IDMINT_INVALID,
            "the delimiter '%s' could not be read back; use up to %d of - _ . : / and space",
            excerpt_of(delimiter, strlen(delimiter)).text, IDMINT_LONGEST_DELIMITER);
    char id[LONGEST_ID];
    size_t count;
    idmint_status status = id_read(layout, text, length, id, &count, error);
    if (status != IDMINT_OK)
        return status;
    size_t delimiters = (size_t)__builtin_popcountll(layout->group_starts << (LONGEST_ID - count));
    status = require_room(size, count + delimiters * width, error);
    if (status != IDMINT_OK)
        return status;
    for (size_t i = 0; i < count; i++) {
        if (layout->group_starts >> i & 1)
            out = put_bytes(out, delimiter, width);
        *out++ = id[i];
    }
    *out = '\0';
    return IDMINT_OK;
}

idmint_status require_room_for_ids(const idmint_layout *layout, size_t size, size_t count,
                                   idmint_error *error)
{
    if (count > size / layout->length)
        return fail(error, IDMINT_INVALID,
                    "the buffer has %zu bytes, too few for %zu IDs of %u characters", size, count,
                    layout->length);
    return IDMINT_OK;
}

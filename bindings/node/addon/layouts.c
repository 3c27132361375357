/* Reading, writing and searching IDs. */
#include "operation.h"

#include <stdlib.h>

/* Room for a text result, which the library fills in. */
static char *put_answer(fields *out, size_t size)
{
    put_row(out);
    return put_room(out, "text", FIELD_TEXT, size);
}

OPERATION(parse_time)
{
    idmint_instant *time = put_array(out, 1, sizeof *time);
    if (!time)
        return IDMINT_NO_MEMORY;
    return idmint_instant_parse(get_text(in, "text"), get_size(in, "text"), NULL,
                                IDMINT_DATE_ORDER_UNKNOWN, time, error);
}

OPERATION(open_layout)
{
    idmint_status status = idmint_layout_open(&self->layout, get_text(in, "layout"), error);
    if (status != IDMINT_OK)
        return status;
    put_row(out);
    put_unsigned(out, "length", idmint_layout_length(self->layout));
    put_flag(out, "fitsUuid", idmint_fits_uuid(self->layout));
    return IDMINT_OK;
}

OPERATION(parse)
{
    idmint_fields found;
    char time[IDMINT_INSTANT_SIZE];
    idmint_status status =
        idmint_parse(self->layout, get_text(in, "id"), get_size(in, "id"), &found, error);
    if (status == IDMINT_OK)
        status = idmint_instant_format(found.time, time, sizeof time, error);
    if (status != IDMINT_OK)
        return status;
    put_row(out);
    put_instant(out, "time", found.time);
    put_text(out, "exactTime", time);
    put_unsigned(out, "host", found.host);
    put_unsigned(out, "random", found.random);
    put_unsigned(out, "era", found.era);
    idmint_layout_info layout = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(self->layout, &layout);
    if (layout.tail_width > 0 && !found.is_short)
        put_unsigned(out, "tail", found.tail);
    return IDMINT_OK;
}

OPERATION(compose)
{
    idmint_fields given = {.time = get_instant(in, "time"),
                           .host = get_unsigned(in, "host"),
                           .random = get_unsigned(in, "random"),
                           .tail = get_unsigned(in, "tail"),
                           .is_short = !has_field(in, "tail")};
    char *id = put_answer(out, IDMINT_ID_SIZE);
    return id ? idmint_compose(self->layout, &given, id, IDMINT_ID_SIZE, error) : IDMINT_NO_MEMORY;
}

OPERATION(format)
{
    char *text = put_answer(out, IDMINT_GROUPED_SIZE);
    if (!text)
        return IDMINT_NO_MEMORY;
    return idmint_format(self->layout, get_text(in, "id"), get_size(in, "id"),
                         get_text(in, "delimiter"), text, IDMINT_GROUPED_SIZE, error);
}

typedef idmint_status conversion(const idmint_layout *layout, const char *text, size_t length,
                                 char *out, size_t size, idmint_error *error);

static idmint_status convert(conversion *how, const handle *self, const fields *in, fields *out,
                             idmint_error *error)
{
    char *text = put_answer(out, IDMINT_WORDS_SIZE);
    if (!text)
        return IDMINT_NO_MEMORY;
    return how(self->layout, get_text(in, "id"), get_size(in, "id"), text, IDMINT_WORDS_SIZE,
               error);
}

OPERATION(to_words)
{
    return convert(idmint_to_words, self, in, out, error);
}

OPERATION(to_uuid)
{
    return convert(idmint_to_uuid, self, in, out, error);
}

OPERATION(from_uuid)
{
    return convert(idmint_from_uuid, self, in, out, error);
}

OPERATION(host_code)
{
    char *code = put_answer(out, IDMINT_ID_SIZE);
    if (!code)
        return IDMINT_NO_MEMORY;
    return idmint_host_code(self->layout, get_text(in, "hostname"), code, IDMINT_ID_SIZE, error);
}

OPERATION(floor_id)
{
    char *id = put_answer(out, IDMINT_ID_SIZE);
    if (!id)
        return IDMINT_NO_MEMORY;
    return idmint_floor(self->layout, get_instant(in, "time"), id, IDMINT_ID_SIZE, error);
}

OPERATION(bounds)
{
    enum { SIZE = IDMINT_ID_SIZE + 1 };
    put_row(out);
    char *low = put_room(out, "low", FIELD_TEXT, SIZE);
    char *high = put_room(out, "high", FIELD_TEXT, SIZE);
    if (!low || !high)
        return IDMINT_NO_MEMORY;
    return idmint_bounds(self->layout, get_instant(in, "from"), get_instant(in, "to"), low, high,
                         SIZE, error);
}

OPERATION(backfill)
{
    char *id = put_answer(out, IDMINT_ID_SIZE);
    if (!id)
        return IDMINT_NO_MEMORY;
    return idmint_backfill(self->layout, get_instant(in, "time"), get_unsigned(in, "key"), id,
                           IDMINT_ID_SIZE, error);
}

OPERATION(candidates)
{
    idmint_candidate *found = malloc(IDMINT_MOST_CANDIDATES * sizeof *found);
    if (!found)
        return IDMINT_NO_MEMORY;
    idmint_instant latest = get_instant(in, "latest");
    size_t count;
    idmint_status status = idmint_candidates(self->layout, get_text(in, "id"), get_size(in, "id"),
                                             has_field(in, "latest") ? &latest : NULL, found,
                                             get_unsigned(in, "most"), &count, error);
    for (size_t i = 0; status == IDMINT_OK && i < count; i++) {
        put_row(out);
        put_text(out, "text", found[i].id);
    }
    free(found);
    return status;
}

const operation layout_operations[] = {
    {"parseTime", parse_time, HANDLE_EMPTY, HANDLE_EMPTY},
    {"openLayout", open_layout, HANDLE_EMPTY, HANDLE_LAYOUT},
    {"parse", parse, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"compose", compose, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"format", format, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"toWords", to_words, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"toUuid", to_uuid, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"fromUuid", from_uuid, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"hostCode", host_code, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"floor", floor_id, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"bounds", bounds, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"backfill", backfill, HANDLE_LAYOUT, HANDLE_EMPTY},
    {"candidates", candidates, HANDLE_LAYOUT, HANDLE_EMPTY},
    {0},
};

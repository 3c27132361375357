/* The IDs at which a time begins and a span ends. */
#include "base/bytes.h"
#include "base/error.h"
#include "id/format/text.h"

typedef struct {
    uint64_t era, tick;
} place;

idmint_status idmint_floor(const idmint_layout *layout, idmint_instant time, char *out, size_t size,
                           idmint_error *error)
{
    return idmint_compose(layout, &(idmint_fields){.time = time}, out, size, error);
}

/* Nothing is issued at the end of a span, so that may lie in the tick after the layout's last. */
static idmint_status find_end(const idmint_layout *layout, idmint_instant to, place *end,
                              idmint_error *error)
{
    idmint_status status = layout_tick(layout, to, &end->era, &end->tick, error);
    int128 ticks = (nanoseconds_of(to) - nanoseconds_of(layout->epoch)) / layout->tick_nanoseconds;
    if (status != IDMINT_OUT_OF_RANGE || ticks != (int128)layout->time_values * layout->eras)
        return status;
    *end = (place){layout->eras, 0};
    return IDMINT_OK;
}

static idmint_status refuse_crossing(const idmint_layout *layout, uint64_t era, idmint_error *error)
{
    idmint_instant wrap;
    idmint_status status = layout_instant(layout, era, 0, &wrap, error);
    if (status != IDMINT_OK)
        return status;
    return fail(error, IDMINT_OUT_OF_RANGE,
                "the span crosses into era %c at %s, where IDs start again from zero, so no single "
                "range holds it; split it at that time",
                layout->alphabet[layout->radix - 1 - era], instant_text_of(wrap).text);
}

idmint_status idmint_bounds(const idmint_layout *layout, idmint_instant from, idmint_instant to,
                            char *low, char *high, size_t size, idmint_error *error)
{
    if (nanoseconds_of(to) < nanoseconds_of(from))
        return fail(error, IDMINT_INVALID, "the span ends at %s, before it starts at %s",
                    instant_text_of(to).text, instant_text_of(from).text);
    place start, end;
    idmint_status status = layout_tick(layout, from, &start.era, &start.tick, error);
    if (status == IDMINT_OK)
        status = find_end(layout, to, &end, error);
    if (status != IDMINT_OK)
        return status;
    bool ends_era = end.era == start.era + 1 && end.tick == 0;
    if (end.era != start.era && !ends_era)
        return refuse_crossing(layout, start.era + 1, error);
    status = require_room(size, layout->length + ends_era, error);
    if (status != IDMINT_OK)
        return status;

    id_write(layout, start.era, start.tick, 0, 0, low);
    low[layout->length] = '\0';
    if (ends_era)
        memset(put_bytes(high, layout->prefix, layout->time_at), 'Z', body_length(layout) + 1);
    else
        id_write(layout, end.era, end.tick, 0, 0, high);
    high[layout->length + ends_era] = '\0';
    return IDMINT_OK;
}

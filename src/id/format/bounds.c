/* The IDs at which a time begins and a span ends. */
#include "base/bytes.h"
#include "base/error.h"
#include "id/format/text.h"
#include "os/os.h"

typedef struct {
    uint64_t era, tick;
} place;

/* Each era starts again from zero, so the bound of a time in a coming one would fall among the IDs
 * that exist today. */
static idmint_status find_start(const idmint_layout *layout, idmint_instant time, place *start,
                                idmint_error *error)
{
    idmint_status status = layout_tick(layout, time, &start->era, &start->tick, error);
    if (status != IDMINT_OK || start->era == 0)
        return status;
    idmint_instant wrap, now;
    status = layout_instant(layout, start->era, 0, &wrap, error);
    os_read_clock(&now);
    if (status != IDMINT_OK || now.seconds >= wrap.seconds)
        return status;
    return fail(error, IDMINT_OUT_OF_RANGE,
                "%s is in an era that begins at %s, where IDs start again from zero, so its bound "
                "would sort among today's IDs; give an earlier time",
                instant_text_of(time).text, instant_text_of(wrap).text);
}

static void write_floor(const idmint_layout *layout, place at, char *out)
{
    char id[LONGEST_ID];
    id_write(layout, at.era, at.tick, 0, 0, id);
    *(char *)put_bytes(out, id, layout->short_length) = '\0';
}

idmint_status idmint_floor(const idmint_layout *layout, idmint_instant time, char *out, size_t size,
                           idmint_error *error)
{
    place start;
    idmint_status status = require_room(size, layout->short_length, error);
    if (status == IDMINT_OK)
        status = find_start(layout, time, &start, error);
    if (status == IDMINT_OK)
        write_floor(layout, start, out);
    return status;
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
    idmint_status status = find_start(layout, from, &start, error);
    if (status == IDMINT_OK)
        status = find_end(layout, to, &end, error);
    if (status != IDMINT_OK)
        return status;
    bool ends_era = end.era == start.era + 1 && end.tick == 0;
    if (end.era != start.era && !ends_era)
        return refuse_crossing(layout, start.era + 1, error);
    status = require_room(size, ends_era ? layout->length + 1 : layout->short_length, error);
    if (status != IDMINT_OK)
        return status;

    write_floor(layout, start, low);
    if (ends_era) {
        memset(put_bytes(high, layout->prefix, layout->time_at), 'Z', body_length(layout) + 1);
        high[layout->length + 1] = '\0';
    } else {
        write_floor(layout, end, high);
    }
    return IDMINT_OK;
}

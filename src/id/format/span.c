#include "id/format/span.h"

#include "id/format/text.h"

/* How many of the layout's ticks, through all eras, have ended by then. */
static uint128 ticks_before(const idmint_layout *layout, idmint_instant time)
{
    int128 elapsed = nanoseconds_of(time) - nanoseconds_of(layout->epoch);
    uint128 ticks = elapsed < 0 ? 0 : (uint128)elapsed / (uint64_t)layout->tick_nanoseconds;
    uint128 all_ticks = (uint128)layout->time_values * layout->eras;
    return ticks < all_ticks ? ticks : all_ticks;
}

idmint_status span_holds(const idmint_layout *layout, time_span span, const char *text,
                         size_t length, bool *out, idmint_error *error)
{
    idmint_fields fields;
    idmint_status status = idmint_parse(layout, text, length, &fields, error);
    if (status != IDMINT_OK)
        return status;
    uint128 tick = ticks_before(layout, fields.time);
    *out = ticks_before(layout, span.from) <= tick && tick < ticks_before(layout, span.to);
    return IDMINT_OK;
}

static void write_floor(const idmint_layout *layout, uint128 tick, char *out)
{
    id_write(layout, (uint64_t)(tick / layout->time_values), (uint64_t)(tick % layout->time_values),
             0, 0, out);
    out[layout->short_length] = '\0';
}

static void write_filled(const idmint_layout *layout, uint128 tick, char filler, char *out)
{
    write_floor(layout, tick, out);
    size_t length = filler == '0' ? layout->short_length : layout->length;
    memset(out + layout->host_at, filler, length - layout->host_at);
    out[length] = '\0';
}

void span_bound(const idmint_layout *layout, time_span span, span_side side,
                char out[IDMINT_ID_SIZE])
{
    uint128 first = ticks_before(layout, span.from), end = ticks_before(layout, span.to);
    uint128 eras_crossed = (end - 1) / layout->time_values - first / layout->time_values;
    bool is_upper = side == SPAN_GREATEST || side == SPAN_HEAD;
    bool is_narrow = first < end && eras_crossed == (side >= SPAN_TAIL);
    /* A narrow lower bound is idmint_floor's ID, so a partition that ends there is passed over. The
     * other bounds take in everything, or for an empty span nothing. */
    if (is_narrow && !is_upper)
        write_floor(layout, first, out);
    else if (is_narrow)
        write_filled(layout, end - 1, 'Z', out);
    else if (is_upper == (first < end))
        write_filled(layout, layout->time_values - 1, 'Z', out);
    else
        write_filled(layout, 0, '0', out);
}

/* IDs for a given time. */
#include "base/error.h"
#include "base/random.h"
#include "id/format/text.h"
#include "id/generator/terms.h"

#include <inttypes.h>

/* The random field and the tail, read as one number, have so many values. */
static uint128 values_of(const idmint_layout *layout)
{
    return (uint128)layout->random_values * layout->tail_values;
}

static idmint_status require_series(const idmint_layout *layout, uint64_t total, uint64_t first,
                                    size_t count, idmint_error *error)
{
    if (first > total || count > total - first)
        return fail(error, IDMINT_INVALID,
                    "%zu IDs from number %" PRIu64 " pass the end of a series of %" PRIu64, count,
                    first, total);
    if (total > values_of(layout))
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "one tick has room for %" PRIu64 " IDs of a host, and %" PRIu64
                    " were asked for; use a layout with a tail, or back-fill",
                    (uint64_t)values_of(layout), total);
    return IDMINT_OK;
}

/* Each ID of a series has a share of those values to itself, so they differ with nothing
 * remembered between them. This is where a share starts. */
static uint128 share_start(const idmint_layout *layout, uint64_t total, uint64_t number)
{
    uint128 values = values_of(layout);
    return values / total * number + values % total * number / total;
}

idmint_status idmint_new_many_at(idmint_generator *generator, idmint_instant time, char *out,
                                 size_t size, uint64_t total, uint64_t first, size_t count,
                                 idmint_error *error)
{
    const idmint_layout *layout = generator->layout;
    idmint_instant now = generator_now(generator);
    const id_terms *terms;
    uint64_t era, tick;
    idmint_status status = require_room_for_ids(layout, size, count, error);
    if (status == IDMINT_OK)
        status = require_series(layout, total, first, count, error);
    if (status == IDMINT_OK)
        status = layout_tick(layout, time, &era, &tick, error);
    if (status == IDMINT_OK)
        status = terms_at(generator, now, &terms, error);
    if (status == IDMINT_OK)
        status = random_prepare(&thread_random, generator_system_time(generator, now), error);
    if (status != IDMINT_OK)
        return status;

    for (size_t i = 0; i < count; i++, out += layout->length) {
        uint128 low = share_start(layout, total, first + i);
        uint128 share = share_start(layout, total, first + i + 1) - low;
        uint128 bits = (uint128)random_word(&thread_random) << 64;
        uint128 value = low + (bits | random_word(&thread_random)) % share;
        id_write(layout, era, tick, terms->host, (uint64_t)(value / layout->tail_values), out);
        id_set_tail(layout, (uint64_t)(value % layout->tail_values), out);
    }
    return IDMINT_OK;
}

idmint_status idmint_new_at(idmint_generator *generator, idmint_instant time, char *out,
                            size_t size, idmint_error *error)
{
    idmint_status status = require_room(size, generator->layout->length, error);
    if (status == IDMINT_OK)
        status = idmint_new_many_at(generator, time, out, size, 1, 0, 1, error);
    if (status == IDMINT_OK)
        out[generator->layout->length] = '\0';
    return status;
}

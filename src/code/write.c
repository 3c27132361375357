/* From a number to its code. */
#include "base/error.h"
#include "base/random.h"
#include "code/format.h"
#include "id/format/text.h"

#include <inttypes.h>

/* So few characters come from each 64 random bits that their bias is under one in 2^27. */
enum { RANDOM_PLACES_A_WORD = 7 };

/* Writes the leading digits of a fraction of 2^64, each in its place's radix. */
INLINE void write_places(const code_place *places, uint32_t count, uint64_t fraction,
                         char *restrict out)
{
    for (const code_place *place = places; place < places + count; place++) {
        uint128 scaled = (uint128)fraction * place->symbols->size;
        out[place->at] = place->symbols->printed[(uint64_t)(scaled >> 64)];
        fraction = (uint64_t)scaled;
    }
}

static idmint_status write_random_places(const idmint_code_format *format, char *out,
                                         idmint_error *error)
{
    random_stream *random = &thread_random;
    idmint_instant now;
    os_read_coarse_clock(&now);
    if (UNLIKELY(!random_is_prepared(random, now.seconds))) {
        idmint_status status = random_prepare(random, now.seconds, error);
        if (status != IDMINT_OK)
            return status;
    }
    for (uint32_t done = 0; done < format->random_count; done += RANDOM_PLACES_A_WORD) {
        uint32_t left = format->random_count - done;
        write_places(format->random_places + done,
                     left < RANDOM_PLACES_A_WORD ? left : RANDOM_PLACES_A_WORD, random_word(random),
                     out);
    }
    return IDMINT_OK;
}

idmint_status idmint_code_write(const idmint_code_format *format, int64_t value, char *out,
                                size_t size, idmint_error *error)
{
    if (UNLIKELY((uint64_t)value >= format->capacity))
        return fail_capacity(format, value, error);
    if (UNLIKELY(size <= format->length))
        return require_room(size, format->length, error);
    memcpy(out, format->model, format->length + 1);
    if (format->random_count) {
        idmint_status status = write_random_places(format, out, error);
        if (status != IDMINT_OK)
            return status;
    }
    /* value / capacity, at most 1.5 too large. The next value's is over 2 larger, as the capacity
     * is below 2^63, so the digits are exact. */
    uint64_t fraction = (uint64_t)((uint64_t)value * format->reciprocal >> 64) + 1;
    write_places(format->value_places, format->value_count, fraction, out);
    if (format->check.width) {
        const char *check = check_of(&format->check, out);
        out[format->length - 1] = check[format->check.width - 1];
        out[format->length - format->check.width] = check[0];
    }
    return IDMINT_OK;
}

idmint_status fail_capacity(const idmint_code_format *format, int64_t number, idmint_error *error)
{
    return fail(error, IDMINT_OUT_OF_RANGE,
                "%" PRId64 " does not fit the format '%s', which holds 0 to %" PRIu64, number,
                format->text, format->capacity - 1);
}

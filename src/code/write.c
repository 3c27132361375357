/* From a number to its code. */
#include "base/error.h"
#include "base/random.h"
#include "code/format.h"
#include "text/room.h"

#include <inttypes.h>

/* So few characters come from each 64 random bits that their bias is under one in 2^27. */
enum { RANDOM_PLACES_A_WORD = 7 };

/* Most codes and buffers allow a copy of this fixed size, which needs no call. */
enum { SHORT_CODE = 32 };

/* Writes the leading digits of a fraction of 2^64, each in its place's radix. Gives the sum of
 * their entries. */
INLINE uint32_t write_places(const written_place *places, uint32_t count, uint64_t fraction,
                             char *restrict out)
{
    uint32_t sum = 0;
    for (const written_place *place = places; place < places + count; place++) {
        uint128 scaled = (uint128)fraction * place->radix;
        uint32_t entry = place->entries[(uint64_t)(scaled >> 64)];
        out[place->at] = (char)entry;
        sum += entry;
        fraction = (uint64_t)scaled;
    }
    return sum;
}

INLINE idmint_status write_random_places(const idmint_code_format *format, char *out, uint32_t *sum,
                                         idmint_error *error)
{
    random_stream *random = &thread_random;
    idmint_instant now;
    os_read_clock(&now);
    idmint_status status = random_prepare(random, now, error);
    if (status != IDMINT_OK)
        return status;
    for (uint32_t done = 0; done < format->random_count; done += RANDOM_PLACES_A_WORD) {
        uint32_t left = format->random_count - done;
        *sum += write_places(format->random_places + done,
                             left < RANDOM_PLACES_A_WORD ? left : RANDOM_PLACES_A_WORD,
                             random_word(random), out);
    }
    return IDMINT_OK;
}

static uint32_t write_date_places(const idmint_code_format *format, idmint_date period, char *out)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < format->date_count; i++) {
        const written_place *place = &format->date_places[i];
        uint32_t entry = place->entries[date_digit(period, format->date_weights[i])];
        out[place->at] = (char)entry;
        sum += entry;
    }
    return sum;
}

INLINE idmint_status write_code(const idmint_code_format *format, int64_t value, idmint_date period,
                                char *out, size_t size, idmint_error *error)
{
    if (UNLIKELY((uint64_t)value >= format->capacity))
        return fail_capacity(format, value, error);
    if (UNLIKELY(size <= format->length))
        return require_room(size, format->length, error);
    if (size >= SHORT_CODE && format->length < SHORT_CODE)
        memcpy(out, format->model, SHORT_CODE);
    else
        memcpy(out, format->model, format->length + 1);
    /* value / capacity, at most 1.5 too large. The next value's is over 2 larger, as the capacity
     * is below 2^63, so the digits are exact. */
    uint64_t fraction = (uint64_t)((uint64_t)value * format->reciprocal >> 64) + 1;
    uint32_t sum = write_places(format->value_places, format->value_count, fraction, out);
    if (period)
        sum += write_date_places(format, period, out);
    if (format->random_count) {
        idmint_status status = write_random_places(format, out, &sum, error);
        if (status != IDMINT_OK)
            return status;
    }
    const check_machine *check = &format->check;
    if (check->width) {
        const char *ending =
            check
                ->ending[check->modulus ? ((sum >> TERM_SHIFT) + check->fixed_term) % check->modulus
                                        : check_state(check, out)];
        out[format->length - 1] = ending[check->width - 1];
        out[format->length - check->width] = ending[0];
    }
    return IDMINT_OK;
}

idmint_status idmint_code_write_dated(const idmint_code_format *format, int64_t value,
                                      idmint_date date, char *out, size_t size, idmint_error *error)
{
    idmint_date period = 0;
    idmint_status status =
        date || format->date_count ? idmint_code_period(format, date, &period, error) : IDMINT_OK;
    return status == IDMINT_OK ? write_code(format, value, period, out, size, error) : status;
}

idmint_status idmint_code_write(const idmint_code_format *format, int64_t value, char *out,
                                size_t size, idmint_error *error)
{
    return UNLIKELY(format->date_count)
               ? fail(error, IDMINT_INVALID, "the format '%s' prints a date, and none was given",
                      format->text)
               : write_code(format, value, 0, out, size, error);
}

idmint_status fail_capacity(const idmint_code_format *format, int64_t number, idmint_error *error)
{
    return fail(error, IDMINT_OUT_OF_RANGE,
                "%" PRId64 " does not fit the format '%s', which holds 0 to %" PRIu64, number,
                format->text, format->capacity - 1);
}

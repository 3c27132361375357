#include "id/format/layout.h"

#include "base/error.h"
#include "base/sized.h"
#include "id/format/check.h"
#include "id/format/kernels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* At this rate, a mark of 64 bits that starts in 1970 lasts until 2540. */
enum { MOST_SLOTS_PER_MICROSECOND = 1024 };

static uint64_t power(uint64_t radix, uint32_t width)
{
    uint64_t result = 1;
    while (width--)
        result *= radix;
    return result;
}

/* Threes go first, which in `16` leaves a power of two in each slot. State files count in these
 * slots, so the rule can never change. */
static void divide_into_slots(idmint_layout *layout)
{
    uint64_t most = (uint64_t)layout->tick_nanoseconds * MOST_SLOTS_PER_MICROSECOND / 1000;
    layout->slots_per_tick = 1;
    layout->slot_values = layout->random_values;
    for (uint64_t factor = 3; factor >= 2; factor--) {
        while (layout->slot_values % factor == 0 && layout->slots_per_tick * factor <= most) {
            layout->slots_per_tick *= factor;
            layout->slot_values /= factor;
        }
    }
}

static void read_as(idmint_layout *layout, char character, uint32_t digit)
{
    layout->digit_of[(uint8_t)character] = (uint8_t)digit;
    if (character >= 'A')
        layout->digit_of[character - 'A' + 'a'] = (uint8_t)digit;
}

static void tabulate_digits(idmint_layout *layout)
{
    memset(layout->digit_of, NOT_A_DIGIT, sizeof layout->digit_of);
    if (layout->radix == 32) {
        read_as(layout, 'O', 0);
        read_as(layout, 'I', 1);
        read_as(layout, 'L', 1);
    }
    for (uint32_t high = 0; high < layout->radix; high++) {
        read_as(layout, layout->alphabet[high], high);
        for (uint32_t low = 0; low < layout->radix; low++) {
            layout->digit_pairs[high * layout->radix + low][0] = layout->alphabet[high];
            layout->digit_pairs[high * layout->radix + low][1] = layout->alphabet[low];
        }
    }
}

static id_shape shape_of(const idmint_layout *layout)
{
    if (layout->radix != 36 || layout->tail_at != SHORT_LENGTH || layout->has_check ||
        layout->random_width != USUAL_RANDOM_WIDTH || layout->slot_values != USUAL_SLOT_VALUES)
        return SHAPE_OTHER;
    return layout->tail_width == 0                  ? SHAPE_SHORT
           : layout->tail_width == USUAL_TAIL_WIDTH ? SHAPE_LONG
                                                    : SHAPE_OTHER;
}

idmint_status idmint_layout_open(idmint_layout **out, const char *text, idmint_error *error)
{
    *out = NULL;
    idmint_layout *layout = calloc(1, sizeof *layout);
    if (!layout)
        return fail_memory(error);
    idmint_status status = layout_read_settings(layout, text ? text : "24", error);
    if (status != IDMINT_OK) {
        free(layout);
        return status;
    }
    layout->time_values = power(layout->radix, layout->time_width);
    layout->host_values = power(layout->radix, layout->host_width);
    layout->random_values = power(layout->radix, layout->random_width);
    layout->tail_values = power(layout->radix, layout->tail_width);
    layout->eras = layout->has_era ? layout->radix : 1;
    uint64_t per_second = (uint64_t)(NANOSECONDS_PER_SECOND / layout->tick_nanoseconds);
    layout->ticks_per_second = divisor_of(per_second ? per_second : 1);
    divide_into_slots(layout);
    layout->shape = shape_of(layout);
    tabulate_digits(layout);
    if (layout->has_check)
        check_tabulate(layout);
    choose_text_kernels(layout);
    *out = layout;
    return IDMINT_OK;
}

void idmint_layout_close(idmint_layout *layout)
{
    free(layout);
}

size_t idmint_layout_length(const idmint_layout *layout)
{
    return layout->length;
}

void idmint_layout_describe(const idmint_layout *layout, idmint_layout_info *out)
{
    idmint_layout_info info = {.alphabet = layout->alphabet,
                               .reserved = layout->reserved,
                               .radix = layout->radix,
                               .time_width = layout->time_width,
                               .host_width = layout->host_width,
                               .random_width = layout->random_width,
                               .has_era = layout->has_era,
                               .has_check = layout->has_check,
                               .tick_nanoseconds = layout->tick_nanoseconds,
                               .epoch = layout->epoch,
                               .slots_per_tick = layout->slots_per_tick,
                               .prefix = layout->prefix,
                               .tail_width = layout->tail_width,
                               .short_length = layout->short_length};
    sized_write(out, &info, sizeof info);
}

idmint_status layout_tick(const idmint_layout *layout, idmint_instant time, uint64_t *era,
                          uint64_t *tick, idmint_error *error)
{
    if (time.nanoseconds < 0 || time.nanoseconds >= NANOSECONDS_PER_SECOND)
        return fail(error, IDMINT_INVALID,
                    "a time has %" PRId64 " nanoseconds; they go from 0 to 999999999",
                    time.nanoseconds);
    int128 elapsed = nanoseconds_of(time) - nanoseconds_of(layout->epoch);
    if (elapsed < 0)
        return fail(error, IDMINT_OUT_OF_RANGE, "%s is before the layout's epoch, %s",
                    instant_text_of(time).text, instant_text_of(layout->epoch).text);
    uint128 ticks = (uint128)elapsed / (uint64_t)layout->tick_nanoseconds;
    uint128 all_ticks = (uint128)layout->time_values * layout->eras;
    if (ticks >= all_ticks) {
        int128 end = nanoseconds_of(layout->epoch) + (int128)all_ticks * layout->tick_nanoseconds;
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "%s does not fit the layout: %s at %s; use a wider time field, a coarser "
                    "unit or a later epoch",
                    instant_text_of(time).text,
                    layout->has_era ? "its last era ends" : "its time field is full",
                    instant_text_of(instant_of(end)).text);
    }
    *era = ticks < layout->time_values ? 0 : (uint64_t)(ticks / layout->time_values);
    *tick = (uint64_t)(ticks - (uint128)*era * layout->time_values);
    return IDMINT_OK;
}

idmint_status layout_instant(const idmint_layout *layout, uint64_t era, uint64_t tick,
                             idmint_instant *out, idmint_error *error)
{
    /* At most 36^13 days, which is below 2^114 nanoseconds. */
    int128 ticks = (int128)era * layout->time_values + tick;
    int128 nanoseconds = nanoseconds_of(layout->epoch) + ticks * layout->tick_nanoseconds;
    if (nanoseconds > nanoseconds_of((idmint_instant){INT64_MAX, NANOSECONDS_PER_SECOND - 1}))
        return fail(error, IDMINT_OUT_OF_RANGE, "the ID's time is over 2^63 seconds after 1970");
    *out = instant_of(nanoseconds);
    return IDMINT_OK;
}

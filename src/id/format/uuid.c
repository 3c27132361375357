/* An ID as a version 8 UUID. Its characters, less any prefix and check character, are one number,
 * which fills the UUID's 122 free bits from the top. Users store these, so the mapping can never
 * change.
 *
 * The preset 24 has too many characters for that, and must share a column with 16. A short ID has
 * its UUID of 16, which ends in 39 zero bits. A long one takes one of the values between those,
 * which are called gaps here. */
#include "base/error.h"
#include "id/format/check.h"
#include "id/format/text.h"

enum { FREE_BITS = 122, HEX_DIGITS = 32 };

static const char hex[] = "0123456789abcdef";

static uint32_t width_of(const idmint_layout *layout)
{
    return layout->short_length - layout->time_at - layout->has_check;
}

/* How far up the number is moved; negative if it does not fit. */
static int spare_bits(const idmint_layout *layout)
{
    uint128 greatest = 0;
    for (uint32_t i = 0; i < width_of(layout); i++) {
        greatest = greatest * layout->radix + layout->radix - 1;
        if (greatest >> FREE_BITS)
            return -1;
    }
    uint64_t top = (uint64_t)(greatest >> 64);
    return FREE_BITS -
           (top ? 128 - __builtin_clzll(top) : 64 - __builtin_clzll((uint64_t)greatest));
}

bool idmint_fits_uuid(const idmint_layout *layout)
{
    return spare_bits(layout) >= 0;
}

static idmint_status refuse_layout(const idmint_layout *layout, idmint_error *error)
{
    return fail(error, IDMINT_INVALID,
                "this layout does not fit in a UUID: its IDs have %u characters, and %d bits hold "
                "%d; 16, 20, 24, spoken and public fit",
                width_of(layout), FREE_BITS,
                layout->radix == 36   ? 23
                : layout->radix == 32 ? 24
                                      : 25);
}

/* The gaps after each short ID; the short IDs of one era, and of all eras, for a tick and a host.
 * The gaps after those have room for the long IDs of seven eras. */
#define GAPS ((UINT64_C(1) << 39) - 1)
enum { ERA_SHORT_IDS = 36 * 36 * 36, CELL_SHORT_IDS = 36 * ERA_SHORT_IDS, LONG_ERAS = 7 };

/* A tick and a host make a cell. Its long IDs fill the gaps in the order of their text, starting
 * after its least short ID of the first era. They end before that of the next cell, so a short
 * bound is a bound for them too. */
static uint128 first_gap(uint128 cell)
{
    return ((cell + 1) * CELL_SHORT_IDS - ERA_SHORT_IDS) * GAPS;
}

/* The number of the first of a cell's short IDs that is in one of those eras. */
enum { FIRST_WITH_ROOM = (36 - LONG_ERAS) * ERA_SHORT_IDS };

/* `number` is that of the ID without its tail. False if its era has no room. */
static bool place_in_gap(const idmint_layout *layout, uint128 number, uint64_t tail, uint128 *bits)
{
    if (number % CELL_SHORT_IDS < FIRST_WITH_ROOM)
        return false;
    uint128 gap = first_gap(number / CELL_SHORT_IDS) +
                  (number % CELL_SHORT_IDS - FIRST_WITH_ROOM) * layout->tail_values + tail;
    *bits = gap + gap / GAPS + 1;
    return true;
}

/* The reverse. False if no long ID is in that gap. */
static bool find_in_gap(const idmint_layout *layout, uint128 bits, uint128 *number, uint64_t *tail)
{
    uint128 gap = bits - bits / (GAPS + 1) - 1;
    if (gap < first_gap(0))
        return false;
    uint128 cell = (gap - first_gap(0)) / CELL_SHORT_IDS / GAPS, within = gap - first_gap(cell);
    *tail = (uint64_t)(within % layout->tail_values);
    *number = cell * CELL_SHORT_IDS + FIRST_WITH_ROOM + within / layout->tail_values;
    return *number / CELL_SHORT_IDS == cell;
}

static uint128 low_bits(uint128 value, int count)
{
    return value & (((uint128)1 << count) - 1);
}

/* RFC 9562: 48 free bits, the version, 12 free bits, the variant, 62 free bits. */
static uint128 uuid_around(uint128 free_bits)
{
    return free_bits >> 74 << 80 | (uint128)8 << 76 | low_bits(free_bits >> 62, 12) << 64 |
           (uint128)2 << 62 | low_bits(free_bits, 62);
}

static uint128 free_bits_of(uint128 uuid)
{
    return uuid >> 80 << 74 | low_bits(uuid >> 64, 12) << 62 | low_bits(uuid, 62);
}

idmint_status idmint_to_uuid(const idmint_layout *layout, const char *text, size_t length,
                             char *out, size_t size, idmint_error *error)
{
    int spare = spare_bits(layout);
    if (spare < 0)
        return refuse_layout(layout, error);
    char id[LONGEST_ID];
    size_t count;
    idmint_status status = require_room(size, IDMINT_UUID_SIZE - 1, error);
    if (status == IDMINT_OK)
        status = id_read(layout, text, length, id, &count, error);
    if (status != IDMINT_OK)
        return status;
    uint128 number = 0;
    for (uint32_t i = 0; i < width_of(layout); i++)
        number = number * layout->radix + layout->digit_of[(uint8_t)id[layout->time_at + i]];
    uint128 bits = number << spare;
    if (count > layout->short_length &&
        !place_in_gap(layout, number, read_digits(layout, id + layout->tail_at, layout->tail_width),
                      &bits))
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "'%s' has no UUID: its era is %c, and only the first %d, Z to T, fit",
                    excerpt_of(text, length).text, id[layout->reserved_at], LONG_ERAS);
    uint128 uuid = uuid_around(bits);
    for (int i = 0; i < HEX_DIGITS; i++, uuid <<= 4) {
        if (i >= 8 && i <= 20 && i % 4 == 0)
            *out++ = '-';
        *out++ = hex[uuid >> 124];
    }
    *out = '\0';
    return IDMINT_OK;
}

static bool read_uuid(const char *text, size_t length, uint128 *uuid)
{
    char digits[LONGEST_ID];
    size_t count;
    if (id_characters(NULL, text, length, digits, &count, NULL) != IDMINT_OK || count != HEX_DIGITS)
        return false;
    *uuid = 0;
    for (size_t i = 0; i < count; i++) {
        const char *digit = strchr(hex, digits[i] | 0x20);
        if (!digit)
            return false;
        *uuid = *uuid << 4 | (uint8_t)(digit - hex);
    }
    return true;
}

/* Gives the ID's length, or 0 if no ID of the layout has these bits. */
static size_t read_free_bits(const idmint_layout *layout, uint128 free_bits, int spare, char *id)
{
    uint128 number = free_bits >> spare;
    bool is_in_gap = low_bits(free_bits, spare) != 0;
    if (is_in_gap) {
        uint64_t tail;
        if (!reads_short_ids(layout) || !find_in_gap(layout, free_bits, &number, &tail))
            return 0;
        id_set_tail(layout, tail, id);
    }
    for (uint32_t i = width_of(layout); i-- > 0; number /= layout->radix)
        id[layout->time_at + i] = layout->alphabet[number % layout->radix];
    memcpy(id, layout->prefix, layout->time_at);
    if (layout->has_check)
        id[layout->length - 1] = check_character(layout, id);
    if (number != 0 ||
        memcmp(id + layout->reserved_at, layout->reserved, strlen(layout->reserved)) != 0)
        return 0;
    return is_in_gap ? layout->length : layout->short_length;
}

idmint_status idmint_from_uuid(const idmint_layout *layout, const char *text, size_t length,
                               char *out, size_t size, idmint_error *error)
{
    int spare = spare_bits(layout);
    if (spare < 0)
        return refuse_layout(layout, error);
    uint128 uuid;
    if (!read_uuid(text, length, &uuid))
        return fail(error, IDMINT_BAD_ID, "'%s' is not a UUID, which has 32 hexadecimal digits",
                    excerpt_of(text, length).text);
    if (uuid_around(free_bits_of(uuid)) != uuid)
        return fail(error, IDMINT_BAD_ID, "'%s' holds no ID: it is not a version 8 UUID",
                    excerpt_of(text, length).text);
    char id[LONGEST_ID] = {0};
    size_t count = read_free_bits(layout, free_bits_of(uuid), spare, id);
    if (count == 0)
        return fail(error, IDMINT_BAD_ID, "the UUID '%s' was not made from an ID of this layout",
                    excerpt_of(text, length).text);
    return idmint_format(layout, id, count, NULL, out, size, error);
}

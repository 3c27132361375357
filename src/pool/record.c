#include "pool/record.h"

#include "base/bytes.h"
#include "base/error.h"
#include "code/format.h"

#include <inttypes.h>
#include <string.h>

#define MOST_VALUES ((uint64_t)INT64_MAX)

idmint_status validate_pool_name(const char *name, idmint_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!name || !*name)
        return fail(error, IDMINT_INVALID, "a pool needs a name");
    size_t length = strlen(name);
    if (length >= IDMINT_NAME_SIZE || strspn(name, allowed) != length || strchr("-.", *name))
        return fail(error, IDMINT_INVALID,
                    "'%s' cannot name a pool; use 1 to %d ASCII letters, digits, '_', '-' or '.', "
                    "and start with neither '-' nor '.'",
                    excerpt_of(name, length).text, IDMINT_NAME_SIZE - 1);
    return IDMINT_OK;
}

/* As strictly as JSON and PostgreSQL have it, since a scope must be able to move there. */
static bool is_utf8(const uint8_t *text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    while (*text) {
        uint32_t character = *text++;
        size_t more = character >= 0xF0 ? 3 : character >= 0xE0 ? 2 : character >= 0xC0;
        if (character > 0xF4 || (character >= 0x80 && more == 0))
            return false;
        character &= 0x7FU >> more;
        for (size_t i = 0; i < more; i++) {
            if ((*text & 0xC0) != 0x80)
                return false;
            character = character << 6 | (*text++ & 0x3FU);
        }
        if (character < least[more] || character > 0x10FFFF || character >> 11 == 0xD800 >> 11)
            return false;
    }
    return true;
}

idmint_status validate_scope_text(const char *text, idmint_error *error)
{
    size_t length = text_length(text, IDMINT_SCOPE_SIZE);
    if (length == 0 || length == IDMINT_SCOPE_SIZE)
        return fail(error, IDMINT_INVALID, "a scope has 1 to %d bytes, and this one %s",
                    IDMINT_SCOPE_SIZE - 1, length ? "has more" : "is empty");
    return is_utf8((const uint8_t *)text)
               ? IDMINT_OK
               : fail(error, IDMINT_INVALID, "the scope '%s' is not UTF-8",
                      excerpt_of(text, length).text);
}

bool format_is_dated(const idmint_code_format *format)
{
    return format && format->date_count > 0;
}

/* Whether a range can follow `count` others, which hold `size` values. */
static idmint_status validate_range(const pool_record *record, size_t count, uint64_t size,
                                    idmint_range range, idmint_error *error)
{
    const char *name = record->reference.name;
    if (range.min > range.max)
        return fail(error, IDMINT_INVALID,
                    "the range %" PRId64 "..%" PRId64 " is empty: its minimum is above its maximum",
                    range.min, range.max);
    for (size_t i = 0; i < count; i++) {
        idmint_range other = record->ranges[i];
        if (range.min <= other.max && other.min <= range.max)
            return fail(error, IDMINT_REFUSED,
                        "%" PRId64 "..%" PRId64 " overlaps the range %" PRId64 "..%" PRId64
                        " of pool '%s', so values would repeat",
                        range.min, range.max, other.min, other.max, name);
    }
    if (count == IDMINT_MOST_RANGES)
        return fail(error, IDMINT_OUT_OF_RANGE, "pool '%s' has %d ranges, which is the limit", name,
                    IDMINT_MOST_RANGES);
    if ((uint64_t)range.max - (uint64_t)range.min >= MOST_VALUES - size)
        return fail(error, IDMINT_OUT_OF_RANGE,
                    "with %" PRId64 "..%" PRId64 ", pool '%s' would pass the limit of %" PRIu64
                    " values",
                    range.min, range.max, name, MOST_VALUES);
    return IDMINT_OK;
}

idmint_status validate_fits_format(const idmint_code_format *format, idmint_range range,
                                   idmint_error *error)
{
    if (format && (range.min < 0 || (uint64_t)range.max >= format->capacity))
        return fail_capacity(format, range.min < 0 ? range.min : range.max, error);
    return IDMINT_OK;
}

idmint_status validate_new_range(const pool_record *record, const idmint_code_format *format,
                                 idmint_range range, idmint_error *error)
{
    idmint_status status =
        validate_range(record, record->range_count, record_size(record), range, error);
    return status == IDMINT_OK ? validate_fits_format(format, range, error) : status;
}

static idmint_status validate_ranges(const pool_record *record, idmint_code_format **format,
                                     idmint_error *error)
{
    uint64_t size = 0;
    idmint_range reach = {INT64_MAX, record->grows ? record->grow_to : INT64_MIN};
    for (size_t i = 0; i < record->range_count; i++) {
        idmint_range range = record->ranges[i];
        idmint_status status = validate_range(record, i, size, range, error);
        if (status != IDMINT_OK)
            return status;
        size += range_size(range);
        reach.min = range.min < reach.min ? range.min : reach.min;
        reach.max = range.max > reach.max ? range.max : reach.max;
    }
    idmint_status status = *record->format && !*format
                               ? idmint_code_format_open(format, record->format, error)
                               : IDMINT_OK;
    if (status == IDMINT_OK && record->has_scopes != (record->scoped || format_is_dated(*format)))
        return fail(error, IDMINT_DAMAGED, "it is unclear whether it has scopes");
    return status == IDMINT_OK ? validate_fits_format(*format, reach, error) : status;
}

idmint_status validate_record(const pool_record *record, idmint_code_format **format,
                              idmint_error *error)
{
    const char *name = record->reference.name;
    if (record->permutation_version > PERMUTATION_VERSION)
        return fail(error, IDMINT_TOO_NEW,
                    "pool '%s' uses version %" PRIu32
                    " of the permutation, and idmint " IDMINT_VERSION
                    " knows only version %d; upgrade idmint",
                    name, record->permutation_version, PERMUTATION_VERSION);
    if (record->permutation_version == 0)
        return fail(error, IDMINT_DAMAGED, "pool '%s' is damaged: it names no permutation", name);
    if (record->range_count == 0 || record->range_count > IDMINT_MOST_RANGES)
        return fail(error, IDMINT_DAMAGED, "pool '%s' is damaged: it has %zu ranges", name,
                    record->range_count);
    idmint_error cause;
    idmint_status status = validate_ranges(record, format, &cause);
    if (status == IDMINT_NO_MEMORY)
        return fail_memory(error);
    if (status != IDMINT_OK)
        return fail(error, IDMINT_DAMAGED, "pool '%s' is damaged: %s", name, cause.message);
    return IDMINT_OK;
}

uint64_t range_size(idmint_range range)
{
    return (uint64_t)range.max - (uint64_t)range.min + 1;
}

uint64_t record_size(const pool_record *record)
{
    uint64_t size = 0;
    for (size_t i = 0; i < record->range_count; i++)
        size += range_size(record->ranges[i]);
    return size;
}

int64_t record_highest(const pool_record *record)
{
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < record->range_count; i++)
        if (record->ranges[i].max > highest)
            highest = record->ranges[i].max;
    return highest;
}

uint64_t record_room(const pool_record *record)
{
    if (!record->grows || record->range_count == IDMINT_MOST_RANGES)
        return 0;
    int64_t highest = record_highest(record);
    if (record->grow_to <= highest)
        return 0;
    return smaller((uint64_t)record->grow_to - (uint64_t)highest,
                   MOST_VALUES - record_size(record));
}

bool record_is_low(const pool_record *record, uint64_t remaining)
{
    return remaining < record->warn_below && remaining + record_room(record) < record->warn_below;
}

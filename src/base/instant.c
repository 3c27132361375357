#include "base/instant.h"

#include "base/error.h"
#include "base/time_scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_NANOSECOND = NANOSECONDS_PER_SECOND - 1 };

static idmint_status validate_exists(const written_time *time, idmint_error *error)
{
    calendar_date date = time->date;
    if (date.year == 0 && date.month == 0 && date.day == 0)
        return fail(error, IDMINT_INVALID, "is MySQL's zero date, which stands for no time at all");
    if (date.month < 1 || date.month > 12)
        return fail(error, IDMINT_INVALID, "does not exist: there is no month %d", date.month);
    int days = days_in_month(date.year, date.month);
    if (date.day < 1 || date.day > days)
        return fail(error, IDMINT_INVALID, "does not exist: %04" PRId64 "-%02d has days 1 to %d",
                    date.year, date.month, days);
    bool ends_day = time->hour == 24 && !time->minute && !time->second && !time->nanosecond;
    if ((time->hour > 23 && !ends_day) || time->minute > 59 || time->second > 60)
        return fail(error, IDMINT_INVALID, "does not exist: no clock shows %02d:%02d:%02d",
                    time->hour, time->minute, time->second);
    return IDMINT_OK;
}

typedef struct {
    char text[24];
} offset_text;

static offset_text text_of_offset(int32_t offset)
{
    offset_text result;
    snprintf(result.text, sizeof result.text, "%c%02d:%02d", offset < 0 ? '-' : '+',
             abs(offset / 3600), abs(offset / 60 % 60));
    return result;
}

/* `local` is what the zone's clocks show. No offset reaches a day, so the moment lies between the
 * two that are probed. */
static idmint_status find_offset(const idmint_zone *zone, int64_t local, written_time *time,
                                 idmint_error *error)
{
    int32_t before = zone->offset_at(zone->context, local - SECONDS_PER_DAY);
    int32_t after = zone->offset_at(zone->context, local + SECONDS_PER_DAY);
    bool fits_before = zone->offset_at(zone->context, local - before) == before;
    bool fits_after = after != before && zone->offset_at(zone->context, local - after) == after;
    time->offset = fits_after && !fits_before ? after : before;
    /* A date alone means the first moment of that day, even where midnight is skipped. */
    if (fits_before != fits_after || !time->has_clock)
        return IDMINT_OK;
    if (fits_before)
        return fail(error, IDMINT_INVALID,
                    "is ambiguous: clocks in that zone go back and show it twice; add %s for the "
                    "first time or %s for the second",
                    text_of_offset(before).text, text_of_offset(after).text);
    return fail(error, IDMINT_INVALID,
                "does not exist in that zone: clocks skip it as they go from %s to %s",
                text_of_offset(before).text, text_of_offset(after).text);
}

static idmint_status resolve(written_time *time, const idmint_zone *zone, idmint_instant *out,
                             idmint_error *error)
{
    idmint_status status = validate_exists(time, error);
    if (status != IDMINT_OK)
        return status;
    int64_t local = days_from_date(time->date) * SECONDS_PER_DAY + time->hour * 3600 +
                    time->minute * 60 + time->second;
    if (zone && !time->has_offset)
        status = find_offset(zone, local, time, error);
    if (status != IDMINT_OK)
        return status;
    int64_t seconds = local - time->offset;
    if (time->second < 60)
        *out = (idmint_instant){seconds, time->nanosecond};
    else if (seconds % SECONDS_PER_DAY == 0)
        /* Instants have no leap seconds. This keeps one in its day, and in order. */
        *out = (idmint_instant){seconds - 1, LAST_NANOSECOND};
    else
        return fail(error, IDMINT_INVALID, "does not exist: only 23:59 UTC can have a second 60");
    return IDMINT_OK;
}

idmint_status idmint_instant_parse(const char *text, size_t length, const idmint_zone *zone,
                                   idmint_date_order order, idmint_instant *out,
                                   idmint_error *error)
{
    if ((unsigned)order > IDMINT_MONTH_FIRST)
        return fail(error, IDMINT_INVALID, "there is no date order %d", (int)order);
    if (!text || length == 0)
        return fail(error, IDMINT_INVALID, "the time is empty");
    if (zone && !zone->offset_at)
        return fail(error, IDMINT_INVALID, "the zone has no offset_at function");
    written_time time;
    idmint_status status = time_scan(text, length, order, &time, error);
    if (status == IDMINT_OK)
        status = resolve(&time, zone, out, error);
    if (status != IDMINT_OK && error)
        describe_error(error, status, "'%s' %s", excerpt_of(text, length).text, error->message);
    return status;
}

idmint_status idmint_instant_format(idmint_instant instant, char *out, size_t size,
                                    idmint_error *error)
{
    if (instant.nanoseconds < 0 || instant.nanoseconds > LAST_NANOSECOND)
        return fail(error, IDMINT_INVALID, "an instant has 0 to %d nanoseconds, not %" PRId64,
                    LAST_NANOSECOND, instant.nanoseconds);
    int second = (int)(instant.seconds % SECONDS_PER_DAY);
    calendar_date date = date_from_days(instant.seconds / SECONDS_PER_DAY - (second < 0));
    second += second < 0 ? SECONDS_PER_DAY : 0;
    int digits = 9;
    for (; digits > 6 && instant.nanoseconds % 10 == 0; digits--)
        instant.nanoseconds /= 10;

    char text[2 * IDMINT_INSTANT_SIZE];
    int length = snprintf(text, sizeof text, "%.4" PRId64 "-%02d-%02dT%02d:%02d:%02d.%0*dZ",
                          date.year, date.month, date.day, second / 3600, second / 60 % 60,
                          second % 60, digits, (int)instant.nanoseconds);
    if ((size_t)length >= size)
        return fail(error, IDMINT_INVALID, "the time needs %d bytes and the buffer has %zu",
                    length + 1, size);
    memcpy(out, text, (size_t)length + 1);
    return IDMINT_OK;
}

idmint_instant instant_of(int128 nanoseconds)
{
    idmint_instant time = {(int64_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                           (int64_t)(nanoseconds % NANOSECONDS_PER_SECOND)};
    if (time.nanoseconds < 0)
        return (idmint_instant){time.seconds - 1, time.nanoseconds + NANOSECONDS_PER_SECOND};
    return time;
}

instant_text instant_text_of(idmint_instant time)
{
    instant_text result;
    if (idmint_instant_format(time, result.text, sizeof result.text, NULL) != IDMINT_OK)
        snprintf(result.text, sizeof result.text, "%" PRId64 " s from 1970", time.seconds);
    return result;
}

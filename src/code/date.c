#include "code/date.h"

#include "base/calendar.h"
#include "base/error.h"
#include "code/format.h"
#include "os/os.h"

#include <string.h>

/* It gives the digits that a format does not print. Its year has a 29 February, and its month 31
 * days. */
enum { FIRST_PERIOD = 20000101, LAST_DATE = 99991231 };

static idmint_date with_digit(idmint_date date, uint32_t weight, uint32_t digit)
{
    return date + ((int32_t)digit - (int32_t)date_digit(date, weight)) * (int32_t)weight;
}

static bool date_exists(idmint_date date)
{
    int year = date / YEAR_WEIGHT, month = date / MONTH_WEIGHT % 100, day = date % 100;
    return year >= 1 && date <= LAST_DATE && month >= 1 && month <= 12 && day >= 1 &&
           day <= days_in_month(year, month);
}

idmint_status idmint_date_parse(const char *text, size_t length, idmint_date *out,
                                idmint_error *error)
{
    bool has_length = length == sizeof(date_in_text) - 1;
    idmint_date date = 0;
    for (size_t at = 0; has_length && at < length; at++)
        if (at != 4 && at != 7 && text[at] >= '0' && text[at] <= '9')
            date = date * 10 + (text[at] - '0');
    if (!has_length || memcmp(text, date_text(date).text, length) != 0)
        return fail(error, IDMINT_INVALID, "'%s' is not a date; write one as 2026-03-07",
                    excerpt_of(text, length).text);
    if (!date_exists(date))
        return fail(error, IDMINT_INVALID, "the date %s does not exist", date_text(date).text);
    *out = date;
    return IDMINT_OK;
}

static _Atomic int64_t set_seconds = INT64_MIN;

void code_set_today(const idmint_instant *time)
{
    set_seconds = time ? time->seconds : INT64_MIN;
}

static idmint_date days_ago(int days)
{
    idmint_instant now = {.seconds = set_seconds};
    if (now.seconds == INT64_MIN)
        os_read_clock(&now);
    calendar_date day = date_from_days(now.seconds / SECONDS_PER_DAY - days);
    return day.year > LAST_DATE / YEAR_WEIGHT
               ? LAST_DATE + 1
               : (idmint_date)day.year * YEAR_WEIGHT + day.month * MONTH_WEIGHT + day.day;
}

static idmint_date period_of(const idmint_code_format *format, idmint_date date)
{
    idmint_date period = FIRST_PERIOD;
    for (const uint32_t *weight = format->date_weights;
         weight < format->date_weights + format->date_count; weight++)
        period = with_digit(period, *weight, date_digit(date, *weight));
    return period;
}

idmint_status idmint_code_period(const idmint_code_format *format, idmint_date date,
                                 idmint_date *out, idmint_error *error)
{
    if (!format->date_count) {
        *out = 0;
        return date ? fail(error, IDMINT_INVALID,
                           "a date was given, but the format '%s' has no {yyyy}, {yy}, {mm} or "
                           "{dd} to print it",
                           format->text)
                    : IDMINT_OK;
    }
    date = date ? date : days_ago(0);
    if (!date_exists(date))
        return fail(error, IDMINT_INVALID, "%d is not a date from 00010101 to 99991231", (int)date);
    *out = period_of(format, date);
    return IDMINT_OK;
}

static bool prints(const idmint_code_format *format, uint32_t weight)
{
    for (uint32_t i = 0; i < format->date_count; i++)
        if (format->date_weights[i] == weight)
            return true;
    return false;
}

idmint_date code_earliest_live_period(const idmint_code_format *format)
{
    if (!prints(format, YEAR_WEIGHT))
        return 0;
    idmint_date period = period_of(format, days_ago(1));
    return prints(format, MONTH_WEIGHT) ? period : period - period % MONTH_WEIGHT + 1;
}

bool code_shown_period(const idmint_code_format *format, const char *code, idmint_date *out)
{
    idmint_date period = FIRST_PERIOD;
    const written_place *places = format->date_places;
    for (uint32_t i = 0; i < format->date_count; i++)
        period = with_digit(period, format->date_weights[i], (uint32_t)(code[places[i].at] - '0'));
    for (uint32_t i = 0; i < format->date_count; i++)
        if (date_digit(period, format->date_weights[i]) != (uint32_t)(code[places[i].at] - '0'))
            return false;
    *out = period;
    return date_exists(period);
}

/* The scope and the date that a call gives. */
#include "extension.h"

#include "base/calendar.h"

/* A time stands for its day in UTC. */
static idmint_status date_of(sqlite3_value *value, idmint_date *out, idmint_error *error)
{
    idmint_instant time;
    idmint_status status = time_of(value, &time, error);
    if (status != IDMINT_OK)
        return status;
    calendar_date day =
        date_from_days(time.seconds / SECONDS_PER_DAY - (time.seconds % SECONDS_PER_DAY < 0));
    if (day.year < 1 || day.year > 9999)
        return fail(error, IDMINT_INVALID, "a code's date must be in the years 1 to 9999");
    *out = (idmint_date)day.year * 10000 + day.month * 100 + day.day;
    return IDMINT_OK;
}

static bool is_there(sqlite3_value *value)
{
    return value && sqlite3_value_type(value) != SQLITE_NULL;
}

idmint_status open_scope(idmint_pool **out, idmint_pool *pool, sqlite3_value *scope,
                         sqlite3_value *date, idmint_error *error)
{
    const char *text = NULL;
    char digits[24];
    idmint_date day = 0;
    idmint_status status = IDMINT_OK;
    *out = NULL;
    /* Some drivers bind 7 as 7.0, which must be the same scope. */
    if (is_there(scope) && sqlite3_value_type(scope) == SQLITE_FLOAT) {
        int64_t number = 0;
        status = integer_of(scope, "a scope that is a number", &number, error);
        text = sqlite3_snprintf(sizeof digits, digits, "%lld", (long long)number);
    } else if (is_there(scope)) {
        status = text_of(scope, "the scope", &text, error);
    }
    if (status == IDMINT_OK && is_there(date))
        status = date_of(date, &day, error);
    return status == IDMINT_OK && (text || day) ? idmint_scope_open(out, pool, text, day, error)
                                                : status;
}

#include "dates.h"

#include <access/xact.h>
#include <utils/date.h>
#include <utils/datetime.h>

static idmint_date date_of(DateADT given)
{
    int year, month, day;
    if (given < date2j(1, 1, 1) - POSTGRES_EPOCH_JDATE ||
        given > date2j(9999, 12, 31) - POSTGRES_EPOCH_JDATE)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the date of a code must be from 0001-01-01 to 9999-12-31"));
    j2date(given + POSTGRES_EPOCH_JDATE, &year, &month, &day);
    return year * 10000 + month * 100 + day;
}

idmint_date date_argument(FunctionCallInfo fcinfo, int position)
{
    return PG_ARGISNULL(position) ? 0 : date_of(PG_GETARG_DATEADT(position));
}

idmint_date transaction_date(void)
{
    TimestampTz now = GetCurrentTransactionStartTimestamp();
    return date_of((DateADT)(now / USECS_PER_DAY - (now % USECS_PER_DAY < 0)));
}

Datum date_datum(idmint_date date)
{
    return DateADTGetDatum(date2j(date / 10000, date / 100 % 100, date % 100) -
                           POSTGRES_EPOCH_JDATE);
}

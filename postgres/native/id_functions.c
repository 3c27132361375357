/* Making and reading IDs, and the state behind them. */
#include "extension.h"

#include "id/format/span.h"
#include "layouts.h"

#include <access/htup_details.h>
#include <common/int.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/timestamp.h>

/* Where the server's times start, in seconds since 1970. */
static const int64 server_epoch = (int64)(POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY;

static idmint_instant finite_instant(TimestampTz time)
{
    if (TIMESTAMP_NOT_FINITE(time))
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("an ID cannot hold an infinite time"));
    int64 seconds = time / USECS_PER_SEC - (time % USECS_PER_SEC < 0);
    return (idmint_instant){seconds + server_epoch, (time - seconds * USECS_PER_SEC) * 1000};
}

static TimestampTz timestamp_of(idmint_instant instant)
{
    int64 time;
    if (pg_mul_s64_overflow(instant.seconds - server_epoch, USECS_PER_SEC, &time) ||
        !IS_VALID_TIMESTAMP(time))
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("the ID's time is beyond what a timestamp can hold"));
    return time + instant.nanoseconds / 1000;
}

SQL_FUNCTION(sql_new)
{
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    require(idmint_new(generator_for(PG_GETARG_TEXT_PP(0)), id, sizeof id, &error), &error);
    PG_RETURN_TEXT_P(cstring_to_text(id));
}

SQL_FUNCTION(sql_at)
{
    idmint_instant time = finite_instant(PG_GETARG_TIMESTAMPTZ(0));
    int64 key = PG_GETARG_INT64(1);
    if (key < 0)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("an ID cannot hold the negative key %lld", (long long)key));
    const idmint_layout *layout = layout_named(PG_GETARG_TEXT_PP(2));
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    require(idmint_backfill(layout, time, (uint64)key, id, sizeof id, &error), &error);
    PG_RETURN_TEXT_P(cstring_to_text(id));
}

SQL_FUNCTION(sql_floor)
{
    idmint_instant time = finite_instant(PG_GETARG_TIMESTAMPTZ(0));
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    require(idmint_floor(layout_named(PG_GETARG_TEXT_PP(1)), time, id, sizeof id, &error), &error);
    PG_RETURN_TEXT_P(cstring_to_text(id));
}

SQL_FUNCTION(sql_time)
{
    const text *id = PG_GETARG_TEXT_PP(0);
    const idmint_layout *layout = layout_named(PG_GETARG_TEXT_PP(1));
    idmint_fields fields;
    idmint_error error;
    require(idmint_parse(layout, VARDATA_ANY(id), VARSIZE_ANY_EXHDR(id), &fields, &error), &error);
    PG_RETURN_TIMESTAMPTZ(timestamp_of(fields.time));
}

static idmint_instant end_of_span(TimestampTz time)
{
    if (TIMESTAMP_NOT_FINITE(time))
        return (idmint_instant){TIMESTAMP_IS_NOBEGIN(time) ? PG_INT64_MIN : PG_INT64_MAX, 0};
    return finite_instant(time);
}

static time_span span_at(FunctionCallInfo fcinfo, int position)
{
    return (time_span){end_of_span(PG_GETARG_TIMESTAMPTZ(position)),
                       end_of_span(PG_GETARG_TIMESTAMPTZ(position + 1))};
}

SQL_FUNCTION(sql_span_bound)
{
    char bound[IDMINT_ID_SIZE];
    span_bound(layout_named(PG_GETARG_TEXT_PP(3)), span_at(fcinfo, 1),
               (span_side)PG_GETARG_INT32(0), bound);
    PG_RETURN_TEXT_P(cstring_to_text(bound));
}

SQL_FUNCTION(sql_span_holds)
{
    const text *id = PG_GETARG_TEXT_PP(0);
    const idmint_layout *layout = layout_named(PG_GETARG_TEXT_PP(3));
    bool holds;
    idmint_error error;
    require(span_holds(layout, span_at(fcinfo, 1), VARDATA_ANY(id), VARSIZE_ANY_EXHDR(id), &holds,
                       &error),
            &error);
    PG_RETURN_BOOL(holds);
}

static Datum formatted(FunctionCallInfo fcinfo, const char *delimiter)
{
    const text *id = PG_GETARG_TEXT_PP(0);
    const idmint_layout *layout = layout_named(PG_GETARG_TEXT_PP(1));
    char out[IDMINT_GROUPED_SIZE];
    idmint_error error;
    require(idmint_format(layout, VARDATA_ANY(id), VARSIZE_ANY_EXHDR(id), delimiter, out,
                          sizeof out, &error),
            &error);
    PG_RETURN_TEXT_P(cstring_to_text(out));
}

SQL_FUNCTION(sql_format)
{
    return formatted(fcinfo, "-");
}

SQL_FUNCTION(sql_plain)
{
    return formatted(fcinfo, "");
}

SQL_FUNCTION(sql_state)
{
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_error error;
    require(idmint_generator_state(generator_for(PG_GETARG_TEXT_PP(0)), &state, &error), &error);

    Interval lead = {.time = (int64)Min(state.lead_microseconds, PG_INT64_MAX)};
    Datum values[] = {
        CStringGetTextDatum(state.host_code), IntervalPGetDatum(&lead),
        TimestampTzGetDatum(state.claim_ends ? timestamp_of(state.claimed_until) : DT_NOEND)};
    bool nulls[] = {false, false, !state.claimed};
    TupleDesc columns;
    get_call_result_type(fcinfo, NULL, &columns);
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

SQL_FUNCTION(sql_state_reset)
{
    (void)fcinfo;
    idmint_generator_options options =
        IDMINT_GENERATOR_OPTIONS(.state_directory = state_directory());
    size_t reset;
    idmint_error error;
    require(idmint_state_reset(&options, &reset, &error), &error);
    PG_RETURN_INT32((int32)reset);
}

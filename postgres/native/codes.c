/* Reading and writing codes. */
#include "call_state.h"
#include "dates.h"

#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>

/* What one call in a query has open, for as long as its format stays the same. */
typedef struct {
    MemoryContextCallback closing;
    idmint_code_format *format;
    char text[IDMINT_CODE_FORMAT_SIZE];
} format_site;

static void close_site(void *argument)
{
    format_site *site = argument;
    idmint_code_format_close(site->format);
    site->format = NULL;
}

static const idmint_code_format *format_argument(FunctionCallInfo fcinfo, int position)
{
    format_site *site = call_state(fcinfo, sizeof *site, close_site);
    const text *format = PG_GETARG_TEXT_PP(position);
    if (!site->format || !is_same_text(format, site->text)) {
        close_site(site);
        idmint_error error;
        require(idmint_code_format_open(&site->format, text_to_cstring(format), &error), &error);
        text_to_cstring_buffer(format, site->text, sizeof site->text);
    }
    return site->format;
}

/* The format is the second argument. With ? places, the statement may hold nearly a secret code. */
static void require_code(FunctionCallInfo fcinfo, idmint_status status, const idmint_error *error)
{
    if (status != IDMINT_OK && strchr(text_to_cstring(PG_GETARG_TEXT_PP(1)), '?'))
        raise_secret_error(error);
    require(status, error);
}

SQL_FUNCTION(sql_code)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    idmint_status status =
        idmint_code_normalize(format_argument(fcinfo, 1), VARDATA_ANY(typed),
                              VARSIZE_ANY_EXHDR(typed), code, sizeof code, &error);
    require_code(fcinfo, status, &error);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}

static Datum give_period(FunctionCallInfo fcinfo, idmint_date period)
{
    fcinfo->isnull = !period;
    return period ? date_datum(period) : 0;
}

SQL_FUNCTION(sql_code_date)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    int64_t value;
    idmint_date period;
    idmint_error error;
    idmint_status status =
        idmint_code_read_dated(format_argument(fcinfo, 1), VARDATA_ANY(typed),
                               VARSIZE_ANY_EXHDR(typed), &value, &period, &error);
    require_code(fcinfo, status, &error);
    return give_period(fcinfo, period);
}

/* The format is the first argument. An update keeps the last release's call, which has no date,
 * until it ends. */
static idmint_date given_or_today(FunctionCallInfo fcinfo, int position)
{
    const text *format = PG_GETARG_TEXT_PP(0);
    idmint_date date = position < PG_NARGS() ? date_argument(fcinfo, position) : 0;
    bool is_needed = memchr(VARDATA_ANY(format), '{', VARSIZE_ANY_EXHDR(format));
    return date || !is_needed ? date : transaction_date();
}

SQL_FUNCTION(sql_code_period)
{
    idmint_date period = 0;
    idmint_error error;
    if (!PG_ARGISNULL(0))
        require(idmint_code_period(format_argument(fcinfo, 0), given_or_today(fcinfo, 1), &period,
                                   &error),
                &error);
    return give_period(fcinfo, period);
}

SQL_FUNCTION(sql_write_code)
{
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        PG_RETURN_NULL();
    const idmint_code_format *format = format_argument(fcinfo, 0);
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    require(idmint_code_write_dated(format, PG_GETARG_INT64(1), given_or_today(fcinfo, 2), code,
                                    sizeof code, &error),
            &error);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}

SQL_FUNCTION(sql_code_value)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    int64_t value;
    idmint_error error;
    idmint_status status = idmint_code_read(format_argument(fcinfo, 1), VARDATA_ANY(typed),
                                            VARSIZE_ANY_EXHDR(typed), &value, &error);
    if (status == IDMINT_BAD_CODE && !PG_GETARG_BOOL(2))
        PG_RETURN_NULL();
    require_code(fcinfo, status, &error);
    PG_RETURN_INT64(value);
}

SQL_FUNCTION(sql_recover_code)
{
    const idmint_code_format *format = format_argument(fcinfo, 1);
    const text *given = PG_GETARG_TEXT_PP(0);
    const char *typed = VARDATA_ANY(given);
    size_t length = VARSIZE_ANY_EXHDR(given);
    bool may_pad = PG_GETARG_BOOL(2), must_fit = PG_GETARG_BOOL(3);
    int64_t value;
    idmint_recovery found;
    idmint_error error;
    idmint_status status = idmint_code_recover(format, typed, length, &value, &found, &error);
    if (status == IDMINT_BAD_CODE && !must_fit)
        PG_RETURN_INT64(-1);
    require_code(fcinfo, status, &error);
    if (found == IDMINT_RECOVERY_WHOLE || (found == IDMINT_RECOVERY_PADDED && may_pad))
        PG_RETURN_INT64(value);
    if (must_fit)
        require_code(fcinfo, idmint_code_read(format, typed, length, &value, &error), &error);
    PG_RETURN_NULL();
}

SQL_FUNCTION(sql_recover_period)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    int64_t value;
    idmint_date period = 0;
    idmint_recovery found;
    idmint_status status =
        idmint_code_recover_dated(format_argument(fcinfo, 1), VARDATA_ANY(typed),
                                  VARSIZE_ANY_EXHDR(typed), &value, &period, &found, NULL);
    return give_period(fcinfo, status == IDMINT_OK ? period : 0);
}

/* How many digits the format's codes have, or 0 if they can have a letter. */
static int32 count_digits(const idmint_code_format_info *info)
{
    bool alphabet_has_letters = info->alphabet[strspn(info->alphabet, "0123456789")] != '\0';
    for (const char *one = info->text; *one && *one != ','; one++) {
        if (*one == '{')
            one = strchr(one, '}');
        else if (strchr("*?", *one) ? alphabet_has_letters : !strchr("#0123456789-_.:/ ", *one))
            return 0;
    }
    return (int32)info->places;
}

SQL_FUNCTION(sql_describe_format)
{
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format_argument(fcinfo, 0), &info);
    int32 digits = count_digits(&info);
    TupleDesc columns;
    get_call_result_type(fcinfo, NULL, &columns);
    Datum values[] = {Int64GetDatum((int64)info.capacity), Float8GetDatum(info.variants),
                      Int32GetDatum(digits)};
    bool nulls[] = {false, false, digits == 0};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

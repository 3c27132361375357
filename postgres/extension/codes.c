/* Reading, writing and hiding codes. */
#include "extension.h"

#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>

/* What one call in a query has open, for as long as its arguments stay the same. */
typedef struct {
    MemoryContextCallback closing;
    idmint_code_format *format;
    idmint_hider *hider;
    char text[IDMINT_CODE_FORMAT_SIZE], key_hex[2 * IDMINT_KEY_SIZE + 1];
} call_site;

static void close_site(void *argument)
{
    call_site *site = argument;
    idmint_code_format_close(site->format);
    idmint_hider_close(site->hider);
    *site = (call_site){.closing = site->closing};
}

static call_site *site_of(FunctionCallInfo fcinfo)
{
    FmgrInfo *call = fcinfo->flinfo;
    if (!call->fn_extra) {
        call_site *site = MemoryContextAllocZero(call->fn_mcxt, sizeof *site);
        site->closing = (MemoryContextCallback){.func = close_site, .arg = site};
        MemoryContextRegisterResetCallback(call->fn_mcxt, &site->closing);
        call->fn_extra = site;
    }
    return call->fn_extra;
}

static bool is_same(const text *given, const char *kept)
{
    size_t length = VARSIZE_ANY_EXHDR(given);
    return length == strlen(kept) && memcmp(VARDATA_ANY(given), kept, length) == 0;
}

static const idmint_code_format *format_argument(FunctionCallInfo fcinfo, int position)
{
    call_site *site = site_of(fcinfo);
    const text *format = PG_GETARG_TEXT_PP(position);
    if (!site->format || !is_same(format, site->text)) {
        close_site(site);
        idmint_error error;
        require(idmint_code_format_open(&site->format, text_to_cstring(format), &error), &error);
        text_to_cstring_buffer(format, site->text, sizeof site->text);
    }
    return site->format;
}

/* The format and the key are the second and third arguments. */
static const idmint_hider *hider_arguments(FunctionCallInfo fcinfo)
{
    call_site *site = site_of(fcinfo);
    const text *format = PG_GETARG_TEXT_PP(1), *key_text = PG_GETARG_TEXT_PP(2);
    if (site->hider && is_same(format, site->text) && is_same(key_text, site->key_hex))
        return site->hider;
    close_site(site);
    const char *key_hex = text_to_cstring(key_text);
    uint8 key[IDMINT_KEY_SIZE];
    if (strlen(key_hex) != 2 * sizeof key ||
        strspn(key_hex, "0123456789abcdefABCDEF") != 2 * sizeof key)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a key is 32 hexadecimal digits"));
    hex_decode(key_hex, 2 * sizeof key, (char *)key);
    idmint_error error;
    require(idmint_hider_open(&site->hider, text_to_cstring(format), key, &error), &error);
    text_to_cstring_buffer(format, site->text, sizeof site->text);
    strlcpy(site->key_hex, key_hex, sizeof site->key_hex);
    return site->hider;
}

SQL_FUNCTION(sql_code)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    require(idmint_code_normalize(format_argument(fcinfo, 1), VARDATA_ANY(typed),
                                  VARSIZE_ANY_EXHDR(typed), code, sizeof code, &error),
            &error);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}

SQL_FUNCTION(sql_hide)
{
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    require(idmint_hide(hider_arguments(fcinfo), PG_GETARG_INT64(0), code, sizeof code, &error),
            &error);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}

SQL_FUNCTION(sql_reveal)
{
    const text *typed = PG_GETARG_TEXT_PP(0);
    int64_t number;
    idmint_error error;
    require(idmint_reveal(hider_arguments(fcinfo), VARDATA_ANY(typed), VARSIZE_ANY_EXHDR(typed),
                          &number, &error),
            &error);
    PG_RETURN_INT64(number);
}

SQL_FUNCTION(sql_write_code)
{
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    require(idmint_code_write(format_argument(fcinfo, 0), PG_GETARG_INT64(1), code, sizeof code,
                              &error),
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
    require(status, &error);
    PG_RETURN_INT64(value);
}

/* How many digits the format's codes have, or 0 if they can have a letter. */
static int32 count_digits(const idmint_code_format_info *info)
{
    bool alphabet_has_letters = info->alphabet[strspn(info->alphabet, "0123456789")] != '\0';
    int32 digits = (int32)info->check_places;
    for (const char *one = info->text; *one && *one != ','; one++) {
        if (strchr("#0123456789", *one) || (strchr("*?", *one) && !alphabet_has_letters))
            digits++;
        else if (!strchr("-_.:/ ", *one))
            return 0;
    }
    return digits;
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

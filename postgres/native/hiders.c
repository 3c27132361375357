/* Hiding and revealing: with a hider's name, or with a format and a key. */
#include "call_state.h"
#include "store_query.h"

#include <access/xact.h>
#include <catalog/pg_type_d.h>
#include <miscadmin.h>
#include <utils/builtins.h>
#include <utils/snapmgr.h>

/* PL/pgSQL keeps a call's state for the whole transaction. A hider, or the right to it, may change
 * whenever one of these does. */
typedef struct {
    TimestampTz statement;
    CommandId command;
    Oid role;
} hider_scope;

/* What one call in a query has open, for as long as its arguments stay the same. */
typedef struct {
    MemoryContextCallback closing;
    idmint_hider *hider;
    hider_scope scope;
    char arguments[2][IDMINT_CODE_FORMAT_SIZE];
} hider_site;

static store_query find_hider = {
    .text = "SELECT format::text, encode(key::bytea, 'hex') "
            "FROM idmint.find_hider($1, pg_get_userbyid($2), $3)",
    .argument_count = 3,
    .argument_types = {TEXTOID, OIDOID, BOOLOID},
    .reads_only = true,
};

static void close_site(void *argument)
{
    hider_site *site = argument;
    idmint_hider_close(site->hider);
    site->hider = NULL;
}

static bool is_named(FunctionCallInfo fcinfo)
{
    return PG_NARGS() == 2;
}

static void check(FunctionCallInfo fcinfo, idmint_status status, const idmint_error *error)
{
    if (status != IDMINT_OK && !is_named(fcinfo))
        raise_secret_error(error);
    require(status, error);
}

/* Gives the format and the key. */
static void look_up(Datum name, bool revealing, Datum found[2])
{
    Datum arguments[] = {name, ObjectIdGetDatum(GetUserId()), BoolGetDatum(revealing)};
    if (!run_store_query(&find_hider, require_store(), arguments, found))
        elog(ERROR, "the schema idmint is damaged: it gave no hider");
}

static idmint_status open_hider(idmint_hider **out, const Datum given[2], idmint_error *error)
{
    const char *key_hex = TextDatumGetCString(given[1]);
    uint8 key[IDMINT_KEY_SIZE];
    if (strlen(key_hex) != 2 * sizeof key ||
        strspn(key_hex, "0123456789abcdefABCDEF") != 2 * sizeof key) {
        *error =
            (idmint_error){.status = IDMINT_INVALID, .message = "a key is 32 hexadecimal digits"};
        return error->status;
    }
    hex_decode(key_hex, 2 * sizeof key, (char *)key);
    return idmint_hider_open(out, TextDatumGetCString(given[0]), key, error);
}

/* The arguments after the first are a name, or a format and a key. */
static const idmint_hider *hider_for(FunctionCallInfo fcinfo, bool revealing)
{
    hider_site *site = call_state(fcinfo, sizeof *site, close_site);
    hider_scope scope = {0};
    if (is_named(fcinfo))
        scope = (hider_scope){GetCurrentStatementStartTimestamp(), GetActiveSnapshot()->curcid,
                              GetUserId()};
    if (site->hider && memcmp(&scope, &site->scope, sizeof scope) == 0 &&
        is_same_text(PG_GETARG_TEXT_PP(1), site->arguments[0]) &&
        (is_named(fcinfo) || is_same_text(PG_GETARG_TEXT_PP(2), site->arguments[1])))
        return site->hider;

    close_site(site);
    Datum given[] = {PG_GETARG_DATUM(1), is_named(fcinfo) ? 0 : PG_GETARG_DATUM(2)};
    if (is_named(fcinfo))
        look_up(PG_GETARG_DATUM(1), revealing, given);
    idmint_error error;
    check(fcinfo, open_hider(&site->hider, given, &error), &error);
    site->scope = scope;
    for (int i = 1; i < PG_NARGS(); i++)
        text_to_cstring_buffer(PG_GETARG_TEXT_PP(i), site->arguments[i - 1],
                               sizeof site->arguments[0]);
    return site->hider;
}

SQL_FUNCTION(sql_hide)
{
    const idmint_hider *hider = hider_for(fcinfo, false);
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    check(fcinfo, idmint_hide(hider, PG_GETARG_INT64(0), code, sizeof code, &error), &error);
    PG_RETURN_TEXT_P(cstring_to_text(code));
}

SQL_FUNCTION(sql_reveal)
{
    const idmint_hider *hider = hider_for(fcinfo, true);
    const text *typed = PG_GETARG_TEXT_PP(0);
    int64_t number;
    idmint_error error;
    check(fcinfo,
          idmint_reveal(hider, VARDATA_ANY(typed), VARSIZE_ANY_EXHDR(typed), &number, &error),
          &error);
    PG_RETURN_INT64(number);
}

/* The SQL functions for codes that need no store, and codes as a pool's values. */
#include "code_text.h"
#include "extension.h"

#include "code/date.h"
#include "os/os.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static idmint_status read_format(const sql_call *call, const char **text)
{
    return text_of(call->arguments[1], "the format", text, call->error);
}

static idmint_status find_format(const sql_call *call, idmint_code_format **out)
{
    const char *text;
    idmint_status status = read_format(call, &text);
    if (status != IDMINT_OK || (*out = cache_find(&call->state->formats, text)))
        return status;
    status = idmint_code_format_open(out, text, call->error);
    return status == IDMINT_OK ? cache_add(&call->state->formats, text, *out, call->error) : status;
}

static idmint_status open_hider(const char *format, const char *key_text, idmint_hider **out,
                                idmint_error *error)
{
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_status status = idmint_key_parse(key_text, strlen(key_text), key, error);
    if (status == IDMINT_OK)
        status = idmint_hider_open(out, format, key, error);
    os_wipe(key, sizeof key);
    return status;
}

static idmint_status find_hider(const sql_call *call, idmint_hider **out)
{
    const char *format, *key;
    idmint_status status = read_format(call, &format);
    if (status == IDMINT_OK)
        status = text_of(call->arguments[2], "the key", &key, call->error);
    if (status != IDMINT_OK)
        return status;
    /* No hider that opens has a line end in either part, or a name that is cut short here. */
    char name[2 * IDMINT_CODE_FORMAT_SIZE];
    snprintf(name, sizeof name, "%s\n%s", key, format);
    if (!(*out = cache_find(&call->state->hiders, name))) {
        status = open_hider(format, key, out, call->error);
        if (status == IDMINT_OK)
            status = cache_add(&call->state->hiders, name, *out, call->error);
    }
    return status;
}

idmint_status give_code(const sql_call *call, idmint_status status, const char *code)
{
    if (status == IDMINT_OK)
        sqlite3_result_text(call->context, code, -1, SQLITE_TRANSIENT);
    return status;
}

idmint_status code_text_of(const idmint_code_format *format, sqlite3_value *value, code_text *out,
                           idmint_error *error)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return text_of(value, "a code", &out->text, error);
    int64_t number;
    if (integer_of(value, "", &number, NULL) != IDMINT_OK)
        return fail(error, IDMINT_INVALID,
                    "a code must be text or a whole number, not a real number that has a fraction "
                    "or may have been rounded");
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    /* The zero fraction tells the reader that this was a number: a numeric column makes 123400 of
     * the code 1234E2. The reader would take a longer one to be rounded. */
    size_t length = (size_t)snprintf(out->digits, sizeof out->digits, "%" PRId64, number);
    if (number >= 0 && length == info.places && length <= DBL_DIG)
        memcpy(out->digits + length, ".0", sizeof ".0");
    out->text = out->digits;
    return IDMINT_OK;
}

idmint_status sql_code(const sql_call *call)
{
    idmint_code_format *format;
    code_text typed;
    char code[IDMINT_CODE_SIZE];
    idmint_status status = find_format(call, &format);
    if (status == IDMINT_OK)
        status = code_text_of(format, call->arguments[0], &typed, call->error);
    if (status == IDMINT_OK)
        status = idmint_code_normalize(format, typed.text, strlen(typed.text), code, sizeof code,
                                       call->error);
    return give_code(call, status, code);
}

idmint_status sql_code_date(const sql_call *call)
{
    idmint_code_format *format;
    code_text typed;
    int64_t value;
    idmint_date period = 0;
    idmint_status status = find_format(call, &format);
    if (status == IDMINT_OK)
        status = code_text_of(format, call->arguments[0], &typed, call->error);
    if (status == IDMINT_OK)
        status = idmint_code_read_dated(format, typed.text, strlen(typed.text), &value, &period,
                                        call->error);
    return period ? give_code(call, status, date_text(period).text) : status;
}

idmint_status sql_hide(const sql_call *call)
{
    idmint_hider *hider;
    int64_t number;
    char code[IDMINT_CODE_SIZE];
    idmint_status status = find_hider(call, &hider);
    if (status == IDMINT_OK)
        status = integer_of(call->arguments[0], "the number", &number, call->error);
    if (status == IDMINT_OK)
        status = idmint_hide(hider, number, code, sizeof code, call->error);
    return give_code(call, status, code);
}

idmint_status sql_reveal(const sql_call *call)
{
    idmint_hider *hider;
    int64_t number;
    idmint_status status = find_hider(call, &hider);
    code_text typed;
    if (status == IDMINT_OK)
        status = code_text_of(idmint_hider_format(hider), call->arguments[0], &typed, call->error);
    if (status == IDMINT_OK)
        status = idmint_reveal(hider, typed.text, strlen(typed.text), &number, call->error);
    if (status == IDMINT_OK)
        sqlite3_result_int64(call->context, number);
    return status;
}

idmint_status value_of(const idmint_pool *pool, sqlite3_value *value, int64_t *out,
                       idmint_date *period, idmint_error *error)
{
    const idmint_code_format *format = idmint_pool_format(pool);
    if (!format)
        return integer_of(value, "the value", out, error);
    code_text typed;
    idmint_status status = code_text_of(format, value, &typed, error);
    return status == IDMINT_OK
               ? idmint_code_read_dated(format, typed.text, strlen(typed.text), out, period, error)
               : status;
}

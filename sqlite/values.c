/* SQL values as C ones. SQLite would turn anything into anything; these refuse to guess. */
#include "extension.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool is_given(const sql_call *call, int position)
{
    return position < call->count && sqlite3_value_type(call->arguments[position]) != SQLITE_NULL;
}

idmint_status text_of(sqlite3_value *value, const char *what, const char **out, idmint_error *error)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL || type == SQLITE_BLOB)
        return fail(error, IDMINT_INVALID, "%s must be text, not %s", what,
                    type == SQLITE_NULL ? "NULL" : "a blob");
    *out = (const char *)sqlite3_value_text(value);
    if (!*out)
        return fail_memory(error);
    if (strlen(*out) != (size_t)sqlite3_value_bytes(value))
        return fail(error, IDMINT_INVALID, "%s holds a NUL character", what);
    return IDMINT_OK;
}

/* Some drivers bind every number as a double. From 2^53 on, it may have been rounded. */
static bool is_exact(double number)
{
    return fabs(number) < 0x1p53 && number == trunc(number);
}

idmint_status integer_of(sqlite3_value *value, const char *what, int64_t *out, idmint_error *error)
{
    int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_INTEGER || (type == SQLITE_FLOAT && is_exact(sqlite3_value_double(value)))) {
        *out = sqlite3_value_int64(value);
        return IDMINT_OK;
    }
    if (type == SQLITE_NULL || type == SQLITE_BLOB)
        return fail(error, IDMINT_INVALID, "%s must be a 64-bit integer, not %s", what,
                    type == SQLITE_NULL ? "NULL" : "a blob");
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text)
        return fail_memory(error);
    return fail(error, IDMINT_INVALID, "%s must be a 64-bit integer, not '%s'", what,
                excerpt_of(text, (size_t)sqlite3_value_bytes(value)).text);
}

idmint_status count_of(sqlite3_value *value, const char *what, uint64_t *out, idmint_error *error)
{
    int64_t number;
    idmint_status status = integer_of(value, what, &number, error);
    if (status != IDMINT_OK)
        return status;
    if (number < 0)
        return fail(error, IDMINT_INVALID, "%s must be 0 or more, not %" PRId64, what, number);
    *out = (uint64_t)number;
    return IDMINT_OK;
}

idmint_status time_of(sqlite3_value *value, idmint_instant *out, idmint_error *error)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return fail(error, IDMINT_INVALID,
                    "the time must be text, since a number could be Unix time or a Julian day; "
                    "use datetime(x, 'unixepoch') or datetime(x)");
    const char *text;
    idmint_status status = text_of(value, "the time", &text, error);
    return status == IDMINT_OK ? idmint_instant_parse(text, strlen(text), NULL,
                                                      IDMINT_DATE_ORDER_UNKNOWN, out, error)
                               : status;
}

bool is_word(sqlite3_value *value, const char *word)
{
    const char *text = NULL;
    return sqlite3_value_type(value) == SQLITE_TEXT &&
           text_of(value, "", &text, NULL) == IDMINT_OK && strcmp(text, word) == 0;
}

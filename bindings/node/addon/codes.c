/* Code formats and hiding. */
#include "codes.h"

#include "convert.h"
#include "operation.h"

#include <stdlib.h>

OPERATION(open_code_format)
{
    idmint_status status = idmint_code_format_open(&self->format, get_text(in, "format"), error);
    if (status != IDMINT_OK)
        return status;
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(self->format, &info);
    put_row(out);
    put_text(out, "alphabet", info.alphabet);
    put_unsigned(out, "length", info.length);
    put_unsigned(out, "capacity", info.capacity);
    put_real(out, "variants", info.variants);
    return IDMINT_OK;
}

OPERATION(open_hider)
{
    uint8_t key[IDMINT_KEY_SIZE];
    idmint_status status = get_key(in, key, error);
    if (status == IDMINT_OK)
        status = idmint_hider_open(&self->hider, get_text(in, "format"), key, error);
    wipe(key, sizeof key);
    return status;
}

const operation code_operations[] = {
    {"openCodeFormat", open_code_format, HANDLE_EMPTY, HANDLE_CODE_FORMAT},
    {"openHider", open_hider, HANDLE_EMPTY, HANDLE_HIDER},
    {0},
};

/* The first argument, or NULL if it is not a format's or a hider's handle. */
static const handle *read_arguments(napi_env env, napi_callback_info info, napi_value *second)
{
    napi_value given[2];
    void *first;
    if (napi_get_cb_info(env, info, &(size_t){2}, given, NULL, NULL) != napi_ok ||
        napi_get_value_external(env, given[0], &first) != napi_ok)
        return NULL;
    const handle *held = first;
    *second = given[1];
    return held->kind == HANDLE_CODE_FORMAT || held->kind == HANDLE_HIDER ? held : NULL;
}

/* Text to free, or NULL. */
static char *copy_text(napi_env env, napi_value value, size_t *length)
{
    if (napi_get_value_string_utf8(env, value, NULL, 0, length) != napi_ok)
        return NULL;
    char *text = malloc(*length + 1);
    if (text && napi_get_value_string_utf8(env, value, text, *length + 1, length) == napi_ok)
        return text;
    free(text);
    return NULL;
}

static napi_value code_value(napi_env env, const char *code)
{
    napi_value text = NULL;
    napi_create_string_latin1(env, code, NAPI_AUTO_LENGTH, &text);
    return text;
}

napi_value code_of_number(napi_env env, napi_callback_info info)
{
    napi_value given;
    const handle *held = read_arguments(env, info, &given);
    int64_t number;
    bool fits;
    if (!held || napi_get_value_bigint_int64(env, given, &number, &fits) != napi_ok)
        return NULL;
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    idmint_status status = held->kind == HANDLE_HIDER
                               ? idmint_hide(held->hider, number, code, sizeof code, &error)
                               : idmint_code_write(held->format, number, code, sizeof code, &error);
    return status == IDMINT_OK ? code_value(env, code) : failure_value(env, &error);
}

static napi_value read_code(napi_env env, napi_callback_info info, bool recovers)
{
    napi_value given, result = NULL;
    const handle *held = read_arguments(env, info, &given);
    size_t length;
    char *text = held ? copy_text(env, given, &length) : NULL;
    if (!text)
        return failure_value(env, &no_memory);
    int64_t number;
    idmint_error error;
    idmint_recovery found = IDMINT_RECOVERY_WHOLE;
    idmint_status status;
    if (held->kind == HANDLE_HIDER)
        status = idmint_reveal(held->hider, text, length, &number, &error);
    else if (recovers)
        status = idmint_code_recover(held->format, text, length, &number, &found, &error);
    else
        status = idmint_code_read(held->format, text, length, &number, &error);
    free(text);
    if (status != IDMINT_OK)
        return failure_value(env, &error);
    if (found != IDMINT_RECOVERY_MISFIT)
        napi_create_bigint_int64(env, number, &result);
    return result;
}

napi_value number_of_code(napi_env env, napi_callback_info info)
{
    return read_code(env, info, false);
}

napi_value recover_code(napi_env env, napi_callback_info info)
{
    return read_code(env, info, true);
}

napi_value normal_code(napi_env env, napi_callback_info info)
{
    napi_value given;
    const handle *held = read_arguments(env, info, &given);
    size_t length;
    char *text = held ? copy_text(env, given, &length) : NULL;
    if (!text)
        return failure_value(env, &no_memory);
    const idmint_code_format *format =
        held->kind == HANDLE_HIDER ? idmint_hider_format(held->hider) : held->format;
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    idmint_status status = idmint_code_normalize(format, text, length, code, sizeof code, &error);
    free(text);
    return status == IDMINT_OK ? code_value(env, code) : failure_value(env, &error);
}

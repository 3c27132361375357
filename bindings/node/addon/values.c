#include "values.h"

#include <stdlib.h>

const idmint_error no_memory = {IDMINT_NO_MEMORY, "out of memory"};

handle *handle_of(napi_env env, napi_value value)
{
    void *held;
    return napi_get_value_external(env, value, &held) == napi_ok ? held : NULL;
}

char *copy_text(napi_env env, napi_value value, size_t *length)
{
    if (napi_get_value_string_utf8(env, value, NULL, 0, length) != napi_ok)
        return NULL;
    char *text = malloc(*length + 1);
    if (text && napi_get_value_string_utf8(env, value, text, *length + 1, length) == napi_ok)
        return text;
    free(text);
    return NULL;
}

napi_value array_value(napi_env env, uint32_t count, const napi_value *items)
{
    napi_value array;
    napi_status status = napi_create_array_with_length(env, count, &array);
    for (uint32_t i = 0; status == napi_ok && i < count; i++)
        status = items[i] ? napi_set_element(env, array, i, items[i]) : napi_ok;
    return status == napi_ok ? array : NULL;
}

napi_value failure_value(napi_env env, const idmint_error *error)
{
    napi_value failure, status, message;
    bool made =
        napi_create_object(env, &failure) == napi_ok &&
        napi_create_uint32(env, error->status, &status) == napi_ok &&
        napi_create_string_utf8(env, error->message, NAPI_AUTO_LENGTH, &message) == napi_ok &&
        napi_set_named_property(env, failure, "status", status) == napi_ok &&
        napi_set_named_property(env, failure, "message", message) == napi_ok;
    return made ? failure : NULL;
}

#include "convert.h"

#include <string.h>

const idmint_error no_memory = {IDMINT_NO_MEMORY, "out of memory"};

static bool read_text(napi_env env, napi_value value, const char *name, fields *out)
{
    size_t size;
    if (napi_get_value_string_utf8(env, value, NULL, 0, &size) != napi_ok)
        return false;
    char *room = put_room(out, name, FIELD_TEXT, size);
    return room && napi_get_value_string_utf8(env, value, room, size + 1, &size) == napi_ok;
}

static bool read_bytes(napi_env env, napi_value value, const char *name, fields *out)
{
    size_t size;
    void *bytes;
    if (napi_get_typedarray_info(env, value, NULL, &size, &bytes, NULL, NULL) != napi_ok)
        return false;
    put_bytes(out, name, bytes, size);
    return true;
}

static bool read_field(napi_env env, napi_value value, const char *name, fields *out)
{
    napi_valuetype type;
    uint64_t number;
    bool flag;
    if (napi_typeof(env, value, &type) != napi_ok)
        return false;
    switch (type) {
    case napi_undefined:
        return true;
    case napi_boolean:
        if (napi_get_value_bool(env, value, &flag) != napi_ok)
            return false;
        put_flag(out, name, flag);
        return true;
    case napi_bigint:
        /* A negative one comes in two's complement, which get_signed undoes. */
        if (napi_get_value_bigint_uint64(env, value, &number, &flag) != napi_ok)
            return false;
        put_unsigned(out, name, number);
        return true;
    case napi_string:
        return read_text(env, value, name, out);
    default:
        return read_bytes(env, value, name, out);
    }
}

bool read_fields(napi_env env, napi_value object, fields *out)
{
    napi_value keys;
    uint32_t count;
    if (napi_get_all_property_names(env, object, napi_key_own_only, napi_key_enumerable,
                                    napi_key_numbers_to_strings, &keys) != napi_ok ||
        napi_get_array_length(env, keys, &count) != napi_ok)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        napi_value key, value;
        char name[FIELD_NAME_SIZE];
        if (napi_get_element(env, keys, i, &key) != napi_ok ||
            napi_get_value_string_latin1(env, key, name, sizeof name, NULL) != napi_ok ||
            napi_get_property(env, object, key, &value) != napi_ok ||
            !read_field(env, value, name, out))
            return false;
    }
    return !out->out_of_memory;
}

static napi_status field_value(napi_env env, const field *item, napi_value *out)
{
    switch (item->kind) {
    case FIELD_ROW:
        return napi_create_object(env, out);
    case FIELD_FLAG:
        return napi_get_boolean(env, item->number != 0, out);
    case FIELD_SIGNED:
        return napi_create_bigint_int64(env, (int64_t)item->number, out);
    case FIELD_UNSIGNED:
        return napi_create_bigint_uint64(env, item->number, out);
    case FIELD_REAL: {
        double real;
        memcpy(&real, &item->number, sizeof real);
        return napi_create_double(env, real, out);
    }
    case FIELD_DATE:
        return napi_create_date(env, (double)(int64_t)item->number, out);
    case FIELD_TEXT:
        return napi_create_string_utf8(env, item->bytes, NAPI_AUTO_LENGTH, out);
    default:
        return napi_create_buffer_copy(env, item->size, item->bytes, NULL, out);
    }
}

napi_value rows_value(napi_env env, const fields *list)
{
    napi_value rows, row = NULL;
    uint32_t count = 0;
    napi_status status = napi_create_array(env, &rows);
    for (size_t i = 0; status == napi_ok && i < list->count; i++) {
        const field *item = &list->items[i];
        napi_value value;
        if (field_value(env, item, &value) != napi_ok)
            return NULL;
        if (item->kind == FIELD_ROW) {
            row = value;
            status = napi_set_element(env, rows, count++, row);
        } else {
            status = napi_set_named_property(env, row, item->name, value);
        }
    }
    return status == napi_ok ? rows : NULL;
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

/* Each function takes an open handle first, and may give a failure. */
#include "typed.h"

#include "values.h"

#include <stdlib.h>

/* 2^53 - 1, the last integer that a number tells from the next. */
static const int64_t largest_safe = (INT64_C(1) << 53) - 1;

/* Reads the arguments, and gives the first one's object. */
static void *read_object(napi_env env, napi_callback_info info, idmint_kind kind, size_t count,
                         napi_value *given)
{
    handle *held = NULL;
    if (napi_get_cb_info(env, info, &count, given, NULL, NULL) == napi_ok)
        held = handle_of(env, given[0]);
    if (held && !held->object)
        held->object = idmint_handle_object(held->counted, kind);
    return held ? held->object : NULL;
}

static napi_value text_value(napi_env env, const char *text, size_t length)
{
    napi_value value = NULL;
    napi_create_string_latin1(env, text, length, &value);
    return value;
}

/* ---- Functions that are bound to a handle, so that they have no argument to read. Whoever keeps
 * one must keep the handle too. ---- */

static FUNCTION(new_id)
{
    const handle *held = read_arguments(env, info, 0, NULL);
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    if (idmint_new(held->object, id, sizeof id, &error) != IDMINT_OK)
        return failure_value(env, &error);
    return text_value(env, id, held->id_length);
}

static FUNCTION(bind_new_id)
{
    napi_value given, function = NULL;
    const idmint_generator *generator = read_object(env, info, IDMINT_KIND_GENERATOR, 1, &given);
    handle *held = generator ? handle_of(env, given) : NULL;
    if (!held)
        return NULL;
    held->id_length = idmint_layout_length(idmint_generator_layout(generator));
    napi_create_function(env, NULL, 0, new_id, held, &function);
    return function;
}

/* A value, as a bigint only if a number cannot hold it; or undefined if a draw would wait. */
static FUNCTION(try_draw)
{
    int64_t value;
    napi_value number = NULL;
    if (!idmint_try_draw(read_arguments(env, info, 0, NULL), &value))
        return NULL;
    if (value < -largest_safe || value > largest_safe)
        napi_create_bigint_int64(env, value, &number);
    else
        napi_create_int64(env, value, &number);
    return number;
}

static FUNCTION(bind_try_draw)
{
    napi_value given, function = NULL;
    idmint_pool *pool = read_object(env, info, IDMINT_KIND_POOL, 1, &given);
    if (pool)
        napi_create_function(env, NULL, 0, try_draw, pool, &function);
    return function;
}

/* ---- IDs ---- */

static idmint_status new_many_at(napi_env env, napi_value time, idmint_generator *generator,
                                 char *ids, size_t size, size_t count, idmint_error *error)
{
    size_t length;
    char *text = copy_text(env, time, &length);
    if (!text)
        return (*error = no_memory).status;
    idmint_instant at;
    idmint_status status =
        idmint_instant_parse(text, length, NULL, IDMINT_DATE_ORDER_UNKNOWN, &at, error);
    free(text);
    return status == IDMINT_OK
               ? idmint_new_many_at(generator, at, ids, size, count, 0, count, error)
               : status;
}

/* (generator, count, time?): a Buffer with the IDs back to back */
static FUNCTION(new_ids)
{
    napi_value given[3], buffer;
    idmint_generator *generator = read_object(env, info, IDMINT_KIND_GENERATOR, 3, given);
    uint32_t count;
    napi_valuetype time;
    if (!generator || napi_get_value_uint32(env, given[1], &count) != napi_ok ||
        napi_typeof(env, given[2], &time) != napi_ok)
        return NULL;
    size_t size = count * idmint_layout_length(idmint_generator_layout(generator));
    void *ids;
    /* An empty Buffer has no address. */
    if (napi_create_buffer(env, size + 1, &ids, &buffer) != napi_ok)
        return NULL;
    idmint_error error;
    idmint_status status = time == napi_undefined
                               ? idmint_new_many(generator, ids, size, count, &error)
                               : new_many_at(env, given[2], generator, ids, size, count, &error);
    return status == IDMINT_OK ? buffer : failure_value(env, &error);
}

/* (layout, id): [milliseconds, exactTime, host, random, era, tail], with no tail for a short ID */
static FUNCTION(parse)
{
    napi_value given[2], items[6] = {NULL};
    const idmint_layout *layout = read_object(env, info, IDMINT_KIND_LAYOUT, 2, given);
    size_t length;
    char *text = layout ? copy_text(env, given[1], &length) : NULL;
    if (!text)
        return failure_value(env, &no_memory);
    idmint_fields found;
    idmint_error error;
    char time[IDMINT_INSTANT_SIZE];
    idmint_status status = idmint_parse(layout, text, length, &found, &error);
    free(text);
    if (status != IDMINT_OK ||
        idmint_instant_format(found.time, time, sizeof time, &error) != IDMINT_OK)
        return failure_value(env, &error);
    int64_t milliseconds = found.time.nanoseconds / 1000000;
    napi_create_double(env, (double)found.time.seconds * 1000 + (double)milliseconds, &items[0]);
    items[1] = text_value(env, time, NAPI_AUTO_LENGTH);
    napi_create_bigint_uint64(env, found.host, &items[2]);
    napi_create_bigint_uint64(env, found.random, &items[3]);
    napi_create_double(env, (double)found.era, &items[4]);
    if (!found.is_short)
        napi_create_bigint_uint64(env, found.tail, &items[5]);
    return array_value(env, 6, items);
}

/* (layout, id, delimiter): a string */
static FUNCTION(format)
{
    napi_value given[3];
    const idmint_layout *layout = read_object(env, info, IDMINT_KIND_LAYOUT, 3, given);
    size_t length;
    char *text = layout ? copy_text(env, given[1], &length) : NULL;
    char *delimiter = text ? copy_text(env, given[2], &(size_t){0}) : NULL;
    char id[IDMINT_GROUPED_SIZE];
    idmint_error error = no_memory;
    bool is_read = delimiter && idmint_format(layout, text, length, delimiter, id, sizeof id,
                                              &error) == IDMINT_OK;
    free(text);
    free(delimiter);
    return is_read ? text_value(env, id, NAPI_AUTO_LENGTH) : failure_value(env, &error);
}

/* (permutation, list, backwards): a Buffer with the values at these indices, or the reverse */
static FUNCTION(permute)
{
    napi_value given[3], buffer;
    idmint_permutation *order = read_object(env, info, IDMINT_KIND_PERMUTATION, 3, given);
    size_t size;
    void *list, *out;
    bool backwards;
    if (!order ||
        napi_get_typedarray_info(env, given[1], NULL, &size, &list, NULL, NULL) != napi_ok ||
        napi_get_value_bool(env, given[2], &backwards) != napi_ok ||
        napi_create_buffer(env, size, &out, &buffer) != napi_ok)
        return NULL;
    size_t count = size / sizeof(int64_t);
    idmint_error error;
    idmint_status status = backwards ? idmint_permutation_indices(order, list, count, out, &error)
                                     : idmint_permutation_values(order, list, count, out, &error);
    return status == IDMINT_OK ? buffer : failure_value(env, &error);
}

/* ---- Codes ---- */

/* (format or hider, bigint): a string */
static napi_value code_of_number(napi_env env, napi_callback_info info, idmint_kind kind)
{
    napi_value given[2];
    const void *object = read_object(env, info, kind, 2, given);
    int64_t number;
    if (!object || napi_get_value_bigint_int64(env, given[1], &number, &(bool){0}) != napi_ok)
        return NULL;
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    idmint_status status = kind == IDMINT_KIND_HIDER
                               ? idmint_hide(object, number, code, sizeof code, &error)
                               : idmint_code_write(object, number, code, sizeof code, &error);
    return status == IDMINT_OK ? text_value(env, code, NAPI_AUTO_LENGTH)
                               : failure_value(env, &error);
}

/* (format or hider, string): a bigint, or the code as it was first written */
static napi_value read_code(napi_env env, napi_callback_info info, idmint_kind kind,
                            bool normalizes)
{
    napi_value given[2], result = NULL;
    const void *object = read_object(env, info, kind, 2, given);
    size_t length;
    char *text = object ? copy_text(env, given[1], &length) : NULL;
    if (!text)
        return failure_value(env, &no_memory);
    int64_t number = 0;
    char code[IDMINT_CODE_SIZE];
    idmint_error error;
    idmint_status status =
        normalizes ? idmint_code_normalize(object, text, length, code, sizeof code, &error)
        : kind == IDMINT_KIND_HIDER ? idmint_reveal(object, text, length, &number, &error)
                                    : idmint_code_read(object, text, length, &number, &error);
    free(text);
    if (status != IDMINT_OK)
        return failure_value(env, &error);
    if (normalizes)
        return text_value(env, code, NAPI_AUTO_LENGTH);
    napi_create_bigint_int64(env, number, &result);
    return result;
}

static FUNCTION(hide)
{
    return code_of_number(env, info, IDMINT_KIND_HIDER);
}

static FUNCTION(reveal)
{
    return read_code(env, info, IDMINT_KIND_HIDER, false);
}

static FUNCTION(code_write)
{
    return code_of_number(env, info, IDMINT_KIND_CODE_FORMAT);
}

static FUNCTION(code_read)
{
    return read_code(env, info, IDMINT_KIND_CODE_FORMAT, false);
}

static FUNCTION(code_normalize)
{
    return read_code(env, info, IDMINT_KIND_CODE_FORMAT, true);
}

void typed_define(napi_env env, napi_value exports)
{
    static const napi_property_descriptor members[] = {
        {.utf8name = "bindNewId", .method = bind_new_id},
        {.utf8name = "bindTryDraw", .method = bind_try_draw},
        {.utf8name = "newIds", .method = new_ids},
        {.utf8name = "parse", .method = parse},
        {.utf8name = "format", .method = format},
        {.utf8name = "permute", .method = permute},
        {.utf8name = "hide", .method = hide},
        {.utf8name = "reveal", .method = reveal},
        {.utf8name = "writeCode", .method = code_write},
        {.utf8name = "readCode", .method = code_read},
        {.utf8name = "normalizeCode", .method = code_normalize},
    };
    napi_define_properties(env, exports, sizeof members / sizeof members[0], members);
}

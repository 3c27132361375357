/* The functions that lib/addon.js sees. */
#include "codes.h"
#include "convert.h"
#include "job.h"

/* 2^53 - 1, the last integer that a number tells from the next. */
static const int64_t largest_safe = (INT64_C(1) << 53) - 1;

static handle *handle_of(napi_env env, napi_value value)
{
    void *held;
    return napi_get_value_external(env, value, &held) == napi_ok ? held : NULL;
}

static void *data_of(napi_env env, napi_callback_info info)
{
    void *data = NULL;
    napi_get_cb_info(env, info, NULL, NULL, NULL, &data);
    return data;
}

/* newHandle(owner?) */
static napi_value new_handle(napi_env env, napi_callback_info info)
{
    napi_value owner;
    void *home;
    if (napi_get_cb_info(env, info, &(size_t){1}, &owner, NULL, &home) != napi_ok)
        return NULL;
    return instance_new_handle(home, env, handle_of(env, owner));
}

/* call(operation, handle, arguments, onThread) */
static napi_value call(napi_env env, napi_callback_info info)
{
    napi_value given[4];
    void *home;
    char name[FIELD_NAME_SIZE];
    bool on_thread;
    if (napi_get_cb_info(env, info, &(size_t){4}, given, NULL, &home) != napi_ok ||
        napi_get_value_string_latin1(env, given[0], name, sizeof name, NULL) != napi_ok ||
        napi_get_value_bool(env, given[3], &on_thread) != napi_ok)
        return NULL;
    const operation *wanted = find_operation(name);
    handle *subject = handle_of(env, given[1]);
    if (!wanted || !subject)
        return NULL;
    return on_thread ? job_start(env, home, wanted, subject, given[2])
                     : job_run(env, wanted, subject, given[2]);
}

static napi_value give_back_all(napi_env env, napi_callback_info info)
{
    instance_give_back(data_of(env, info));
    return NULL;
}

/* An ID, or a failure. */
static napi_value new_id(napi_env env, napi_callback_info info)
{
    const handle *held = data_of(env, info);
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    if (idmint_new(held->generator, id, sizeof id, &error) != IDMINT_OK)
        return failure_value(env, &error);
    napi_value text = NULL;
    napi_create_string_latin1(env, id, held->id_length, &text);
    return text;
}

/* A value, as a bigint only if a number cannot hold it; or undefined if a draw would wait. */
static napi_value try_draw(napi_env env, napi_callback_info info)
{
    const handle *held = data_of(env, info);
    int64_t value;
    napi_value number = NULL;
    if (!idmint_try_draw(held->pool, &value))
        return NULL;
    if (value < -largest_safe || value > largest_safe)
        napi_create_bigint_int64(env, value, &number);
    else
        napi_create_int64(env, value, &number);
    return number;
}

/* quickCall(handle): one of the two above, bound to the handle so that it has no argument to read.
 * The caller must drop it before the handle is closed or collected. */
static napi_value quick_call(napi_env env, napi_callback_info info)
{
    napi_value given, function = NULL;
    if (napi_get_cb_info(env, info, &(size_t){1}, &given, NULL, NULL) != napi_ok)
        return NULL;
    handle *held = handle_of(env, given);
    if (held && (held->kind == HANDLE_GENERATOR || held->kind == HANDLE_POOL))
        napi_create_function(env, NULL, 0, held->kind == HANDLE_POOL ? try_draw : new_id, held,
                             &function);
    return function;
}

NAPI_MODULE_INIT()
{
    instance *home = instance_new(env);
    napi_value version;
    if (!home ||
        napi_create_string_utf8(env, idmint_version(), NAPI_AUTO_LENGTH, &version) != napi_ok) {
        napi_throw_error(env, NULL, "idmint could not start");
        return NULL;
    }
    const napi_property_descriptor members[] = {
        {.utf8name = "version", .value = version},
        {.utf8name = "newHandle", .method = new_handle, .data = home},
        {.utf8name = "call", .method = call, .data = home},
        {.utf8name = "quickCall", .method = quick_call},
        {.utf8name = "codeOfNumber", .method = code_of_number},
        {.utf8name = "numberOfCode", .method = number_of_code},
        {.utf8name = "recoverCode", .method = recover_code},
        {.utf8name = "normalCode", .method = normal_code},
        {.utf8name = "giveBackAll", .method = give_back_all, .data = home},
    };
    napi_define_properties(env, exports, sizeof members / sizeof members[0], members);
    return exports;
}

/* Between JavaScript's values and C's. lib/check.js has checked the arguments. Any step fails once
 * a worker is being terminated, so a failure is never fatal: the function then gives NULL. */
#ifndef IDMINT_NODE_VALUES_H
#define IDMINT_NODE_VALUES_H

#include <idmint.h>
#include <node_api.h>

/* Begins a function that JavaScript calls. */
#define FUNCTION(name) napi_value name(napi_env env, napi_callback_info info)

/* What JavaScript holds of a layout, a store, a pool and so on. */
typedef struct {
    idmint_handle *counted;
    const idmint_handle *store; /* a pool's parent, and otherwise `counted` */
    void *object;               /* from the first typed call on */
    size_t id_length;           /* of a generator */
} handle;

extern const idmint_error no_memory;

/* Reads `count` arguments, of which those left out are undefined, and gives the function's data. */
static inline void *read_arguments(napi_env env, napi_callback_info info, size_t count,
                                   napi_value *out)
{
    void *data = NULL;
    napi_get_cb_info(env, info, out ? &count : NULL, out, NULL, &data);
    return data;
}

handle *handle_of(napi_env env, napi_value value);
/* Text to free. */
char *copy_text(napi_env env, napi_value value, size_t *length);

/* An item that is NULL becomes undefined. */
napi_value array_value(napi_env env, uint32_t count, const napi_value *items);
/* { status, message }, which lib/addon.js throws. */
napi_value failure_value(napi_env env, const idmint_error *error);

#endif

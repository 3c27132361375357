/* Between JavaScript's values and fields. Any step fails once a worker is being terminated, so a
 * failure is never fatal. */
#ifndef IDMINT_NODE_CONVERT_H
#define IDMINT_NODE_CONVERT_H

#include "fields.h"

#include <node_api.h>

/* Copies an object's booleans, bigints, strings and Uint8Arrays, and passes over what is undefined.
 * lib/check.js has checked them. */
bool read_fields(napi_env env, napi_value object, fields *out);

extern const idmint_error no_memory;

/* An array of objects, or NULL. */
napi_value rows_value(napi_env env, const fields *list);
/* { status, message }, which lib/addon.js throws, or NULL. */
napi_value failure_value(napi_env env, const idmint_error *error);

#endif

/* The hot calls, which go to the library's typed functions. None waits for a store. */
#ifndef IDMINT_NODE_TYPED_H
#define IDMINT_NODE_TYPED_H

#include <node_api.h>

void typed_define(napi_env env, napi_value exports);

#endif

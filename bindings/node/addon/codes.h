/* Calls on one code. They never wait, so they skip the fields that other operations go through. */
#ifndef IDMINT_NODE_CODES_H
#define IDMINT_NODE_CODES_H

#include <node_api.h>

/* Each takes the handle of a code format or a hider first, and may give a failure. */
napi_value code_of_number(napi_env env, napi_callback_info info); /* (handle, bigint): a string */
napi_value number_of_code(napi_env env, napi_callback_info info); /* (handle, string): a bigint */
napi_value normal_code(napi_env env, napi_callback_info info);    /* (handle, string): a string */
/* (handle, string): a bigint, or undefined for a misfit */
napi_value recover_code(napi_env env, napi_callback_info info);

#endif

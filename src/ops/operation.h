/* The table of operations. Each file holds its own part of it. */
#ifndef IDMINT_OPS_OPERATION_H
#define IDMINT_OPS_OPERATION_H

#include "base/error.h"
#include "ops/handle.h"
#include "ops/reply.h"
#include "ops/request.h"

typedef struct {
    idmint_handle *handle;
    void *object; /* of the kind that the operation needs; for a pool, the scope if one is named */
    void *opened; /* for it to set, if it opens the handle; freed if it then fails */
    /* The caller's streams, whether they are callbacks or memory. */
    idmint_read_function *read;
    idmint_write_function *write;
    void *read_context, *write_context;
    const idmint_exchange *exchange;
} operation_context;

/* Begins an operation's function. `out` is inside the reply's braces, and `error` is never NULL. */
#define OPERATION(name)                                                                            \
    static idmint_status name(__attribute__((unused)) operation_context *call,                     \
                              __attribute__((unused)) const request_members *in,                   \
                              __attribute__((unused)) wiped_buffer *out,                           \
                              __attribute__((unused)) idmint_error *error)

typedef struct {
    const char *name;
    idmint_status (*run)(operation_context *call, const request_members *in, wiped_buffer *out,
                         idmint_error *error);
    const char *members; /* as for request_read */
    idmint_kind needs;   /* of the handle, or of its parent if it opens the handle */
    idmint_kind opens;
    bool streams;
} operation_entry;

#define fail_cancelled(error)                                                                      \
    fail(error, IDMINT_INVALID, "the draw was cancelled, and its values went back")

/* Each ends with an entry of zeros. */
extern const operation_entry ops_for_ids[], ops_for_odds[], ops_for_codes[], ops_for_stores[],
    ops_for_pools[], ops_for_scopes[];

/* Adds `low_scopes` to the status of a whole pool. */
idmint_status reply_low_scopes(wiped_buffer *out, idmint_pool *pool, const idmint_pool_info *info,
                               idmint_error *error);
/* Adds `scope` and `date`, each of which may be null. */
void reply_scope(wiped_buffer *out, const char *scope, idmint_date period);

#endif

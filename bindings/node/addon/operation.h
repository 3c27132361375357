/* The library's calls as JavaScript names them. None touches Node, so each can run on any thread.
 */
#ifndef IDMINT_NODE_OPERATION_H
#define IDMINT_NODE_OPERATION_H

#include "handle.h"

typedef idmint_status operation_function(handle *self, const fields *in, fields *out,
                                         idmint_error *error);

typedef struct {
    const char *name;
    operation_function *run;
    handle_kind needs; /* the kind of handle, or HANDLE_EMPTY for any */
    handle_kind opens; /* its kind after a success, or HANDLE_EMPTY to leave it */
} operation;

/* Each list ends with an entry of zeros. */
extern const operation layout_operations[], generator_operations[], permutation_operations[],
    code_operations[], store_operations[], claim_operations[], pool_operations[];

/* Begins a function of the type above, which need not use all of its parameters. */
#define OPERATION(name)                                                                            \
    static idmint_status name(                                                                     \
        __attribute__((unused)) handle *self, __attribute__((unused)) const fields *in,            \
        __attribute__((unused)) fields *out, __attribute__((unused)) idmint_error *error)

/* NULL if there is none of that name. */
const operation *find_operation(const char *name);
/* The outcome is the error's status. */
void run_operation(const operation *wanted, handle *self, const fields *in, fields *out,
                   idmint_error *error);

/* Puts a row with room for `count` things of a size as "bytes", and gives the room or NULL. */
void *put_array(fields *out, size_t count, size_t size);
/* Reads "key", in hexadecimal. */
idmint_status get_key(const fields *in, uint8_t key[IDMINT_KEY_SIZE], idmint_error *error);
/* Reads all but the key. */
idmint_pool_settings get_pool_settings(const fields *in);

#endif

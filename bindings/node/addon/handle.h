/* What JavaScript holds of the library, such as a layout, a store or a pool. */
#ifndef IDMINT_NODE_HANDLE_H
#define IDMINT_NODE_HANDLE_H

#include "fields.h"

typedef enum {
    HANDLE_EMPTY, /* not yet opened, or closed */
    HANDLE_LAYOUT,
    HANDLE_GENERATOR,
    HANDLE_PERMUTATION,
    HANDLE_CODE_FORMAT,
    HANDLE_HIDER,
    HANDLE_STORE,
    HANDLE_POOL,
} handle_kind;

typedef struct handle {
    handle_kind kind;
    union {
        idmint_layout *layout;
        idmint_generator *generator;
        idmint_permutation *permutation;
        idmint_code_format *format;
        idmint_hider *hider;
        idmint_store *store; /* NULL until the first call that needs it */
        idmint_pool *pool;
    };
    size_t id_length;     /* of a generator */
    fields store_options; /* of a store */
    bool turned_low;      /* a pool did in this draw, with `left` values */
    uint64_t left;

    /* A pool's store, which JavaScript keeps for as long as the pool; otherwise the handle itself.
     * Those of one owner make one call at a time. */
    struct handle *owner;
    struct job *running;         /* an owner's call on another thread */
    struct handle *next, **link; /* in the list of an instance, newest first */
} handle;

/* Leaves the handle empty, even if a pool's block cannot be given back. */
idmint_status handle_close(handle *self, idmint_error *error);
/* Connects a store, unless that is done. After a failure, the next call tries again. */
idmint_status handle_connect(handle *self, idmint_error *error);

void handle_link(handle *self, handle **list);
void handle_unlink(handle *self);

#endif

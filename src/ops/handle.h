/* The lifetime of handles. Memory depends on references alone: closing only gives back blocks,
 * disconnects, and refuses later calls. So the hot paths need neither a lock nor a count. */
#ifndef IDMINT_OPS_HANDLE_H
#define IDMINT_OPS_HANDLE_H

#include "os/os.h"

/* What a handle and its descendants are busy with: calls, and give-backs that nobody called for. */
typedef enum { BUSY_CALLING, BUSY_ENDING, BUSY_KINDS } busy_kind;

struct idmint_handle {
    idmint_handle *parent;
    _Atomic idmint_kind kind;
    void *_Atomic object; /* NULL for a store that is not connected */
    _Atomic bool closed;
    os_mutex turn; /* calls wait here, where they can still hear of an outage */

    /* One lock guards these in all handles. */
    idmint_handle *_Atomic next; /* of all stores and pools, newest first */
    size_t references, busy[BUSY_KINDS];
    uint64_t forks; /* that led to the process whose threads `busy` counts */
    bool has_lost_count, closes_later, is_exiting;

    /* Of a store. */
    char *location;
    bool in_memory;
    uint64_t time_limit_milliseconds;
    uint64_t outage_ticket; /* the last that was given out before the outage */
    idmint_error outage;
    os_task exit_task;
};

/* One call on a store or a pool, or one that opens a handle. */
typedef struct handle_call {
    idmint_handle *handle;
    idmint_handle *turn; /* whose turn it takes; NULL if callbacks could hold others up */
    uint64_t draws;      /* so many values in the block make the store unnecessary; or 0 */
    idmint_exchange *exchange;
    idmint_handle *second_turn; /* its pool's store, if it takes that turn too */
    bool shares_outage;
    struct handle_call *outer; /* in whose callback this thread made it */
} handle_call;

/* Whether the handle, which may be NULL, is open as that kind. */
idmint_status ops_require(const idmint_handle *self, idmint_kind kind, idmint_error *error);

/* Counts the call, waits for its turn and connects the store. Leave even if this fails. */
idmint_status ops_enter(handle_call *call, idmint_error *error);
void ops_leave(handle_call *call, idmint_status status, const idmint_error *error);

/* Makes a handle own what was opened for it. */
void ops_adopt(idmint_handle *self, idmint_kind kind, void *object);
/* Frees what a handle that is not open holds, and an object that it did not come to own. */
void ops_discard(idmint_handle *self, idmint_kind kind, void *object);
idmint_status ops_connect(const idmint_handle *self, void **out, idmint_error *error);
/* Every pool's on_low and on_setback. */
void ops_note_low(void *context, const char *name, uint64_t left);
void ops_note_setback(void *context, const char *name, const char *message);

/* In these two, `self` may be NULL. */
idmint_status ops_close(idmint_handle *self, const idmint_exchange *exchange, idmint_error *error);
void ops_exit(idmint_handle *self);

#endif

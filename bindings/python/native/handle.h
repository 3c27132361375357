/* A Python object that owns one of the library's handles.
 *
 * The interpreter's lock guards every field. Closing only refuses new calls: the library's handle
 * is freed when the last call has left it and, for a store, when its last pool is freed. */
#ifndef IDMINT_PYTHON_HANDLE_H
#define IDMINT_PYTHON_HANDLE_H

#include "errors.h"

typedef struct {
    /* Runs without the interpreter's lock. */
    idmint_status (*free)(void *pointer, idmint_error *error);
} handle_kind;

extern const handle_kind layout_kind, generator_kind, store_kind, pool_kind;

typedef struct handle {
    PyObject ob_base;
    const handle_kind *open_as; /* NULL unless calls may begin */
    const handle_kind *kind;
    void *pointer;
    PyObject *module;

    unsigned long *callers; /* the thread of each call that is under way */
    size_t caller_count;
    long process; /* in which those threads run */

    size_t id_length;     /* of a generator's IDs */
    bool has_tail;        /* of a layout */
    size_t pool_count;    /* of a store */
    struct handle *store; /* of a pool */
    PyObject *on_low;     /* of a pool */
} handle;

/* A converter for "O&", to a borrowed `handle *`. */
int as_handle(PyObject *object, void *out);

/* Takes over the pointer, and frees it if the handle has one already. `store` may be NULL. */
bool handle_adopt(handle *self, PyObject *module, const handle_kind *kind, void *pointer,
                  handle *store);

/* Raises the error of a handle that is not open as the kind that was wanted. */
void handle_refuse(handle *self);

/* Good only until Python code runs, or the interpreter's lock is released. */
static inline void *handle_pointer(handle *self, const handle_kind *kind)
{
    if (self->open_as == kind)
        return self->pointer;
    handle_refuse(self);
    return NULL;
}

/* Whether a function succeeded that never waits, whose first parameter is the handle's pointer and
 * whose last is the error. */
#define PLAIN_CALL(self, kind, error, function, ...)                                               \
    (handle_pointer(self, kind) && succeeded(function((self)->pointer, __VA_ARGS__, error), error))

/* Between these two, the pointer stays good. */
bool handle_enter(handle *self, const handle_kind *kind);
void handle_leave(handle *self);

/* The handle behind a function of the package, as a new reference. `layout` may be NULL. */
handle *shared_handle(PyObject *module, kept_object shared, PyObject *layout);

#endif

/* A Python object with a reference to one of the library's handles, and calls on it. */
#ifndef IDMINT_PYTHON_HANDLE_H
#define IDMINT_PYTHON_HANDLE_H

#include "values.h"

/* The interpreter's lock guards every field. */
typedef struct {
    PyObject ob_base;
    idmint_handle *library; /* NULL unless it is open */
    idmint_kind kind;       /* of `object`; none if it is closed, or has no typed calls */
    void *object;
    PyObject *module;
    size_t id_length; /* of a generator's IDs */
    bool has_tail;    /* of a layout */
    PyObject *on_low; /* of a pool */
} handle;

/* A converter for "O&", to a borrowed `handle *`. */
int as_handle(PyObject *object, void *out);

/* Gives it the reference to `library`, which may be NULL, and returns the one that it had. */
idmint_handle *handle_swap(handle *self, idmint_handle *library);
/* Lets go of the interpreter's lock, because a pool may have a block to give back. */
void release_unlocked(idmint_handle *library);

void handle_refuse(handle *self);

/* Raises an error if it is not. With IDMINT_KIND_NONE, any kind will do. */
static inline bool is_open(handle *self, idmint_kind kind)
{
    bool fits = kind ? self->kind == kind : self->library != NULL;
    if (!fits)
        handle_refuse(self);
    return fits;
}

/* The handle behind a function of the package, as a new reference. `layout` may be NULL. */
handle *shared_handle(PyObject *module, kept_object shared, PyObject *layout);

/* Whether a function succeeded that never waits, whose first parameter is the handle's object and
 * whose last is the error. */
#define PLAIN_CALL(self, kind, error, function, ...)                                               \
    (is_open(self, kind) && succeeded(function((self)->object, __VA_ARGS__, error), error))

/* A call that may wait for a disk or a store, and so runs without the interpreter's lock. It has a
 * reference of its own, since another thread may close the Python object meanwhile. */
typedef struct {
    idmint_handle *library;
    void *object;
    PyThreadState *thread;
    idmint_error error;
} waiting_call;

/* `self` may be NULL. */
bool call_begin(waiting_call *call, handle *self, idmint_kind kind);
/* An exception that a callback has raised takes the place of the library's error. */
bool call_end(waiting_call *call, idmint_status status);

/* Whether `expression` succeeded. It may use the fields of `call`, and no Python object. */
#define WAITING_CALL(call, self, kind, expression)                                                 \
    (call_begin(call, self, kind) && call_end(call, expression))

/* Logs a setback and calls the pool's on_low, if the exchange says so. */
void tell_warnings(handle *self, const idmint_exchange *exchange);

#endif

/* Values between Python and C. Each function is false or NULL once it has raised an exception. */
#ifndef IDMINT_PYTHON_VALUES_H
#define IDMINT_PYTHON_VALUES_H

#include "module.h"

/* ---- Arguments ---- Those named as_... are converters for "O&" in PyArg_ParseTuple. */

int as_signed(PyObject *object, void *out);   /* int64_t */
int as_unsigned(PyObject *object, void *out); /* uint64_t */
int as_instant(PyObject *object, void *out);  /* from a pair of seconds and nanoseconds */

typedef struct {
    const char *bytes; /* borrowed */
    size_t length;
} counted_text;
int as_counted_text(PyObject *object, void *out);

/* New bytes that hold the numbers of any iterable, through as_signed or as_unsigned. */
PyObject *packed(PyObject *iterable, int (*convert)(PyObject *, void *));

/* The arguments of a METH_FASTCALL | METH_KEYWORDS function, in the order of `names`, which ends
 * with NULL. `out` must start as NULLs; those that were not given stay so. */
bool sort_arguments(PyObject *const *given, Py_ssize_t count, PyObject *keywords,
                    const char *const *names, Py_ssize_t required, PyObject **out);

/* ---- Results ---- */

/* The format is that of PyUnicode_FromFormat. */
bool raise_status(idmint_status status, const char *format, ...);

static inline bool succeeded(idmint_status status, const idmint_error *error)
{
    if (status != IDMINT_OK)
        raise_status(status, "%s", error->message);
    return status == IDMINT_OK;
}

/* Of the text that a call has written, if it succeeded. */
static inline PyObject *text_if(bool written, const char *text)
{
    return written ? PyUnicode_FromString(text) : NULL;
}

PyObject *datetime_of(PyObject *module, idmint_instant instant);

/* PyMem_Free frees it. */
void *room_for(uint64_t count, size_t size);
/* A list, with `convert` called on each item of `size` bytes. */
PyObject *list_of(const void *items, size_t count, size_t size,
                  PyObject *(*convert)(const void *item, size_t size));
PyObject *list_of_numbers(const int64_t *numbers, size_t count);

#endif

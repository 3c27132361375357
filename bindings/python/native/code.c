/* Numbers as codes, and in the order of a key. Nothing here waits. */
#include "handle.h"

/* These two take a code format or a hider. */
static PyObject *code_write(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int64_t number;
    char out[IDMINT_CODE_SIZE];
    idmint_error error;
    return text_if(
        PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_signed, &number) &&
            (self->kind == IDMINT_KIND_HIDER
                 ? succeeded(idmint_hide(self->object, number, out, sizeof out, &error), &error)
                 : PLAIN_CALL(self, IDMINT_KIND_CODE_FORMAT, &error, idmint_code_write, number, out,
                              sizeof out)),
        out);
}

static PyObject *code_read(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text code;
    int64_t number;
    idmint_error error;
    bool read =
        PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &code) &&
        (self->kind == IDMINT_KIND_HIDER
             ? succeeded(idmint_reveal(self->object, code.bytes, code.length, &number, &error),
                         &error)
             : PLAIN_CALL(self, IDMINT_KIND_CODE_FORMAT, &error, idmint_code_read, code.bytes,
                          code.length, &number));
    return read ? PyLong_FromLongLong(number) : NULL;
}

static PyObject *code_normalize(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text code;
    char out[IDMINT_CODE_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &code) &&
                       PLAIN_CALL(self, IDMINT_KIND_CODE_FORMAT, &error, idmint_code_normalize,
                                  code.bytes, code.length, out, sizeof out),
                   out);
}

/* Values from indices, or the reverse. An index is below 2^63, so either is returned as signed. */
static PyObject *permute(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    PyObject *iterable;
    int reverse;
    if (!PyArg_ParseTuple(arguments, "O&Op", as_handle, &self, &iterable, &reverse))
        return NULL;
    PyObject *bytes = packed(iterable, reverse ? as_signed : as_unsigned);
    void *numbers = bytes ? PyBytes_AsString(bytes) : NULL;
    size_t count = bytes ? (size_t)PyBytes_Size(bytes) / sizeof(int64_t) : 0;
    idmint_error error;
    bool done =
        bytes && is_open(self, IDMINT_KIND_PERMUTATION) &&
        succeeded(reverse
                      ? idmint_permutation_indices(self->object, numbers, count, numbers, &error)
                      : idmint_permutation_values(self->object, numbers, count, numbers, &error),
                  &error);
    PyObject *list = done ? list_of_numbers(numbers, count) : NULL;
    Py_XDECREF(bytes);
    return list;
}

PyMethodDef code_functions[] = {
    {"code_write", code_write, METH_VARARGS, NULL},
    {"code_read", code_read, METH_VARARGS, NULL},
    {"code_normalize", code_normalize, METH_VARARGS, NULL},
    {"permute", permute, METH_VARARGS, NULL},
    {0},
};

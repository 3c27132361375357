/* Exports, dumps and restores, through Python functions that write or read bytes. */
#include "arguments.h"
#include "call.h"

static bool write_through(void *function, const char *data, size_t size)
{
    lock_interpreter();
    PyObject *result =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(function, "y#", data, (Py_ssize_t)size);
    bool written = result != NULL;
    Py_XDECREF(result);
    unlock_interpreter();
    return written;
}

static size_t copy_bytes(PyObject *bytes, char *out, size_t size)
{
    if (!PyBytes_Check(bytes) || (size_t)PyBytes_Size(bytes) > size) {
        PyErr_Format(PyExc_TypeError,
                     "read() must give at most %zu bytes; open the file in binary mode", size);
        return SIZE_MAX;
    }
    size_t length = (size_t)PyBytes_Size(bytes);
    memcpy(out, PyBytes_AsString(bytes), length);
    return length;
}

static size_t read_through(void *function, char *out, size_t size)
{
    lock_interpreter();
    PyObject *bytes =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(function, "n", (Py_ssize_t)size);
    size_t length = bytes ? copy_bytes(bytes, out, size) : SIZE_MAX;
    Py_XDECREF(bytes);
    unlock_interpreter();
    return length;
}

static PyObject *pool_export(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    PyObject *write;
    uint64_t count;
    int format, top_up, take_over;
    idmint_export_options options = IDMINT_EXPORT_OPTIONS();
    if (!PyArg_ParseTuple(arguments, "O&OO&iO&O&O&pp", as_handle, &self, &write, as_unsigned,
                          &count, &format, as_c_text, &options.table, as_unsigned,
                          &options.first_row, as_c_text, &options.default_for, &top_up, &take_over))
        return NULL;
    options.top_up = top_up;
    options.take_over = take_over;
    options.format = (idmint_export_format)format;
    idmint_error error;
    return none_if(
        CALL(self, &pool_kind, &error,
             idmint_pool_export(self->pointer, count, &options, write_through, write, &error)));
}

static PyObject *pool_dump(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *store;
    const char *name;
    PyObject *write;
    int retire;
    idmint_error error;
    return none_if(
        PyArg_ParseTuple(arguments, "O&yOp", as_handle, &store, &name, &write, &retire) &&
        CALL(store, &store_kind, &error,
             idmint_pool_dump(store->pointer, name, retire, write_through, write, &error)));
}

static PyObject *pool_restore(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *store;
    PyObject *read;
    idmint_restore_report report = IDMINT_RESTORE_REPORT;
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O", as_handle, &store, &read) ||
        !CALL(store, &store_kind, &error,
              idmint_pool_restore(store->pointer, read_through, read, &report, &error)))
        return NULL;
    return Py_BuildValue("sN", report.name, PyBool_FromLong(report.original_retired));
}

PyMethodDef transfer_functions[] = {
    {"pool_export", pool_export, METH_VARARGS, NULL},
    {"pool_dump", pool_dump, METH_VARARGS, NULL},
    {"pool_restore", pool_restore, METH_VARARGS, NULL},
    {0},
};

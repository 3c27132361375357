/* C's values and statuses as Python's. */
#include "values.h"

bool raise_status(idmint_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *message = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    PyObject *errors = message ? PyImport_ImportModule("idmint.errors") : NULL;
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "error_for", "iO", (int)status, message) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return false;
}

void *room_for(uint64_t count, size_t size)
{
    void *room = count <= PY_SSIZE_T_MAX / size ? PyMem_Malloc(count * size) : NULL;
    if (!room)
        PyErr_NoMemory();
    return room;
}

PyObject *list_of(const void *items, size_t count, size_t size,
                  PyObject *(*convert)(const void *item, size_t size))
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = convert((const char *)items + i * size, size);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *number_at(const void *item, size_t size)
{
    (void)size;
    return PyLong_FromLongLong(*(const int64_t *)item);
}

PyObject *list_of_numbers(const int64_t *numbers, size_t count)
{
    return list_of(numbers, count, sizeof *numbers, number_at);
}

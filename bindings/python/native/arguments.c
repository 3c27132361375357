/* Python's values as C's. */
#include "values.h"

static int refuse_if_too_large(PyObject *object, const char *type)
{
    if (!PyErr_ExceptionMatches(PyExc_OverflowError))
        return false;
    PyErr_Clear();
    return raise_status(IDMINT_OUT_OF_RANGE, "%S does not fit in %s 64-bit integer", object, type);
}

int as_signed(PyObject *object, void *out)
{
    int64_t value = *(int64_t *)out = PyLong_AsLongLong(object);
    return value != -1 || !PyErr_Occurred() || refuse_if_too_large(object, "a signed");
}

int as_unsigned(PyObject *object, void *out)
{
    PyObject *number = PyNumber_Index(object);
    if (!number)
        return false;
    uint64_t value = *(uint64_t *)out = PyLong_AsUnsignedLongLong(number);
    Py_DECREF(number);
    return value != UINT64_MAX || !PyErr_Occurred() || refuse_if_too_large(object, "an unsigned");
}

int as_instant(PyObject *object, void *out)
{
    idmint_instant *instant = out;
    return PyArg_ParseTuple(object, "O&O&", as_signed, &instant->seconds, as_signed,
                            &instant->nanoseconds);
}

int as_counted_text(PyObject *object, void *out)
{
    Py_ssize_t length = 0;
    const char *bytes = PyUnicode_AsUTF8AndSize(object, &length);
    if (!bytes && PyErr_ExceptionMatches(PyExc_UnicodeEncodeError)) {
        /* Text with half a surrogate pair is no ID or time; the library refuses this one too. */
        PyErr_Clear();
        bytes = "\xed\xa0\x80";
        length = 3;
    } else if (!bytes && !PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "a str is needed, not %R", Py_TYPE(object));
    }
    *(counted_text *)out = (counted_text){bytes, (size_t)length};
    return bytes != NULL;
}

PyObject *packed(PyObject *iterable, int (*convert)(PyObject *, void *))
{
    PyObject *items = PySequence_Tuple(iterable);
    Py_ssize_t count = items ? PyTuple_Size(items) : 0, size = sizeof(int64_t);
    PyObject *bytes = items ? PyBytes_FromStringAndSize(NULL, count * size) : NULL;
    char *room = bytes ? PyBytes_AsString(bytes) : NULL;
    for (Py_ssize_t i = 0; bytes && i < count; i++)
        if (!convert(PyTuple_GetItem(items, i), room + i * size))
            Py_CLEAR(bytes);
    Py_XDECREF(items);
    return bytes;
}

bool sort_arguments(PyObject *const *given, Py_ssize_t count, PyObject *keywords,
                    const char *const *names, Py_ssize_t required, PyObject **out)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!names[i])
            return PyErr_Format(PyExc_TypeError, "got %zd arguments, and takes %zd", count, i);
        out[i] = given[i];
    }
    for (Py_ssize_t i = 0; keywords && i < PyTuple_Size(keywords); i++) {
        PyObject *keyword = PyTuple_GetItem(keywords, i);
        Py_ssize_t place = count;
        while (names[place] && PyUnicode_CompareWithASCIIString(keyword, names[place]) != 0)
            place++;
        if (!names[place])
            return PyErr_Format(PyExc_TypeError, "unexpected or repeated argument %R", keyword);
        out[place] = given[count + i];
    }
    for (Py_ssize_t i = 0; i < required; i++)
        if (!out[i])
            return PyErr_Format(PyExc_TypeError, "missing argument '%s'", names[i]);
    return true;
}

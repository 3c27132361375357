/* Code formats and hiding. Nothing here waits, so all of it keeps the interpreter's lock. */
#include "arguments.h"
#include "handle.h"
#include "results.h"

static idmint_status free_format(void *format, idmint_error *error)
{
    (void)error;
    idmint_code_format_close(format);
    return IDMINT_OK;
}

static idmint_status free_hider(void *hider, idmint_error *error)
{
    (void)error;
    idmint_hider_close(hider);
    return IDMINT_OK;
}

static const handle_kind format_kind = {free_format}, hider_kind = {free_hider};

static PyObject *code_format_open(PyObject *module, PyObject *arguments)
{
    handle *self;
    const char *text;
    idmint_code_format *format;
    idmint_error error;
    return none_if(PyArg_ParseTuple(arguments, "O&y", as_handle, &self, &text) &&
                   succeeded(idmint_code_format_open(&format, text, &error), &error) &&
                   handle_adopt(self, module, &format_kind, format, NULL));
}

static PyObject *code_format_describe(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    if (!as_handle(object, &self) || !handle_pointer(self, &format_kind))
        return NULL;
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(self->pointer, &info);
    return Py_BuildValue("nKd", (Py_ssize_t)info.length, (unsigned long long)info.capacity,
                         info.variants);
}

static PyObject *code_write(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int64_t number;
    char out[IDMINT_CODE_SIZE];
    idmint_error error;
    return text_if(
        PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_signed, &number) &&
            PLAIN_CALL(self, &format_kind, &error, idmint_code_write, number, out, sizeof out),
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
        PLAIN_CALL(self, &format_kind, &error, idmint_code_read, code.bytes, code.length, &number);
    return read ? PyLong_FromLongLong(number) : NULL;
}

/* None for text that never was a code. */
static PyObject *code_recover(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text code;
    int64_t number;
    idmint_recovery found;
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &code) ||
        !PLAIN_CALL(self, &format_kind, &error, idmint_code_recover, code.bytes, code.length,
                    &number, &found))
        return NULL;
    return found == IDMINT_RECOVERY_MISFIT ? none_if(true) : PyLong_FromLongLong(number);
}

static PyObject *code_normalize(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text code;
    char out[IDMINT_CODE_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &code) &&
                       PLAIN_CALL(self, &format_kind, &error, idmint_code_normalize, code.bytes,
                                  code.length, out, sizeof out),
                   out);
}

static PyObject *hider_open(PyObject *module, PyObject *arguments)
{
    handle *self;
    const char *format;
    optional_key key;
    if (!PyArg_ParseTuple(arguments, "O&yO&", as_handle, &self, &format, as_key, &key))
        return NULL;
    if (!key.given)
        return PyErr_Format(PyExc_TypeError, "hiding needs a key, not None");
    idmint_hider *hider;
    idmint_error error;
    return none_if(succeeded(idmint_hider_open(&hider, format, key.bytes, &error), &error) &&
                   handle_adopt(self, module, &hider_kind, hider, NULL));
}

static PyObject *hide(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int64_t number;
    char out[IDMINT_CODE_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_signed, &number) &&
                       PLAIN_CALL(self, &hider_kind, &error, idmint_hide, number, out, sizeof out),
                   out);
}

static PyObject *reveal(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text code;
    int64_t number;
    idmint_error error;
    bool read =
        PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &code) &&
        PLAIN_CALL(self, &hider_kind, &error, idmint_reveal, code.bytes, code.length, &number);
    return read ? PyLong_FromLongLong(number) : NULL;
}

PyMethodDef code_functions[] = {
    {"code_format_open", code_format_open, METH_VARARGS, NULL},
    {"code_format_describe", code_format_describe, METH_O, NULL},
    {"code_write", code_write, METH_VARARGS, NULL},
    {"code_read", code_read, METH_VARARGS, NULL},
    {"code_recover", code_recover, METH_VARARGS, NULL},
    {"code_normalize", code_normalize, METH_VARARGS, NULL},
    {"hider_open", hider_open, METH_VARARGS, NULL},
    {"hide", hide, METH_VARARGS, NULL},
    {"reveal", reveal, METH_VARARGS, NULL},
    {0},
};

/* The library's operations, which the tables in src/ops list. */
#include "handle.h"

bool call_begin(waiting_call *call, handle *self, idmint_kind kind)
{
    if (self && !is_open(self, kind))
        return false;
    call->library = self ? self->library : NULL;
    call->object = self ? self->object : NULL;
    if (self)
        idmint_handle_retain(call->library);
    call->thread = PyEval_SaveThread();
    return true;
}

bool call_end(waiting_call *call, idmint_status status)
{
    idmint_handle_release(call->library);
    PyEval_RestoreThread(call->thread);
    return !PyErr_Occurred() && succeeded(status, &call->error);
}

/* A call that reads or writes bytes through a Python function. */
typedef struct {
    waiting_call call;
    PyObject *function;
} stream;

static bool write_through(void *context, const char *data, size_t size)
{
    stream *to = context;
    PyEval_RestoreThread(to->call.thread);
    PyObject *result =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(to->function, "y#", data, (Py_ssize_t)size);
    bool written = result != NULL;
    Py_XDECREF(result);
    PyEval_SaveThread();
    return written;
}

static size_t read_through(void *context, char *out, size_t size)
{
    stream *from = context;
    PyEval_RestoreThread(from->call.thread);
    PyObject *bytes =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(from->function, "n", (Py_ssize_t)size);
    size_t length = bytes && PyBytes_Check(bytes) ? (size_t)PyBytes_Size(bytes) : SIZE_MAX;
    if (length <= size)
        memcpy(out, PyBytes_AsString(bytes), length);
    else if (bytes)
        PyErr_Format(PyExc_TypeError,
                     "read() must give at most %zu bytes; open the file in binary mode", size);
    Py_XDECREF(bytes);
    PyEval_SaveThread();
    return length <= size ? length : SIZE_MAX;
}

static PyObject *reply_if(bool succeeded, idmint_exchange *exchange)
{
    PyObject *reply = succeeded ? PyBytes_FromString(exchange->reply) : NULL;
    idmint_exchange_clear(exchange);
    return reply;
}

static PyObject *call_operation(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *subject, *data;
    handle *self = NULL;
    const char *operation, *request;
    uint64_t ticket;
    if (!PyArg_ParseTuple(arguments, "OsyOO&", &subject, &operation, &request, &data, as_unsigned,
                          &ticket) ||
        (subject != Py_None && !as_handle(subject, &self)))
        return NULL;
    stream through = {.function = data};
    idmint_exchange exchange = IDMINT_EXCHANGE(.context = &through, .ticket = ticket);
    if (PyBytes_Check(data)) {
        exchange.input = PyBytes_AsString(data);
        exchange.input_size = (size_t)PyBytes_Size(data);
    } else {
        exchange.read = read_through;
        exchange.write = write_through;
    }
    waiting_call *call = &through.call;
    bool done =
        WAITING_CALL(call, self, IDMINT_KIND_NONE,
                     idmint_call(call->library, operation, request, &exchange, &call->error));
    tell_warnings(self, &exchange);
    return reply_if(done, &exchange);
}

static PyObject *open_handle(PyObject *module, PyObject *arguments)
{
    PyObject *above, *on_low;
    handle *self, *parent = NULL;
    const char *operation, *request;
    if (!PyArg_ParseTuple(arguments, "O&zyOO", as_handle, &self, &operation, &request, &above,
                          &on_low) ||
        (above != Py_None && !(as_handle(above, &parent) && is_open(parent, IDMINT_KIND_NONE))))
        return NULL;
    idmint_handle *made = idmint_handle_new(parent ? parent->library : NULL);
    if (!made)
        return PyErr_NoMemory();
    waiting_call call;
    idmint_exchange exchange = IDMINT_EXCHANGE();
    if (operation && !WAITING_CALL(&call, NULL, IDMINT_KIND_NONE,
                                   idmint_call(made, operation, request, &exchange, &call.error))) {
        release_unlocked(made);
        return NULL;
    }
    PyObject *former = self->on_low;
    self->on_low = on_low == Py_None ? NULL : Py_NewRef(on_low);
    self->module = self->module ? self->module : Py_NewRef(module);
    release_unlocked(handle_swap(self, made));
    Py_XDECREF(former);
    return operation ? reply_if(true, &exchange) : PyBytes_FromString("{}");
}

/* Another thread's export may never end, so Ctrl-C must end the wait for it. */
static bool is_uninterrupted(void *call)
{
    PyEval_RestoreThread(((waiting_call *)call)->thread);
    bool goes_on = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
    PyEval_SaveThread();
    return goes_on;
}

static PyObject *close_handle(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int waits;
    if (!PyArg_ParseTuple(arguments, "O&p", as_handle, &self, &waits))
        return NULL;
    if (!self->library)
        return none_if(true);
    waiting_call call = {.library = handle_swap(self, NULL)};
    idmint_exchange exchange = IDMINT_EXCHANGE(.keep = is_uninterrupted, .context = &call);
    call.thread = PyEval_SaveThread();
    idmint_status status =
        waits ? idmint_call(call.library, "close", NULL, &exchange, &call.error) : IDMINT_OK;
    idmint_exchange_clear(&exchange);
    return none_if(call_end(&call, status));
}

static PyObject *pack(PyObject *module, PyObject *numbers)
{
    (void)module;
    return packed(numbers, as_signed);
}

PyMethodDef call_functions[] = {
    {"call", call_operation, METH_VARARGS, NULL},
    {"open", open_handle, METH_VARARGS, NULL},
    {"close", close_handle, METH_VARARGS, NULL},
    {"pack", pack, METH_O, NULL},
    {0},
};

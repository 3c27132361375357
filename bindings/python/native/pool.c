/* Drawing from a pool. */
#include "handle.h"

/* Through logging, because `warnings` would drop a second setback that has the same words. */
static PyObject *log_warning(const char *message)
{
    PyObject *logging = PyImport_ImportModule("logging");
    PyObject *logger = logging ? PyObject_CallMethod(logging, "getLogger", "s", "idmint") : NULL;
    PyObject *result = logger ? PyObject_CallMethod(logger, "warning", "s", message) : NULL;
    Py_XDECREF(logger);
    Py_XDECREF(logging);
    return result;
}

/* An exception here must not cost the draw its values, so it is only reported. */
static void finish_telling(handle *self, PyObject *result)
{
    if (!result)
        PyErr_WriteUnraisable((PyObject *)self);
    Py_XDECREF(result);
}

void tell_warnings(handle *self, const idmint_exchange *exchange)
{
    if (!exchange->low && !*exchange->setback)
        return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (*exchange->setback)
        finish_telling(self, log_warning(exchange->setback));
    PyObject *on_low = exchange->low ? Py_XNewRef(self->on_low) : NULL;
    if (on_low)
        finish_telling(self, PyObject_CallFunction(on_low, "Ky", (unsigned long long)exchange->left,
                                                   exchange->reply ? exchange->reply : "{}"));
    Py_XDECREF(on_low);
    PyErr_Restore(type, value, traceback);
}

static bool draw_at_once(handle *self, int64_t *value)
{
    return self->kind == IDMINT_KIND_POOL && idmint_try_draw(self->object, value);
}

static __attribute__((noinline)) bool draw_with_waiting(handle *self, int64_t *values, size_t count,
                                                        uint64_t ticket)
{
    waiting_call call;
    idmint_exchange exchange = IDMINT_EXCHANGE(.ticket = ticket);
    bool drawn =
        WAITING_CALL(&call, self, IDMINT_KIND_NONE,
                     idmint_handle_draw(call.library, values, count, &exchange, &call.error));
    tell_warnings(self, &exchange);
    return drawn;
}

static __attribute__((noinline)) PyObject *draw_in_scope(PyObject *object, PyObject *const *given,
                                                         Py_ssize_t count, PyObject *keywords)
{
    static const char *const names[] = {"scope", "on_date", NULL};
    PyObject *sorted[2] = {NULL};
    if (count)
        return PyErr_Format(PyExc_TypeError, "draw() takes only the keywords scope and on_date");
    if (!sort_arguments(given, 0, keywords, names, 0, sorted))
        return NULL;
    return PyObject_CallMethod(object, "_Pool__draw_one", "OO", sorted[0] ? sorted[0] : Py_None,
                               sorted[1] ? sorted[1] : Py_None);
}

static PyObject *draw_method(PyObject *object, PyObject *const *given, Py_ssize_t count,
                             PyObject *keywords)
{
    if (count || keywords)
        return draw_in_scope(object, given, count, keywords);
    handle *self = (handle *)object;
    int64_t value;
    bool drawn = draw_at_once(self, &value) || draw_with_waiting(self, &value, 1, 0);
    return drawn ? PyLong_FromLongLong(value) : NULL;
}

static PyObject *try_draw(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    int64_t value;
    if (!as_handle(object, &self))
        return NULL;
    return draw_at_once(self, &value) ? PyLong_FromLongLong(value) : none_if(true);
}

static PyObject *draw_many(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    uint64_t count, ticket = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&|O&", as_handle, &self, as_unsigned, &count, as_unsigned,
                          &ticket))
        return NULL;
    int64_t *values = room_for(count, sizeof *values);
    bool drawn = values && draw_with_waiting(self, values, count, ticket);
    PyObject *list = drawn ? list_of_numbers(values, count) : NULL;
    PyMem_Free(values);
    return list;
}

static PyObject *take_ticket(PyObject *module, PyObject *nothing)
{
    (void)module, (void)nothing;
    return PyLong_FromUnsignedLongLong(idmint_ticket());
}

PyMethodDef pool_functions[] = {
    {"try_draw", try_draw, METH_O, NULL},
    {"draw_many", draw_many, METH_VARARGS, NULL},
    {"ticket", take_ticket, METH_NOARGS, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"draw", (PyCFunction)(void (*)(void))draw_method, METH_FASTCALL | METH_KEYWORDS,
     "draw($self, /, *, scope=None, on_date=None)\n--\n\nA value that nobody else gets."},
    {0},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};

PyType_Spec pool_type = {
    .name = "idmint._native.Pool", .flags = Py_TPFLAGS_BASETYPE, .slots = slots};

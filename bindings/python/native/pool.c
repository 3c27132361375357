/* Opening a pool, and drawing from it. */
#include "arguments.h"
#include "call.h"
#include "results.h"

static idmint_status free_pool(void *pool, idmint_error *error)
{
    return idmint_pool_close(pool, error);
}

const handle_kind pool_kind = {free_pool};

/* An exception here must not cost the draw its values, so it is only reported. */
static void tell_of_low(void *context, const char *name, uint64_t left)
{
    (void)name;
    lock_interpreter();
    PyObject *on_low = Py_XNewRef(((handle *)context)->on_low);
    if (on_low) {
        PyObject *result = PyObject_CallFunction(on_low, "K", (unsigned long long)left);
        if (!result)
            PyErr_WriteUnraisable(on_low);
        Py_XDECREF(result);
        Py_DECREF(on_low);
    }
    unlock_interpreter();
}

static PyObject *pool_open(PyObject *module, PyObject *arguments)
{
    handle *self, *store;
    const char *name;
    PyObject *on_low;
    idmint_pool_options options = IDMINT_POOL_OPTIONS(.on_low = tell_of_low);
    if (!PyArg_ParseTuple(arguments, "O&O&yO&O", as_handle, &self, as_handle, &store, &name,
                          as_unsigned, &options.largest_block, &on_low) ||
        !handle_enter(store, &store_kind))
        return NULL;
    options.context = self;
    idmint_pool *pool;
    idmint_error error;
    bool opened =
        CALL(NULL, NULL, &error, idmint_pool_open(&pool, store->pointer, name, &options, &error)) &&
        handle_adopt(self, module, &pool_kind, pool, store);
    if (opened) {
        PyObject *earlier = self->on_low;
        self->on_low = on_low == Py_None ? NULL : Py_NewRef(on_low);
        Py_XDECREF(earlier);
    }
    handle_leave(store);
    return none_if(opened);
}

static PyObject *pool_format(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    if (!as_handle(object, &self) || !handle_pointer(self, &pool_kind))
        return NULL;
    const idmint_code_format *format = idmint_pool_format(self->pointer);
    if (!format)
        return none_if(true);
    idmint_code_format_info info = IDMINT_CODE_FORMAT_INFO;
    idmint_code_format_describe(format, &info);
    return PyUnicode_FromString(info.text);
}

static bool draw_at_once(handle *self, int64_t *value)
{
    return self->open_as == &pool_kind && idmint_try_draw(self->pointer, value);
}

static __attribute__((noinline)) bool draw_with_waiting(handle *self, int64_t *value)
{
    idmint_error error;
    return CALL(self, &pool_kind, &error, idmint_draw(self->pointer, value, &error));
}

static PyObject *draw_method(PyObject *object, PyObject *nothing)
{
    (void)nothing;
    handle *self = (handle *)object;
    int64_t value;
    bool drawn = draw_at_once(self, &value) || draw_with_waiting(self, &value);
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
    uint64_t count;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_unsigned, &count))
        return NULL;
    int64_t *values = room_for(count, sizeof *values);
    idmint_error error;
    bool drawn = values && CALL(self, &pool_kind, &error,
                                idmint_draw_many(self->pointer, values, count, &error));
    PyObject *list = drawn ? list_of_numbers(values, count) : NULL;
    PyMem_Free(values);
    return list;
}

static PyObject *give_back(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    idmint_error error;
    return none_if(as_handle(object, &self) &&
                   CALL(self, &pool_kind, &error, idmint_pool_give_back(self->pointer, &error)));
}

PyMethodDef pool_functions[] = {
    {"pool_open", pool_open, METH_VARARGS, NULL}, {"pool_format", pool_format, METH_O, NULL},
    {"try_draw", try_draw, METH_O, NULL},         {"draw_many", draw_many, METH_VARARGS, NULL},
    {"give_back", give_back, METH_O, NULL},       {0},
};

static PyMethodDef methods[] = {
    {"draw", draw_method, METH_NOARGS, "draw($self, /)\n--\n\nA value that nobody else gets."},
    {0},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};

PyType_Spec pool_type = {
    .name = "idmint._native.Pool", .flags = Py_TPFLAGS_BASETYPE, .slots = slots};

/* Making IDs. */
#include "handle.h"

/* IDs are ASCII, and of the decoders Latin-1 checks least. */
static PyObject *id_object(const void *id, size_t length)
{
    return PyUnicode_DecodeLatin1(id, (Py_ssize_t)length, NULL);
}

static __attribute__((noinline)) PyObject *new_with_waiting(handle *self)
{
    char id[IDMINT_ID_SIZE];
    waiting_call call;
    return text_if(WAITING_CALL(&call, self, IDMINT_KIND_GENERATOR,
                                idmint_new(call.object, id, sizeof id, &call.error)),
                   id);
}

static PyObject *new_method(PyObject *object, PyObject *nothing)
{
    (void)nothing;
    handle *self = (handle *)object;
    char id[IDMINT_ID_SIZE];
    bool made = self->kind == IDMINT_KIND_GENERATOR && idmint_try_new(self->object, id, sizeof id);
    return made ? id_object(id, self->id_length) : new_with_waiting(self);
}

static PyObject *new_function(PyObject *module, PyObject *const *given, Py_ssize_t count,
                              PyObject *keywords)
{
    static const char *const names[] = {"layout", NULL};
    PyObject *layout = NULL;
    if ((count || keywords) && !sort_arguments(given, count, keywords, names, 0, &layout))
        return NULL;
    PyObject *generator = (PyObject *)shared_handle(module, SHARED_GENERATORS, layout);
    PyObject *id = generator ? new_method(generator, NULL) : NULL;
    Py_XDECREF(generator);
    return id;
}

/* With a time, the IDs are a series for that time. */
static PyObject *new_many(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    uint64_t count;
    idmint_instant time;
    if (!PyArg_ParseTuple(arguments, "O&O&|O&", as_handle, &self, as_unsigned, &count, as_instant,
                          &time) ||
        !is_open(self, IDMINT_KIND_GENERATOR))
        return NULL;
    bool has_time = PyTuple_Size(arguments) == 3;
    size_t length = self->id_length, size = count * length;
    char *ids = room_for(count, length);
    waiting_call call;
    bool made =
        ids && WAITING_CALL(&call, self, IDMINT_KIND_GENERATOR,
                            has_time ? idmint_new_many_at(call.object, time, ids, size, count, 0,
                                                          count, &call.error)
                                     : idmint_new_many(call.object, ids, size, count, &call.error));
    PyObject *list = made ? list_of(ids, count, length, id_object) : NULL;
    PyMem_Free(ids);
    return list;
}

static PyObject *new_at(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    idmint_instant time;
    char id[IDMINT_ID_SIZE];
    waiting_call call;
    return text_if(PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_instant, &time) &&
                       WAITING_CALL(&call, self, IDMINT_KIND_GENERATOR,
                                    idmint_new_at(call.object, time, id, sizeof id, &call.error)),
                   id);
}

PyMethodDef generator_functions[] = {
    FAST_FUNCTION("new", new_function,
                  "new($module, /, layout='24')\n--\n\n"
                  "A new ID, from a generator that the whole process shares."),
    {"new_many", new_many, METH_VARARGS, NULL},
    {"new_at", new_at, METH_VARARGS, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"new", new_method, METH_NOARGS, "new($self, /)\n--\n\nA new ID."},
    {0},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};

PyType_Spec generator_type = {
    .name = "idmint._native.Generator", .flags = Py_TPFLAGS_BASETYPE, .slots = slots};

/* Making IDs, and the state behind them. */
#include "arguments.h"
#include "call.h"
#include "results.h"
#include "times.h"

static idmint_status free_generator(void *generator, idmint_error *error)
{
    (void)error;
    idmint_generator_close(generator);
    return IDMINT_OK;
}

const handle_kind generator_kind = {free_generator};

static PyObject *generator_open(PyObject *module, PyObject *arguments)
{
    handle *self;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS();
    int coarse_clock;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&O&p", as_handle, &self, as_c_text, &options.layout,
                          as_c_text, &options.host_code, as_c_text, &options.hostname, as_c_text,
                          &options.state_directory, as_unsigned, &options.largest_lead_milliseconds,
                          &coarse_clock))
        return NULL;
    options.coarse_clock = coarse_clock;
    idmint_generator *generator;
    idmint_error error;
    if (!CALL(NULL, NULL, &error, idmint_generator_open(&generator, &options, &error)) ||
        !handle_adopt(self, module, &generator_kind, generator, NULL))
        return NULL;
    self->id_length = idmint_layout_length(idmint_generator_layout(generator));
    return none_if(true);
}

static __attribute__((noinline)) bool new_with_waiting(handle *self, char id[IDMINT_ID_SIZE])
{
    idmint_error error;
    return CALL(self, &generator_kind, &error,
                idmint_new(self->pointer, id, IDMINT_ID_SIZE, &error));
}

static PyObject *new_method(PyObject *object, PyObject *nothing)
{
    (void)nothing;
    handle *self = (handle *)object;
    char id[IDMINT_ID_SIZE];
    bool made = self->open_as == &generator_kind && idmint_try_new(self->pointer, id, sizeof id);
    return made || new_with_waiting(self, id) ? id_object(id, self->id_length) : NULL;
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

static PyObject *id_at(const void *item, size_t size)
{
    return id_object(item, size);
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
        !handle_pointer(self, &generator_kind))
        return NULL;
    bool has_time = PyTuple_Size(arguments) == 3;
    size_t length = self->id_length, size = count * length;
    char *ids = room_for(count, length);
    idmint_error error;
    bool made = ids && CALL(self, &generator_kind, &error,
                            has_time ? idmint_new_many_at(self->pointer, time, ids, size, count, 0,
                                                          count, &error)
                                     : idmint_new_many(self->pointer, ids, size, count, &error));
    PyObject *list = made ? list_of(ids, count, length, id_at) : NULL;
    PyMem_Free(ids);
    return list;
}

static PyObject *new_at(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    idmint_instant time;
    char id[IDMINT_ID_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_instant, &time) &&
                       CALL(self, &generator_kind, &error,
                            idmint_new_at(self->pointer, time, id, sizeof id, &error)),
                   id);
}

static PyObject *generator_state(PyObject *module, PyObject *object)
{
    handle *self;
    /* The state's strings are the generator's, so it must outlast more than the call. */
    if (!as_handle(object, &self) || !handle_enter(self, &generator_kind))
        return NULL;
    idmint_state_info state = IDMINT_STATE_INFO;
    idmint_error error;
    PyObject *result = NULL;
    if (CALL(NULL, NULL, &error, idmint_generator_state(self->pointer, &state, &error)))
        result = Py_BuildValue(
            "iyyKsiNi", (int)state.scope, state.directory, state.fallback_cause,
            (unsigned long long)state.lead_microseconds, state.host_code, (int)state.claimed,
            datetime_if(state.claimed && state.claim_ends, module, state.claimed_until),
            (int)state.at_risk);
    handle_leave(self);
    return result;
}

static PyObject *state_reset(PyObject *module, PyObject *arguments)
{
    (void)module;
    idmint_generator_options options = IDMINT_GENERATOR_OPTIONS();
    size_t count;
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_c_text, &options.layout, as_c_text,
                          &options.state_directory) ||
        !CALL(NULL, NULL, &error, idmint_state_reset(&options, &count, &error)))
        return NULL;
    return PyLong_FromSize_t(count);
}

PyMethodDef generator_functions[] = {
    FAST_FUNCTION("new", new_function,
                  "new($module, /, layout='24')\n--\n\n"
                  "A new ID, from a generator that the whole process shares."),
    {"generator_open", generator_open, METH_VARARGS, NULL},
    {"new_many", new_many, METH_VARARGS, NULL},
    {"new_at", new_at, METH_VARARGS, NULL},
    {"generator_state", generator_state, METH_O, NULL},
    {"state_reset", state_reset, METH_VARARGS, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"new", new_method, METH_NOARGS, "new($self, /)\n--\n\nA new ID."},
    {0},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};

PyType_Spec generator_type = {
    .name = "idmint._native.Generator", .flags = Py_TPFLAGS_BASETYPE, .slots = slots};

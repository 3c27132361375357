/* Reading and writing IDs. Nothing here waits, so all of it keeps the interpreter's lock. */
#include "arguments.h"
#include "handle.h"
#include "results.h"
#include "times.h"

static idmint_status free_layout(void *layout, idmint_error *error)
{
    (void)error;
    idmint_layout_close(layout);
    return IDMINT_OK;
}

const handle_kind layout_kind = {free_layout};

#define LAYOUT_CALL(self, ...) PLAIN_CALL(self, &layout_kind, __VA_ARGS__)

static PyObject *layout_open(PyObject *module, PyObject *arguments)
{
    handle *self;
    const char *text;
    idmint_layout *layout;
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_c_text, &text) ||
        !succeeded(idmint_layout_open(&layout, text, &error), &error) ||
        !handle_adopt(self, module, &layout_kind, layout, NULL))
        return NULL;
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    self->has_tail = info.tail_width > 0;
    return none_if(true);
}

static PyObject *layout_length(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    if (!as_handle(object, &self) || !handle_pointer(self, &layout_kind))
        return NULL;
    return PyLong_FromSize_t(idmint_layout_length(self->pointer));
}

static bool set_field(PyObject *fields, PyObject *name, PyObject *value)
{
    bool set = value && PyObject_GenericSetAttr(fields, name, value) == 0;
    Py_XDECREF(value);
    return set;
}

/* Does what the dataclass's __init__ would, which alone takes longer than all the rest. */
static PyObject *fields_object(PyObject *module, const idmint_fields *fields, bool has_tail)
{
    PyObject **kept = kept_by(module);
    PyTypeObject *type = (PyTypeObject *)kept[FIELDS_TYPE];
    PyObject *nothing = PyTuple_New(0);
    PyObject *made = ((newfunc)PyType_GetSlot(type, Py_tp_new))(type, nothing, NULL);
    Py_DECREF(nothing);
    if (made && set_field(made, kept[TIME_NAME], datetime_of(module, fields->time)) &&
        set_field(made, kept[HOST_NAME], PyLong_FromUnsignedLongLong(fields->host)) &&
        set_field(made, kept[RANDOM_NAME], PyLong_FromUnsignedLongLong(fields->random)) &&
        set_field(made, kept[ERA_NAME], PyLong_FromUnsignedLongLong(fields->era)) &&
        (!has_tail || set_field(made, kept[TAIL_NAME], PyLong_FromUnsignedLongLong(fields->tail))))
        return made;
    Py_XDECREF(made);
    return NULL;
}

static PyObject *parse_with(handle *self, PyObject *text)
{
    counted_text id;
    idmint_fields fields;
    idmint_error error;
    if (!as_counted_text(text, &id) ||
        !LAYOUT_CALL(self, &error, idmint_parse, id.bytes, id.length, &fields))
        return NULL;
    return fields_object(self->module, &fields, self->has_tail && !fields.is_short);
}

static PyObject *parse_method(PyObject *self, PyObject *const *given, Py_ssize_t count,
                              PyObject *keywords)
{
    static const char *const names[] = {"id", NULL};
    PyObject *id = NULL;
    return sort_arguments(given, count, keywords, names, 1, &id) ? parse_with((handle *)self, id)
                                                                 : NULL;
}

static PyObject *parse_function(PyObject *module, PyObject *const *given, Py_ssize_t count,
                                PyObject *keywords)
{
    static const char *const names[] = {"id", "layout", NULL};
    PyObject *sorted[2] = {0};
    if (!sort_arguments(given, count, keywords, names, 1, sorted))
        return NULL;
    handle *layout = shared_handle(module, SHARED_LAYOUTS, sorted[1]);
    PyObject *fields = layout ? parse_with(layout, sorted[0]) : NULL;
    Py_XDECREF((PyObject *)layout);
    return fields;
}

static PyObject *format(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text id;
    const char *delimiter;
    char out[IDMINT_GROUPED_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&O&", as_handle, &self, as_counted_text, &id,
                                    as_c_text, &delimiter) &&
                       LAYOUT_CALL(self, &error, idmint_format, id.bytes, id.length, delimiter, out,
                                   sizeof out),
                   out);
}

static PyObject *rewrite(PyObject *arguments, __typeof__(idmint_to_words) *function)
{
    handle *self;
    counted_text text;
    char out[IDMINT_WORDS_SIZE];
    idmint_error error;
    return text_if(
        PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_counted_text, &text) &&
            LAYOUT_CALL(self, &error, function, text.bytes, text.length, out, sizeof out),
        out);
}

static PyObject *to_words(PyObject *module, PyObject *arguments)
{
    (void)module;
    return rewrite(arguments, idmint_to_words);
}

static PyObject *to_uuid(PyObject *module, PyObject *arguments)
{
    (void)module;
    return rewrite(arguments, idmint_to_uuid);
}

static PyObject *from_uuid(PyObject *module, PyObject *arguments)
{
    (void)module;
    return rewrite(arguments, idmint_from_uuid);
}

static PyObject *bounds(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    idmint_instant from, to;
    char low[IDMINT_ID_SIZE + 1], high[sizeof low];
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", as_handle, &self, as_instant, &from, as_instant,
                          &to) ||
        !LAYOUT_CALL(self, &error, idmint_bounds, from, to, low, high, sizeof low))
        return NULL;
    return Py_BuildValue("ss", low, high);
}

static PyObject *backfill(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    idmint_instant time;
    uint64_t key;
    char out[IDMINT_ID_SIZE];
    idmint_error error;
    return text_if(PyArg_ParseTuple(arguments, "O&O&O&", as_handle, &self, as_instant, &time,
                                    as_unsigned, &key) &&
                       LAYOUT_CALL(self, &error, idmint_backfill, time, key, out, sizeof out),
                   out);
}

static PyObject *candidate_at(const void *item, size_t size)
{
    (void)size;
    return PyUnicode_FromString(((const idmint_candidate *)item)->id);
}

static PyObject *candidates(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    counted_text text;
    uint64_t most;
    idmint_instant latest;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", as_handle, &self, as_counted_text, &text,
                          as_unsigned, &most, as_instant, &latest))
        return NULL;
    /* The library refuses to be asked for more than this. */
    idmint_candidate *found = room_for(IDMINT_MOST_CANDIDATES, sizeof *found);
    size_t count;
    idmint_error error;
    bool listed = found && LAYOUT_CALL(self, &error, idmint_candidates, text.bytes, text.length,
                                       &latest, found, most, &count);
    PyObject *list = listed ? list_of(found, count, sizeof *found, candidate_at) : NULL;
    PyMem_Free(found);
    return list;
}

PyMethodDef layout_functions[] = {
    FAST_FUNCTION("parse", parse_function,
                  "parse($module, /, id, layout='24')\n--\n\n"
                  "The fields of an ID. Ignores case, white space and delimiters."),
    {"layout_open", layout_open, METH_VARARGS, NULL},
    {"layout_length", layout_length, METH_O, NULL},
    {"format", format, METH_VARARGS, NULL},
    {"to_words", to_words, METH_VARARGS, NULL},
    {"to_uuid", to_uuid, METH_VARARGS, NULL},
    {"from_uuid", from_uuid, METH_VARARGS, NULL},
    {"bounds", bounds, METH_VARARGS, NULL},
    {"backfill", backfill, METH_VARARGS, NULL},
    {"candidates", candidates, METH_VARARGS, NULL},
    {0},
};

static PyMethodDef methods[] = {
    FAST_FUNCTION("parse", parse_method,
                  "parse($self, /, id)\n--\n\nIgnores case, white space and delimiters."),
    {0},
};

static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};

PyType_Spec layout_type = {
    .name = "idmint._native.Layout", .flags = Py_TPFLAGS_BASETYPE, .slots = slots};

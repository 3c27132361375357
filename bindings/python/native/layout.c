/* What a program does with an ID for each row or query. Nothing here waits. */
#include "handle.h"

#define LAYOUT_CALL(self, ...) PLAIN_CALL(self, IDMINT_KIND_LAYOUT, __VA_ARGS__)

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
    return text_if(
        PyArg_ParseTuple(arguments, "O&O&y", as_handle, &self, as_counted_text, &id, &delimiter) &&
            LAYOUT_CALL(self, &error, idmint_format, id.bytes, id.length, delimiter, out,
                        sizeof out),
        out);
}

static PyObject *rewrite(PyObject *arguments, __typeof__(idmint_to_uuid) *function)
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

PyMethodDef layout_functions[] = {
    FAST_FUNCTION("parse", parse_function,
                  "parse($module, /, id, layout='24')\n--\n\n"
                  "The fields of an ID. Ignores case, white space and delimiters."),
    {"format", format, METH_VARARGS, NULL},
    {"to_uuid", to_uuid, METH_VARARGS, NULL},
    {"from_uuid", from_uuid, METH_VARARGS, NULL},
    {"bounds", bounds, METH_VARARGS, NULL},
    {"backfill", backfill, METH_VARARGS, NULL},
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

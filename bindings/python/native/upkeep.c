/* Creating a pool, and looking after it. Results are tuples in the order of idmint.records. */
#include "arguments.h"
#include "call.h"
#include "results.h"

/* For "K" and "L" in Py_BuildValue. */
typedef unsigned long long count_argument;
typedef long long value_argument;

/* In these two, an ellipsis stands for a setting that is not named. */
static int as_alarm(PyObject *warn_below, void *out)
{
    idmint_pool_settings *settings = out;
    if (warn_below != Py_Ellipsis && !as_unsigned(warn_below, &settings->warn_below))
        return false;
    settings->never_low = warn_below != Py_Ellipsis && settings->warn_below == 0;
    return true;
}

static int as_growth(PyObject *grow_to, void *out)
{
    idmint_pool_settings *settings = out;
    settings->never_grows = grow_to == Py_None;
    settings->grows = grow_to != Py_None && grow_to != Py_Ellipsis;
    return !settings->grows || as_signed(grow_to, &settings->grow_to);
}

/* The format is None for a pool of numbers. */
static PyObject *pool_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *store;
    const char *name, *format;
    idmint_range range;
    optional_key key;
    int if_not_exists;
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS();
    if (!PyArg_ParseTuple(arguments, "O&yO&O&O&O&O&O&p", as_handle, &store, &name, as_c_text,
                          &format, as_signed, &range.min, as_signed, &range.max, as_alarm,
                          &settings, as_growth, &settings, as_key, &key, &if_not_exists))
        return NULL;
    settings.key = key.given ? key.bytes : NULL;
    settings.if_not_exists = if_not_exists;
    idmint_error error;
    return none_if(CALL(
        store, &store_kind, &error,
        format
            ? idmint_code_pool_create(store->pointer, name, format, &range, &settings, &error)
            : idmint_pool_create(store->pointer, name, range.min, range.max, &settings, &error)));
}

static PyObject *configure(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    idmint_pool_settings settings = IDMINT_POOL_SETTINGS();
    idmint_error error;
    return none_if(
        PyArg_ParseTuple(arguments, "O&O&O&", as_handle, &self, as_alarm, &settings, as_growth,
                         &settings) &&
        CALL(self, &pool_kind, &error, idmint_pool_configure(self->pointer, &settings, &error)));
}

static PyObject *extend(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int64_t min = 0, max;
    bool has_min = PyTuple_Size(arguments) == 3;
    idmint_error error;
    return none_if(PyArg_ParseTuple(arguments, "O&O&|O&", as_handle, &self, as_signed, &max,
                                    as_signed, &min) &&
                   CALL(self, &pool_kind, &error,
                        has_min ? idmint_pool_extend(self->pointer, min, max, &error)
                                : idmint_pool_extend_to(self->pointer, max, &error)));
}

static PyObject *range_at(const void *item, size_t size)
{
    (void)size;
    const idmint_range *range = item;
    return Py_BuildValue("LL", (value_argument)range->min, (value_argument)range->max);
}

static PyObject *pool_info(PyObject *module, PyObject *object)
{
    (void)module;
    handle *self;
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_error error;
    if (!as_handle(object, &self) ||
        !CALL(self, &pool_kind, &error, idmint_pool_status(self->pointer, &info, &error)))
        return NULL;
    return Py_BuildValue("KKKKKsKKKKNNNNzN", (count_argument)info.values, (count_argument)info.used,
                         (count_argument)info.excluded, (count_argument)info.remaining,
                         (count_argument)info.returned, info.name, (count_argument)info.released,
                         (count_argument)info.outside, (count_argument)info.room,
                         (count_argument)info.warn_below,
                         info.grows ? PyLong_FromLongLong(info.grow_to) : none_if(true),
                         PyBool_FromLong(info.low), PyBool_FromLong(info.retired),
                         list_of(info.ranges, info.range_count, sizeof *info.ranges, range_at),
                         *info.format ? info.format : NULL,
                         *info.format ? PyFloat_FromDouble(info.guess_chance) : none_if(true));
}

static PyObject *exclude(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    PyObject *iterable;
    int advance, force, dry_run;
    if (!PyArg_ParseTuple(arguments, "O&Oppp", as_handle, &self, &iterable, &advance, &force,
                          &dry_run))
        return NULL;
    idmint_exclude_options options =
        IDMINT_EXCLUDE_OPTIONS(.advance = advance, .force = force, .dry_run = dry_run);
    idmint_exclude_report report = IDMINT_EXCLUDE_REPORT;
    size_t count;
    int64_t *values = numbers_of(iterable, as_signed, &count);
    idmint_error error;
    bool done = values &&
                CALL(self, &pool_kind, &error,
                     idmint_pool_exclude(self->pointer, values, count, &options, &report, &error));
    PyMem_Free(values);
    if (!done)
        return NULL;
    size_t named = report.strays < IDMINT_STRAYS_NAMED ? report.strays : IDMINT_STRAYS_NAMED;
    return Py_BuildValue("(KKKKKK)KN", (count_argument)report.added, (count_argument)report.known,
                         (count_argument)report.outside, (count_argument)report.issued,
                         (count_argument)report.repeated, (count_argument)report.skipped,
                         (count_argument)report.strays,
                         list_of_numbers(report.stray_values, named));
}

static PyObject *release(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    PyObject *iterable;
    if (!PyArg_ParseTuple(arguments, "O&O", as_handle, &self, &iterable))
        return NULL;
    size_t count;
    int64_t *values = numbers_of(iterable, as_signed, &count);
    idmint_error error;
    bool done = values && CALL(self, &pool_kind, &error,
                               idmint_pool_release(self->pointer, values, count, &error));
    PyMem_Free(values);
    return none_if(done);
}

static PyObject *locate(PyObject *module, PyObject *arguments)
{
    (void)module;
    handle *self;
    int64_t value;
    idmint_location found = IDMINT_LOCATION;
    idmint_error error;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_handle, &self, as_signed, &value) ||
        !CALL(self, &pool_kind, &error, idmint_pool_locate(self->pointer, value, &found, &error)))
        return NULL;
    if (!found.belongs)
        return Py_BuildValue("iOOO", (int)found.state, Py_False, Py_None, Py_None);
    return Py_BuildValue("iNKN", (int)found.state, PyBool_FromLong(found.reached),
                         (count_argument)found.position, range_at(&found.range, 0));
}

PyMethodDef upkeep_functions[] = {
    {"pool_create", pool_create, METH_VARARGS, NULL},

    {"configure", configure, METH_VARARGS, NULL},
    {"extend", extend, METH_VARARGS, NULL},
    {"pool_info", pool_info, METH_O, NULL},
    {"exclude", exclude, METH_VARARGS, NULL},
    {"release", release, METH_VARARGS, NULL},
    {"locate", locate, METH_VARARGS, NULL},
    {0},
};

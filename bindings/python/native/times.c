#include "times.h"

#include "arguments.h"

#define FIRST_SECOND INT64_C(-62135596800) /* 0001-01-01T00:00:00Z */
#define LAST_SECOND INT64_C(253402300799)  /* 9999-12-31T23:59:59Z */

/* The stable ABI has no datetime, and the quickest way to one is the ten bytes of its pickle, which
 * every later Python must go on reading. */
PyObject *datetime_of(PyObject *module, idmint_instant instant)
{
    if (instant.seconds < FIRST_SECOND || instant.seconds > LAST_SECOND) {
        raise_status(IDMINT_OUT_OF_RANGE, "the time @%lld is outside the years of datetime",
                     (long long)instant.seconds);
        return NULL;
    }
    uint64_t seconds = (uint64_t)(instant.seconds - FIRST_SECOND);
    uint32_t of_day = (uint32_t)(seconds % 86400), micro = (uint32_t)instant.nanoseconds / 1000;

    /* Years here start in March, 306 days before January, so that a leap day comes last. There are
     * 146,097 days in four centuries, 1,461 in four years and 153 in five months. */
    uint32_t quarter_days = 4 * ((uint32_t)(seconds / 86400) + 306) + 3;
    uint32_t of_century = quarter_days % 146097 | 3;
    uint32_t fifth_days = 5 * (of_century % 1461 / 4) + 2;
    uint32_t months = fifth_days / 153 + 2;
    uint32_t year = 100 * (quarter_days / 146097) + of_century / 1461 + months / 12;

    const uint8_t state[] = {
        (uint8_t)(year >> 8),       (uint8_t)year,
        (uint8_t)(months % 12 + 1), (uint8_t)(fifth_days % 153 / 5 + 1),
        (uint8_t)(of_day / 3600),   (uint8_t)(of_day / 60 % 60),
        (uint8_t)(of_day % 60),     (uint8_t)(micro >> 16),
        (uint8_t)(micro >> 8),      (uint8_t)micro,
    };
    PyObject **kept = kept_by(module);
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)state, sizeof state);
    PyObject *arguments = bytes ? PyTuple_Pack(2, bytes, kept[UTC_ZONE]) : NULL;
    PyTypeObject *type = (PyTypeObject *)kept[DATETIME_TYPE];
    newfunc construct = (newfunc)PyType_GetSlot(type, Py_tp_new);
    PyObject *datetime = arguments ? construct(type, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(bytes);
    return datetime;
}

PyObject *datetime_if(bool wanted, PyObject *module, idmint_instant instant)
{
    return wanted ? datetime_of(module, instant) : none_if(true);
}

static PyObject *instant_parse(PyObject *module, PyObject *object)
{
    (void)module;
    counted_text text;
    idmint_instant instant;
    idmint_error error;
    if (!as_counted_text(object, &text) ||
        !succeeded(idmint_instant_parse(text.bytes, text.length, NULL, IDMINT_DATE_ORDER_UNKNOWN,
                                        &instant, &error),
                   &error))
        return NULL;
    return Py_BuildValue("LL", (long long)instant.seconds, (long long)instant.nanoseconds);
}

PyMethodDef time_functions[] = {{"instant_parse", instant_parse, METH_O, NULL}, {0}};

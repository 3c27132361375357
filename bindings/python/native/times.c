#include "values.h"

/* Only for the type of the capsule, which module.c keeps only where it is known to be this. */
#undef Py_LIMITED_API
#include <datetime.h>

#define FIRST_SECOND INT64_C(-62135596800) /* 0001-01-01T00:00:00Z */
#define LAST_SECOND INT64_C(253402300799)  /* 9999-12-31T23:59:59Z */

PyObject *datetime_of(PyObject *module, idmint_instant instant)
{
    if (instant.seconds < FIRST_SECOND || instant.seconds > LAST_SECOND) {
        raise_status(IDMINT_OUT_OF_RANGE, "the time @%lld is outside the years of datetime",
                     (long long)instant.seconds);
        return NULL;
    }
    uint64_t seconds = (uint64_t)(instant.seconds - FIRST_SECOND);
    uint32_t of_day = (uint32_t)(seconds % 86400);
    int micro = (int)(instant.nanoseconds / 1000);

    /* Years here start in March, 306 days before January, so that a leap day comes last. There are
     * 146,097 days in four centuries, 1,461 in four years and 153 in five months. */
    uint32_t quarter_days = 4 * ((uint32_t)(seconds / 86400) + 306) + 3;
    uint32_t of_century = quarter_days % 146097 | 3;
    uint32_t fifth_days = 5 * (of_century % 1461 / 4) + 2;
    uint32_t months = fifth_days / 153 + 2;
    int year = (int)(100 * (quarter_days / 146097) + of_century / 1461 + months / 12);
    int month = (int)(months % 12 + 1), day = (int)(fifth_days % 153 / 5 + 1);
    int hour = (int)(of_day / 3600), minute = (int)(of_day / 60 % 60), second = (int)(of_day % 60);

    PyObject **kept = kept_by(module);
    if (!kept[DATETIME_CAPSULE])
        return PyObject_CallFunction(kept[DATETIME_TYPE], "iiiiiiiO", year, month, day, hour,
                                     minute, second, micro, kept[UTC_ZONE]);
    PyDateTime_CAPI *in_c = PyCapsule_GetPointer(kept[DATETIME_CAPSULE], PyDateTime_CAPSULE_NAME);
    return in_c ? in_c->DateTime_FromDateAndTime(year, month, day, hour, minute, second, micro,
                                                 in_c->TimeZone_UTC, in_c->DateTimeType)
                : NULL;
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

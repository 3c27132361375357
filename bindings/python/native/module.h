/* The module idmint._native: what its files share. It is built on Python's stable ABI. */
#ifndef IDMINT_PYTHON_MODULE_H
#define IDMINT_PYTHON_MODULE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <idmint.h>

#include <string.h>

/* The objects that the fast paths need. Each interpreter in a process has its own. */
typedef enum {
    DATETIME_TYPE,
    UTC_ZONE,
    FIELDS_TYPE,
    TIME_NAME, /* the attributes of Fields, in order */
    HOST_NAME,
    RANDOM_NAME,
    ERA_NAME,
    TAIL_NAME,
    DEFAULT_LAYOUT,
    SHARED_LAYOUTS, /* dictionaries by a layout's text, which open what they lack */
    SHARED_GENERATORS,
    DATETIME_CAPSULE, /* may be NULL */
    KEPT_COUNT,
} kept_object;

static inline PyObject **kept_by(PyObject *module)
{
    return PyModule_GetState(module);
}

/* Not Py_RETURN_NONE, which in the headers of 3.12 skips a reference that 3.11 needs. */
static inline PyObject *none_if(bool succeeded)
{
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

/* A method table's entry for a function that takes METH_FASTCALL | METH_KEYWORDS. */
#define FAST_FUNCTION(name, function, doc)                                                         \
    {                                                                                              \
        name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL | METH_KEYWORDS, doc          \
    }

extern PyMethodDef call_functions[], code_functions[], generator_functions[], layout_functions[],
    pool_functions[], time_functions[];
extern PyType_Spec handle_type, layout_type, generator_type, pool_type;

#endif

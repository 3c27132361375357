/* Setting the module up. */
#include "module.h"

static PyObject *imported(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

static bool keep_objects(PyObject **kept)
{
    static const struct {
        const char *module, *name; /* with no module, the name itself is kept */
    } sources[SHARED_LAYOUTS] = {
        [DATETIME_TYPE] = {"datetime", "datetime"},
        [UTC_ZONE] = {"datetime", "UTC"},
        [FIELDS_TYPE] = {"idmint.records", "Fields"},
        [TIME_NAME] = {NULL, "time"},
        [HOST_NAME] = {NULL, "host"},
        [RANDOM_NAME] = {NULL, "random"},
        [ERA_NAME] = {NULL, "era"},
        [TAIL_NAME] = {NULL, "tail"},
        [DEFAULT_LAYOUT] = {NULL, "24"},
    };
    for (int i = 0; i < SHARED_LAYOUTS; i++) {
        kept[i] = sources[i].module ? imported(sources[i].module, sources[i].name)
                                    : PyUnicode_InternFromString(sources[i].name);
        if (!kept[i])
            return false;
    }
    /* Calling the type takes nearly as long as the rest of parsing. Its constructor for C is
     * outside the stable ABI, so it serves only in the releases that are known to have it. */
    if (Py_Version < 0x030F0000)
        kept[DATETIME_CAPSULE] = imported("datetime", "datetime_CAPI");
    PyErr_Clear();
    return true;
}

/* The module keeps the type alive. */
static PyObject *add_type(PyObject *module, PyType_Spec *specification, PyObject *base)
{
    PyObject *type = PyType_FromModuleAndSpec(module, specification, base);
    bool added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
    Py_XDECREF(type);
    return added ? type : NULL;
}

static int set_up(PyObject *module)
{
    PyMethodDef *const tables[] = {call_functions,
                                   code_functions,
                                   generator_functions,
                                   layout_functions,
                                   pool_functions,
                                   time_functions,
                                   NULL};
    for (PyMethodDef *const *table = tables; *table; table++)
        if (PyModule_AddFunctions(module, *table) != 0)
            return -1;
    PyObject *base = add_type(module, &handle_type, NULL);
    bool done = base && add_type(module, &layout_type, base) &&
                add_type(module, &generator_type, base) && add_type(module, &pool_type, base) &&
                keep_objects(kept_by(module));
    return done ? 0 : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg)
{
    for (int i = 0; i < KEPT_COUNT; i++)
        Py_VISIT(kept_by(module)[i]);
    return 0;
}

static void let_go(void *module)
{
    for (int i = 0; i < KEPT_COUNT; i++)
        Py_CLEAR(kept_by(module)[i]);
}

static PyObject *share(PyObject *module, PyObject *arguments)
{
    PyObject *layouts, *generators, **kept = kept_by(module);
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyDict_Type, &layouts, &PyDict_Type, &generators))
        return NULL;
    Py_CLEAR(kept[SHARED_LAYOUTS]);
    Py_CLEAR(kept[SHARED_GENERATORS]);
    kept[SHARED_LAYOUTS] = Py_NewRef(layouts);
    kept[SHARED_GENERATORS] = Py_NewRef(generators);
    return none_if(true);
}

static PyMethodDef functions[] = {{"share", share, METH_VARARGS, NULL}, {0}};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)set_up}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,  .m_name = "idmint._native", .m_size = sizeof(PyObject *[KEPT_COUNT]),
    .m_methods = functions, .m_slots = slots,           .m_traverse = traverse,
    .m_free = let_go,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}

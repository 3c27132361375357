#include "handle.h"

idmint_handle *handle_swap(handle *self, idmint_handle *library)
{
    idmint_handle *former = self->library;
    self->library = library;
    self->kind = IDMINT_KIND_POOL;
    while (self->kind && !(self->object = idmint_handle_object(library, self->kind)))
        self->kind--;
    if (self->kind == IDMINT_KIND_GENERATOR)
        self->id_length = idmint_layout_length(idmint_generator_layout(self->object));
    if (self->kind == IDMINT_KIND_LAYOUT) {
        idmint_layout_info info = IDMINT_LAYOUT_INFO;
        idmint_layout_describe(self->object, &info);
        self->has_tail = info.tail_width > 0;
    }
    return former;
}

void release_unlocked(idmint_handle *library)
{
    if (!library)
        return;
    PyThreadState *thread = PyEval_SaveThread();
    idmint_handle_release(library);
    PyEval_RestoreThread(thread);
}

void handle_refuse(handle *self)
{
    PyObject *name = PyType_GetName(Py_TYPE(&self->ob_base));
    if (name && self->library)
        PyErr_Format(PyExc_TypeError, "a %U cannot be used here", name);
    else if (name)
        raise_status(IDMINT_INVALID, "this %U is closed", name);
    Py_XDECREF(name);
}

handle *shared_handle(PyObject *module, kept_object shared, PyObject *layout)
{
    PyObject **kept = kept_by(module);
    PyObject *text = layout ? layout : kept[DEFAULT_LAYOUT];
    /* The plain lookup first: it is quicker than the one that can open what is missing. */
    PyObject *found = Py_XNewRef(PyDict_GetItemWithError(kept[shared], text));
    if (!found && !PyErr_Occurred())
        found = PyObject_GetItem(kept[shared], text);
    return (handle *)found;
}

static int traverse(handle *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(&self->ob_base));
    Py_VISIT(self->module);
    Py_VISIT(self->on_low);
    return 0;
}

static int clear(handle *self)
{
    Py_CLEAR(self->on_low);
    return 0;
}

static void deallocate(handle *self)
{
    PyTypeObject *type = Py_TYPE(&self->ob_base);
    PyObject_GC_UnTrack(self);
    release_unlocked(self->library);
    clear(self);
    Py_XDECREF(self->module);
    PyObject_GC_Del(self);
    Py_DECREF((PyObject *)type);
}

int as_handle(PyObject *object, void *out)
{
    *(handle **)out = (handle *)object;
    for (PyTypeObject *type = Py_TYPE(object); type; type = PyType_GetSlot(type, Py_tp_base))
        if (PyType_GetSlot(type, Py_tp_dealloc) == (void *)deallocate)
            return true;
    PyErr_Format(PyExc_TypeError, "an object of idmint's is needed, not %R", Py_TYPE(object));
    return false;
}

static PyType_Slot slots[] = {
    {Py_tp_dealloc, (void *)deallocate},
    {Py_tp_traverse, (void *)traverse},
    {Py_tp_clear, (void *)clear},
    {0},
};

PyType_Spec handle_type = {
    .name = "idmint._native.Handle",
    .basicsize = sizeof(handle),
    .flags = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .slots = slots,
};

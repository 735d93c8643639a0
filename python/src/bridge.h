/* What the parts of gpuplex._core share. The extension is a thin layer over the C API, with handles
 * as capsules; policy and wording are in the Python package. _core.pyi describes each function. */
#ifndef GPX_PYTHON_BRIDGE_H
#define GPX_PYTHON_BRIDGE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <gpuplex.h>

#include "core/base/util.h"

/* Later Pythons' headers break their promise to 3.11 in two ways, whatever Py_LIMITED_API says.
 * Those of 3.12 count no reference to None, and those of 3.13 ignore PY_SSIZE_T_CLEAN. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return Py_NewRef(Py_None)
#ifndef PyArg_ParseTuple
/* NOLINTNEXTLINE(bugprone-reserved-identifier): it is in the stable ABI. */
PyAPI_FUNC(int) _PyArg_ParseTuple_SizeT(PyObject *args, const char *format, ...);
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#endif

/* Calls into gpuplex without the GIL, since nearly any call can wait for a driver or a compiler. */
#define WITHOUT_GIL(call)                                                                          \
  __extension__({                                                                                  \
    PyThreadState *saved_ = PyEval_SaveThread();                                                   \
    gpx_status status_ = (call);                                                                   \
    PyEval_RestoreThread(saved_);                                                                  \
    status_;                                                                                       \
  })

/* The same, and returns from the calling function with the exception for a failure. */
#define CALL(call)                                                                                 \
  do {                                                                                             \
    gpx_status result_ = WITHOUT_GIL(call);                                                        \
    if (result_ != GPX_OK) return raise_status(result_);                                           \
  } while (0)

/* Begins a function of the module, whose positional arguments PARSE() reads. */
#define FUNCTION(name) static PyObject *name(PyObject *self __attribute__((unused)), PyObject *args)
#define PARSE(...)                                                                                 \
  if (!PyArg_ParseTuple(args, __VA_ARGS__)) return NULL
#define LISTED(name)                                                                               \
  { #name, name, METH_VARARGS, NULL }

/* Raises the exception for `status`, with this thread's detail, and returns NULL. */
PyObject *raise_status(gpx_status status);

/* A capsule that keeps `owner`, which may be NULL, until after it has called `release`, which may
 * be NULL too. If it cannot be made, the pointer is released at once. */
PyObject *handle_new(const char *kind, void *pointer, gpx_release_fn release, PyObject *owner);

/* Converters for "O&". Each puts out the pointer in a capsule of its kind. */
int to_device(PyObject *handle, void *pointer);
int to_stream(PyObject *handle, void *pointer);
int to_event(PyObject *handle, void *pointer);
int to_module(PyObject *handle, void *pointer);
int to_kernel(PyObject *handle, void *pointer);
int to_program(PyObject *handle, void *pointer);
int to_executable(PyObject *handle, void *pointer);
int to_entry(PyObject *handle, void *pointer);

/* This one takes an int. */
int to_address(PyObject *number, void *pointer);

/* A tuple of str as C sees it. The text belongs to the tuple, and `items` is for PyMem_Free(). */
typedef struct string_list {
  const char **items;
  size_t count;
} string_list;

bool string_list_read(PyObject *tuple, string_list *list);

/* A tuple of bytes as the arguments of a launch or a run, for PyMem_Free(). NULL on failure. */
gpx_arg *args_read(PyObject *tuple);

/* These free what gpuplex handed over. */
PyObject *take_bytes(void *data, size_t size);
PyObject *take_text(char *text);

/* Makes a tuple whose items `make` gives. */
PyObject *tuple_of(size_t count, PyObject *(*make)(const void *items, size_t index),
                   const void *items);

extern PyMethodDef device_functions[], stream_functions[], code_functions[], program_functions[],
    dlpack_functions[], launch_functions[];

/* Adds the type Launcher. */
int launcher_add_type(PyObject *module);

#endif

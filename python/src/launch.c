/* Launches. Calling a Launcher tries the quick path here, which takes the usual launch: one that is
 * right in every way and needs no stream to wait for another. For anything else it has queued
 * nothing, and calls the method _launch(), which defines what a launch does and words the errors.
 */
#include "python/src/bridge.h"

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <structmember.h>

enum { MOST_PARAMS = 64 };

typedef struct param {
  int kind; /* '*'; 'i', 'u' or 'f' for a signed, unsigned or floating-point number; or 'x' */
  unsigned size;
  unsigned bits;        /* of an integer's value, which for a bool is 1 */
  unsigned long dtypes; /* the bits of those that a pointer takes */
  unsigned alignment;
  int writes;
  PyObject *pack; /* for 'x', which is any other value: gives its bytes */
} param;

/* A kernel on one device. */
typedef struct plan {
  gpx_kernel *kernel;
  Py_ssize_t count;
  param params[];
} plan;

typedef struct launcher {
  PyObject ob_base;
  PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);
  PyObject *plans;     /* a dict from a device to the capsule of its plan */
  PyObject *variables; /* a dict from a device to the streams that use the module's variables */
} launcher;

/* The items of the tuples `_quick` of an Array, a Stream and a library, and of a peek's result. */
enum { ARRAY_ADDRESS, ARRAY_DTYPE_BIT, ARRAY_DEVICE, ARRAY_STREAMS };
enum { STREAM_HANDLE, STREAM_DEVICE, STREAM_HELD };
enum {
  LIBRARY_PEEK,
  LIBRARY_STREAM,
  LIBRARY_KEEP,
  LIBRARY_DTYPE_BITS,
  LIBRARY_DEVICES,
  LIBRARY_NOTE_WRITE
};
enum { PEEK_ADDRESS, PEEK_ORDINAL, PEEK_DTYPE, PEEK_IS_PLAIN, PEEK_COUNT };

/* What launch_setup() was given. */
static struct {
  PyTypeObject *array_type, *stream_type;
  PyObject *get_scope; /* gives the stream or device of the innermost `with`, or None */
  PyObject *libraries; /* a dict from the type of another library's arrays to its `_quick` */
  PyObject *numbers;   /* a dict from the type of NumPy's scalars to whether they are integers */
} package;

/* clang-format off */
#define EACH_NAME(X) \
  X(grid) X(block) X(shared_bytes) X(cooperative) X(stream) X(_quick) X(_launch) \
  X(_ambient_stream) X(_followed) X(_wrapped) X(default_stream) X(ordinal) X(torch) X(cupy) \
  X(data) X(ptr) X(device_id) X(dtype) X(_c_contiguous)
/* clang-format on */
#define DECLARE(name) PyObject *name;
static struct { EACH_NAME(DECLARE) } names;

typedef union value {
  void *pointer;
  int64_t integer; /* every supported processor is little-endian, so this serves narrower ones */
  float single;
  double real;
} value;

/* A launch as far as it is known. The helpers that fill it return false to decline. */
typedef struct call {
  PyObject *const *args;
  Py_ssize_t count;
  uint64_t grid[3], block[3], shared_bytes;
  bool cooperative, submitted;
  PyObject *packed;  /* owned: a list of the bytes that pack() gave, or NULL */
  PyObject *stream;  /* owned */
  PyObject *device;  /* devices are never freed */
  PyObject *library; /* of its foreign arrays, if it has any */
  PyObject *ordinal; /* owned: that library's number for the device */
  struct {
    unsigned long dtype_bit; /* 0 unless it is an array */
    PyObject *streams;       /* borrowed from a gpuplex.Array */
  } arrays[MOST_PARAMS];
  value values[MOST_PARAMS];
} call;

static bool read_count(PyObject *number, uint64_t *count) {
  int overflow;
  long given = PyLong_AsLongAndOverflow(number, &overflow);
  *count = (uint64_t)given;
  return given >= 0 && given <= UINT32_MAX;
}

static bool read_axes(PyObject *given, uint64_t *axes) {
  axes[1] = axes[2] = 1;
  if (!PyTuple_CheckExact(given)) return read_count(given, axes);
  Py_ssize_t count = PyTuple_Size(given);
  bool read = count >= 1 && count <= 3;
  for (Py_ssize_t i = 0; read && i < count; i++)
    read = read_count(PyTuple_GetItem(given, i), &axes[i]);
  return read;
}

/* Keywords that were written in source are interned, so their addresses tell them apart. */
static bool read_keyword(call *c, PyObject *key, PyObject *given) {
  if (key == names.grid) return read_axes(given, c->grid);
  if (key == names.block) return read_axes(given, c->block);
  if (key == names.shared_bytes) return read_count(given, &c->shared_bytes);
  if (key == names.cooperative) {
    c->cooperative = given == Py_True;
    return PyBool_Check(given);
  }
  if (key != names.stream) return false;
  if (Py_IS_TYPE(given, package.stream_type)) c->stream = Py_NewRef(given);
  return c->stream || given == Py_None;
}

/* For attributes that the package does not replace while a launch is being made. */
static PyObject *borrow(PyObject *object, PyObject *name) {
  PyObject *attribute = PyObject_GetAttr(object, name);
  Py_XDECREF(attribute);
  return attribute;
}

static bool settle_device(call *c, PyObject *device) {
  if (!c->device) c->device = device;
  return device && c->device == device;
}

static bool read_scope(call *c) {
  if (!c->stream) {
    PyObject *scope = PyObject_CallNoArgs(package.get_scope);
    if (!scope) return false;
    if (Py_IS_TYPE(scope, package.stream_type)) c->stream = Py_NewRef(scope);
    else if (scope != Py_None) c->device = scope;
    Py_DECREF(scope);
  }
  if (!c->stream) return true;
  PyObject *quick = borrow(c->stream, names._quick);
  return quick && settle_device(c, PyTuple_GetItem(quick, STREAM_DEVICE));
}

static bool read_own_array(call *c, Py_ssize_t index, PyObject *array) {
  PyObject *quick = borrow(array, names._quick);
  if (!quick) return false;
  c->values[index].pointer = PyLong_AsVoidPtr(PyTuple_GetItem(quick, ARRAY_ADDRESS));
  c->arrays[index].dtype_bit = PyLong_AsUnsignedLong(PyTuple_GetItem(quick, ARRAY_DTYPE_BIT));
  c->arrays[index].streams = PyTuple_GetItem(quick, ARRAY_STREAMS);
  return settle_device(c, PyTuple_GetItem(quick, ARRAY_DEVICE));
}

static bool read_peek(call *c, Py_ssize_t index, PyObject *const *peek) {
  if (peek[PEEK_IS_PLAIN] != Py_True) return false;
  if (peek[PEEK_ORDINAL] != c->ordinal) {
    PyObject *devices = PyTuple_GetItem(c->library, LIBRARY_DEVICES);
    if (c->ordinal || !settle_device(c, PyDict_GetItemWithError(devices, peek[PEEK_ORDINAL])))
      return false;
    c->ordinal = Py_NewRef(peek[PEEK_ORDINAL]);
  }
  PyObject *bits = PyTuple_GetItem(c->library, LIBRARY_DTYPE_BITS);
  PyObject *bit = PyDict_GetItemWithError(bits, peek[PEEK_DTYPE]);
  if (!bit) return false;
  c->arrays[index].dtype_bit = PyLong_AsUnsignedLong(bit);
  return to_address(peek[PEEK_ADDRESS], &c->values[index].pointer);
}

static bool peek_as_cupy(PyObject *array, PyObject **peek) {
  PyObject *data = PyObject_GetAttr(array, names.data);
  bool found = data && (peek[PEEK_ADDRESS] = PyObject_GetAttr(data, names.ptr)) &&
               (peek[PEEK_ORDINAL] = PyObject_GetAttr(data, names.device_id)) &&
               (peek[PEEK_DTYPE] = PyObject_GetAttr(array, names.dtype)) &&
               (peek[PEEK_IS_PLAIN] = PyObject_GetAttr(array, names._c_contiguous));
  Py_XDECREF(data);
  return found;
}

static bool peek_with(PyObject *function, PyObject *array, PyObject **peek) {
  PyObject *tuple = PyObject_CallFunctionObjArgs(function, array, NULL);
  for (int i = 0; tuple && i < PEEK_COUNT; i++) peek[i] = Py_XNewRef(PyTuple_GetItem(tuple, i));
  Py_XDECREF(tuple);
  return tuple != NULL;
}

static bool read_foreign_array(call *c, Py_ssize_t index, PyObject *array, PyObject *library) {
  if (c->library && c->library != library) return false;
  c->library = library;
  PyObject *function = PyTuple_GetItem(library, LIBRARY_PEEK), *peek[PEEK_COUNT] = {0};
  bool found = function == Py_None ? peek_as_cupy(array, peek) : peek_with(function, array, peek);
  bool read = found && read_peek(c, index, peek);
  for (int i = 0; i < PEEK_COUNT; i++) Py_XDECREF(peek[i]);
  return read;
}

static bool read_arrays(call *c) {
  bool read = true;
  for (Py_ssize_t i = 0; read && i < c->count; i++) {
    PyObject *given = c->args[i], *library;
    c->arrays[i].dtype_bit = 0;
    c->arrays[i].streams = NULL;
    if (PyLong_CheckExact(given) || PyFloat_CheckExact(given)) continue;
    if (Py_IS_TYPE(given, package.array_type)) read = read_own_array(c, i, given);
    else if ((library = PyDict_GetItem(package.libraries, (PyObject *)Py_TYPE(given))))
      read = read_foreign_array(c, i, given, library);
  }
  return read && c->device;
}

/* A library's current stream: None for the default one, and NULL if it is not known yet. */
static PyObject *library_stream(PyObject *library, PyObject *device, PyObject *ordinal) {
  PyObject *getter = PyTuple_GetItem(library, LIBRARY_STREAM);
  PyObject *current = ordinal ? PyObject_CallFunctionObjArgs(getter, ordinal, NULL) : NULL;
  if (!current) return NULL;
  PyObject *native =
      PyLong_CheckExact(current) ? Py_NewRef(current) : PyObject_GetAttr(current, names.ptr);
  PyObject *stream = native ? Py_None : NULL;
  if (native && PyObject_IsTrue(native)) {
    PyObject *wrapped = borrow(device, names._wrapped);
    stream = wrapped ? PyDict_GetItemWithError(wrapped, native) : NULL;
  }
  stream = Py_XNewRef(stream);
  Py_XDECREF(native);
  Py_DECREF(current);
  return stream;
}

/* As Device._ambient_stream(), which is called for a library that it has yet to see in use. */
static PyObject *ambient_stream(PyObject *device) {
  PyObject *followed = borrow(device, names._followed);
  if (!followed) return NULL;
  PyObject *const in_order[] = {names.torch, names.cupy};
  for (size_t i = 0; followed != Py_None && i < GPXI_COUNT(in_order); i++) {
    PyObject *library = PyDict_GetItem(followed, in_order[i]);
    if (!library && !PyDict_GetItem(PyImport_GetModuleDict(), in_order[i])) continue;
    if (!library) return PyObject_CallMethodObjArgs(device, names._ambient_stream, NULL);
    PyObject *stream = library_stream(library, device, borrow(device, names.ordinal));
    if (stream != Py_None) return stream;
    Py_DECREF(stream);
  }
  return Py_NewRef(Py_None);
}

/* Another library's arrays need no ordering only on that library's current stream. */
static bool choose_stream(call *c) {
  if (!c->library && c->stream) return true;
  PyObject *current =
      c->library ? library_stream(c->library, c->device, c->ordinal) : ambient_stream(c->device);
  if (current == Py_None) {
    Py_DECREF(current);
    current = PyObject_GetAttr(c->device, names.default_stream);
  }
  if (!c->stream) c->stream = Py_XNewRef(current);
  Py_XDECREF(current);
  return current && current == c->stream;
}

/* See Memory.streams. */
static bool is_ordered(const call *c, PyObject *streams, bool writes) {
  Py_ssize_t count = PyList_Size(streams);
  for (Py_ssize_t i = 0; i < count && (count == 1 || !writes); i++)
    if (PyList_GetItem(streams, i) == c->stream) return true;
  return false;
}

static bool fill_pointer(call *c, Py_ssize_t index, const param *p, PyObject *given) {
  if (given == Py_None) {
    c->values[index].pointer = NULL;
    return true;
  }
  PyObject *streams = c->arrays[index].streams;
  return (c->arrays[index].dtype_bit & p->dtypes) &&
         !((uintptr_t)c->values[index].pointer & (p->alignment - 1)) &&
         (!streams || is_ordered(c, streams, p->writes));
}

static bool fill_number(value *v, const param *p, PyObject *given) {
  PyObject *is_integer = PyLong_CheckExact(given) || PyBool_Check(given) ? Py_True
                         : PyFloat_CheckExact(given)
                             ? Py_False
                             : PyDict_GetItem(package.numbers, (PyObject *)Py_TYPE(given));
  if (!is_integer) return false;
  if (p->kind == 'f') {
    double real = v->real = PyFloat_AsDouble(given);
    if (real == -1 && PyErr_Occurred()) return false;
    if (p->size == sizeof real) return true;
    if (isfinite(real) && fabs(real) > FLT_MAX) return false;
    v->single = (float)real;
    return v->single != 0 || real == 0;
  }
  if (is_integer != Py_True) return false;
  int overflow;
  int64_t integer = v->integer = PyLong_AsLongAndOverflow(given, &overflow);
  if (overflow || (integer == -1 && PyErr_Occurred())) return false;
  if (p->kind == 'u') return integer >= 0 && (p->bits == 64 || !(integer >> p->bits));
  return (integer < 0 ? ~integer : integer) >> (p->bits - 1) == 0;
}

static bool fill_other(call *c, const param *p, PyObject *given, gpx_arg *arg) {
  if (!c->packed && !(c->packed = PyList_New(0))) return false;
  PyObject *bytes = PyObject_CallFunctionObjArgs(p->pack, given, NULL);
  bool filled = bytes && PyList_Append(c->packed, bytes) == 0;
  if (filled) *arg = (gpx_arg){PyBytes_AsString(bytes), (uint32_t)PyBytes_Size(bytes), GPX_ARG_ANY};
  Py_XDECREF(bytes);
  return filled;
}

static bool fill_args(call *c, const plan *p, gpx_arg *args) {
  bool fit = p->count == c->count;
  for (Py_ssize_t i = 0; fit && i < c->count; i++) {
    const param *wanted = &p->params[i];
    PyObject *given = c->args[i];
    args[i] = (gpx_arg){&c->values[i], wanted->size, GPX_ARG_ANY};
    if (wanted->kind == '*') fit = fill_pointer(c, i, wanted, given);
    else if (wanted->kind == 'x') fit = fill_other(c, wanted, given, &args[i]);
    else fit = fill_number(&c->values[i], wanted, given);
  }
  return fit;
}

/* Has the library keep its arrays for the launch, unless the stream sees to that already. */
static PyObject *keep_arrays(const call *c, PyObject *held) {
  PyObject *keep = PyTuple_GetItem(c->library, LIBRARY_KEEP);
  for (Py_ssize_t i = 0; i < c->count; i++) {
    if (!c->arrays[i].dtype_bit || c->arrays[i].streams) continue;
    PyObject *id = PyLong_FromVoidPtr(c->args[i]);
    int is_held = id ? PyDict_Contains(held, id) : -1;
    Py_XDECREF(id);
    if (is_held > 0) continue;
    PyObject *kept =
        is_held ? NULL : PyObject_CallFunctionObjArgs(keep, c->args[i], c->stream, NULL);
    if (!kept) return NULL;
    Py_DECREF(kept);
  }
  Py_RETURN_NONE;
}

/* As Source.note_write(). */
static bool note_writes(const call *c, const plan *p) {
  PyObject *note = PyTuple_GetItem(c->library, LIBRARY_NOTE_WRITE);
  for (Py_ssize_t i = 0; note != Py_None && i < c->count; i++) {
    if (!p->params[i].writes || !c->arrays[i].dtype_bit || c->arrays[i].streams) continue;
    PyObject *noted = PyObject_CallFunctionObjArgs(note, c->args[i], NULL);
    if (!noted) return false;
    Py_DECREF(noted);
  }
  return true;
}

/* Returns NULL without an exception to decline. */
static PyObject *queue(const launcher *self, call *c) {
  PyObject *capsule = PyDict_GetItem(self->plans, c->device);
  PyObject *variables =
      PyDict_Size(self->variables) ? PyDict_GetItem(self->variables, c->device) : NULL;
  PyObject *quick = borrow(c->stream, names._quick);
  if (!capsule || !quick || (variables && !is_ordered(c, variables, true))) return NULL;
  const plan *p = PyCapsule_GetPointer(capsule, "gpx_plan");
  gpx_stream *stream;
  gpx_arg args[MOST_PARAMS];
  if (!p || !to_stream(PyTuple_GetItem(quick, STREAM_HANDLE), &stream) || !fill_args(c, p, args))
    return NULL;
  bool is_default = !gpx_stream_native(stream); /* That one cannot be captured. */
  if (!is_default && gpx_stream_is_capturing(stream)) return NULL;
  gpx_dims dims = {{c->grid[0], c->grid[1], c->grid[2]},
                   {(uint32_t)c->block[0], (uint32_t)c->block[1], (uint32_t)c->block[2]},
                   (uint32_t)c->shared_bytes};
  static const gpx_launch_options together = {sizeof together, GPX_LAUNCH_COOPERATIVE};
  size_t count = (size_t)c->count;
  c->submitted = true;
  gpx_status status =
      WITHOUT_GIL(c->cooperative ? gpx_launch_with(stream, p->kernel, dims, &together, args, count)
                                 : gpx_launch(stream, p->kernel, dims, args, count));
  /* _launch() meets the same fault, and recovers from it. */
  if (status != GPX_OK) return status == GPX_ERROR_DEVICE_LOST ? NULL : raise_status(status);
  if (!c->library) Py_RETURN_NONE;
  return note_writes(c, p) ? keep_arrays(c, PyTuple_GetItem(quick, STREAM_HELD)) : NULL;
}

/* The arrays are too large to clear. */
static void begin(call *c, PyObject *const *args, Py_ssize_t count) {
  memset(c, 0, offsetof(call, arrays));
  c->args = args;
  c->count = count;
}

/* Returns NULL without an exception to decline. */
static PyObject *finish(PyObject *object, call *c, bool has_read_keywords) {
  const launcher *self = (const launcher *)object;
  bool ready = has_read_keywords && self->plans && c->block[0] && c->grid[0] && c->grid[1] &&
               c->grid[2] && read_scope(c) && read_arrays(c) && choose_stream(c);
  PyObject *result = ready ? queue(self, c) : NULL;
  Py_XDECREF(c->stream);
  Py_XDECREF(c->ordinal);
  Py_XDECREF(c->packed);
  /* An argument that could not be read is for _launch() to name. */
  if (!result && !c->submitted && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception))
    PyErr_Clear();
  return result;
}

static PyObject *launch_in_python(PyObject *self, PyObject *args, PyObject *keywords) {
  PyObject *method = PyObject_GetAttr(self, names._launch);
  PyObject *result = method ? PyObject_Call(method, args, keywords) : NULL;
  Py_XDECREF(method);
  return result;
}

static PyObject *launcher_call(PyObject *self, PyObject *args, PyObject *keywords) {
  PyObject *items[MOST_PARAMS], *key, *given;
  call c;
  begin(&c, items, PyTuple_Size(args));
  bool read = keywords && c.count <= MOST_PARAMS;
  for (Py_ssize_t i = 0; read && i < c.count; i++) items[i] = PyTuple_GetItem(args, i);
  for (Py_ssize_t at = 0; read && PyDict_Next(keywords, &at, &key, &given);)
    read = read_keyword(&c, key, given);
  PyObject *result = finish(self, &c, read);
  return result || PyErr_Occurred() ? result : launch_in_python(self, args, keywords);
}

static PyObject *item_at(const void *items, size_t index) {
  return Py_NewRef(((PyObject *const *)items)[index]);
}

/* The same call without a tuple and a dict. The highest bit of `counted` is a flag. */
static PyObject *launcher_vectorcall(PyObject *self, PyObject *const *args, size_t counted,
                                     PyObject *keys) {
  Py_ssize_t count = (Py_ssize_t)(counted & PY_SSIZE_T_MAX);
  Py_ssize_t key_count = keys ? PyTuple_Size(keys) : 0;
  call c;
  begin(&c, args, count);
  bool read = count <= MOST_PARAMS;
  for (Py_ssize_t i = 0; read && i < key_count; i++)
    read = read_keyword(&c, PyTuple_GetItem(keys, i), args[count + i]);
  PyObject *result = finish(self, &c, read);
  if (result || PyErr_Occurred()) return result;

  PyObject *tuple = tuple_of((size_t)count, item_at, args), *keywords = tuple ? PyDict_New() : NULL;
  for (Py_ssize_t i = 0; keywords && i < key_count; i++)
    if (PyDict_SetItem(keywords, PyTuple_GetItem(keys, i), args[count + i]) < 0) Py_CLEAR(keywords);
  result = keywords ? launch_in_python(self, tuple, keywords) : NULL;
  Py_XDECREF(tuple);
  Py_XDECREF(keywords);
  return result;
}

static int launcher_init(PyObject *object, PyObject *args, PyObject *keywords) {
  (void)keywords;
  launcher *self = (launcher *)object;
  PyObject *plans, *variables;
  if (!PyArg_ParseTuple(args, "O!O!", &PyDict_Type, &plans, &PyDict_Type, &variables)) return -1;
  if (self->plans) return 0;
  self->vectorcall = launcher_vectorcall;
  self->plans = Py_NewRef(plans);
  self->variables = Py_NewRef(variables);
  return 0;
}

/* Nothing in the two dicts refers to a kernel, so the collector need not see them. */
static void launcher_free(PyObject *object) {
  launcher *self = (launcher *)object;
  PyTypeObject *type = Py_TYPE(object);
  Py_XDECREF(self->plans);
  Py_XDECREF(self->variables);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF(type);
}

#define INTERN(name)                                                                               \
  if (!(names.name = PyUnicode_InternFromString(#name))) return -1;

int launcher_add_type(PyObject *module) {
  enum { HAVE_VECTORCALL = 1 << 11 }; /* a part of the stable ABI from 3.12 on */
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(launcher, vectorcall), READONLY, NULL}, {0}};
  static PyType_Slot slots[] = {{Py_tp_call, launcher_call},
                                {Py_tp_init, launcher_init},
                                {Py_tp_dealloc, launcher_free},
                                {Py_tp_members, members},
                                {0}};
  static PyType_Spec spec = {"gpuplex._core.Launcher", sizeof(launcher), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  if (Py_Version >= 0x030C0000) spec.flags |= HAVE_VECTORCALL;
  EACH_NAME(INTERN)
  PyObject *type = PyType_FromSpec(&spec);
  int result = type ? PyModule_AddObjectRef(module, "Launcher", type) : -1;
  Py_XDECREF(type);
  return result;
}

FUNCTION(launch_setup) {
  PARSE("O!O!OO!O!", &PyType_Type, &package.array_type, &PyType_Type, &package.stream_type,
        &package.get_scope, &PyDict_Type, &package.libraries, &PyDict_Type, &package.numbers);
  Py_INCREF(args); /* keeps them all for good */
  Py_RETURN_NONE;
}

FUNCTION(launch_plan) {
  gpx_kernel *kernel;
  PyObject *params;
  PARSE("O&O!", to_kernel, &kernel, &PyTuple_Type, &params);
  Py_ssize_t count = PyTuple_Size(params);
  plan *made = malloc(sizeof *made + (size_t)count * sizeof *made->params);
  if (!made) return PyErr_NoMemory();
  *made = (plan){kernel, count};
  for (Py_ssize_t i = 0; i < count; i++) {
    param *p = &made->params[i];
    if (PyArg_ParseTuple(PyTuple_GetItem(params, i), "CIIkIpO", &p->kind, &p->size, &p->bits,
                         &p->dtypes, &p->alignment, &p->writes, &p->pack))
      continue;
    free(made);
    return NULL;
  }
  return handle_new("gpx_plan", made, free, args);
}

FUNCTION(launch) {
  gpx_stream *stream;
  gpx_kernel *kernel;
  gpx_dims d;
  int cooperative;
  PyObject *values;
  PARSE("O&O&(kkk)(III)IpO", to_stream, &stream, to_kernel, &kernel, &d.grid[0], &d.grid[1],
        &d.grid[2], &d.block[0], &d.block[1], &d.block[2], &d.shared_bytes, &cooperative, &values);
  gpx_launch_options options = {.struct_size = sizeof options,
                                .flags = cooperative ? GPX_LAUNCH_COOPERATIVE : 0};
  gpx_arg *given = args_read(values);
  if (!given) return NULL;
  size_t count = (size_t)PyTuple_Size(values);
  gpx_status status = WITHOUT_GIL(gpx_launch_with(stream, kernel, d, &options, given, count));
  PyMem_Free(given);
  if (status != GPX_OK) return raise_status(status);
  Py_RETURN_NONE;
}

PyMethodDef launch_functions[] = {LISTED(launch_setup), LISTED(launch_plan), LISTED(launch), {0}};

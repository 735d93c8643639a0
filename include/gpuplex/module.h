/* Modules, which describe code for any device, and the kernels and variables in them. */
#ifndef GPUPLEX_MODULE_H
#define GPUPLEX_MODULE_H

#include "cache.h"
#include "device.h"

typedef struct gpx_module gpx_module;
typedef struct gpx_kernel gpx_kernel;

/* PTX, a cubin, a fatbin, an AMD code object or bundle, or what gpx_module_save() wrote. */
typedef struct gpx_image {
  const void *data;
  size_t size;
} gpx_image;

/* A header held in memory. It is found before any file of the same name. */
typedef struct gpx_header {
  const char *name;
  const char *text;
} gpx_header;

/* Bits of gpx_module_options.flags, which mean the same to every compiler. */
enum {
  GPX_COMPILE_FAST_MATH = 1 << 0,   /* trade precision for speed */
  GPX_COMPILE_NO_CONTRACT = 1 << 1, /* never fuse a multiplication with an addition */
  GPX_COMPILE_LINE_INFO = 1 << 2    /* for profilers and debuggers */
};

typedef struct gpx_module_options {
  size_t struct_size;
  const char *name; /* the file name in compiler messages */
  uint64_t flags;
  /* One word each. -DNAME=VALUE, -UNAME, -IDIR and -std=c++NN work everywhere; a prefix, as in
   * "cuda:--maxrregcount=64", keeps an option to one backend. */
  const char *const *options;
  size_t option_count;
  const char *const *include_dirs; /* relative ones are fixed against the working directory now */
  size_t include_dir_count;
  const gpx_header *headers;
  size_t header_count;
  const char *const *instances; /* template kernels to compile, such as "reduce<float,256>" */
  size_t instance_count;
  const gpx_image *images; /* the same code, compiled; native code is preferred to the source */
  size_t image_count;
} gpx_module_options;

/* Making a module compiles nothing and touches no device. */
GPX_API gpx_status gpx_module_from_source(const char *source, const gpx_module_options *options,
                                          gpx_module **module);
GPX_API gpx_status gpx_module_from_image(const void *data, size_t size, gpx_module **module);

/* Several forms of the same code; each device gets the best that it can run. */
GPX_API gpx_status gpx_module_from_images(const gpx_image *images, size_t count,
                                          gpx_module **module);

/* Reads an image or source. A source file's folder is searched first for its headers. */
GPX_API gpx_status gpx_module_from_file(const char *path, const gpx_module_options *options,
                                        gpx_module **module);
GPX_API gpx_module *gpx_module_retain(gpx_module *module);

/* The last release unloads the code, which may wait for the devices that it is loaded on. */
GPX_API void gpx_module_release(gpx_module *module);

/* Compiles and loads now what the first use on `device` would. */
GPX_API gpx_status gpx_module_load(gpx_module *module, gpx_device *device);

/* Starts compiling for `device`, or for a `target` such as "cuda:sm_90", "hip:gfx90a" or "host",
 * which needs no device, and returns. The result goes to the caches. `done` may be NULL. */
GPX_API gpx_status gpx_module_prepare(gpx_module *module, gpx_device *device, gpx_future **done);
GPX_API gpx_status gpx_module_prepare_for(gpx_module *module, const char *target,
                                          gpx_future **done);

/* Compiles for each of `targets` and packs the results into one image, which runs with neither
 * source nor compiler. Free `data` with gpx_bytes_free(). The compilers' warnings go to the log, as
 * does a warning if the source yields no kernel. */
GPX_API gpx_status gpx_module_save(gpx_module *module, const char *const *targets,
                                   size_t target_count, void **data, size_t *size);

/* Names a kernel: "axpy", "ns::axpy", "reduce<float,256>" or a mangled symbol. Whether it exists
 * is found out at its first use. The handle works on every device, is the same for the same name
 * and belongs to the module: it is valid until the module's last release.
 *
 * A template instance first named after the module was compiled is compiled separately. In a
 * module with device variables that would copy them, so there it is refused at its first use. */
GPX_API gpx_status gpx_module_kernel(gpx_module *module, const char *name, gpx_kernel **kernel);

/* The address on `device` of a __device__ or __constant__ variable, for gpx_copy(). Valid until
 * the module's last release. `size` may be NULL. */
GPX_API gpx_status gpx_module_variable(gpx_module *module, gpx_device *device, const char *name,
                                       void **address, size_t *size);

typedef enum gpx_arg_kind {
  GPX_ARG_ANY = 0, /* a struct, or not known: only the size is checked */
  GPX_ARG_POINTER = 1,
  GPX_ARG_INTEGER = 2,
  GPX_ARG_FLOAT = 4,
  /* Of a parameter whose code records no more than this. */
  GPX_ARG_POINTER_OR_INTEGER = GPX_ARG_POINTER | GPX_ARG_INTEGER,
  GPX_ARG_NUMBER = GPX_ARG_INTEGER | GPX_ARG_FLOAT
} gpx_arg_kind;

typedef struct gpx_param {
  uint32_t size;
  uint32_t kind; /* a gpx_arg_kind */
} gpx_param;

/* Later releases append fields. A figure that is not known is 0. */
typedef struct gpx_kernel_info {
  size_t struct_size;
  const char *name;   /* as given to gpx_module_kernel() */
  const char *symbol; /* as the linker knows it */
  void *native;       /* the CUfunction or hipFunction_t */
  const gpx_param *params;
  uint32_t param_count;
  uint32_t max_block_threads;
  uint32_t static_shared_bytes;
  uint32_t registers;
  /* The kernel's warpSize: 32, or the device's warp_size if its module asks for that. */
  uint32_t warp_size;
} gpx_kernel_info;

/* Loads the kernel on `device` if need be. `info` belongs to the module. */
GPX_API gpx_status gpx_kernel_get_info(gpx_kernel *kernel, gpx_device *device,
                                       const gpx_kernel_info **info);

#endif

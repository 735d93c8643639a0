/* A plugin's compiler. It needs neither driver nor device, and usually runs in a helper process.
 * The core caches its results, so they may depend only on the request, the headers that the
 * source includes and the identity. */
#ifndef GPUPLEX_BACKEND_COMPILER_H
#define GPUPLEX_BACKEND_COMPILER_H

#include "../module.h"

typedef struct gpx_compile_request {
  size_t struct_size;
  const char *target; /* from resolve_target(), or a device's */
  const char *name;   /* the file name for messages; never NULL */
  const char *source; /* UTF-8 without a byte-order mark */
  uint64_t flags;     /* GPX_COMPILE_* */
  /* This backend's, without their prefix and without -I. */
  const char *const *options;
  size_t option_count;
  /* Absolute. A header is looked for in `headers`, then beside the file that names it in quotes,
   * then here in order, then among the compiler's own; never in the working directory. */
  const char *const *include_dirs;
  size_t include_dir_count;
  const gpx_header *headers;
  size_t header_count;
  const char *const *instances; /* C++ expressions that name kernels */
  size_t instance_count;
} gpx_compile_request;

/* Takes a compiler's results, copying them. */
typedef struct gpx_compile_sink gpx_compile_sink;
struct gpx_compile_sink {
  size_t struct_size;
  gpx_status (*image)(gpx_compile_sink *sink, const void *data, size_t size);
  /* The symbol of each of the request's instances. */
  gpx_status (*instance)(gpx_compile_sink *sink, const char *name, const char *symbol);
  /* Optional: a kernel's parameters, where the compiler knows more than the image records. */
  gpx_status (*params)(gpx_compile_sink *sink, const char *symbol, const gpx_param *params,
                       size_t count);
  /* Optional: what a successful compilation printed. */
  gpx_status (*warnings)(gpx_compile_sink *sink, const char *text);
  /* Each folder that the compiler searches for headers besides the request's, whether or not it
   * exists. The core reuses a result only while the headers that it took from these folders are
   * unchanged and no new file would be found in their place. Paths are absolute. */
  gpx_status (*search_folder)(gpx_compile_sink *sink, const char *path);
  /* Each header that the compiler read, except the plugin's own temporary files. A plugin that
   * cannot tell reports none, and the core then follows the #include lines itself. */
  gpx_status (*header_read)(gpx_compile_sink *sink, const char *path);
};

/* Takes a piece of text, copying it. */
typedef gpx_status (*gpx_text_fn)(const char *text, void *user);

typedef struct gpx_backend_compiler {
  size_t struct_size;
  /* Checks the part after the colon of "cuda:sm_90" ("" when there is none) and emits the target
   * in full, as a device would report it. Does not load the compiler. */
  gpx_status (*resolve_target)(const char *given, gpx_text_fn emit, void *user);
  /* Emits text that changes whenever the compiler, its own headers or the plugin's do. Quick,
   * and does not load the compiler; GPX_ERROR_UNAVAILABLE if there is none. */
  gpx_status (*identity)(gpx_text_fn emit, void *user);
  /* GPX_ERROR_COMPILE with the whole log as the detail when the source is at fault. */
  gpx_status (*compile)(const gpx_compile_request *request, gpx_compile_sink *sink);
  /* Optional: emits the path of the compiler that identity() describes. A helper process passes
   * it to use_path() before it compiles, so that it uses the same one as its parent. */
  gpx_status (*path)(gpx_text_fn emit, void *user);
  gpx_status (*use_path)(const char *path);
} gpx_backend_compiler;

#endif

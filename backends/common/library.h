/* Vendors' shared libraries, opened on first need and never closed. */
#ifndef GPX_BACKENDS_COMMON_LIBRARY_H
#define GPX_BACKENDS_COMMON_LIBRARY_H

#include <stdatomic.h>

#include "backends/common/search_path.h"
#include "core/base/buffer.h"
#include "gpuplex/device.h"

typedef struct library_symbol {
  const char *name;
  void *slot; /* the function pointer to set */
  bool optional;
} library_symbol;

typedef struct vendor_library {
  const char *title;        /* "NVRTC" */
  const char *advice;       /* what to do when it is missing */
  const char *const *names; /* versioned, best first; ends with NULL */
  /* Each is NULL, or ends with NULL. A folder that starts with "$VARIABLE" is passed over if that
   * is unset. */
  const char *const *first_folders; /* any version here beats every one on the loader's path */
  const char *const *folders;       /* tried after the loader's own */
  /* A driver has to be the very file that dlopen() gives the application. Other libraries are
   * looked for as files first, so that a cache hit need not load a compiler to identify it. */
  bool is_driver;
  /* Optional: a name to look for everywhere before any other is tried, or NULL. */
  const char *(*preferred_name)(void);
  const library_symbol *symbols;
  size_t symbol_count;
  /* Optional: runs once the symbols are bound, and may refuse the library. */
  gpx_status (*prepare)(struct vendor_library *library);

  /* Results, valid once library_open() has succeeded. */
  void *handle;
  const char *name; /* which of `names` */
  const char *path;
  char version[48]; /* for `prepare` to fill */

  /* Private. */
  pthread_mutex_t lock;
  atomic_bool ready;
  char *problem;
  char *located;
} vendor_library;

#define LIBRARY_UNOPENED .lock = PTHREAD_MUTEX_INITIALIZER

/* Opens a copy that the process already has, else the first that can be found, and binds its
 * symbols. GPX_ERROR_UNAVAILABLE lists all that was tried, and is remembered. */
gpx_status library_open(vendor_library *library);

/* The file that library_open() would open, which is not loaded unless only the loader's cache
 * knows of it; from now on it opens no other. The text lives as long as the process. */
gpx_status library_locate(vendor_library *library, const char **path);

/* Whether the process has loaded a library of one of those names, by whatever means. */
bool library_is_loaded(const vendor_library *library);

/* Makes `path` the file to open. Has no effect once the library has been located or opened. */
gpx_status library_pin(vendor_library *library, const char *path);

/* Binds more symbols of an open library. */
gpx_status library_bind(const vendor_library *library, const library_symbol *symbols, size_t count);

/* Opens the library and reports it as a component. */
void library_report(vendor_library *library, const char *role, gpx_component_fn report, void *user);

/* Adds a line with the file's real path, size and time of change. */
gpx_status library_add_file_identity(const char *path, gpxi_buffer *identity);

#endif

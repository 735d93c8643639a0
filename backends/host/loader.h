/* Puts an image's shared object into memory.
 *
 * dlopen() searches all that it has loaded before, and takes five mappings for each object, so it
 * cannot hold tens of thousands of modules. A module seldom needs more than a few relocations, so
 * it is normally mapped here. The system's loader takes those that gdb or perf should see, and
 * those that need more, such as constructors or other libraries. */
#ifndef GPX_BACKENDS_HOST_LOADER_H
#define GPX_BACKENDS_HOST_LOADER_H

#include "backends/host/executor.h"
#include "gpuplex/module.h"

typedef struct host_library {
  char *base;
  size_t mapped_bytes; /* 0 if the system's loader has it */
  host_tls_image tls;  /* only if it is mapped here */
  void *handle;
  int fd;
  bool is_visible; /* to debuggers and profilers */
} host_library;

/* Close `library` even after a failure. */
gpx_status host_library_open(gpx_image file, bool has_line_info, host_library *library);
void host_library_close(host_library *library);

#endif

/* How a library such as gpuplex-intercept ties a vendor's runtime to the registry. That runtime
 * goes on owning the code and its variables: gpuplex loads nothing of them but variants. */
#ifndef GPUPLEX_BACKEND_INTERCEPT_H
#define GPUPLEX_BACKEND_INTERCEPT_H

#include "../registry.h"

/* Must stay valid until its binaries are removed. Each call leaves the thread's current device as
 * it found it, and fails with gpx_fail(). `function` and `variable` are host addresses. */
typedef struct gpx_vendor_runtime {
  size_t struct_size;
  const char *backend;
  /* Fills native, max_block_threads, static_shared_bytes and registers. `module` is the native
   * module that holds the kernel's variables. Both handles may be left NULL. */
  gpx_status (*describe)(gpx_device *device, const void *function, gpx_kernel_info *info,
                         void **module);
  gpx_status (*launch)(gpx_device *device, void *stream, const void *function, const gpx_dims *dims,
                       void **args);
  gpx_status (*variable)(gpx_device *device, const void *variable, void **address);

  /* Optional: the device that this thread's launches go to, and its gpx_device_native(). Without
   * it the runtime's own launches are not timed. */
  bool (*current)(int *ordinal, void **context);

  /* Optional, both or neither, and only with `current`. Without them the runtime's own launches get
   * no variants. */

  /* Changes when the application resets the device, which unloads the variants. */
  uint64_t (*generation)(gpx_device *device);
  /* Whether the runtime would let the kernel have that much dynamic shared memory. */
  bool (*allows_shared)(const gpx_kernel_info *info, uint32_t bytes);
} gpx_vendor_runtime;

/* Lets gpx_registry_dispatch() know `function` by the runtime's own handle for it too. */
GPX_API gpx_status gpx_registry_add_alias(const void *function, const void *alias);

/* Stands in for a launch that the application makes through the runtime. Either it queues a
 * variant on the native `stream`, or it calls `generic` once. */
GPX_API void gpx_registry_dispatch(const void *function, void *stream, const gpx_dims *dims,
                                   void **args, gpx_host_fn generic, void *user);

/* Tells that a stream's capture is about to begin, or that it has ended or failed to begin. In
 * between, GPUPLEX_SPECIALIZE=auto does nothing that would spoil it. */
GPX_API void gpx_registry_note_capture(bool begins);

/* Tells that a device is about to be reset, so that the times of its kernels can be read first.
 * Does nothing unless GPUPLEX_TRACE or GPUPLEX_PROFILE is set. */
GPX_API void gpx_registry_note_reset(void);

#endif

/* The interface between the core and a backend plugin.
 *
 * A plugin is a shared object named gpuplex-NAME.so that exports gpx_backend_entry() and does not
 * link libgpuplex. It is never unloaded. Its tables only ever grow at the end; the core treats
 * what lies past a table's struct_size as NULL.
 *
 * The core checks every argument before it calls a plugin and passes no empty copy, fill or
 * launch. Any thread may call any function at any time. A function that fails returns
 * services->fail(...) and leaves the caller's current vendor context as it found it.
 */
#ifndef GPUPLEX_BACKEND_H
#define GPUPLEX_BACKEND_H

#include <stdarg.h>

#include "backend/compiler.h"
#include "backend/images.h"
#include "launch.h"
#include "memory.h"

#define GPX_BACKEND_ABI 1

typedef struct gpx_services {
  size_t struct_size;
  /* As gpx_fail() and gpx_last_error(). */
  gpx_status (*fail)(gpx_status status, const char *format, ...) GPX_PRINTF(2, 3);
  const char *(*last_error)(void);
  void (*log)(gpx_log_level level, const char *format, ...) GPX_PRINTF(2, 3);
  /* A setting's checked value or its default, by name. Words are in lower case. */
  const char *(*setting_text)(const char *name);
  uint64_t (*setting_number)(const char *name);
} gpx_services;

/* Each plugin defines this struct for itself. Its streams, events, modules and functions are
 * `void *`, and are the native handles that users can take out. */
typedef struct gpx_backend_device gpx_backend_device;

/* A bit of gpx_backend_launch.flags, with GPX_CAN_OVERLAP_LAUNCHES only: the kernel may start
 * before the one ahead of it ends, because its own code waits for that one. */
enum { GPX_BACKEND_LAUNCH_OVERLAP = 1 << 30 };

typedef struct gpx_backend_launch {
  size_t struct_size;
  void *function;
  void **args; /* the address of each argument; read before the launch returns */
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t shared_bytes;
  uint32_t flags; /* GPX_LAUNCH_* */
} gpx_backend_launch;

typedef struct gpx_backend {
  uint32_t abi;         /* GPX_BACKEND_ABI */
  uint32_t struct_size; /* sizeof(gpx_backend) */

  /* Optional parts. `images` is needed to load any code. */
  const gpx_backend_compiler *compiler;
  const gpx_backend_images *images;
  const struct gpx_backend_blas *blas;     /* backend/blas.h */
  const struct gpx_backend_graphs *graphs; /* backend/graphs.h */

  /* Optional: whether the machine has such a device at all, usable or not. */
  bool (*hardware_present)(void);
  /* Optional: the driver, compiler and BLAS. */
  void (*list_components)(gpx_component_fn report, void *user);

  /* Loads the driver. At least 1, or GPX_ERROR_UNAVAILABLE. */
  gpx_status (*device_count)(int *count);
  /* Succeeds at most once for an ordinal; devices are never closed. Fills the zeroed `info` but
   * for struct_size, backend and ordinal, with strings that live as long as the process. */
  gpx_status (*device_open)(int ordinal, gpx_device_info *info, gpx_backend_device **device);
  gpx_status (*device_sync)(gpx_backend_device *device);
  void *(*device_native)(gpx_backend_device *device); /* optional */

  gpx_status (*stream_create)(gpx_backend_device *device, int priority, void **stream);
  /* Whether a user's native handle is a stream of this device. */
  gpx_status (*stream_check)(gpx_backend_device *device, void *stream);
  /* Queued work still runs, and is done before the process exits normally or is dropped safely. */
  void (*stream_destroy)(gpx_backend_device *device, void *stream);
  gpx_status (*stream_sync)(gpx_backend_device *device, void *stream);
  gpx_status (*stream_query)(gpx_backend_device *device, void *stream, bool *done);
  gpx_status (*stream_wait)(gpx_backend_device *device, void *stream, void *event);
  gpx_status (*stream_callback)(gpx_backend_device *device, void *stream, gpx_host_fn callback,
                                void *user);
  /* Optional: whether work queued now goes into a graph, or would spoil the capture of one. */
  bool (*stream_is_capturing)(gpx_backend_device *device, void *stream);

  /* An event that was never recorded is done. */
  gpx_status (*event_create)(gpx_backend_device *device, uint32_t flags, void **event);
  /* May come while a record or a wait is still queued. */
  void (*event_destroy)(gpx_backend_device *device, void *event);
  gpx_status (*event_record)(gpx_backend_device *device, void *event, void *stream);
  gpx_status (*event_sync)(gpx_backend_device *device, void *event);
  gpx_status (*event_query)(gpx_backend_device *device, void *event, bool *done);
  /* Both events are recorded, done and timed. */
  gpx_status (*event_elapsed)(gpx_backend_device *device, void *start, void *end, double *seconds);

  /* GPX_MEMORY_POOLED is ordered on `stream`, and is asked for only with GPX_CAN_POOL_MEMORY.
   * Before it frees another kind, the core has waited for the streams. */
  gpx_status (*memory_alloc)(gpx_backend_device *device, void *stream, gpx_memory_kind kind,
                             size_t bytes, void **pointer);
  gpx_status (*memory_free)(gpx_backend_device *device, void *stream, gpx_memory_kind kind,
                            void *pointer);
  gpx_status (*memory_usage)(gpx_backend_device *device, gpx_memory_usage *usage);
  gpx_status (*memory_trim)(gpx_backend_device *device, size_t keep_bytes);
  gpx_status (*copy)(gpx_backend_device *device, void *stream, void *to, const void *from,
                     size_t bytes);
  /* Optional; without it the core copies row by row. No pitch is 0. */
  gpx_status (*copy_box)(gpx_backend_device *device, void *stream, void *to, const void *from,
                         const gpx_copy_box *box);
  gpx_status (*fill)(gpx_backend_device *device, void *stream, void *to, const void *pattern,
                     size_t pattern_bytes, size_t count);

  /* The rest is needed only with `images`. */

  /* `image` was ranked for this device, is aligned to 16 bytes, is followed by a NUL and outlives
   * the module. Each load has its own copy of the variables. */
  gpx_status (*module_load)(gpx_backend_device *device, gpx_image image, void **module);
  /* May come while its kernels are still queued, and must let them finish. */
  void (*module_unload)(gpx_backend_device *device, void *module);
  /* Fills native, max_block_threads, static_shared_bytes and registers, and allows the function
   * all the dynamic shared memory that the device has left. */
  gpx_status (*module_function)(gpx_backend_device *device, void *module, const char *symbol,
                                gpx_kernel_info *info);
  gpx_status (*module_variable)(gpx_backend_device *device, void *module, const char *symbol,
                                void **address, size_t *size);
  gpx_status (*launch)(gpx_backend_device *device, void *stream, const gpx_backend_launch *launch);
  /* How many such blocks one multiprocessor runs at once. */
  gpx_status (*occupancy)(gpx_backend_device *device, void *function, uint32_t block_threads,
                          uint32_t shared_bytes, uint32_t *blocks);

  /* Optional, for a backend with a handle that names another stream in each thread, such as
   * cudaStreamPerThread. Given that handle, returns a stream whose work waits for what all those
   * streams have queued. Given any other, returns it. */
  void *(*stream_stand_in)(gpx_backend_device *device, void *stream);
  /* Optional: whether `from` is ordinary host memory that copy() could read too early, while queued
   * work has yet to write it, or too late, after it has returned. The core then waits for the
   * stream before and after the copy. Without this it does so for every source that it did not
   * allocate. */
  bool (*copy_needs_waits)(gpx_backend_device *device, const void *from);

  /* Optional, for a driver whose module_load() waits for the device: records the event behind all
   * the work of all streams, the application's too, without waiting. It may spoil any capture that
   * is under way; where it can tell that there is one, it gives GPX_ERROR_PRECONDITION instead. */
  gpx_status (*event_record_device)(gpx_backend_device *device, void *event);
  /* Optional: changes when the application resets the device through the vendor's runtime, which
   * destroys every event. */
  uint64_t (*device_generation)(gpx_backend_device *device);

  /* Optional, both or neither. Without them, only a CPU's kernels can use the host's memory. */
  gpx_status (*memory_register)(gpx_backend_device *device, void *pointer, size_t bytes,
                                void **address);
  gpx_status (*memory_unregister)(gpx_backend_device *device, void *pointer);
  /* Optional. `place` is a device's ordinal, or -1 for the host. */
  gpx_status (*memory_advise)(gpx_backend_device *device, void *stream, const void *pointer,
                              size_t bytes, gpx_advice advice, int place);
  /* Optional: tells whether kernels can reach the peer's memory, and with `enable` lets them. */
  gpx_status (*device_reach)(gpx_backend_device *device, gpx_backend_device *peer, bool enable,
                             bool *can);
  /* Optional: reads the size into `*bytes`, or with `set` takes it from there. */
  gpx_status (*device_reserve)(gpx_backend_device *device, gpx_reserve reserve, bool set,
                               size_t *bytes);

  /* Optional, with GPX_IS_CHECKING: GPX_ERROR_CHECK, once, if anything was found in the work that
   * has been waited for. The core asks after each of the application's waits. */
  gpx_status (*take_findings)(gpx_backend_device *device);
} gpx_backend;

/* Called once in a process, before anything else. It should only keep `services`: vendor
 * libraries are loaded on first need. */
GPX_API const gpx_backend *gpx_backend_entry(const gpx_services *services);

#endif

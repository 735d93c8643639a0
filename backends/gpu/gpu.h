/* What the cuda and hip plugins share. This folder is compiled once for each vendor, against the
 * "vendor.h" and "driver.def" in that vendor's folder; the second half of this file lists what
 * else the vendor supplies. */
#ifndef GPX_BACKENDS_GPU_GPU_H
#define GPX_BACKENDS_GPU_GPU_H

#include "backends/common/library.h"
#include "backends/common/services.h"

#include "vendor.h"

/* The driver's functions under neutral names. An optional one may be NULL. */
extern struct gpu_driver {
#define SYMBOL(member, name, optional) __typeof__(name) *(member);
#include "driver.def"
#undef SYMBOL
} gpu;

extern const struct gpu_driver_names {
#define SYMBOL(member, name, optional) const char *member;
#include "driver.def"
#undef SYMBOL
} gpu_names;

struct gpx_backend_device {
  int ordinal;
  gpu_context context;
  gpu_pool pool; /* NULL without GPX_CAN_POOL_MEMORY */
  const gpx_device_info *info;
  /* Whether the driver copies a source in ordinary host memory to a buffer of its own before it
   * returns, and kernels cannot write such memory. */
  bool stages_ordinary_memory;
  atomic_bool keeps_a_page; /* see gpu_op_device_sync() */
  char name[256], target[128];
};

/* A stretch of calls with the device current. The first failure sticks, and later GPU_DO()s in
 * the scope do nothing. */
typedef struct gpu_scope {
  gpx_status status;
  gpu_previous previous;
  bool relaxed;
  gpu_capture_mode capture_mode; /* the thread's, to restore */
} gpu_scope;

gpx_status gpu_fail(gpu_result result, const char *call);

static inline gpx_status gpu_check(gpu_result result, const char *call) {
  return GPXI_UNLIKELY(result != GPU_SUCCESS) ? gpu_fail(result, call) : GPX_OK;
}

#define GPU_CALL(member, ...) gpu_check(gpu.member(__VA_ARGS__), gpu_names.member)
#define GPU_DO(scope, member, ...)                                                                 \
  ((scope)->status == GPX_OK ? (void)((scope)->status = GPU_CALL(member, __VA_ARGS__)) : (void)0)

gpx_status gpu_make_current(const gpx_backend_device *device, gpu_previous *previous);
void gpu_restore_current(const gpu_previous *previous);

/* For calls that only queue work. */
static inline gpu_scope gpu_enter(const gpx_backend_device *device) {
  gpu_scope scope = {0};
  scope.status = gpu_make_current(device, &scope.previous);
  return scope;
}

/* For calls that allocate, load or wait, which would otherwise spoil any stream capture that the
 * application has under way. */
static inline gpu_scope gpu_enter_relaxed(const gpx_backend_device *device) {
  gpu_scope scope = gpu_enter(device);
  scope.capture_mode = GPU_CAPTURE_RELAXED;
  scope.relaxed = gpu.exchange_capture_mode(&scope.capture_mode) == GPU_SUCCESS;
  return scope;
}

/* Returns the scope's status. */
static inline gpx_status gpu_leave(gpu_scope *scope) {
  if (scope->relaxed) gpu.exchange_capture_mode(&scope->capture_mode);
  gpu_restore_current(&scope->previous);
  return scope->status;
}

/* Waits for all the work on the current device, inside a relaxed scope. */
gpx_status gpu_wait_for_device(void);

/* Whether a callback that gpuplex has queued on any stream may still run. */
bool gpu_callbacks_are_pending(void);

extern const library_symbol gpu_driver_symbols[];
enum { GPU_DRIVER_SYMBOLS = sizeof gpu / sizeof(void (*)(void)) };

/* From the vendor's folder, with gpu_fail(), gpu_make_current() and gpu_restore_current(). */

/* Binds gpu_driver_symbols. */
extern vendor_library gpu_driver_library;
extern const gpx_backend_images plugin_images;
extern const struct gpx_backend_blas plugin_blas;
extern const struct gpx_backend_graphs plugin_graphs;
void plugin_blas_report(gpx_component_fn report, void *user);

bool gpu_hardware_present(void);

/* Initialises the open driver; GPX_ERROR_UNAVAILABLE if it has no device. */
gpx_status gpu_start_driver(int *device_count);

/* Sets the device's context, name and target, and the figures and capabilities in `info`. */
gpx_status gpu_describe_device(gpx_backend_device *device, gpx_device_info *info);

/* Sets `device->pool`, which keeps what is freed until it is trimmed. */
gpx_status gpu_pool_create(gpx_backend_device *device);

/* These run inside a scope of `device`. */
gpx_status gpu_pool_alloc(gpu_pool pool, gpu_stream stream, size_t bytes, gpu_address *address);
gpx_status gpu_pool_free(gpu_pool pool, gpu_stream stream, gpu_address address);
gpx_status gpu_pool_usage(gpu_pool pool, gpx_memory_usage *usage);
gpx_status gpu_pool_trim(gpu_pool pool, size_t keep_bytes);
gpx_status gpu_check_stream(const gpx_backend_device *device, gpu_stream stream);
gpx_status gpu_queue_callback(gpu_stream stream, gpx_host_fn callback, void *user);
/* Whether the driver knows nothing of the address, as for the stack or malloc(). */
bool gpu_is_ordinary_memory(const void *pointer);
gpx_status gpu_copy_bytes(gpu_stream stream, void *to, const void *from, size_t bytes);
/* Row pitches are below 2^31, and slice pitches are multiples of them. */
gpx_status gpu_copy_pitched(gpu_stream stream, void *to, const void *from, const gpx_copy_box *box);
gpx_status gpu_load_image(const gpx_backend_device *device, gpx_image image, gpu_module *module);
/* Lets the module's queued kernels finish. */
void gpu_unload_image(gpu_module module);
gpx_status gpu_allow_shared_bytes(gpu_function function, uint32_t bytes);
/* A launch with any of the flags set. */
gpx_status gpu_launch_with_flags(gpu_stream stream, const gpx_backend_launch *launch);

#endif

/* The entries of the plugin's table; gpuplex/backend.h says what each must do. */
#ifndef GPX_BACKENDS_GPU_OPERATIONS_H
#define GPX_BACKENDS_GPU_OPERATIONS_H

#include "backends/gpu/gpu.h"

// clang-format off
#define GPU_OPERATIONS(X)                                                                          \
  X(device_count) X(device_open) X(device_sync) X(device_native)                                   \
  X(stream_create) X(stream_check) X(stream_destroy) X(stream_sync) X(stream_query)                \
  X(stream_wait) X(stream_callback) X(stream_is_capturing) X(stream_stand_in)                      \
  X(event_create) X(event_destroy) X(event_record) X(event_sync) X(event_query) X(event_elapsed)   \
  X(memory_alloc) X(memory_free) X(memory_usage) X(memory_trim) X(copy) X(copy_box) X(fill)        \
  X(copy_needs_waits) X(memory_register) X(memory_unregister) X(memory_advise)                     \
  X(device_reach) X(device_reserve)                                                                \
  X(module_load) X(module_unload) X(module_function) X(module_variable) X(launch) X(occupancy)     \
  GPU_VENDOR_OPERATIONS(X)
// clang-format on

#define GPU_DECLARE(name) __typeof__(*((gpx_backend *)0)->name) gpu_op_##name;
GPU_OPERATIONS(GPU_DECLARE)
#undef GPU_DECLARE

#endif

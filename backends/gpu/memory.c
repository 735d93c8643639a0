/* Allocation, copies and fills. */
#include <string.h>

#include "backends/gpu/blas.h"
#include "backends/gpu/operations.h"

gpx_status gpu_op_memory_alloc(gpx_backend_device *device, void *stream, gpx_memory_kind kind,
                               size_t bytes, void **pointer) {
  gpu_address address = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  switch (kind) {
  case GPX_MEMORY_POOLED:
    if (scope.status == GPX_OK)
      scope.status = gpu_pool_alloc(device->pool, stream, bytes, &address);
    break;
  case GPX_MEMORY_PLAIN: GPU_DO(&scope, alloc_plain, &address, bytes); break;
  case GPX_MEMORY_PINNED: GPU_DO(&scope, alloc_pinned, pointer, bytes, GPU_PINNED_FLAGS); break;
  case GPX_MEMORY_MANAGED: GPU_DO(&scope, alloc_managed, &address, bytes, GPU_MANAGED_FLAGS); break;
  }
  if (kind != GPX_MEMORY_PINNED) *pointer = (void *)address;
  return gpu_leave(&scope);
}

gpx_status gpu_op_memory_free(gpx_backend_device *device, void *stream, gpx_memory_kind kind,
                              void *pointer) {
  gpu_scope scope = gpu_enter_relaxed(device);
  if (kind == GPX_MEMORY_PINNED) GPU_DO(&scope, free_pinned, pointer);
  else if (kind != GPX_MEMORY_POOLED) GPU_DO(&scope, free_plain, (gpu_address)pointer);
  else if (scope.status == GPX_OK)
    scope.status = gpu_pool_free(device->pool, stream, (gpu_address)pointer);
  return gpu_leave(&scope);
}

gpx_status gpu_op_memory_register(gpx_backend_device *device, void *pointer, size_t bytes,
                                  void **address) {
  gpu_address reachable = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, host_register, pointer, bytes, GPU_REGISTER_FLAGS);
  bool registered = scope.status == GPX_OK;
  GPU_DO(&scope, host_address, &reachable, pointer, 0);
  if (registered && scope.status != GPX_OK) gpu.host_unregister(pointer);
  *address = (void *)reachable;
  return gpu_leave(&scope);
}

gpx_status gpu_op_memory_unregister(gpx_backend_device *device, void *pointer) {
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, host_unregister, pointer);
  return gpu_leave(&scope);
}

/* Both vendors number their advice as gpx_advice does. Many devices refuse some of it. */
gpx_status gpu_op_memory_advise(gpx_backend_device *device, void *stream, const void *pointer,
                                size_t bytes, gpx_advice advice, int place) {
  gpu_scope scope = gpu_enter_relaxed(device);
  if (advice == GPX_ADVICE_MOVE)
    GPU_DO(&scope, prefetch, (gpu_address)pointer, bytes, place, stream);
  else GPU_DO(&scope, advise, (gpu_address)pointer, bytes, (gpu_advice)advice, place);
  return gpu_leave(&scope) == GPX_ERROR_DEVICE_LOST ? GPX_ERROR_DEVICE_LOST : GPX_OK;
}

gpx_status gpu_op_memory_usage(gpx_backend_device *device, gpx_memory_usage *usage) {
  size_t free_bytes = 0, total_bytes = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, memory_info, &free_bytes, &total_bytes);
  usage->free_bytes = free_bytes;
  usage->total_bytes = total_bytes;
  if (device->pool && scope.status == GPX_OK) scope.status = gpu_pool_usage(device->pool, usage);
  return gpu_leave(&scope);
}

gpx_status gpu_op_memory_trim(gpx_backend_device *device, size_t keep_bytes) {
  if (!device->pool) return GPX_OK;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = gpu_pool_trim(device->pool, keep_bytes);
  if (scope.status == GPX_OK) scope.status = blas_capture_trim(device);
  return gpu_leave(&scope);
}

/* A driver that stages ordinary memory reads it at once, which is too early only if a callback has
 * yet to write it. */
bool gpu_op_copy_needs_waits(gpx_backend_device *device, const void *from) {
  if (device->stages_ordinary_memory && !gpu_callbacks_are_pending()) return false;
  gpu_scope scope = gpu_enter(device);
  bool is_ordinary = scope.status == GPX_OK && gpu_is_ordinary_memory(from);
  gpu_leave(&scope);
  return is_ordinary;
}

gpx_status gpu_op_copy(gpx_backend_device *device, void *stream, void *to, const void *from,
                       size_t bytes) {
  gpu_scope scope = gpu_enter(device);
  if (scope.status == GPX_OK) scope.status = gpu_copy_bytes(stream, to, from, bytes);
  return gpu_leave(&scope);
}

static gpx_status copy_slice(gpu_stream stream, char *to, const char *from, gpx_copy_box box) {
  box.slices = 1;
  box.to_slice_pitch = box.to_row_pitch * box.rows;
  box.from_slice_pitch = box.from_row_pitch * box.rows;
  if (GPXI_MAX(box.to_row_pitch, box.from_row_pitch) <= INT32_MAX)
    return gpu_copy_pitched(stream, to, from, &box);
  for (size_t row = 0; row < box.rows; row++)
    GPXI_TRY(gpu_copy_bytes(stream, to + row * box.to_row_pitch, from + row * box.from_row_pitch,
                            box.row_bytes));
  return GPX_OK;
}

static gpx_status copy_box(gpu_stream stream, char *to, const char *from, const gpx_copy_box *box) {
  if (GPXI_MAX(box->to_row_pitch, box->from_row_pitch) <= INT32_MAX &&
      box->to_slice_pitch % box->to_row_pitch == 0 &&
      box->from_slice_pitch % box->from_row_pitch == 0)
    return gpu_copy_pitched(stream, to, from, box);
  for (size_t slice = 0; slice < box->slices; slice++)
    GPXI_TRY(copy_slice(stream, to + slice * box->to_slice_pitch,
                        from + slice * box->from_slice_pitch, *box));
  return GPX_OK;
}

gpx_status gpu_op_copy_box(gpx_backend_device *device, void *stream, void *to, const void *from,
                           const gpx_copy_box *box) {
  gpu_scope scope = gpu_enter(device);
  if (scope.status == GPX_OK) scope.status = copy_box(stream, to, from, box);
  return gpu_leave(&scope);
}

/* `size` is 1, 2 or 4. */
static void fill_narrow(gpu_scope *scope, gpu_stream stream, char *to, const char *pattern,
                        size_t size, size_t count) {
  uint32_t value = 0;
  memcpy(&value, pattern, size);
  gpu_address start = (gpu_address)to;
  if (size == 1) GPU_DO(scope, fill8, start, (unsigned char)value, count, stream);
  else if (size == 2) GPU_DO(scope, fill16, start, (unsigned short)value, count, stream);
  else GPU_DO(scope, fill32, start, (gpu_fill32_value)value, count, stream);
}

/* The drivers fill at most 32 bits at a time, so write one element and keep doubling it. */
static void fill_wide(gpu_scope *scope, gpu_stream stream, char *to, const char *pattern,
                      size_t size, size_t total) {
  for (size_t at = 0; at < size; at += 4) fill_narrow(scope, stream, to + at, pattern + at, 4, 1);
  for (size_t done = size; done < total && scope->status == GPX_OK; done *= 2)
    scope->status = gpu_copy_bytes(stream, to + done, to, GPXI_MIN(done, total - done));
}

gpx_status gpu_op_fill(gpx_backend_device *device, void *stream, void *to, const void *pattern,
                       size_t size, size_t count) {
  for (; size > 4 && memcmp(pattern, (const char *)pattern + size / 2, size / 2) == 0; size /= 2)
    count *= 2;
  gpu_scope scope = gpu_enter(device);
  if (size <= 4) fill_narrow(&scope, stream, to, pattern, size, count);
  else fill_wide(&scope, stream, to, pattern, size, size * count);
  return gpu_leave(&scope);
}

/* The calls on streams and memory that have another form in CUDA. */
#include <stdlib.h>

#include "backends/gpu/gpu.h"

gpx_status gpu_check_stream(const gpx_backend_device *device, hipStream_t stream) {
  if (gpu.stream_device(stream) == device->ordinal) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "the stream does not belong to hip:%d: open the device that it was created on",
                  device->ordinal);
}

typedef struct pending_callback {
  gpx_host_fn callback;
  void *user;
} pending_callback;

static void run_callback(hipStream_t stream, hipError_t result, void *argument) {
  pending_callback *pending = argument;
  (void)stream, (void)result;
  pending->callback(pending->user);
  free(pending);
}

/* The older call, which is all that ROCm 5.2 has, cannot be captured. */
gpx_status gpu_queue_callback(hipStream_t stream, gpx_host_fn callback, void *user) {
  if (gpu.stream_host_function) return GPU_CALL(stream_host_function, stream, callback, user);
  pending_callback *pending = malloc(sizeof *pending);
  if (!pending) return gpxi_no_memory();
  *pending = (pending_callback){callback, user};
  gpx_status status = GPU_CALL(stream_callback, stream, run_callback, pending, 0);
  if (status != GPX_OK) free(pending);
  return status;
}

/* HIP 5 refuses an address that it does not know, and later releases give it the type 0. The type
 * is the first member under both of its names. */
bool gpu_is_ordinary_memory(const void *pointer) {
  union {
    hipPointerAttribute_t all;
    int type;
  } attributes = {0};
  if (gpu.pointer_attributes(&attributes.all, pointer) == hipSuccess)
    return rocm_major >= 6 && attributes.type == 0;
  gpu.take_last_error();
  return true;
}

gpx_status gpu_copy_bytes(hipStream_t stream, void *to, const void *from, size_t bytes) {
  return GPU_CALL(copy, to, from, bytes, hipMemcpyDefault, stream);
}

static bool is_on_another_device(const void *pointer) {
  int count = 0, current = 0, owner = 0;
  unsigned flags = 0;
  if (gpu.device_count(&count) != hipSuccess || count < 2) return false;
  bool elsewhere = gpu.device_current(&current) == hipSuccess &&
                   gpu.pointer_attribute(&owner, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                         (void *)pointer) == hipSuccess &&
                   owner != current && gpu.pinned_flags(&flags, (void *)pointer) != hipSuccess;
  gpu.take_last_error();
  return elsewhere;
}

/* Slice by slice, since the structs of the 3D calls differ between releases. Where another
 * device's memory is not mapped for this one, the 2D call copies nothing and reports success. */
gpx_status gpu_copy_pitched(hipStream_t stream, void *to, const void *from,
                            const gpx_copy_box *box) {
  bool by_rows = is_on_another_device(to) || is_on_another_device(from);
  for (size_t slice = 0; slice < box->slices; slice++) {
    char *into = (char *)to + slice * box->to_slice_pitch;
    const char *out_of = (const char *)from + slice * box->from_slice_pitch;
    if (!by_rows)
      GPXI_TRY(GPU_CALL(copy_2d, into, box->to_row_pitch, out_of, box->from_row_pitch,
                        box->row_bytes, box->rows, hipMemcpyDefault, stream));
    for (size_t row = 0; by_rows && row < box->rows; row++)
      GPXI_TRY(gpu_copy_bytes(stream, into + row * box->to_row_pitch,
                              out_of + row * box->from_row_pitch, box->row_bytes));
  }
  return GPX_OK;
}

/* All of a compute unit's shared memory is open to every kernel. */
gpx_status gpu_allow_shared_bytes(hipFunction_t function, uint32_t bytes) {
  (void)function, (void)bytes;
  return GPX_OK;
}

/* Before HIP 7 the runtime would run the kernel at once and leave it out of the graph, and it
 * ignores the attribute that makes a graph's node cooperative. */
static gpx_status check_cooperative_capture(hipStream_t stream) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  if (rocm_major >= 7) return GPX_OK;
  GPXI_TRY(GPU_CALL(stream_is_capturing, stream, &capture));
  if (capture == hipStreamCaptureStatusNone) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED,
                  "HIP %s cannot capture a cooperative launch into a graph: launch it outside the "
                  "capture, or use HIP 7",
                  gpu_driver_library.version);
}

/* No HIP device claims the capabilities that the other flags need. */
gpx_status gpu_launch_with_flags(hipStream_t stream, const gpx_backend_launch *launch) {
  const uint32_t *grid = launch->grid, *block = launch->block;
  if (launch->flags != GPX_LAUNCH_COOPERATIVE || !gpu.launch_cooperative)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "HIP %s has no launch with flags %#x",
                    gpu_driver_library.version, launch->flags);
  GPXI_TRY(check_cooperative_capture(stream));
  return GPU_CALL(launch_cooperative, launch->function, grid[0], grid[1], grid[2], block[0],
                  block[1], block[2], launch->shared_bytes, stream, launch->args);
}

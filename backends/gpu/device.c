/* Devices. */
#include <stdlib.h>

#include "backends/gpu/operations.h"

gpx_status gpu_op_device_count(int *count) {
  GPXI_TRY(library_open(&gpu_driver_library));
  return gpu_start_driver(count);
}

gpx_status gpu_op_device_open(int ordinal, gpx_device_info *info, gpx_backend_device **opened) {
  gpx_backend_device *device = calloc(1, sizeof *device);
  if (!device) return gpxi_no_memory();
  device->ordinal = ordinal;
  device->info = info;
  gpx_status status = gpu_describe_device(device, info);
  if (status != GPX_OK) {
    free(device);
    return status;
  }
  info->name = device->name;
  info->target = device->target;
  if (info->capabilities & GPX_CAN_POOL_MEMORY && gpu_pool_create(device) != GPX_OK) {
    gpxi_log(GPX_LOG_INFO, "%s gets no memory pool: %s", device->name, gpx_last_error());
    device->pool = NULL;
    info->capabilities &= ~(uint64_t)GPX_CAN_POOL_MEMORY;
  }
  *opened = device;
  return GPX_OK;
}

/* The call that synchronises a device invalidates every capture on it, even one on a stream that
 * gpuplex has never seen. Freeing plain memory waits for every stream too, and leaves them valid.
 */
gpx_status gpu_wait_for_device(void) {
  gpu_address token = 0;
  if (GPU_CALL(alloc_plain, &token, 1) == GPX_OK) return GPU_CALL(free_plain, token);
  return gpu_check(gpu.device_sync(), gpu_names.device_sync);
}

/* One byte is kept for good, so that the driver does not map and unmap a page for each token, which
 * would make an idle device's wait take some fifty times as long. */
gpx_status gpu_op_device_sync(gpx_backend_device *device) {
  gpu_scope scope = gpu_enter_relaxed(device);
  gpu_address kept = 0;
  if (scope.status == GPX_OK && !atomic_exchange(&device->keeps_a_page, true))
    GPU_CALL(alloc_plain, &kept, 1);
  if (scope.status == GPX_OK) scope.status = gpu_wait_for_device();
  return gpu_leave(&scope);
}

void *gpu_op_device_native(gpx_backend_device *device) { return device->context; }

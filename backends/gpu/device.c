/* Devices. */
#include <stdlib.h>

#include "backends/gpu/operations.h"

gpx_status gpu_op_device_count(int *count) {
  GPXI_TRY(library_open(&gpu_driver_library));
  return gpu_start_driver(count);
}

/* For the vendors, lower numbers are more urgent. */
static uint32_t highest_priority(const gpx_backend_device *device) {
  int least = 0, greatest = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, priority_range, &least, &greatest);
  gpu_leave(&scope);
  return greatest < 0 ? (uint32_t)-greatest : 0;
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
  if (info->capabilities & GPX_CAN_PRIORITIZE) info->highest_priority = highest_priority(device);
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

/* The application may have enabled the access already. */
gpx_status gpu_op_device_reach(gpx_backend_device *device, gpx_backend_device *peer, bool enable,
                               bool *can) {
  int reachable = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, can_access_peer, &reachable, device->ordinal, peer->ordinal);
  if (reachable && enable) {
    gpu_result result = gpu.enable_peer(GPU_PEER(peer), 0);
    gpx_status status = gpu_check(result, gpu_names.enable_peer);
    if (result != GPU_PEER_ALREADY_ENABLED) scope.status = status;
  }
  *can = reachable;
  return gpu_leave(&scope);
}

/* Both vendors number their limits as gpx_reserve does. */
gpx_status gpu_op_device_reserve(gpx_backend_device *device, gpx_reserve reserve, bool set,
                                 size_t *bytes) {
  if (!gpu.limit_set) return gpx_fail(GPX_ERROR_UNSUPPORTED, "this driver's limits are fixed");
  gpu_scope scope = gpu_enter_relaxed(device);
  if (set) GPU_DO(&scope, limit_set, (gpu_limit)reserve, *bytes);
  else GPU_DO(&scope, limit_get, bytes, (gpu_limit)reserve);
  return gpu_leave(&scope);
}

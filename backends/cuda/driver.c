/* Loading and starting the CUDA driver, its errors, and the current context. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backends/cuda/folders.h"
#include "backends/gpu/gpu.h"

enum { OLDEST_DRIVER = 12000 };

static int driver_version; /* as CUDA_VERSION counts */

static gpx_status note_version(vendor_library *library) {
  int version = 0;
  if (gpu.driver_version(&version) != CUDA_SUCCESS)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "%s is not a working driver, but perhaps the toolkit's stub for linking: take "
                    "its folder off the library path",
                    library->path);
  snprintf(library->version, sizeof library->version, "%d.%d", version / 1000, version % 1000 / 10);
  if (version < OLDEST_DRIVER)
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "the driver %s is for CUDA %s. %s", library->path,
                    library->version, library->advice);
  driver_version = version;
  return GPX_OK;
}

vendor_library gpu_driver_library = {
    .title = "NVIDIA's driver",
    .advice = "Install a driver for CUDA 12 or later.",
    .names = (const char *const[]){"libcuda.so.1", NULL},
    .folders = (const char *const[]){"/usr/local/nvidia/lib64", "/usr/lib/wsl/lib", NULL},
    .is_driver = true,
    .symbols = gpu_driver_symbols,
    .symbol_count = GPU_DRIVER_SYMBOLS,
    .prepare = note_version,
    LIBRARY_UNOPENED,
};

int cuda_driver_major(void) {
  return library_open(&gpu_driver_library) == GPX_OK ? driver_version / 1000 : 0;
}

bool gpu_hardware_present(void) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible && (!*visible || *visible == '-')) return false; /* hidden on purpose */
  return access("/dev/nvidiactl", F_OK) == 0;
}

gpx_status gpu_start_driver(int *device_count) {
  *device_count = 0;
  gpx_status status = GPU_CALL(init, 0);
  if (status == GPX_OK) status = GPU_CALL(device_count, device_count);
  if (status == GPX_OK && *device_count > 0) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNAVAILABLE,
                  "NVIDIA's driver has no usable device (%s): check nvidia-smi and "
                  "CUDA_VISIBLE_DEVICES",
                  status == GPX_OK ? "it counts none" : gpx_last_error());
}

static gpx_status status_of(CUresult result) {
  enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721 }; /* not in CUDA 12.0's header */
  if ((int)result == CONTAINED || (int)result == TENSOR_MEMORY_LEAK) return GPX_ERROR_DEVICE_LOST;
  switch (result) {
  case CUDA_ERROR_OUT_OF_MEMORY: return GPX_ERROR_OUT_OF_MEMORY;
  case CUDA_ERROR_INVALID_VALUE:
  case CUDA_ERROR_INVALID_HANDLE: return GPX_ERROR_INVALID_ARGUMENT;
  case CUDA_ERROR_NOT_FOUND: return GPX_ERROR_NOT_FOUND;
  case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED: return GPX_ERROR_ALREADY_EXISTS;
  case CUDA_ERROR_UNSUPPORTED_LIMIT:
  case CUDA_ERROR_NOT_SUPPORTED: return GPX_ERROR_UNSUPPORTED;
  case CUDA_ERROR_DEINITIALIZED:
  case CUDA_ERROR_DEVICE_UNAVAILABLE:
  case CUDA_ERROR_JIT_COMPILER_NOT_FOUND: return GPX_ERROR_UNAVAILABLE;
  case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
  case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return GPX_ERROR_LIMIT;
  case CUDA_ERROR_INVALID_IMAGE:
  case CUDA_ERROR_INVALID_PTX:
  case CUDA_ERROR_INVALID_SOURCE:
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return GPX_ERROR_INVALID_IMAGE;
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_CONTEXT_IS_DESTROYED:
  case CUDA_ERROR_ECC_UNCORRECTABLE:
  case CUDA_ERROR_EXTERNAL_DEVICE:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_MPS_CLIENT_TERMINATED: return GPX_ERROR_DEVICE_LOST;
  default:
    return result >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
                   result <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD
               ? GPX_ERROR_PRECONDITION
               : GPX_ERROR_VENDOR;
  }
}

gpx_status gpu_fail(CUresult result, const char *call) {
  const char *name = NULL, *text = NULL;
  gpu.error_name(result, &name);
  gpu.error_text(result, &text);
  gpx_status status = status_of(result);
  return gpx_fail(status, "%s gave %s (%d): %s%s", call, name ? name : "an unknown error",
                  (int)result, text ? text : "the driver does not describe it",
                  status == GPX_ERROR_DEVICE_LOST
                      ? ". The device is lost to this process: find the kernel at fault with "
                        "compute-sanitizer, and restart"
                      : "");
}

gpx_status gpu_make_current(const gpx_backend_device *device, gpu_previous *previous) {
  CUcontext current = NULL;
  GPXI_TRY(GPU_CALL(context_current, &current));
  if (current == device->context) return GPX_OK;
  GPXI_TRY(GPU_CALL(context_push, device->context));
  previous->pushed = true;
  return GPX_OK;
}

void gpu_restore_current(const gpu_previous *previous) {
  CUcontext ours;
  if (previous->pushed) gpu.context_pop(&ours);
}

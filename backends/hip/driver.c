/* Loading and starting the HIP runtime, its errors, and the current device. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/hip/events.h"
#include "backends/hip/shutdown.h"

_Atomic int rocm_major, rocm_minor;

static __typeof__(hipRuntimeGetVersion) *get_version;

/* The version comes first: in another release, a missing symbol would be the wrong complaint, and
 * one that is there could take other arguments. */
static gpx_status check_version_and_bind(vendor_library *library) {
  enum { PER_MAJOR = 10000000, PER_MINOR = 100000 };
  int version = 0;
  hipError_t result = get_version(&version);
  if (result != hipSuccess)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "the HIP runtime %s does not start (error %d): check rocminfo", library->path,
                    (int)result);
  int major = version / PER_MAJOR;
  snprintf(library->version, sizeof library->version, "%d.%d.%d", major,
           version % PER_MAJOR / PER_MINOR, version % PER_MINOR);
  if (major < OLDEST_ROCM || major > NEWEST_ROCM)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "%s is HIP %s, and this release of gpuplex knows the interfaces of HIP 5, 6 "
                    "and 7 only (ROCm 10 has HIP 7). %s",
                    library->path, library->version,
                    major > NEWEST_ROCM ? "Update gpuplex, or name one of those in ROCM_PATH."
                                        : library->advice);
  GPXI_TRY(library_bind(library, gpu_driver_symbols, GPU_DRIVER_SYMBOLS));
  events_spare_captures();
  rocm_minor = version % PER_MAJOR / PER_MINOR;
  rocm_major = major;
  return GPX_OK;
}

/* The last three names are there to find an unknown release, and to say so. */
vendor_library gpu_driver_library = {
    .title = "the HIP runtime",
    .advice = "Install ROCm 5.2 or later, with HIP 5, 6 or 7, or name it in ROCM_PATH.",
    .names = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                   "libamdhip64.so", "libamdhip64.so.8", "libamdhip64.so.4", NULL},
    .first_folders = (const char *const[]){ROCM_FIRST_FOLDER, NULL},
    .folders = (const char *const[]){ROCM_FOLDERS, NULL},
    .is_driver = true,
    .symbols = &(const library_symbol){"hipRuntimeGetVersion", &get_version, false},
    .symbol_count = 1,
    .prepare = check_version_and_bind,
    LIBRARY_UNOPENED,
};

static bool hides_all_devices(const char *variable) {
  const char *visible = getenv(variable);
  return visible && (!*visible || *visible == '-');
}

bool gpu_hardware_present(void) {
  return !hides_all_devices("HIP_VISIBLE_DEVICES") && !hides_all_devices("ROCR_VISIBLE_DEVICES") &&
         access("/dev/kfd", F_OK) == 0;
}

gpx_status gpu_start_driver(int *device_count) {
  *device_count = 0;
  gpx_status status = GPU_CALL(init, 0);
  if (status == GPX_OK) status = GPU_CALL(device_count, device_count);
  if (status == GPX_OK && *device_count > 0) {
    shutdown_watch();
    return GPX_OK;
  }
  bool locked_out = access("/dev/kfd", F_OK) == 0 && access("/dev/kfd", R_OK | W_OK) != 0;
  return gpx_fail(GPX_ERROR_UNAVAILABLE, "the HIP runtime has no usable device (%s): %s",
                  status == GPX_OK ? "it counts none" : gpx_last_error(),
                  locked_out ? "this user may not open /dev/kfd; join its group, render or video"
                             : "check rocminfo, HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES");
}

static gpx_status status_of(hipError_t result) {
  switch (result) {
  case hipErrorOutOfMemory: return GPX_ERROR_OUT_OF_MEMORY;
  case hipErrorInvalidValue:
  case hipErrorInvalidDevicePointer:
  case hipErrorInvalidHandle: return GPX_ERROR_INVALID_ARGUMENT;
  case hipErrorNotFound: return GPX_ERROR_NOT_FOUND;
  case hipErrorHostMemoryAlreadyRegistered: return GPX_ERROR_ALREADY_EXISTS;
  case hipErrorUnsupportedLimit:
  case hipErrorNotSupported: return GPX_ERROR_UNSUPPORTED;
  case hipErrorDeinitialized:
  case hipErrorNoDevice: return GPX_ERROR_UNAVAILABLE;
  case hipErrorLaunchOutOfResources:
  case hipErrorCooperativeLaunchTooLarge: return GPX_ERROR_LIMIT;
  case hipErrorInvalidImage:
  case hipErrorInvalidKernelFile:
  case hipErrorNoBinaryForGpu:
  case hipErrorSharedObjectInitFailed: return GPX_ERROR_INVALID_IMAGE;
  case hipErrorAssert:
  case hipErrorECCNotCorrectable:
  case hipErrorIllegalAddress:
  case hipErrorLaunchFailure:
  case hipErrorLaunchTimeOut: return GPX_ERROR_DEVICE_LOST;
  default:
    return result >= hipErrorStreamCaptureUnsupported && result <= hipErrorStreamCaptureWrongThread
               ? GPX_ERROR_PRECONDITION
               : GPX_ERROR_VENDOR;
  }
}

gpx_status gpu_fail(hipError_t result, const char *call) {
  /* Otherwise the application's next hipGetLastError() would report our failure as its own. */
  gpu.take_last_error();
  const char *name = gpu.error_name(result), *text = gpu.error_text(result);
  bool adds_nothing = strcmp(name, text) == 0;
  gpx_status status = status_of(result);
  return gpx_fail(status, "%s gave %s (%d)%s%s%s", call, name, (int)result,
                  adds_nothing ? "" : ": ", adds_nothing ? "" : text,
                  status == GPX_ERROR_DEVICE_LOST
                      ? ". The device is lost to this process: find the kernel at fault with "
                        "AMD_SERIALIZE_KERNEL=3 or rocgdb, and restart"
                      : "");
}

gpx_status gpu_make_current(const gpx_backend_device *device, gpu_previous *previous) {
  GPXI_TRY(GPU_CALL(device_current, &previous->ordinal));
  if (previous->ordinal == device->ordinal) return GPX_OK;
  GPXI_TRY(GPU_CALL(device_select, device->ordinal));
  previous->switched = true;
  return GPX_OK;
}

void gpu_restore_current(const gpu_previous *previous) {
  if (previous->switched) gpu.device_select(previous->ordinal);
}

#include "frontends/cuda/runtime/errors.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;

/* The core has one status for every fault of a kernel, and its detail names the kind. */
static cudaError_t kind_of_fault(const char *detail) {
  static const struct {
    const char *words;
    cudaError_t error;
  } kinds[] = {
      {"CUDA_ERROR_ASSERT", cudaErrorAssert},
      {"hipErrorAssert", cudaErrorAssert},
      {": assertion `", cudaErrorAssert},
      {"an assertion failed", cudaErrorAssert},
      {"CUDA_ERROR_ILLEGAL_ADDRESS", cudaErrorIllegalAddress},
      {"hipErrorIllegalAddress", cudaErrorIllegalAddress},
      {"CUDA_ERROR_MISALIGNED_ADDRESS", cudaErrorMisalignedAddress},
      {"CUDA_ERROR_ILLEGAL_INSTRUCTION", cudaErrorIllegalInstruction},
      {"CUDA_ERROR_HARDWARE_STACK_ERROR", cudaErrorHardwareStackError},
      {"CUDA_ERROR_INVALID_ADDRESS_SPACE", cudaErrorInvalidAddressSpace},
      {"CUDA_ERROR_INVALID_PC", cudaErrorInvalidPc},
      {"CUDA_ERROR_LAUNCH_TIMEOUT", cudaErrorLaunchTimeout},
      {"hipErrorLaunchTimeOut", cudaErrorLaunchTimeout},
      {"CUDA_ERROR_ECC_UNCORRECTABLE", cudaErrorECCUncorrectable},
      {"hipErrorECCNotCorrectable", cudaErrorECCUncorrectable},
      {"CUDA_ERROR_CONTEXT_IS_DESTROYED", cudaErrorContextIsDestroyed},
  };
  for (size_t i = 0; i < GPXI_COUNT(kinds); i++)
    if (strstr(detail, kinds[i].words)) return kinds[i].error;
  return cudaErrorLaunchFailure;
}

cudaError_t rt_error_of(gpx_status status) {
  switch (status) {
  case GPX_OK: return cudaSuccess;
  case GPX_ERROR_INVALID_ARGUMENT:
  case GPX_ERROR_LIMIT: return cudaErrorInvalidValue;
  case GPX_ERROR_PRECONDITION: return cudaErrorIllegalState;
  case GPX_ERROR_NOT_FOUND: return cudaErrorSymbolNotFound;
  case GPX_ERROR_UNSUPPORTED: return cudaErrorNotSupported;
  case GPX_ERROR_UNAVAILABLE: return cudaErrorDevicesUnavailable;
  case GPX_ERROR_OUT_OF_MEMORY: return cudaErrorMemoryAllocation;
  case GPX_ERROR_COMPILE: return cudaErrorInvalidKernelImage;
  case GPX_ERROR_INVALID_IMAGE: return cudaErrorNoKernelImageForDevice;
  case GPX_ERROR_IO: return cudaErrorOperatingSystem;
  case GPX_ERROR_DEVICE_LOST: return kind_of_fault(gpx_last_error());
  default: return cudaErrorUnknown;
  }
}

/* What CUDA could do and gpuplex cannot is a warning, since the program may not look. */
void rt_note_error(const char *function, cudaError_t error) {
  if (error == cudaErrorNotReady) return;
  last_error = error;
  char *text = gpxi_format("%s gave %s: %s", function, cudaGetErrorName(error), gpx_last_error());
  gpx_log(error == cudaErrorNotSupported ? GPX_LOG_WARNING : GPX_LOG_INFO, text);
  free(text);
}

/* This clears even a kernel's fault, which the next call that uses the device then gives again. */
cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

cudaError_t cudaPeekAtLastError(void) { return last_error; }

static const char unrecognized[] = "unrecognized error code";

const char *cudaGetErrorName(cudaError_t error) {
  switch (error) {
// NOLINTNEXTLINE(bugprone-reserved-identifier): the header's name
#define __GPX_ERROR(name, number, description)                                                     \
  case name:                                                                                       \
    return #name;
#include <gpuplex/cudart/errors.def>
#undef __GPX_ERROR
  }
  return unrecognized;
}

const char *cudaGetErrorString(cudaError_t error) {
  switch (error) {
// NOLINTNEXTLINE(bugprone-reserved-identifier): the header's name
#define __GPX_ERROR(name, number, description)                                                     \
  case name:                                                                                       \
    return description;
#include <gpuplex/cudart/errors.def>
#undef __GPX_ERROR
  }
  return unrecognized;
}

/* An error that HIP has no name for keeps CUDA's. */
const char *hipGetErrorName(hipError_t error) {
#define NAME(name) {name, #name},
  static const struct {
    hipError_t error;
    const char *name;
  } names[] = {
      // clang-format off
      NAME(hipSuccess) NAME(hipErrorInvalidValue) NAME(hipErrorOutOfMemory)
      NAME(hipErrorNotInitialized) NAME(hipErrorDeinitialized) NAME(hipErrorInvalidConfiguration)
      NAME(hipErrorInvalidPitchValue) NAME(hipErrorInvalidSymbol) NAME(hipErrorInvalidDevicePointer)
      NAME(hipErrorInvalidMemcpyDirection) NAME(hipErrorInsufficientDriver)
      NAME(hipErrorMissingConfiguration) NAME(hipErrorInvalidDeviceFunction) NAME(hipErrorNoDevice)
      NAME(hipErrorInvalidDevice) NAME(hipErrorInvalidImage) NAME(hipErrorInvalidContext)
      NAME(hipErrorNoBinaryForGpu) NAME(hipErrorECCNotCorrectable) NAME(hipErrorUnsupportedLimit)
      NAME(hipErrorPeerAccessUnsupported) NAME(hipErrorInvalidKernelFile)
      NAME(hipErrorOperatingSystem) NAME(hipErrorInvalidHandle) NAME(hipErrorIllegalState)
      NAME(hipErrorNotFound) NAME(hipErrorNotReady) NAME(hipErrorIllegalAddress)
      NAME(hipErrorLaunchOutOfResources) NAME(hipErrorLaunchTimeOut)
      NAME(hipErrorPeerAccessAlreadyEnabled) NAME(hipErrorPeerAccessNotEnabled)
      NAME(hipErrorSetOnActiveProcess) NAME(hipErrorContextIsDestroyed) NAME(hipErrorAssert)
      NAME(hipErrorHostMemoryAlreadyRegistered) NAME(hipErrorHostMemoryNotRegistered)
      NAME(hipErrorLaunchFailure) NAME(hipErrorCooperativeLaunchTooLarge) NAME(hipErrorNotSupported)
      NAME(hipErrorStreamCaptureUnsupported) NAME(hipErrorStreamCaptureInvalidated)
      NAME(hipErrorStreamCaptureMerge) NAME(hipErrorStreamCaptureUnmatched)
      NAME(hipErrorStreamCaptureUnjoined) NAME(hipErrorStreamCaptureIsolation)
      NAME(hipErrorStreamCaptureImplicit) NAME(hipErrorCapturedEvent)
      NAME(hipErrorStreamCaptureWrongThread) NAME(hipErrorGraphExecUpdateFailure)
      NAME(hipErrorUnknown)
      // clang-format on
  };
#undef NAME
  for (size_t i = 0; i < GPXI_COUNT(names); i++)
    if (names[i].error == error) return names[i].name;
  return cudaGetErrorName(error);
}

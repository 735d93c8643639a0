/* Finding out whether the device is idle, which loading a module would otherwise wait for. */
#include "backends/gpu/operations.h"

/* The driver has it from CUDA 12.5 on, and older toolkits do not declare it. */
static CUresult (*record_context)(CUcontext context, CUevent event);

static void bind(void) {
  library_bind(&gpu_driver_library, &(library_symbol){"cuCtxRecordEvent", &record_context, true},
               1);
}

gpx_status gpu_op_event_record_device(gpx_backend_device *device, void *event) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, bind);
  if (!record_context)
    return gpx_fail(GPX_ERROR_UNSUPPORTED,
                    "only a driver for CUDA 12.5 or later can tell when code may be loaded safely");
  if (gpu_op_stream_is_capturing(device, CU_STREAM_LEGACY))
    return gpx_fail(GPX_ERROR_PRECONDITION, "a stream is being captured");
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = gpu_check(record_context(device->context, event), "cuCtxRecordEvent");
  return gpu_leave(&scope);
}

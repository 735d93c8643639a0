/* Questions about the whole context: whether it is idle, which loading a module would otherwise
 * wait for, and whether it has been reset. */
#include "backends/gpu/operations.h"

/* The driver has it from CUDA 12.5 on, and older toolkits do not declare it. */
static CUresult (*record_context)(CUcontext context, CUevent event);
static CUresult (*context_id)(CUcontext context, unsigned long long *id);
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void bind(void) {
  const library_symbol symbols[] = {{"cuCtxRecordEvent", &record_context, true},
                                    {"cuCtxGetId", &context_id, true}};
  library_bind(&gpu_driver_library, symbols, GPXI_COUNT(symbols));
}

uint64_t gpu_op_device_generation(gpx_backend_device *device) {
  pthread_once(&once, bind);
  unsigned long long id = 0;
  return !context_id || context_id(device->context, &id) == CUDA_SUCCESS ? id : UINT64_MAX;
}

gpx_status gpu_op_event_record_device(gpx_backend_device *device, void *event) {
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

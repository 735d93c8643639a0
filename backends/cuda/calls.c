/* The calls on streams and modules that have another form in HIP. */
#include "backends/cuda/images.h"
#include "backends/gpu/gpu.h"

gpx_status gpu_check_stream(const gpx_backend_device *device, CUstream stream) {
  CUcontext context = NULL;
  GPXI_TRY(GPU_CALL(stream_context, stream, &context));
  if (context == device->context) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "the stream does not belong to the primary context of cuda:%d: open the device "
                  "that it was created on",
                  device->ordinal);
}

gpx_status gpu_queue_callback(CUstream stream, gpx_host_fn callback, void *user) {
  return GPU_CALL(stream_callback, stream, callback, user);
}

static gpx_status load(const gpx_backend_device *device, const void *image, CUmodule *module) {
  char log[8192];
  *log = '\0';
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  gpx_status status = GPU_CALL(module_load, module, image, GPXI_COUNT(options), options, values);
  if (status != GPX_ERROR_INVALID_IMAGE) return status;
  return gpx_fail(status,
                  "%s. The driver is for CUDA %s and the device is %s; PTX must be no newer than "
                  "the driver, and a cubin of no later major version.\n%.*s",
                  gpx_last_error(), gpu_driver_library.version, device->target, (int)sizeof log,
                  log);
}

/* The driver copies what it needs of the image. */
gpx_status gpu_load_image(const gpx_backend_device *device, gpx_image image, CUmodule *module) {
  gpxi_buffer repacked = {0};
  gpx_status status = images_prepare_load(image, device->target, &repacked);
  if (status == GPX_OK) status = load(device, repacked.size ? repacked.data : image.data, module);
  gpxi_buffer_free(&repacked);
  return status;
}

/* The driver itself waits for the module's kernels. */
void gpu_unload_image(CUmodule module) { gpu.module_unload(module); }

/* Past 48 KiB a kernel has to opt in. */
gpx_status gpu_allow_shared_bytes(CUfunction function, uint32_t bytes) {
  return GPU_CALL(function_set, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  (int)bytes);
}

gpx_status gpu_launch_with_flags(CUstream stream, const gpx_backend_launch *launch) {
  CUlaunchAttribute attributes[2];
  unsigned count = 0;
  if (launch->flags & GPX_LAUNCH_COOPERATIVE)
    attributes[count++] =
        (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
  if (launch->flags & GPX_BACKEND_LAUNCH_OVERLAP)
    attributes[count++] =
        (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                            .value.programmaticStreamSerializationAllowed = 1};
  CUlaunchConfig config = {
      .gridDimX = launch->grid[0],
      .gridDimY = launch->grid[1],
      .gridDimZ = launch->grid[2],
      .blockDimX = launch->block[0],
      .blockDimY = launch->block[1],
      .blockDimZ = launch->block[2],
      .sharedMemBytes = launch->shared_bytes,
      .hStream = stream,
      .attrs = attributes,
      .numAttrs = count,
  };
  return GPU_CALL(launch_with_attributes, &config, launch->function, launch->args, NULL);
}

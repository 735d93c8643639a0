/* The path of a launch. Once the kernel is loaded it takes no lock and allocates nothing. */
#include "core/base/process.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/specialize/dispatch.h"

GPXI_COLD static gpx_status queue_through_runtime(const gpxi_function *function, void *stream,
                                                  const gpx_dims *dims, uint32_t flags,
                                                  void **values) {
  if (flags)
    return gpx_fail(
        GPX_ERROR_UNSUPPORTED,
        "the vendor's runtime has loaded it, so a launch with flags must go through that");
  return function->runtime->launch(function->device, stream, function->kernel->host_address, dims,
                                   values);
}

gpx_status gpxi_queue(const gpxi_function *function, void *variant, void *stream,
                      const gpx_dims *dims, uint32_t flags, void **values) {
  const gpx_backend_launch launch = {
      .struct_size = sizeof launch,
      .function = variant ? variant : function->info.native,
      .args = values,
      .grid = {(uint32_t)dims->grid[0], (uint32_t)dims->grid[1], (uint32_t)dims->grid[2]},
      .block = {dims->block[0], dims->block[1], dims->block[2]},
      .shared_bytes = dims->shared_bytes,
      .flags = flags,
  };
  const gpx_device *device = function->device;
  uint64_t began = gpxi_trace_begin();
  gpx_status status = GPXI_UNLIKELY(function->runtime && !variant)
                          ? queue_through_runtime(function, stream, dims, flags, values)
                          : device->vtable->launch(device->handle, stream, &launch);
  if (GPXI_UNLIKELY(status != GPX_OK))
    return gpx_fail(status, "launching %s: %s", function->info.name, gpx_last_error());
  if (GPXI_UNLIKELY(began)) gpxi_trace_end(began, "launch", function->info.name);
  gpxi_count(GPXI_STAT_LAUNCHES);
  return GPX_OK;
}

static gpx_status check_and_launch(gpx_stream *stream, gpx_kernel *kernel, const gpx_dims *dims,
                                   uint32_t flags, const gpx_arg *args, size_t arg_count) {
  if (GPXI_UNLIKELY(!stream || !kernel || (arg_count && !args)))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "gpx_launch: `%s` is NULL",
                    !stream   ? "stream"
                    : !kernel ? "kernel"
                              : "args");
  GPXI_TRY(gpxi_process_check());
  const gpxi_function *function;
  GPXI_TRY(gpxi_kernel_resolve(kernel, stream->device, &function));
  const gpx_kernel_info *info = &function->info;
  GPXI_TRY(gpxi_check_args(info->name, info->params, info->param_count, args, arg_count));
  GPXI_TRY(gpxi_check_dims(function, dims, flags));

  void *values[arg_count + 1]; /* at most GPXI_MAX_PARAMS, since the count matched */
  for (size_t i = 0; i < arg_count; i++) {
    values[i] = (void *)args[i].value;
    if (GPXI_UNLIKELY(!values[i]))
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                      "%s: the value of argument %zu is NULL; it must be the argument's address",
                      info->name, i);
  }
  if (!dims->grid[0]) return GPX_OK;
  if (GPXI_UNLIKELY(gpxi_may_specialize(kernel)))
    return gpxi_dispatch(&(gpxi_launch){function, stream->native, dims, flags, values, NULL, NULL});
  return gpxi_queue(function, NULL, stream->native, dims, flags, values);
}

__attribute__((flatten)) gpx_status gpx_launch(gpx_stream *stream, gpx_kernel *kernel,
                                               gpx_dims dims, const gpx_arg *args,
                                               size_t arg_count) {
  return check_and_launch(stream, kernel, &dims, 0, args, arg_count);
}

gpx_status gpx_launch_with(gpx_stream *stream, gpx_kernel *kernel, gpx_dims dims,
                           const gpx_launch_options *options, const gpx_arg *args,
                           size_t arg_count) {
  gpx_launch_options given;
  GPXI_TRY(gpxi_struct_in(&given, sizeof given, options,
                          GPXI_SIZE_THROUGH(gpx_launch_options, flags), "gpx_launch_options"));
  if (given.flags & ~(uint64_t)GPX_LAUNCH_COOPERATIVE)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "the launch flags 0x%llx need a newer gpuplex",
                    (unsigned long long)given.flags);
  return check_and_launch(stream, kernel, &dims, (uint32_t)given.flags, args, arg_count);
}

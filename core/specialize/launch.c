/* gpx_launch(): the checks, then the kernel or one of its variants. Once that is loaded, a launch
 * takes no lock and allocates nothing. */
#include "core/specialize/dispatch.h"

static inline gpx_status check_and_launch(gpx_stream *stream, gpx_kernel *kernel,
                                          const gpx_dims *dims, uint32_t flags, const gpx_arg *args,
                                          size_t arg_count) {
  const gpxi_function *function;
  GPXI_TRY(gpxi_check_launch(stream, kernel, dims, flags, args, arg_count, &function));
  if (!dims->grid[0]) return GPX_OK;
  void *values[arg_count + 1]; /* at most GPXI_MAX_PARAMS, since the count matched */
  for (size_t i = 0; i < arg_count; i++) values[i] = (void *)args[i].value;
  if (GPXI_UNLIKELY(gpxi_may_specialize(kernel)))
    return gpxi_dispatch(&(gpxi_launch){function, stream->native, dims, flags, values, NULL, NULL});
  return gpxi_queue(function, NULL, stream->native, dims, flags, values);
}

gpx_status gpx_launch(gpx_stream *stream, gpx_kernel *kernel, gpx_dims dims, const gpx_arg *args,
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

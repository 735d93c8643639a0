/* Hands a checked launch to the plugin. It takes no lock and allocates nothing. */
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/kernel/kernel.h"
#include "core/kernel/timeline.h"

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
  gpxi_span *span =
      GPXI_UNLIKELY(began) ? gpxi_span_begin(device, stream, function->info.symbol) : NULL;
  gpx_status status = GPXI_UNLIKELY(function->runtime && !variant)
                          ? queue_through_runtime(function, stream, dims, flags, values)
                          : device->vtable->launch(device->handle, stream, &launch);
  const char *name = GPXI_UNLIKELY(began) ? gpxi_span_name(span, function->info.name) : NULL;
  if (GPXI_UNLIKELY(span)) gpxi_span_end(span, status == GPX_OK);
  if (GPXI_UNLIKELY(status != GPX_OK))
    return gpx_fail(status, "launching %s: %s", function->info.name, gpx_last_error());
  if (GPXI_UNLIKELY(began)) gpxi_trace_end(began, "launch", name);
  gpxi_count(GPXI_STAT_LAUNCHES);
  return GPX_OK;
}

#include "core/specialize/pace.h"

#include <sched.h>

#include "core/specialize/idle.h"

/* The stream is kept between one and two strides of launches behind the application. A stream that
 * takes longer than the patience over one stride may be waiting for a launch that is held back. */
enum { STRIDE = 4, PATIENCE_NS = 1000000000 };

/* Compiling has steps that only the application's calls take, so they are taken meanwhile. */
static bool await_marker(gpxi_variant *variant, const gpx_device *device) {
  for (uint64_t deadline = gpxi_now_ns() + PATIENCE_NS; gpxi_now_ns() < deadline; sched_yield()) {
    bool is_done;
    if (device->vtable->event_query(device->handle, variant->pace.marker, &is_done) != GPX_OK)
      return false;
    if (is_done) return true;
    if (!variant->awaits_idle) gpxi_variant_poll(variant);
  }
  return false;
}

static bool take_stride(gpxi_variant *variant, const gpx_device *device, void *stream) {
  void **marker = &variant->pace.marker;
  bool goes_on = *marker ? await_marker(variant, device)
                         : device->vtable->event_create(device->handle, 0, marker) == GPX_OK;
  return goes_on && device->vtable->event_record(device->handle, *marker, stream) == GPX_OK;
}

void gpxi_pace(gpxi_variant *variant, void *stream) {
  const gpx_device *device = variant->site->generic->device;
  if (variant->state != GPXI_VARIANT_PENDING || (device->info.capabilities & GPX_IS_CPU) ||
      gpxi_idle_is_blocked(device) || atomic_exchange(&variant->pace.is_taken, true))
    return;
  /* After a failure it stays taken, so that the application is held up only once. */
  if (variant->pace.launches++ % STRIDE || take_stride(variant, device, stream))
    variant->pace.is_taken = false;
}

void gpxi_pace_end(gpxi_variant *variant) {
  const gpx_device *device = variant->site->generic->device;
  if (variant->pace.marker) device->vtable->event_destroy(device->handle, variant->pace.marker);
}

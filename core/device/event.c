#include <stdlib.h>

#include "core/base/process.h"
#include "core/device/private.h"

gpx_status gpx_event_create(gpx_device *device, uint64_t flags, gpx_event **event) {
  GPXI_REQUIRE(event);
  *event = NULL;
  GPXI_REQUIRE(device);
  GPXI_TRY(gpxi_process_check());
  if (flags & ~(uint64_t)GPX_EVENT_TIMING)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "the event flags 0x%llx need a newer gpuplex",
                    (unsigned long long)flags);
  gpx_event *created = calloc(1, sizeof *created);
  if (!created) return gpxi_no_memory();
  gpx_status status =
      device->vtable->event_create(device->handle, (uint32_t)flags, &created->native);
  if (status != GPX_OK) {
    free(created);
    return status;
  }
  created->device = gpx_device_retain(device);
  created->flags = flags;
  *event = created;
  return GPX_OK;
}

void gpx_event_release(gpx_event *event) {
  if (!event || gpxi_forked) return;
  gpx_device *device = event->device;
  device->vtable->event_destroy(device->handle, event->native);
  free(event);
  gpx_device_release(device);
}

void *gpx_event_native(const gpx_event *event) { return event ? event->native : NULL; }

static gpx_status check_same_device(const gpx_device *one, const gpx_device *other,
                                    const char *things) {
  if (one == other) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s belong to different devices, %s:%d and %s:%d",
                  things, one->info.backend, one->info.ordinal, other->info.backend,
                  other->info.ordinal);
}

gpx_status gpx_event_record(gpx_event *event, gpx_stream *stream) {
  GPXI_REQUIRE(event);
  GPXI_REQUIRE(stream);
  GPXI_TRY(gpxi_process_check());
  const gpx_device *device = event->device;
  GPXI_TRY(check_same_device(device, stream->device, "the event and the stream"));
  GPXI_TRY(device->vtable->event_record(device->handle, event->native, stream->native));
  event->captured = gpxi_stream_is_capturing(stream);
  atomic_store_explicit(&event->recorded, true, memory_order_release);
  return GPX_OK;
}

/* The driver would refuse too, but would also spoil the capture. */
static gpx_status check_observable(const gpx_event *event) {
  GPXI_TRY(gpxi_process_check());
  if (!event->captured) return GPX_OK;
  return gpx_fail(GPX_ERROR_PRECONDITION,
                  "the event was last recorded on a stream that was being captured, so it only "
                  "orders work inside that graph: record it again outside the capture");
}

gpx_status gpx_event_sync(gpx_event *event) {
  GPXI_REQUIRE(event);
  GPXI_TRY(check_observable(event));
  const gpx_device *device = event->device;
  return gpxi_end_wait(device, device->vtable->event_sync(device->handle, event->native));
}

gpx_status gpx_event_query(gpx_event *event, bool *done) {
  GPXI_REQUIRE(event);
  GPXI_REQUIRE(done);
  *done = false;
  GPXI_TRY(check_observable(event));
  return event->device->vtable->event_query(event->device->handle, event->native, done);
}

static gpx_status await_time(gpx_event *event, const char *which) {
  if (!(event->flags & GPX_EVENT_TIMING))
    return gpx_fail(GPX_ERROR_PRECONDITION, "the %s event was created without GPX_EVENT_TIMING",
                    which);
  if (!event->recorded)
    return gpx_fail(GPX_ERROR_PRECONDITION, "the %s event was never recorded", which);
  return gpx_event_sync(event);
}

gpx_status gpx_event_elapsed(gpx_event *start, gpx_event *end, double *seconds) {
  GPXI_REQUIRE(start);
  GPXI_REQUIRE(end);
  GPXI_REQUIRE(seconds);
  *seconds = 0;
  const gpx_device *device = start->device;
  GPXI_TRY(check_same_device(device, end->device, "the two events"));
  GPXI_TRY(await_time(start, "start"));
  GPXI_TRY(await_time(end, "end"));
  return device->vtable->event_elapsed(device->handle, start->native, end->native, seconds);
}

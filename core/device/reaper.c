/* The reaper is a stream of gpuplex's own on each device. It is made to wait for ("follow") every
 * stream that may be using some memory, and the memory is then freed on it. See private.h. */
#include <stdlib.h>

#include "core/device/private.h"

/* Other devices' streams matter only if one of them has waited for another device's event. */
static bool is_involved(const gpx_device *device, const gpx_stream *freeing, uint64_t since) {
  return device == freeing->device || device->last_peer_wait > since;
}

static bool may_be_using(const gpx_stream *stream, const gpx_stream *freeing, uint64_t since) {
  if (stream->last_wait <= since) return false;
  return stream->device != freeing->device || gpxi_stream_to_follow(stream) != freeing->native;
}

static bool has_users(const gpx_device *device, const gpx_stream *freeing, uint64_t since) {
  if (!is_involved(device, freeing, since)) return false;
  for (const gpx_stream *stream = device->streams; stream; stream = stream->next)
    if (may_be_using(stream, freeing, since)) return true;
  return device->retired_wait > since;
}

bool gpxi_reaper_is_needed(const gpx_stream *freeing, uint64_t since) {
  const gpxi_peers *peers = freeing->device->peers;
  if (peers->wait_clock == since) return false;
  for (const gpx_device *device = peers->first; device; device = device->next_peer)
    if (has_users(device, freeing, since)) return true;
  return false;
}

static gpx_status create_reaper(gpx_device *device) {
  const gpx_backend *vtable = device->vtable;
  if (!device->reaper_stream)
    GPXI_TRY(vtable->stream_create(device->handle, 0, &device->reaper_stream));
  return device->reaper_event ? GPX_OK
                              : vtable->event_create(device->handle, 0, &device->reaper_event);
}

/* Puts the reaper of the stream's own device behind it. A stream that is being captured is marked
 * instead, for the next hold if for no earlier one. */
static gpx_status follow(gpx_stream *stream) {
  gpx_device *device = stream->device;
  const gpx_backend *vtable = device->vtable;
  void *native = gpxi_stream_to_follow(stream);
  GPXI_TRY(create_reaper(device));
  /* Waiting for a captured event would pull the reaper into the user's graph. Another thread may
   * begin a capture at any moment, hence the second look. */
  bool capturing = gpxi_native_is_capturing(device, native);
  if (!capturing) GPXI_TRY(vtable->event_record(device->handle, device->reaper_event, native));
  if (capturing || gpxi_native_is_capturing(device, native)) {
    if (!stream->first_hold) stream->first_hold = device->peers->holds + 1;
    return GPX_OK;
  }
  GPXI_TRY(vtable->stream_wait(device->handle, device->reaper_stream, device->reaper_event));
  stream->first_hold = 0;
  return GPX_OK;
}

static gpx_status follow_reaper_of(const gpx_device *peer, gpx_device *device) {
  if (peer == device || !peer->reaper_event) return GPX_OK;
  GPXI_TRY(create_reaper(device));
  GPXI_TRY(peer->vtable->event_record(peer->handle, peer->reaper_event, peer->reaper_stream));
  return device->vtable->stream_wait(device->handle, device->reaper_stream, peer->reaper_event);
}

static void hold(gpx_device *device, gpxi_allocation *allocation) {
  struct gpxi_held *held =
      allocation->kind == GPX_MEMORY_POOLED ? &device->held_pooled : &device->held_other;
  allocation->hold = ++device->peers->holds;
  allocation->next = NULL;
  *(held->oldest ? &held->newest->next : &held->oldest) = allocation;
  held->newest = allocation;
}

gpx_status gpxi_reaper_follow_users(gpx_stream *freeing, gpxi_allocation *allocation, bool *held) {
  uint64_t since = allocation->wait_clock;
  GPXI_TRY(follow(freeing));
  bool missed = freeing->first_hold != 0;
  for (gpx_device *device = freeing->device->peers->first; device; device = device->next_peer) {
    if (!has_users(device, freeing, since)) continue;
    for (gpx_stream *stream = device->streams; stream; stream = stream->next) {
      if (stream == freeing || !may_be_using(stream, freeing, since)) continue;
      GPXI_TRY(follow(stream));
      missed |= stream->first_hold != 0;
    }
    GPXI_TRY(follow_reaper_of(device, freeing->device));
  }
  if (missed) hold(freeing->device, allocation);
  *held = missed;
  return GPX_OK;
}

/* Follows the marked streams where it can, and gives the first hold that must go on. */
static uint64_t follow_marked(gpx_device *holder) {
  uint64_t first = UINT64_MAX;
  for (gpx_device *device = holder->peers->first; device; device = device->next_peer) {
    if (device != holder && !device->last_peer_wait) continue;
    for (gpx_stream *stream = device->streams; stream; stream = stream->next) {
      if (stream->first_hold) follow(stream);
      if (stream->first_hold) first = GPXI_MIN(first, stream->first_hold);
    }
    if (follow_reaper_of(device, holder) != GPX_OK) first = 0;
  }
  return first;
}

static gpxi_allocation *take_before(struct gpxi_held *held, uint64_t end) {
  gpxi_allocation *taken = held->oldest, **link = &taken;
  while (*link && (*link)->hold < end) link = &(*link)->next;
  held->oldest = *link;
  *link = NULL;
  return taken;
}

/* Their gpx_free() has returned, so a failure has nobody to go to. */
static void free_all(const gpx_device *device, gpxi_allocation *list) {
  for (gpxi_allocation *next; list; list = next) {
    next = list->next;
    device->vtable->memory_free(device->handle, device->reaper_stream, list->kind, list->pointer);
    free(list);
  }
}

void gpxi_reaper_free_held(gpx_device *device, bool may_wait) {
  pthread_mutex_lock(&device->peers->lock);
  uint64_t end = gpxi_reaper_holds_any(device) ? follow_marked(device) : 0;
  gpxi_allocation *pooled = take_before(&device->held_pooled, end);
  gpxi_allocation *other = may_wait ? take_before(&device->held_other, end) : NULL;
  pthread_mutex_unlock(&device->peers->lock);
  bool waits = may_wait && (pooled || other);
  free_all(device, pooled);
  if (waits) device->vtable->stream_sync(device->handle, device->reaper_stream);
  free_all(device, other);
}

void gpxi_reaper_retire(gpx_stream *stream) {
  gpx_device *device = stream->device;
  bool may_use_memory = stream->last_wait && (device->allocations || device->last_peer_wait);
  if (!stream->first_hold && !may_use_memory) return;
  if (follow(stream) == GPX_OK)
    device->retired_wait = GPXI_MAX(device->retired_wait, stream->last_wait);
  else device->vtable->stream_sync(device->handle, gpxi_stream_to_follow(stream));
}

void gpxi_reaper_settle(gpx_device *device) {
  bool done = false;
  gpxi_reaper_free_held(device, true);
  pthread_mutex_lock(&device->peers->lock);
  if (device->reaper_stream &&
      device->vtable->stream_query(device->handle, device->reaper_stream, &done) == GPX_OK && done)
    device->vtable->stream_sync(device->handle, device->reaper_stream);
  pthread_mutex_unlock(&device->peers->lock);
}

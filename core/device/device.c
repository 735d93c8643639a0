#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/settings.h"
#include "core/device/private.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpx_device *devices[GPXI_MAX_DEVICES];
static gpxi_peers peer_groups[GPXI_MAX_DEVICES];
static uint32_t device_count;

/* `spare` serves the first device of a backend. */
static void join_peers(gpx_device *device, gpxi_peers *spare) {
  *spare = (gpxi_peers){.lock = PTHREAD_MUTEX_INITIALIZER};
  gpxi_peers *peers = spare;
  for (uint32_t i = 0; i < device_count; i++)
    if (devices[i]->plugin == device->plugin) peers = devices[i]->peers;
  pthread_mutex_lock(&peers->lock);
  device->peers = peers;
  device->next_peer = peers->first;
  peers->first = device;
  pthread_mutex_unlock(&peers->lock);
}

static gpx_status add_device(const gpxi_plugin *plugin, int ordinal) {
  if (device_count == GPXI_MAX_DEVICES)
    return gpx_fail(GPX_ERROR_LIMIT, "a process can open at most %d devices", GPXI_MAX_DEVICES);
  gpx_device *device = malloc(sizeof *device);
  if (!device) return gpxi_no_memory();
  *device = (gpx_device){
      .vtable = &plugin->vtable,
      .index = device_count,
      .info = {.struct_size = sizeof device->info, .backend = plugin->name, .ordinal = ordinal},
      .plugin = plugin,
  };
  gpx_status status = plugin->vtable.device_open(ordinal, &device->info, &device->handle);
  if (status != GPX_OK) {
    free(device);
    return status;
  }
  if (plugin->vtable.compiler && plugin->vtable.images)
    device->info.capabilities |= GPX_CAN_COMPILE;
  join_peers(device, &peer_groups[device_count]);
  devices[device_count++] = device;
  gpxi_log(GPX_LOG_INFO, "opened %s:%d, %s (%s)", plugin->name, ordinal, device->info.name,
           device->info.target);
  if (gpxi_setting_number(GPXI_SETTING_CHECK) && !(device->info.capabilities & GPX_IS_CHECKING))
    gpxi_log(GPX_LOG_WARNING, "GPUPLEX_CHECK checks nothing on %s:%d: set GPUPLEX_BACKEND=host",
             plugin->name, ordinal);
  return GPX_OK;
}

gpx_status gpxi_device_get(const gpxi_plugin *plugin, int ordinal, gpx_device **device) {
  pthread_mutex_lock(&lock);
  uint32_t index = 0;
  while (index < device_count &&
         (devices[index]->plugin != plugin || devices[index]->info.ordinal != ordinal))
    index++;
  gpx_status status = index < device_count ? GPX_OK : add_device(plugin, ordinal);
  if (status == GPX_OK) *device = gpx_device_retain(devices[index]);
  pthread_mutex_unlock(&lock);
  return status;
}

gpx_device *gpx_device_retain(gpx_device *device) {
  if (device) atomic_fetch_add_explicit(&device->references, 1, memory_order_relaxed);
  return device;
}

void gpx_device_release(gpx_device *device) {
  if (!device || gpxi_forked || atomic_fetch_sub(&device->references, 1) != 1) return;
  gpxi_reaper_settle(device);
  device->vtable->memory_trim(device->handle, 0);
}

const gpx_device_info *gpx_device_get_info(const gpx_device *device) {
  return device ? &device->info : NULL;
}

bool gpxi_device_is_capturing(const gpx_device *device) {
  pthread_mutex_lock(&device->peers->lock);
  const gpx_stream *stream = device->streams;
  while (stream && !gpxi_stream_is_capturing(stream)) stream = stream->next;
  pthread_mutex_unlock(&device->peers->lock);
  return stream != NULL;
}

gpx_status gpx_device_sync(gpx_device *device) {
  GPXI_REQUIRE(device);
  GPXI_TRY(gpxi_process_check());
  if (gpxi_device_is_capturing(device))
    return gpx_fail(GPX_ERROR_PRECONDITION,
                    "a stream of %s:%d is being captured into a graph, so the whole device cannot "
                    "be waited for: end the capture first, or wait for other streams one by one",
                    device->info.backend, device->info.ordinal);
  return gpxi_end_wait(device, device->vtable->device_sync(device->handle));
}

static gpx_status reach(gpx_device *device, gpx_device *peer, bool enable, bool *can) {
  *can = false;
  GPXI_TRY(gpxi_process_check());
  if (device == peer || device->plugin != peer->plugin || !device->vtable->device_reach)
    return GPX_OK;
  return device->vtable->device_reach(device->handle, peer->handle, enable, can);
}

gpx_status gpx_device_can_reach(gpx_device *device, gpx_device *peer, bool *can) {
  GPXI_REQUIRE(device);
  GPXI_REQUIRE(peer);
  GPXI_REQUIRE(can);
  return reach(device, peer, false, can);
}

gpx_status gpx_device_reach(gpx_device *device, gpx_device *peer) {
  GPXI_REQUIRE(device);
  GPXI_REQUIRE(peer);
  bool can;
  GPXI_TRY(reach(device, peer, true, &can));
  if (can) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED,
                  "kernels of %s:%d cannot reach %s:%d as a peer: use copies", device->info.backend,
                  device->info.ordinal, peer->info.backend, peer->info.ordinal);
}

static gpx_status access_reserve(gpx_device *device, gpx_reserve reserve, bool set, size_t *bytes) {
  GPXI_TRY(gpxi_process_check());
  if ((unsigned)reserve > GPX_RESERVE_HEAP)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%d is not a gpx_reserve", (int)reserve);
  if (!device->vtable->device_reserve)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "%s sets no memory aside for kernels",
                    device->info.name);
  return device->vtable->device_reserve(device->handle, reserve, set, bytes);
}

gpx_status gpx_device_set_reserve(gpx_device *device, gpx_reserve reserve, size_t bytes) {
  GPXI_REQUIRE(device);
  return access_reserve(device, reserve, true, &bytes);
}

gpx_status gpx_device_get_reserve(gpx_device *device, gpx_reserve reserve, size_t *bytes) {
  GPXI_REQUIRE(device);
  GPXI_REQUIRE(bytes);
  return access_reserve(device, reserve, false, bytes);
}

void *gpx_device_native(const gpx_device *device) {
  return device && device->vtable->device_native ? device->vtable->device_native(device->handle)
                                                 : NULL;
}

/* Waiting for the current device, resetting it, and what a program can set on it. */
#include "frontends/cuda/binaries/binaries.h"
#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/events.h"
#include "frontends/cuda/runtime/stream_order.h"

static cudaError_t synchronize(void) {
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  RT_TRY(rt_capture_allow_device_wait(device));
  return rt_streams_sync(device);
}

/* A device that has faulted stays unusable, as it does under CUDA. */
static cudaError_t reset(void) {
  RT_TRY(rt_device_count(&(int){0}));
  rt_device *device = rt_device_if_open(rt_current_number());
  if (!device) return cudaSuccess;
  cudaError_t error = rt_streams_sync(device);
  rt_streams_destroy_all(device);
  rt_events_destroy_all(device);
  rt_allocations_free_all(device);
  binaries_reset(device->core);
  gpx_memory_trim(device->core, 0);
  device->peers = device->release_threshold = 0;
  device->flags = device->cache_config = 0;
  for (size_t i = 0; i < RT_LIMITS; i++) device->limits[i] = 0;
  return device->fault ? cudaSuccess : error;
}

RT_DEFINE(cudaDeviceSynchronize, (void), synchronize())
RT_DEFINE(cudaThreadSynchronize, (void), synchronize())
RT_DEFINE_RELEASE(cudaDeviceReset, (void), reset())
RT_DEFINE_RELEASE(cudaThreadExit, (void), reset())
RT_DEFINE(cudaProfilerStart, (void), cudaSuccess)
RT_DEFINE(cudaProfilerStop, (void), cudaSuccess)

/* The flags and the preferences about caches are hints, which are only remembered. */

static cudaError_t set_flags(int number, unsigned flags) {
  const unsigned known = cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax;
  unsigned schedule = flags & cudaDeviceScheduleMask;
  RT_REQUIRE(!(flags & ~known) && !(schedule & (schedule - 1)));
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  RT_TRY(rt_device_health(device));
  device->flags = flags;
  return cudaSuccess;
}

static cudaError_t initialize(int number, unsigned device_flags, unsigned flags) {
  RT_REQUIRE(flags <= cudaInitDeviceFlagsAreValid);
  rt_device *device;
  return flags ? set_flags(number, device_flags) : rt_device_numbered(number, &device);
}

static cudaError_t get_flags(unsigned *flags) {
  RT_REQUIRE(flags);
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  *flags = device->flags | cudaDeviceMapHost;
  return cudaSuccess;
}

static cudaError_t set_cache_config(enum cudaFuncCache config) {
  RT_REQUIRE((unsigned)config <= cudaFuncCachePreferEqual);
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  device->cache_config = config;
  return cudaSuccess;
}

static cudaError_t get_cache_config(enum cudaFuncCache *config) {
  RT_REQUIRE(config);
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  *config = device->cache_config;
  return cudaSuccess;
}

static cudaError_t set_bank_size(enum cudaSharedMemConfig config) {
  RT_REQUIRE((unsigned)config <= cudaSharedMemBankSizeEightByte);
  return cudaSuccess;
}

static cudaError_t get_bank_size(enum cudaSharedMemConfig *config) {
  RT_REQUIRE(config);
  *config = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}

RT_DEFINE(cudaSetDeviceFlags, (unsigned flags), set_flags(rt_current_number(), flags))
RT_DEFINE(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
          initialize(device, device_flags, flags))
RT_DEFINE(cudaGetDeviceFlags, (unsigned *flags), get_flags(flags))
RT_DEFINE(cudaDeviceSetCacheConfig, (enum cudaFuncCache config), set_cache_config(config))
RT_DEFINE(cudaDeviceGetCacheConfig, (enum cudaFuncCache * config), get_cache_config(config))
RT_DEFINE(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig config), set_bank_size(config))
RT_DEFINE(cudaDeviceGetSharedMemConfig, (enum cudaSharedMemConfig * config), get_bank_size(config))

/* cudaLimit and gpx_reserve have the same numbers. A backend that sets nothing aside takes what a
 * kernel needs when it needs it, so there a limit is only remembered. So are the hints about the L2
 * cache, everywhere. */

static bool is_reserve(enum cudaLimit limit) { return (unsigned)limit <= cudaLimitMallocHeapSize; }

static cudaError_t device_for_limit(enum cudaLimit limit, rt_device **device) {
  if (!is_reserve(limit) && limit != cudaLimitMaxL2FetchGranularity &&
      limit != cudaLimitPersistingL2CacheSize)
    return rt_fail(cudaErrorInvalidValue, "%d is not a limit that gpuplex has", (int)limit);
  return rt_current_device(device);
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value) {
  rt_device *device;
  RT_TRY(device_for_limit(limit, &device));
  gpx_status status = is_reserve(limit)
                          ? gpx_device_set_reserve(device->core, (gpx_reserve)limit, value)
                          : GPX_ERROR_UNSUPPORTED;
  if (status != GPX_ERROR_UNSUPPORTED) return rt_check(device, status);
  device->limits[limit] = value;
  return cudaSuccess;
}

static cudaError_t get_limit(size_t *value, enum cudaLimit limit) {
  static const size_t defaults[RT_LIMITS] = {1 << 10, 1 << 20,
                                             8 << 20, [cudaLimitMaxL2FetchGranularity] = 64};
  RT_REQUIRE(value);
  rt_device *device;
  RT_TRY(device_for_limit(limit, &device));
  *value = device->limits[limit];
  if (*value) return cudaSuccess;
  gpx_status status = is_reserve(limit)
                          ? gpx_device_get_reserve(device->core, (gpx_reserve)limit, value)
                          : GPX_ERROR_UNSUPPORTED;
  if (status != GPX_ERROR_UNSUPPORTED) return rt_check(device, status);
  *value = defaults[limit];
  return cudaSuccess;
}

RT_DEFINE(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value), set_limit(limit, value))
RT_DEFINE(cudaDeviceGetLimit, (size_t * value, enum cudaLimit limit), get_limit(value, limit))
RT_DEFINE(cudaCtxResetPersistingL2Cache, (void), rt_current_device(&(rt_device *){NULL}))

static cudaError_t can_access_peer(int *can, int number, int peer_number) {
  RT_REQUIRE(can);
  rt_device *device, *peer;
  bool reachable;
  RT_TRY(rt_device_numbered(number, &device));
  RT_TRY(rt_device_numbered(peer_number, &peer));
  RT_TRY(rt_check(device, gpx_device_can_reach(device->core, peer->core, &reachable)));
  *can = reachable;
  return cudaSuccess;
}

/* All links rank alike, and none is promised to carry atomic operations. */
static cudaError_t describe_link(int *value, enum cudaDeviceP2PAttr attribute, int number,
                                 int peer_number) {
  RT_REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank &&
             attribute <= cudaDevP2PAttrNativeAtomicSupported);
  if (number == peer_number) return rt_fail(cudaErrorInvalidDevice, "a device is not its own peer");
  RT_TRY(can_access_peer(value, number, peer_number));
  if (attribute != cudaDevP2PAttrAccessSupported) *value = 0;
  return cudaSuccess;
}

static cudaError_t enable_peer(int number, unsigned flags) {
  RT_REQUIRE(flags == 0);
  rt_device *device, *peer;
  RT_TRY(rt_current_device(&device));
  RT_TRY(rt_device_numbered(number, &peer));
  gpx_status status = gpx_device_reach(device->core, peer->core);
  if (status == GPX_ERROR_UNSUPPORTED) return cudaErrorPeerAccessUnsupported;
  RT_TRY(rt_check(device, status));
  if (atomic_fetch_or(&device->peers, (uint64_t)1 << number) >> number & 1)
    return rt_fail(cudaErrorPeerAccessAlreadyEnabled, "device %d is a peer already", number);
  return cudaSuccess;
}

/* The memory stays mapped, which no correct program can notice. */
static cudaError_t disable_peer(int number) {
  rt_device *device, *peer;
  RT_TRY(rt_current_device(&device));
  RT_TRY(rt_device_numbered(number, &peer));
  RT_TRY(rt_streams_sync(device));
  if (atomic_fetch_and(&device->peers, ~((uint64_t)1 << number)) >> number & 1) return cudaSuccess;
  return rt_fail(cudaErrorPeerAccessNotEnabled, "device %d was not made a peer", number);
}

RT_DEFINE(cudaDeviceCanAccessPeer, (int *can, int device, int peer),
          can_access_peer(can, device, peer))
RT_DEFINE(cudaDeviceGetP2PAttribute,
          (int *value, enum cudaDeviceP2PAttr attribute, int device, int peer),
          describe_link(value, attribute, device, peer))
RT_DEFINE(cudaDeviceEnablePeerAccess, (int peer, unsigned flags), enable_peer(peer, flags))
RT_DEFINE(cudaDeviceDisablePeerAccess, (int peer), disable_peer(peer))

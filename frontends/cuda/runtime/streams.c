/* The life of streams, and the handles that name them. */
#include "frontends/cuda/runtime/streams.h"

#include <stdlib.h>

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/stream_order.h"

static rt_handles handles = RT_HANDLES(rt_stream);

static void release(rt_stream *stream) {
  gpx_event_release(stream->legacy_end);
  gpx_event_release(stream->end);
  gpx_stream_release(stream->core);
  free(stream->tails.items);
  rt_handle_destroy(&handles, stream);
}

/* For CUDA, lower numbers are more urgent. The caller holds the device's lock. */
static cudaError_t create_locked(rt_device *device, rt_stream_kind kind, int priority,
                                 rt_stream **created) {
  static _Atomic uint64_t ids;
  rt_stream *stream = rt_handle_create(&handles);
  if (!stream) return rt_no_memory();
  stream->id = ++ids;
  stream->device = device;
  stream->kind = kind;
  stream->priority = GPXI_MIN(0, GPXI_MAX(priority, -(int)device->info->highest_priority));
  gpx_stream_options options = {sizeof options, -stream->priority};
  gpx_status status = gpx_stream_create_with(device->core, &options, &stream->core);
  if (status == GPX_OK) status = gpx_event_create(device->core, 0, &stream->end);
  if (status == GPX_OK && kind == RT_BLOCKING)
    status = gpx_event_create(device->core, 0, &stream->legacy_end);
  if (status != GPX_OK) {
    release(stream);
    return rt_device_fail(device, status);
  }
  if (kind != RT_LEGACY) {
    stream->link = &device->streams;
    stream->next = device->streams;
    if (stream->next) stream->next->link = &stream->next;
    device->streams = stream;
  }
  *created = stream;
  return cudaSuccess;
}

cudaError_t rt_legacy_stream(rt_device *device, rt_stream **stream) {
  *stream = atomic_load_explicit(&device->legacy, memory_order_acquire);
  if (*stream) return cudaSuccess;
  pthread_mutex_lock(&device->lock);
  *stream = device->legacy;
  cudaError_t error = *stream ? cudaSuccess : create_locked(device, RT_LEGACY, 0, stream);
  device->legacy = *stream;
  pthread_mutex_unlock(&device->lock);
  return error;
}

static cudaError_t create(rt_device *device, rt_stream_kind kind, int priority,
                          rt_stream **stream) {
  rt_stream *legacy;
  RT_TRY(rt_legacy_stream(device, &legacy));
  pthread_mutex_lock(&device->lock);
  cudaError_t error = create_locked(device, kind, priority, stream);
  pthread_mutex_unlock(&device->lock);
  return error;
}

/* Its unfinished work is still waited for, through a stream that stays. */
static void destroy(rt_stream *stream) {
  rt_device *device = stream->device;
  if (rt_is_shut()) return;
  rt_capture_forget_stream(stream);
  pthread_mutex_lock(&device->lock);
  bool is_busy = stream->work > stream->synced, is_blocking = stream->kind == RT_BLOCKING;
  if (is_busy && !is_blocking && !device->retired)
    create_locked(device, RT_NON_BLOCKING, 0, &device->retired);
  rt_stream *heir = is_blocking ? device->legacy : device->retired;
  if (is_busy && heir && rt_stream_follow(heir, stream, stream->end) == GPX_OK) {
    is_busy = false;
    if (!is_blocking) heir->work++;
  }
  *stream->link = stream->next;
  if (stream->next) stream->next->link = stream->link;
  pthread_mutex_unlock(&device->lock);
  if (is_busy) rt_check(device, gpx_stream_sync(stream->core));
  release(stream);
}

static void destroy_if_on(void *stream, void *device) {
  if (((rt_stream *)stream)->device == device) destroy(stream);
}

void rt_streams_destroy_all(rt_device *device) { rt_handles_each(&handles, destroy_if_on, device); }

/* Each thread's own default streams, by device. They go when the thread does. */
static _Thread_local rt_stream **own_streams;
static pthread_key_t own_streams_key;

static void destroy_own_streams(void *streams) {
  for (size_t i = 0; i < RT_MAX_DEVICES; i++)
    if (((rt_stream **)streams)[i]) destroy(((rt_stream **)streams)[i]);
  free(streams);
  own_streams = NULL;
}

static void create_key(void) { pthread_key_create(&own_streams_key, destroy_own_streams); }

static cudaError_t per_thread_stream(rt_device *device, rt_stream **stream) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (GPXI_UNLIKELY(!own_streams)) {
    pthread_once(&once, create_key);
    own_streams = calloc(RT_MAX_DEVICES, sizeof(rt_stream *));
    if (!own_streams) return rt_no_memory();
    pthread_setspecific(own_streams_key, own_streams);
  }
  rt_stream **own = &own_streams[device->number];
  if (GPXI_UNLIKELY(!*own)) RT_TRY(create(device, RT_BLOCKING, 0, own));
  *stream = *own;
  return cudaSuccess;
}

static cudaError_t check_live(cudaStream_t handle) {
  if (rt_handle_is_live(&handles, handle)) return cudaSuccess;
  return rt_fail(cudaErrorInvalidResourceHandle,
                 "%p is not a stream that this runtime has created, or it was destroyed",
                 (void *)handle);
}

cudaError_t rt_stream_of(cudaStream_t handle, rt_stream **stream) {
  if ((uintptr_t)handle > (uintptr_t)cudaStreamPerThread) {
    RT_TRY(check_live(handle));
    *stream = handle;
    return rt_device_health(handle->device);
  }
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  return handle == cudaStreamPerThread ? per_thread_stream(device, stream)
                                       : rt_legacy_stream(device, stream);
}

static cudaError_t create_for_program(cudaStream_t *handle, unsigned flags, int priority) {
  RT_REQUIRE(handle && flags <= cudaStreamNonBlocking);
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  RT_TRY(create(device, flags ? RT_NON_BLOCKING : RT_BLOCKING, priority, handle));
  rt_handle_publish(&handles, *handle);
  return cudaSuccess;
}

static cudaError_t destroy_for_program(cudaStream_t handle) {
  RT_TRY(check_live(handle));
  const rt_device *device = handle->device;
  destroy(handle);
  return rt_device_health(device);
}

static cudaError_t describe(cudaStream_t handle, unsigned *flags, int *priority, int *device) {
  RT_REQUIRE(flags || priority || device);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  if (flags) *flags = stream->kind == RT_NON_BLOCKING ? cudaStreamNonBlocking : cudaStreamDefault;
  if (priority) *priority = stream->priority;
  if (device) *device = stream->device->number;
  return cudaSuccess;
}

static cudaError_t get_id(cudaStream_t handle, unsigned long long *id) {
  RT_REQUIRE(id);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  *id = stream->id;
  return cudaSuccess;
}

/* The one attribute is a hint about the L2 cache, which has no effect. */
static cudaError_t set_attribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *value) {
  RT_REQUIRE(value && attribute == cudaStreamAttributeAccessPolicyWindow);
  return rt_stream_of(handle, &(rt_stream *){NULL});
}

RT_DEFINE(cudaStreamCreate, (cudaStream_t * stream), create_for_program(stream, 0, 0))
RT_DEFINE(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags),
          create_for_program(stream, flags, 0))
RT_DEFINE(cudaStreamCreateWithPriority, (cudaStream_t * stream, unsigned flags, int priority),
          create_for_program(stream, flags, priority))
RT_DEFINE_RELEASE(cudaStreamDestroy, (cudaStream_t stream), destroy_for_program(stream))
RT_DEFINE_ON_STREAM(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags),
                    describe(STREAM(stream), flags, NULL, NULL))
RT_DEFINE_ON_STREAM(cudaStreamGetPriority, (cudaStream_t stream, int *priority),
                    describe(STREAM(stream), NULL, priority, NULL))
RT_DEFINE_ON_STREAM(cudaStreamGetDevice, (cudaStream_t stream, int *device),
                    describe(STREAM(stream), NULL, NULL, device))
RT_DEFINE_ON_STREAM(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id),
                    get_id(STREAM(stream), id))
RT_DEFINE_ON_STREAM(cudaStreamSetAttribute,
                    (cudaStream_t stream, cudaStreamAttrID attribute,
                     const cudaStreamAttrValue *value),
                    set_attribute(STREAM(stream), attribute, value))

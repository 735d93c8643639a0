/* Stream-ordered memory, from the core's pool. A pool's handle is the address of its device. */
#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/memory.h"
#include "frontends/cuda/runtime/stream_order.h"

static void leave_graph(const void *payload) { rt_allocation_leave_graph(*(void *const *)payload); }

/* A graph's memory has one address for all its launches, so it is allocated now. */
static cudaError_t allocate_in_graph(rt_stream *stream, size_t bytes, void **pointer) {
  RT_TRY(rt_allocate(stream, RT_OF_GRAPH, bytes, 0, pointer));
  const rt_work work = {cudaGraphNodeTypeMemAlloc, NULL, pointer, sizeof *pointer,
                        .release = leave_graph};
  rt_kept_work *kept;
  cudaError_t error = rt_work_keep(&work, 0, &kept);
  if (error) leave_graph(pointer);
  else error = rt_capture_add(stream, kept);
  rt_allocation taken;
  if (error && rt_allocation_take(*pointer, RT_OF_GRAPH, &taken)) rt_allocation_dispose(&taken);
  if (error) *pointer = NULL;
  return error;
}

static cudaError_t allocate(void **pointer, size_t bytes, cudaStream_t handle) {
  RT_REQUIRE(pointer);
  *pointer = NULL;
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  if (!bytes) return cudaSuccess;
  if (stream->capture) return allocate_in_graph(stream, bytes, pointer);
  RT_TRY(rt_stream_begin(stream));
  RT_TRY(rt_allocate(stream, RT_POOLED, bytes, 0, pointer));
  return rt_stream_end(stream, GPX_OK);
}

static cudaError_t free_in_graph(rt_stream *stream, void *pointer) {
  rt_allocation taken;
  if (!rt_allocation_at(pointer).in_graph || !rt_allocation_take(pointer, RT_OF_GRAPH, &taken))
    return rt_fail(cudaErrorInvalidValue, "a capture can free only what a live graph allocates");
  return rt_submit(stream, &(rt_work){.type = cudaGraphNodeTypeMemFree});
}

static cudaError_t release(void *pointer, cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  if (!pointer) return cudaSuccess;
  if (stream->capture) return free_in_graph(stream, pointer);
  RT_TRY(rt_stream_begin(stream));
  rt_allocation taken;
  if (!rt_allocation_take(pointer, RT_FREED_BY_CUDA_FREE, &taken))
    return rt_fail(cudaErrorInvalidValue, "%p is not the start of live device memory", pointer);
  if (taken.in_graph) return cudaSuccess;
  if (taken.device == stream->device) return rt_stream_end(stream, gpx_free(stream->core, pointer));
  cudaError_t waited = rt_stream_sync(stream), disposed = rt_allocation_dispose(&taken);
  return waited ? waited : disposed;
}

static cudaError_t get_pool(cudaMemPool_t *pool, int number) {
  RT_REQUIRE(pool);
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  *pool = (cudaMemPool_t)device;
  return cudaSuccess;
}

static cudaError_t device_of(cudaMemPool_t pool, rt_device **device) {
  for (int number = 0; pool && number < RT_MAX_DEVICES; number++)
    if ((*device = rt_device_if_open(number)) == (rt_device *)pool)
      return rt_device_health(*device);
  return rt_fail(cudaErrorInvalidValue, "%p is not a memory pool", (void *)pool);
}

static cudaError_t allocate_from(void **pointer, size_t bytes, cudaMemPool_t pool,
                                 cudaStream_t handle) {
  rt_device *device;
  rt_stream *stream;
  RT_TRY(device_of(pool, &device));
  RT_TRY(rt_stream_of(handle, &stream));
  if (stream->device == device) return allocate(pointer, bytes, handle);
  return rt_fail(cudaErrorNotSupported, "the pool and the stream must be of one device");
}

/* The pool keeps what is freed until it is trimmed or memory runs out, whatever the threshold. */
static cudaError_t set_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                 const uint64_t *value) {
  RT_REQUIRE(value && attribute == cudaMemPoolAttrReleaseThreshold);
  rt_device *device;
  RT_TRY(device_of(pool, &device));
  device->release_threshold = *value;
  return cudaSuccess;
}

static cudaError_t get_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                 uint64_t *value) {
  RT_REQUIRE(value);
  rt_device *device;
  RT_TRY(device_of(pool, &device));
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  RT_TRY(rt_check(device, gpx_memory_get_usage(device->core, &usage)));
  switch (attribute) {
  case cudaMemPoolAttrReleaseThreshold: *value = device->release_threshold; return cudaSuccess;
  case cudaMemPoolAttrReservedMemCurrent: *value = usage.pool_reserved_bytes; return cudaSuccess;
  case cudaMemPoolAttrUsedMemCurrent: *value = usage.pool_used_bytes; return cudaSuccess;
  }
  return rt_fail(cudaErrorInvalidValue, "%d is not an attribute of pools", (int)attribute);
}

static cudaError_t trim(cudaMemPool_t pool, size_t keep_bytes) {
  rt_device *device;
  RT_TRY(device_of(pool, &device));
  return rt_check(device, gpx_memory_trim(device->core, keep_bytes));
}

RT_DEFINE_ON_STREAM(cudaMallocAsync, (void **pointer, size_t bytes, cudaStream_t stream),
                    allocate(pointer, bytes, STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaMallocFromPoolAsync,
                    (void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
                    allocate_from(pointer, bytes, pool, STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaFreeAsync, (void *pointer, cudaStream_t stream),
                    release(pointer, STREAM(stream)))
RT_DEFINE(cudaDeviceGetDefaultMemPool, (cudaMemPool_t * pool, int device), get_pool(pool, device))
RT_DEFINE(cudaDeviceGetMemPool, (cudaMemPool_t * pool, int device), get_pool(pool, device))
RT_DEFINE(cudaMemPoolSetAttribute,
          (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value),
          set_attribute(pool, attribute, value))
RT_DEFINE(cudaMemPoolGetAttribute,
          (cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value),
          get_attribute(pool, attribute, value))
RT_DEFINE(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t keep_bytes), trim(pool, keep_bytes))

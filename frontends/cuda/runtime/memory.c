/* Memory that is allocated and freed at once, and what can be asked about an address. */
#include "frontends/cuda/runtime/memory.h"

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/stream_order.h"

enum { PITCH_BYTES = 512 };

cudaError_t rt_allocate(rt_stream *stream, rt_memory_kind kind, size_t bytes, unsigned flags,
                        void **pointer) {
  gpx_memory_kind core_kind = kind == RT_POOLED    ? GPX_MEMORY_POOLED
                              : kind == RT_MANAGED ? GPX_MEMORY_MANAGED
                              : kind == RT_PINNED  ? GPX_MEMORY_PINNED
                                                   : GPX_MEMORY_PLAIN;
  RT_TRY(rt_check(stream->device, gpx_alloc_kind(stream->core, core_kind, bytes, pointer)));
  if (!*pointer) return cudaSuccess;
  cudaError_t error = rt_allocation_add((rt_allocation){
      *pointer, bytes, kind, stream->device, *pointer, flags, kind == RT_OF_GRAPH, false});
  if (error) {
    gpx_free(stream->core, *pointer);
    *pointer = NULL;
  }
  return error;
}

static cudaError_t allocate(void **pointer, rt_memory_kind kind, size_t bytes, unsigned flags) {
  RT_REQUIRE(pointer);
  *pointer = NULL;
  rt_stream *stream;
  RT_TRY(rt_stream_of(cudaStreamLegacy, &stream));
  RT_TRY(rt_capture_allow_unsafe_call());
  return rt_allocate(stream, kind, bytes, flags, pointer);
}

static cudaError_t allocate_rows(void **pointer, size_t *pitch, struct cudaExtent extent) {
  RT_REQUIRE(pitch);
  size_t bytes;
  *pitch = gpxi_round_up(extent.width, PITCH_BYTES);
  if (*pitch < extent.width || __builtin_mul_overflow(*pitch, extent.height, &bytes) ||
      __builtin_mul_overflow(bytes, extent.depth, &bytes))
    bytes = SIZE_MAX;
  return allocate(pointer, RT_PLAIN, bytes, 0);
}

static cudaError_t allocate_3d(struct cudaPitchedPtr *pitched, struct cudaExtent extent) {
  RT_REQUIRE(pitched);
  pitched->xsize = extent.width;
  pitched->ysize = extent.height;
  return allocate_rows(&pitched->ptr, &pitched->pitch, extent);
}

/* All pinned memory is portable and mapped, and none is write-combined. */
static cudaError_t allocate_pinned(void **pointer, size_t bytes, unsigned flags) {
  RT_REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
  return allocate(pointer, RT_PINNED, bytes, flags | cudaHostAllocMapped);
}

static cudaError_t allocate_managed(void **pointer, size_t bytes, unsigned flags) {
  RT_REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return allocate(pointer, RT_MANAGED, bytes, flags);
}

/* Even cudaFree(NULL) opens the device, and programs call it for that. */
static cudaError_t release(void *pointer, unsigned kinds, cudaError_t if_unknown) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(cudaStreamLegacy, &stream));
  RT_TRY(rt_capture_allow_unsafe_call());
  if (!pointer) return cudaSuccess;
  rt_allocation taken;
  if (rt_allocation_take(pointer, kinds, &taken)) return rt_allocation_dispose(&taken);
  return rt_fail(if_unknown, "%p is not the start of live memory of the kind that this call takes",
                 pointer);
}

RT_DEFINE(cudaMalloc, (void **pointer, size_t bytes), allocate(pointer, RT_PLAIN, bytes, 0))
RT_DEFINE(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height),
          allocate_rows(pointer, pitch, make_cudaExtent(width, height, 1)))
RT_DEFINE(cudaMalloc3D, (struct cudaPitchedPtr * pointer, struct cudaExtent extent),
          allocate_3d(pointer, extent))
RT_DEFINE(cudaMallocHost, (void **pointer, size_t bytes), allocate_pinned(pointer, bytes, 0))
RT_DEFINE(cudaHostAlloc, (void **pointer, size_t bytes, unsigned flags),
          allocate_pinned(pointer, bytes, flags))
RT_DEFINE(cudaMallocManaged, (void **pointer, size_t bytes, unsigned flags),
          allocate_managed(pointer, bytes, flags))
RT_DEFINE_RELEASE(cudaFree, (void *pointer),
                  release(pointer, RT_FREED_BY_CUDA_FREE, cudaErrorInvalidValue))
RT_DEFINE_RELEASE(cudaFreeHost, (void *pointer), release(pointer, RT_PINNED, cudaErrorInvalidValue))

static cudaError_t register_range(void *pointer, size_t bytes, unsigned flags) {
  const unsigned known =
      cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
  RT_REQUIRE(pointer && bytes && !(flags & ~known));
  rt_stream *stream;
  RT_TRY(rt_stream_of(cudaStreamLegacy, &stream));
  RT_TRY(rt_capture_allow_unsafe_call());
  if (rt_allocation_at(pointer).kind & ~(unsigned)RT_REGISTERED)
    return rt_fail(cudaErrorInvalidValue, "%p is not ordinary host memory", pointer);
  rt_device *device = stream->device;
  void *reachable;
  gpx_status status = gpx_memory_register(device->core, pointer, bytes, &reachable);
  if (status == GPX_ERROR_ALREADY_EXISTS) return cudaErrorHostMemoryAlreadyRegistered;
  RT_TRY(rt_check(device, status));
  cudaError_t error = rt_allocation_add((rt_allocation){
      pointer, bytes, RT_REGISTERED, device, reachable, .flags = flags | cudaHostRegisterMapped});
  if (error) gpx_memory_unregister(device->core, pointer);
  return error;
}

static cudaError_t unregister_range(void *pointer) {
  RT_REQUIRE(pointer);
  bool is_known = rt_allocation_at(pointer).kind;
  return release(pointer, RT_REGISTERED,
                 is_known ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered);
}

static cudaError_t get_attributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  RT_REQUIRE(attributes);
  RT_TRY(rt_device_count(&(int){0}));
  rt_allocation holder = rt_allocation_at(pointer);
  *attributes = (struct cudaPointerAttributes){.device = cudaInvalidDeviceId,
                                               .isManaged = holder.kind == RT_MANAGED,
                                               .allocationFlags = holder.flags};
  if (!(holder.kind & RT_ON_DEVICE)) attributes->hostPointer = (void *)pointer;
  if (!holder.kind) return cudaSuccess;
  attributes->type = holder.kind & RT_ON_DEVICE     ? cudaMemoryTypeDevice
                     : holder.kind & RT_PAGE_LOCKED ? cudaMemoryTypeHost
                                                    : cudaMemoryTypeManaged;
  attributes->device = holder.device->number;
  attributes->devicePointer = holder.reachable + ((const char *)pointer - holder.start);
  return cudaSuccess;
}

static cudaError_t describe_page_locked(void *pointer, void **address, unsigned *flags) {
  RT_REQUIRE(address || flags);
  struct cudaPointerAttributes attributes;
  RT_TRY(get_attributes(&attributes, pointer));
  if (attributes.type != cudaMemoryTypeHost)
    return rt_fail(cudaErrorInvalidValue, "%p is neither pinned nor registered", pointer);
  if (address) *address = attributes.devicePointer;
  if (flags) *flags = attributes.allocationFlags;
  return cudaSuccess;
}

static cudaError_t get_device_pointer(void **address, void *pointer, unsigned flags) {
  RT_REQUIRE(flags == 0);
  return describe_page_locked(pointer, address, NULL);
}

static cudaError_t get_range(void **start, size_t *bytes, const void *pointer) {
  rt_allocation holder = rt_allocation_at(pointer);
  if (!holder.kind) return rt_fail(cudaErrorSymbolNotFound, "%p is in no allocation", pointer);
  if (start) *start = holder.start;
  if (bytes) *bytes = holder.bytes;
  return cudaSuccess;
}

static cudaError_t get_info(size_t *free_bytes, size_t *total_bytes) {
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  RT_TRY(rt_check(device, gpx_memory_get_usage(device->core, &usage)));
  if (free_bytes) *free_bytes = usage.free_bytes;
  if (total_bytes) *total_bytes = usage.total_bytes;
  return cudaSuccess;
}

RT_DEFINE(cudaHostRegister, (void *pointer, size_t bytes, unsigned flags),
          register_range(pointer, bytes, flags))
RT_DEFINE_RELEASE(cudaHostUnregister, (void *pointer), unregister_range(pointer))
RT_DEFINE(cudaHostGetDevicePointer, (void **address, void *pointer, unsigned flags),
          get_device_pointer(address, pointer, flags))
RT_DEFINE(cudaHostGetFlags, (unsigned *flags, void *pointer),
          describe_page_locked(pointer, NULL, flags))
RT_DEFINE(cudaPointerGetAttributes,
          (struct cudaPointerAttributes * attributes, const void *pointer),
          get_attributes(attributes, pointer))
RT_DEFINE(hipMemGetAddressRange, (hipDeviceptr_t * start, size_t *bytes, hipDeviceptr_t pointer),
          get_range(start, bytes, pointer))
RT_DEFINE(cudaMemGetInfo, (size_t * free_bytes, size_t *total_bytes),
          get_info(free_bytes, total_bytes))

/* An address that the runtime does not know may be a __managed__ variable. */
static cudaError_t check_managed(const void *pointer, size_t bytes) {
  rt_memory_kind kind;
  RT_TRY(rt_check_range(pointer, bytes, &kind));
  if (!(kind & ~(unsigned)(RT_MANAGED | RT_VARIABLE))) return cudaSuccess;
  return rt_fail(cudaErrorInvalidValue, "%p is not managed memory", pointer);
}

/* cudaMemoryAdvise and gpx_advice have the same numbers. A hint is left out of a capture. */
static cudaError_t advise(const void *pointer, size_t bytes, gpx_advice advice, int number,
                          cudaStream_t handle) {
  RT_REQUIRE(bytes);
  rt_stream *stream;
  rt_device *place = NULL;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(check_managed(pointer, bytes));
  bool has_place = advice == GPX_ADVICE_MOVE || advice == GPX_ADVICE_HOME ||
                   advice == GPX_ADVICE_USED_BY || advice == GPX_ADVICE_NOT_USED_BY;
  if (has_place && number != cudaCpuDeviceId) RT_TRY(rt_device_numbered(number, &place));
  if (stream->capture) return cudaSuccess;
  if (advice == GPX_ADVICE_MOVE) RT_TRY(rt_stream_begin(stream));
  gpx_status status =
      gpx_memory_advise(stream->core, pointer, bytes, advice, place ? place->core : NULL);
  return advice == GPX_ADVICE_MOVE ? rt_stream_end(stream, status)
                                   : rt_check(stream->device, status);
}

static cudaError_t advise_for_good(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                                   int number) {
  RT_REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  return advise(pointer, bytes, (gpx_advice)advice, number, cudaStreamLegacy);
}

/* Managed memory is always open to every stream. Attaching it elsewhere matters only on devices on
 * which the host cannot use it while kernels run, so those refuse. */
static cudaError_t attach(cudaStream_t handle, void *pointer, size_t bytes, unsigned flags) {
  RT_REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
             flags == cudaMemAttachSingle);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(check_managed(pointer, bytes));
  RT_REQUIRE(flags != cudaMemAttachSingle || stream->kind != RT_LEGACY);
  if (flags == cudaMemAttachGlobal || stream->device->info->capabilities & GPX_CAN_SHARE_MANAGED)
    return cudaSuccess;
  return rt_fail(cudaErrorNotSupported,
                 "%s cannot share managed memory with the host while it runs",
                 stream->device->info->name);
}

RT_DEFINE(cudaMemAdvise,
          (const void *pointer, size_t bytes, enum cudaMemoryAdvise advice, int device),
          advise_for_good(pointer, bytes, advice, device))
RT_DEFINE_ON_STREAM(cudaMemPrefetchAsync,
                    (const void *pointer, size_t bytes, int device, cudaStream_t stream),
                    advise(pointer, bytes, GPX_ADVICE_MOVE, device, STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaStreamAttachMemAsync,
                    (cudaStream_t stream, void *pointer, size_t bytes, unsigned flags),
                    attach(STREAM(stream), pointer, bytes, flags))

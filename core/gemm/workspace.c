#include "core/gemm/workspace.h"

#include <stdlib.h>

#include "core/gemm/gemm.h"

/* A stream keeps up to this much: the most that any library asks for, 128 MiB, and room for packed
 * operands. A larger workspace comes from the pool for each call, which by then takes far longer.
 */
enum { MOST_KEPT_BYTES = 192 << 20 };

typedef struct gpxi_stream_workspace {
  gpxi_attachment attachment;
  pthread_mutex_t lock; /* keeps one call's kernels together when threads share the stream */
  void *memory;
  size_t bytes;
  uint64_t series; /* see gpxi_gemm_order_captures(); otherwise 0 */
} stream_workspace;

static gpx_memory_kind memory_kind(const gpx_device *device) {
  return device->info.capabilities & GPX_CAN_POOL_MEMORY ? GPX_MEMORY_POOLED : GPX_MEMORY_PLAIN;
}

/* Workspaces bypass gpx_alloc(): only their own stream ever uses them, so they need none of its
 * bookkeeping, whose events would be out of place in a capture. */
static gpx_status free_memory(gpx_stream *stream, void *memory) {
  gpx_device *device = stream->device;
  gpx_memory_kind kind = memory_kind(device);
  if (!memory) return GPX_OK;
  /* After a fault nothing runs any more, so the memory can go all the same. */
  if (kind != GPX_MEMORY_POOLED) device->vtable->stream_sync(device->handle, stream->native);
  return device->vtable->memory_free(device->handle, stream->native, kind, memory);
}

static gpx_status zero_counters(gpx_stream *stream, void *memory) {
  const uint32_t zero = 0;
  return gpx_fill(stream, memory, &zero, sizeof zero, GEMM_COUNTER_BYTES / sizeof zero);
}

static gpx_status allocate(gpx_stream *stream, size_t bytes, bool has_counters, void **result) {
  gpx_device *device = stream->device;
  void *memory = NULL;
  GPXI_TRY(device->vtable->memory_alloc(device->handle, stream->native, memory_kind(device), bytes,
                                        &memory));
  gpx_status status = has_counters ? zero_counters(stream, memory) : GPX_OK;
  if (status == GPX_OK) *result = memory;
  else free_memory(stream, memory);
  return status;
}

static void release_workspace(gpxi_attachment *attachment, gpx_stream *stream) {
  stream_workspace *kept = (stream_workspace *)attachment;
  /* A graph cannot free memory from before its capture, and no other stream can be ordered after
   * that memory's last use: if a wrapped stream is being captured now, the memory has to stay. */
  if (kept->memory && !gpxi_stream_is_capturing(stream)) free_memory(stream, kept->memory);
  pthread_mutex_destroy(&kept->lock);
  free(kept);
}

static stream_workspace *workspace_of(gpx_stream *stream) {
  gpxi_attachment *first = atomic_load(&stream->slots[GPXI_SLOT_GEMM]);
  if (first) return (stream_workspace *)first;
  stream_workspace *kept = calloc(1, sizeof *kept);
  if (!kept) return NULL;
  kept->attachment.release = release_workspace;
  pthread_mutex_init(&kept->lock, NULL);
  if (atomic_compare_exchange_strong(&stream->slots[GPXI_SLOT_GEMM], &first, &kept->attachment))
    return kept;
  release_workspace(&kept->attachment, stream);
  return (stream_workspace *)first;
}

gpx_status gpxi_gemm_order_captures(gpx_stream *stream) {
  static _Atomic uint64_t last_series;
  stream_workspace *kept = workspace_of(stream);
  if (!kept) return gpxi_no_memory();
  if (!kept->series) kept->series = ++last_series;
  return GPX_OK;
}

static gpx_status grow(gpx_stream *stream, stream_workspace *kept, size_t bytes) {
  void *old = kept->memory;
  kept->memory = NULL;
  kept->bytes = 0;
  GPXI_TRY(free_memory(stream, old));
  bytes = gpxi_round_up(bytes, 1 << 20);
  GPXI_TRY(allocate(stream, bytes, true, &kept->memory));
  kept->bytes = bytes;
  return GPX_OK;
}

/* A native handle that is a small number, as cudaStreamPerThread is, names no one stream. */
static bool may_differ_by_thread(const gpx_stream *stream) {
  return stream->native && (uintptr_t)stream->native < 16;
}

/* A graph outlives its stream and may run beside it, so it must own its workspace. */
static gpx_status take_for_graph(const gpxi_gemm_context *context, gpx_stream *stream, size_t bytes,
                                 bool has_counters, gpxi_workspace *workspace) {
  gpx_device *device = stream->device;
  if (context->blas.capture_workspace) {
    const stream_workspace *kept = (stream_workspace *)stream->slots[GPXI_SLOT_GEMM];
    GPXI_TRY(context->blas.capture_workspace(device->handle, stream->native,
                                             kept ? kept->series : 0, bytes, &workspace->memory));
    return has_counters ? zero_counters(stream, workspace->memory) : GPX_OK;
  }
  if (memory_kind(device) != GPX_MEMORY_POOLED)
    return gpx_fail(GPX_ERROR_UNSUPPORTED,
                    "this GEMM needs a workspace, which a graph cannot own on a device without "
                    "memory pools: queue it outside the capture");
  workspace->temporary = true;
  return allocate(stream, bytes, has_counters, &workspace->memory);
}

gpx_status gpxi_workspace_take(const gpxi_gemm_context *context, gpx_stream *stream, bool capturing,
                               size_t bytes, bool has_counters, gpxi_workspace *workspace) {
  *workspace = (gpxi_workspace){0};
  if (!bytes) return GPX_OK;
  if (capturing) return take_for_graph(context, stream, bytes, has_counters, workspace);
  workspace->temporary = bytes > MOST_KEPT_BYTES || may_differ_by_thread(stream);
  if (workspace->temporary) return allocate(stream, bytes, has_counters, &workspace->memory);
  stream_workspace *kept = workspace_of(stream);
  if (!kept) return gpxi_no_memory();
  pthread_mutex_lock(&kept->lock);
  gpx_status status = kept->bytes < bytes ? grow(stream, kept, bytes) : GPX_OK;
  if (status == GPX_OK) *workspace = (gpxi_workspace){.memory = kept->memory, .held = kept};
  else pthread_mutex_unlock(&kept->lock);
  return status;
}

gpx_status gpxi_workspace_return(gpx_stream *stream, const gpxi_workspace *workspace,
                                 gpx_status status) {
  if (workspace->held) pthread_mutex_unlock(&workspace->held->lock);
  gpx_status freed = workspace->temporary ? free_memory(stream, workspace->memory) : GPX_OK;
  return freed == GPX_OK ? status : freed;
}

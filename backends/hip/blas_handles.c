#include "backends/hip/blas_handles.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Starting hipBLASLt for a new handle spoils any capture, so where rocBLAS uses it, this many
 * handles are kept ready for graphs. */
enum { SPARE_HANDLES = 4 };

/* What a handle serves: a stream, or else a workspace. A workspace is used by one call at a time,
 * so the calls of its handle are in order whichever streams they run on. */
typedef struct owner {
  bool is_stream;
  const void *address;
} owner;

struct blas_handle {
  const gpx_backend_device *device;
  rb_handle native;
  blas_handle *next;

  /* Under `list_lock`. A released handle keeps its last owner, who may have it back at once. */
  owner owner;
  bool has_owner, released;
  size_t users;
  atomic_size_t pending; /* the releases that its stream has yet to reach */

  pthread_mutex_t lock; /* held from taking to returning; guards what follows */
  void *stream, *workspace;
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static blas_handle *handles;

/* Atomic additions would make a GEMM's bits differ from call to call. */
static gpx_status set_up(rb_handle native) {
  GPXI_TRY(ROCBLAS_CALL(set_atomics_mode, native, rb_atomics_not_allowed));
  /* This frees the workspace that it allocated for itself. */
  return ROCBLAS_CALL(set_workspace, native, NULL, 0);
}

static gpx_status add_handle(const gpx_backend_device *device) {
  blas_handle *handle = malloc(sizeof *handle);
  if (!handle) return gpxi_no_memory();
  *handle = (blas_handle){.device = device, .released = true, .lock = PTHREAD_MUTEX_INITIALIZER};
  gpx_status status = ROCBLAS_CALL(create_handle, &handle->native);
  if (status == GPX_OK) status = set_up(handle->native);
  if (status != GPX_OK) {
    free(handle);
    return status;
  }
  pthread_mutex_lock(&list_lock);
  handle->next = handles;
  handles = handle;
  pthread_mutex_unlock(&list_lock);
  return GPX_OK;
}

static bool is_free(const blas_handle *h) { return h->released && !h->users && !h->pending; }

static size_t count_handles(const gpx_backend_device *device, bool only_free) {
  size_t count = 0;
  pthread_mutex_lock(&list_lock);
  for (const blas_handle *h = handles; h; h = h->next)
    count += h->device == device && (!only_free || is_free(h));
  pthread_mutex_unlock(&list_lock);
  return count;
}

static gpx_status add_spares(const gpx_backend_device *device, size_t wanted) {
  for (size_t count = count_handles(device, true); count < wanted; count++)
    GPXI_TRY(add_handle(device));
  return GPX_OK;
}

gpx_status blas_handles_start(const gpx_backend_device *device) {
  if (count_handles(device, false)) return GPX_OK;
  return add_spares(device, 1 + (rocblas_uses_hipblaslt(device) ? SPARE_HANDLES : 0));
}

/* The owner's handle; with `may_adopt`, else a free one, which becomes the owner's. */
static blas_handle *claim(const gpx_backend_device *device, owner who, bool may_adopt) {
  blas_handle *own = NULL, *spare = NULL;
  pthread_mutex_lock(&list_lock);
  for (blas_handle *h = handles; h && !own; h = h->next) {
    if (h->device != device) continue;
    if (h->has_owner && h->owner.is_stream == who.is_stream && h->owner.address == who.address)
      own = h;
    else if (may_adopt && is_free(h)) spare = h;
  }
  blas_handle *found = own ? own : spare;
  if (found) {
    found->owner = who;
    found->has_owner = true;
    found->released = found->released && !may_adopt;
    found->users++;
  }
  pthread_mutex_unlock(&list_lock);
  return found;
}

static gpx_status set_stream(blas_handle *handle, void *stream) {
  if (handle->stream != stream) GPXI_TRY(ROCBLAS_CALL(set_stream, handle->native, stream));
  handle->stream = stream;
  return GPX_OK;
}

static gpx_status configure(blas_handle *handle, void *stream, void *workspace) {
  GPXI_TRY(set_stream(handle, stream));
  if (handle->workspace == workspace) return GPX_OK;
  GPXI_TRY(ROCBLAS_CALL(set_workspace, handle->native, workspace,
                        rocblas_workspace_bytes(handle->device)));
  handle->workspace = workspace;
  return GPX_OK;
}

static bool is_capturing(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  return stream && gpu.stream_is_capturing(stream, &status) == hipSuccess &&
         status != hipStreamCaptureStatusNone;
}

gpx_status blas_handle_take(const gpx_backend_device *device, void *stream, void *workspace,
                            blas_handle **result) {
  bool capturing = is_capturing(stream), has_buffer = rocblas_uses_hipblaslt(device);
  owner who = {true, stream};
  /* Without hipBLASLt a graph uses nothing of its handle, so one serves all captures. */
  if (capturing) who = (owner){false, has_buffer ? workspace : NULL};
  else if (stream == hipStreamPerThread) who = (owner){false, workspace};
  blas_handle *handle = *result = NULL;
  while (!(handle = claim(device, who, true))) {
    if (capturing && has_buffer)
      return gpx_fail(GPX_ERROR_PRECONDITION,
                      "rocBLAS needs another handle for this graph, and cannot make one during a "
                      "capture: run any GEMM on this device between captures");
    GPXI_TRY(add_handle(device));
  }
  gpx_status status = has_buffer && !capturing ? add_spares(device, SPARE_HANDLES) : GPX_OK;
  pthread_mutex_lock(&handle->lock);
  if (status == GPX_OK) status = configure(handle, stream, workspace);
  if (status == GPX_OK) *result = handle;
  else blas_handle_return(handle);
  return status;
}

rb_handle blas_handle_native(const blas_handle *handle) { return handle->native; }

static void finish_use(blas_handle *handle, bool releases) {
  pthread_mutex_lock(&list_lock);
  handle->users--;
  handle->released = handle->released || (releases && !handle->users);
  pthread_mutex_unlock(&list_lock);
  pthread_mutex_unlock(&handle->lock);
}

/* rocblas_set_stream() asks the runtime about the stream that a handle leaves, so no handle may
 * keep a stream whose end it will not hear of. */
void blas_handle_return(blas_handle *handle) {
  if (!handle) return;
  pthread_mutex_lock(&list_lock);
  bool is_streams = handle->owner.is_stream;
  pthread_mutex_unlock(&list_lock);
  if (!is_streams) set_stream(handle, NULL);
  finish_use(handle, false);
}

static void note_reached(void *handle) { ((blas_handle *)handle)->pending--; }

/* If the end of the stream's work cannot be marked, the handle stays with that stream's address. */
void blas_handles_forget(gpx_backend_device *device, void *stream) {
  blas_handle *handle = stream ? claim(device, (owner){true, stream}, false) : NULL;
  if (!handle) return;
  pthread_mutex_lock(&handle->lock);
  bool marked = false;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK && handle->stream && set_stream(handle, NULL) == GPX_OK &&
      !is_capturing(stream)) {
    handle->pending++;
    marked = gpu_queue_callback(stream, note_reached, handle) == GPX_OK;
    if (!marked) handle->pending--;
  }
  gpu_leave(&scope);
  finish_use(handle, marked);
}

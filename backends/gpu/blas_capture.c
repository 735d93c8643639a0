/* The workspaces of GEMMs that the application captures into graphs.
 *
 * A graph with nodes that allocate cannot be cloned, nested or instantiated twice. So a workspace
 * is ordinary memory, and the graph holds a "user object", by which the driver says when the graph
 * and all its copies are gone. The memory then waits for the next capture, or for a trim. */
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/gpu/blas.h"

/* These have the same values in CUDA and HIP. */
enum { NO_DESTRUCTOR_SYNC = 1, MOVE_REFERENCE = 1, SIZE_STEP = 1 << 20 };

static struct {
  gpu_result (*capture_info)(gpu_stream stream, gpu_capture_status *status,
                             unsigned long long *capture, void **graph, void *dependencies,
                             size_t *dependency_count);
  gpu_result (*create_object)(void **object, void *user, void (*destroy)(void *user),
                              unsigned references, unsigned flags);
  gpu_result (*retain_object)(void *graph, void *object, unsigned references, unsigned flags);
} api;

/* What one thread captures on one stream runs in order, so those calls share a workspace. */
typedef struct owner {
  unsigned long long capture;
  void *stream;
  pthread_t thread;
  uint64_t series;
} owner;

typedef struct workspace {
  const gpx_backend_device *device;
  gpu_address address;
  size_t bytes;
  owner owner;           /* the latest */
  atomic_size_t holders; /* the captures whose graphs may still use it */
  struct workspace *next;
} workspace;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static workspace *workspaces;

static gpx_status bind_api(void) {
  static bool bound;
  const library_symbol symbols[] = {{blas_capture.capture_info, &api.capture_info, false},
                                    {blas_capture.create_object, &api.create_object, true},
                                    {blas_capture.retain_object, &api.retain_object, true}};
  pthread_mutex_lock(&lock);
  gpx_status status =
      bound ? GPX_OK : library_bind(&gpu_driver_library, symbols, GPXI_COUNT(symbols));
  bound = status == GPX_OK;
  pthread_mutex_unlock(&lock);
  return status;
}

static bool same_capture(const owner *a, const owner *b) {
  return a->capture == b->capture && a->stream == b->stream && pthread_equal(a->thread, b->thread);
}

static bool is_shared_with(const workspace *w, const owner *who) {
  return w->holders &&
         (who->series ? w->owner.series == who->series : same_capture(&w->owner, who));
}

static bool is_free_for(const workspace *w, const owner *who) {
  return !w->holders && (blas_capture.follows_updates || w->owner.stream == who->stream);
}

/* One that the owner shares, else the smallest free one. `is_new` says whether the capture has just
 * become one of its holders. */
static workspace *find(const gpx_backend_device *device, const owner *who, size_t bytes,
                       bool *is_new) {
  workspace *shared = NULL, *spare = NULL;
  pthread_mutex_lock(&lock);
  for (workspace *w = workspaces; w && !shared; w = w->next) {
    if (w->device != device || w->bytes < bytes) continue;
    if (is_shared_with(w, who)) shared = w;
    else if (is_free_for(w, who) && (!spare || w->bytes < spare->bytes)) spare = w;
  }
  workspace *found = shared ? shared : spare;
  *is_new = !shared || !same_capture(&shared->owner, who);
  if (found && *is_new) {
    found->owner = *who;
    found->holders++;
  }
  pthread_mutex_unlock(&lock);
  return found;
}

static gpx_status allocate(const gpx_backend_device *device, const owner *who, size_t bytes,
                           workspace **result) {
  workspace *w = malloc(sizeof *w);
  if (!w) return gpxi_no_memory();
  *w = (workspace){
      .device = device, .bytes = gpxi_round_up(bytes, SIZE_STEP), .owner = *who, .holders = 1};
  gpx_status status = GPU_CALL(alloc_plain, &w->address, w->bytes);
  if (status != GPX_OK) {
    free(w);
    return status;
  }
  pthread_mutex_lock(&lock);
  w->next = workspaces;
  *result = workspaces = w;
  pthread_mutex_unlock(&lock);
  return GPX_OK;
}

/* The driver calls this on a thread of its own, where none of its functions may be called. */
static void drop_holder(void *user) { ((workspace *)user)->holders--; }

/* If the driver cannot say when the graph is gone, the memory stays the graph's for good. */
static void give_to_graph(workspace *w, void *graph) {
  void *object;
  if (!api.create_object || !api.retain_object ||
      api.create_object(&object, w, drop_holder, 1, NO_DESTRUCTOR_SYNC) != GPU_SUCCESS ||
      api.retain_object(graph, object, 1, MOVE_REFERENCE) != GPU_SUCCESS)
    gpxi_log(GPX_LOG_INFO, "a captured GEMM's workspace of %zu MiB will outlast its graph",
             w->bytes >> 20);
}

static gpx_status take(const gpx_backend_device *device, owner who, size_t bytes, void **memory) {
  gpu_capture_status status;
  void *graph = NULL;
  bool is_new;
  GPXI_TRY(bind_api());
  GPXI_TRY(gpu_check(api.capture_info(who.stream, &status, &who.capture, &graph, NULL, NULL),
                     blas_capture.capture_info));
  if (!graph)
    return gpx_fail(GPX_ERROR_PRECONDITION,
                    "the stream's capture has been invalidated: end it and begin another");
  workspace *w = find(device, &who, bytes, &is_new);
  if (!w) GPXI_TRY(allocate(device, &who, bytes, &w));
  if (is_new) give_to_graph(w, graph);
  *memory = (void *)w->address;
  return GPX_OK;
}

gpx_status blas_capture_workspace(gpx_backend_device *device, void *stream, uint64_t series,
                                  size_t bytes, void **memory) {
  const owner who = {.stream = stream, .thread = pthread_self(), .series = series};
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = take(device, who, bytes, memory);
  return gpu_leave(&scope);
}

static workspace *remove_idle(const gpx_backend_device *device) {
  pthread_mutex_lock(&lock);
  workspace **link = &workspaces;
  while (*link && ((*link)->device != device || (*link)->holders)) link = &(*link)->next;
  workspace *found = *link;
  if (found) *link = found->next;
  pthread_mutex_unlock(&lock);
  return found;
}

gpx_status blas_capture_trim(const gpx_backend_device *device) {
  gpx_status status = GPX_OK;
  for (workspace *w;
       blas_capture.follows_updates && status == GPX_OK && (w = remove_idle(device));) {
    status = GPU_CALL(free_plain, w->address);
    free(w);
  }
  return status;
}

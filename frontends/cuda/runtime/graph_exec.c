/* An executable graph is a frozen copy of a graph. A launch queues its nodes one by one. When it is
 * launched again unchanged on the same stream, that is recorded as a graph of the driver, which
 * later launches replay with one call. So a graph that keeps changing never pays for recording. */
#include "frontends/cuda/runtime/graph_exec.h"

#include <string.h>

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct CUgraphExec_st {
  rt_handle handle;
  pthread_mutex_t lock; /* guards the rest */
  rt_graph *graph;
  rt_work work;
  gpx_stream *stream; /* of its latest launch; retained */
  unsigned launches;  /* on that stream since it changed, up to RECORDED_LAUNCH */
  gpx_recording *recording;
} rt_exec;

enum { RECORDED_LAUNCH = 2 };

static rt_handles handles = RT_HANDLES(rt_exec);

static cudaError_t check_live(const rt_exec *exec) {
  if (rt_handle_is_live(&handles, exec)) return cudaSuccess;
  return rt_fail(cudaErrorInvalidValue, "%p is not an executable graph, or it was destroyed",
                 (const void *)exec);
}

static void forget_recording(rt_exec *exec) {
  gpx_recording_release(exec->recording);
  exec->recording = NULL;
  exec->launches = 0;
}

/* Gives `exec` a new copy of the graph. If that fails, it keeps its old one. */
static cudaError_t adopt(rt_exec *exec, const rt_graph *graph) {
  rt_graph *frozen;
  rt_work work;
  RT_TRY(rt_graph_freeze(graph, &frozen));
  cudaError_t error = rt_graph_as_work(&frozen, &work);
  rt_graph *unused = error ? frozen : exec->graph;
  if (!error) {
    /* A program goes on naming nodes by those of the graph that it instantiated. */
    for (size_t i = 0; unused && i < unused->count; i++)
      frozen->nodes[i]->id = unused->nodes[i]->id;
    forget_recording(exec);
    exec->graph = frozen;
    exec->work = work;
    exec->work.payload = &exec->graph;
  }
  if (unused) rt_graph_destroy(unused);
  return error;
}

/* Memory that a graph allocates is the same at each launch, so no flag changes anything. */
static cudaError_t instantiate(cudaGraphExec_t *handle, const rt_graph *graph,
                               unsigned long long flags) {
  const unsigned long long known =
      cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority;
  RT_REQUIRE(handle && !(flags & ~known));
  rt_exec *exec = rt_handle_create(&handles);
  if (!exec) return rt_no_memory();
  cudaError_t error = adopt(exec, graph);
  if (error) {
    rt_handle_destroy(&handles, exec);
    return error;
  }
  pthread_mutex_init(&exec->lock, NULL);
  rt_handle_publish(&handles, exec);
  *handle = exec;
  return cudaSuccess;
}

static cudaError_t destroy(rt_exec *exec) {
  RT_TRY(check_live(exec));
  forget_recording(exec);
  gpx_stream_release(exec->stream);
  rt_graph_destroy(exec->graph);
  pthread_mutex_destroy(&exec->lock);
  rt_handle_destroy(&handles, exec);
  return cudaSuccess;
}

cudaError_t rt_exec_replace(rt_exec *exec, const rt_node *node, rt_kept_work *kept) {
  cudaError_t error = check_live(exec);
  if (!error) {
    pthread_mutex_lock(&exec->lock);
    rt_node *own =
        node && node->place < exec->graph->count ? exec->graph->nodes[node->place] : NULL;
    if (own && own->id == node->id && own->kept->work.type == kept->work.type &&
        own->kept->work.device == kept->work.device) {
      rt_kept_work *old = own->kept;
      own->kept = kept;
      if (!kept->work.can_be_recorded) exec->work.can_be_recorded = false;
      kept = old;
      forget_recording(exec);
    } else error = rt_fail(cudaErrorInvalidValue, "the executable graph has no such node");
    pthread_mutex_unlock(&exec->lock);
  }
  rt_work_release(kept);
  return error;
}

cudaError_t rt_exec_replace_work(rt_exec *exec, const rt_node *node, const rt_work *work) {
  rt_kept_work *kept;
  RT_TRY(rt_work_keep(work, 0, &kept));
  return rt_exec_replace(exec, node, kept);
}

static void compare(const rt_graph *old, const rt_graph *graph,
                    cudaGraphExecUpdateResultInfo *info) {
  *info = (cudaGraphExecUpdateResultInfo){0};
  if (old->count != graph->count) info->result = cudaGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < graph->count && !info->result; i++) {
    const rt_nodes *before = &old->nodes[i]->after, *now = &graph->nodes[i]->after;
    if (before->count != now->count ||
        (now->count && memcmp(before->items, now->items, now->count * sizeof *now->items) != 0))
      info->result = cudaGraphExecUpdateErrorTopologyChanged;
    else if (old->nodes[i]->kept->work.type != graph->nodes[i]->kept->work.type)
      info->result = cudaGraphExecUpdateErrorNodeTypeChanged;
    if (info->result) info->errorNode = graph->nodes[i];
  }
}

static cudaError_t update(rt_exec *exec, const rt_graph *graph,
                          cudaGraphExecUpdateResultInfo *info) {
  RT_REQUIRE(info);
  *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
  RT_TRY(check_live(exec));
  RT_TRY(rt_graph_check(graph));
  pthread_mutex_lock(&exec->lock);
  compare(exec->graph, graph, info);
  cudaError_t error = info->result ? rt_fail(cudaErrorGraphExecUpdateFailure,
                                             "the graph has other nodes or other dependencies")
                                   : adopt(exec, graph);
  pthread_mutex_unlock(&exec->lock);
  if (error && !info->result) info->result = cudaGraphExecUpdateError;
  return error;
}

typedef struct recorded {
  const rt_work *work;
  gpx_stream *stream;
} recorded;

static gpx_status queue_recorded(void *user) {
  const recorded *r = user;
  return r->work->queue(r->stream, r->work->payload);
}

/* If the driver will not have the work, launches go on queueing it piece by piece. */
static void try_recording(rt_exec *exec, const rt_device *device) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static gpx_stream *idle_streams[RT_MAX_DEVICES];
  if (!exec->work.can_be_recorded || !(device->info->capabilities & GPX_CAN_CAPTURE)) return;
  pthread_mutex_lock(&lock);
  gpx_stream **idle = &idle_streams[device->number];
  gpx_status status = *idle ? GPX_OK : gpx_stream_create(device->core, idle);
  if (status == GPX_OK)
    status = gpx_recording_create(*idle, queue_recorded, &(recorded){&exec->work, *idle},
                                  &exec->recording);
  pthread_mutex_unlock(&lock);
  gpx_log(GPX_LOG_DEBUG,
          status == GPX_OK ? "a graph is now replayed by the driver" : gpx_last_error());
}

/* Launches of one executable graph run one after another, whatever their streams. */
static gpx_status move_to(rt_exec *exec, gpx_stream *stream) {
  gpx_event *end = NULL;
  gpx_status status = GPX_OK;
  if (exec->stream) status = gpx_event_create(gpx_stream_device(exec->stream), 0, &end);
  if (end) status = gpx_event_record(end, exec->stream);
  if (end && status == GPX_OK) status = gpx_stream_wait(stream, end);
  gpx_event_release(end);
  GPXI_TRY(status);
  forget_recording(exec);
  gpx_stream_release(exec->stream);
  exec->stream = gpx_stream_retain(stream);
  return GPX_OK;
}

static gpx_status queue(rt_exec *exec, const rt_stream *stream) {
  if (exec->work.device && exec->work.device != stream->device)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "the graph's kernels are for device %d, not %d",
                    exec->work.device->number, stream->device->number);
  if (exec->stream != stream->core) GPXI_TRY(move_to(exec, stream->core));
  if (exec->launches < RECORDED_LAUNCH && ++exec->launches == RECORDED_LAUNCH)
    try_recording(exec, stream->device);
  return exec->recording ? gpx_recording_replay(exec->recording, stream->core)
                         : exec->work.queue(stream->core, exec->work.payload);
}

static cudaError_t launch(rt_exec *exec, cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(check_live(exec));
  if (stream->capture) return rt_capture_allow_wait(stream);
  RT_TRY(rt_stream_begin(stream));
  pthread_mutex_lock(&exec->lock);
  gpx_status status = queue(exec, stream);
  pthread_mutex_unlock(&exec->lock);
  return rt_stream_end(stream, status);
}

/* Its kernels were loaded when their nodes were made. */
static cudaError_t upload(const rt_exec *exec, cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  return check_live(exec);
}

RT_DEFINE(cudaGraphInstantiate,
          (cudaGraphExec_t * exec, cudaGraph_t graph, unsigned long long flags),
          instantiate(exec, graph, flags))
RT_DEFINE(cudaGraphInstantiateWithFlags,
          (cudaGraphExec_t * exec, cudaGraph_t graph, unsigned long long flags),
          instantiate(exec, graph, flags))
RT_DEFINE_RELEASE(cudaGraphExecDestroy, (cudaGraphExec_t exec), destroy(exec))
RT_DEFINE(cudaGraphExecUpdate,
          (cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *result),
          update(exec, graph, result))
RT_DEFINE_ON_STREAM(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream),
                    launch(exec, STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream),
                    upload(exec, STREAM(stream)))

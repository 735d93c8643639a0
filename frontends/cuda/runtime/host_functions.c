/* Functions of the program that run in a stream's order. */
#include <stdlib.h>

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/graph_exec.h"

static gpx_status queue_call(gpx_stream *stream, const void *payload) {
  const struct cudaHostNodeParams *call = payload;
  return gpx_stream_callback(stream, call->fn, call->userData);
}

static rt_work work_of(const struct cudaHostNodeParams *call) {
  return (rt_work){cudaGraphNodeTypeHost, queue_call, call, .payload_bytes = sizeof *call};
}

static cudaError_t launch(cudaStream_t handle, cudaHostFn_t function, void *user) {
  RT_REQUIRE(function);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  const struct cudaHostNodeParams call = {function, user};
  const rt_work work = work_of(&call);
  return rt_submit(stream, &work);
}

static cudaError_t add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                            size_t count, const struct cudaHostNodeParams *call) {
  RT_REQUIRE(call && call->fn);
  const rt_work work = work_of(call);
  return rt_graph_add_work(node, graph, after, count, &work);
}

static cudaError_t replace_node(cudaGraphExec_t exec, cudaGraphNode_t node,
                                const struct cudaHostNodeParams *call) {
  RT_REQUIRE(call && call->fn);
  const rt_work work = work_of(call);
  return rt_exec_replace_work(exec, node, &work);
}

typedef struct callback {
  cudaStreamCallback_t function;
  cudaStream_t given; /* the handle as the program wrote it */
  const rt_device *device;
  void *user;
} callback;

static void call_back(void *argument) {
  callback c = *(callback *)argument;
  free(argument);
  c.function(c.given, c.device->fault, c.user);
}

/* This older form cannot be captured. */
static cudaError_t add_callback(cudaStream_t handle, callback wanted, unsigned flags) {
  RT_REQUIRE(wanted.function && flags == 0);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(rt_capture_allow_wait(stream));
  wanted.device = stream->device;
  callback *copy = gpxi_duplicate(&wanted, sizeof wanted);
  if (!copy) return rt_no_memory();
  cudaError_t error = launch(handle, call_back, copy);
  if (error) free(copy);
  return error;
}

RT_DEFINE_ON_STREAM(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *user),
                    launch(STREAM(stream), function, user))
RT_DEFINE_ON_STREAM(cudaStreamAddCallback,
                    (cudaStream_t stream, cudaStreamCallback_t function, void *user,
                     unsigned flags),
                    add_callback(STREAM(stream), (callback){function, stream, NULL, user}, flags))
RT_DEFINE(cudaGraphAddHostNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           const struct cudaHostNodeParams *call),
          add_node(node, graph, after, count, call))
RT_DEFINE(cudaGraphExecHostNodeSetParams,
          (cudaGraphExec_t exec, cudaGraphNode_t node, const struct cudaHostNodeParams *call),
          replace_node(exec, node, call))

/* Setting memory to a value. */
#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/copies.h"
#include "frontends/cuda/runtime/graph_exec.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct set {
  struct cudaPitchedPtr to;
  struct cudaExtent extent; /* its width counts elements until it is checked, and then bytes */
  uint32_t value;
  size_t element_bytes;
} set;

static set rows_of(void *to, size_t pitch, int value, size_t width, size_t height) {
  return (set){{to, pitch, width, height}, {width, height, 1}, (uint32_t)value, 1};
}

static set elements_of(void *to, int value, size_t element_bytes, size_t count) {
  return (set){{to, 0, 0, 1}, {count, 1, 1}, (uint32_t)value, element_bytes};
}

/* The core fills only unbroken ranges. So this fills one row, and copies what is done over as much
 * again until the rest is: twenty calls for a million rows, and no kernel. */
static gpx_status queue_set(gpx_stream *stream, const void *payload) {
  const set *s = payload;
  char *to = s->to.ptr;
  size_t pitch = s->to.pitch, slice_pitch = pitch * s->to.ysize;
  size_t width = s->extent.width, rows = s->extent.height, slices = s->extent.depth;
  if (rows == s->to.ysize) rows *= slices, slices = 1;
  if (width == pitch) width *= rows, rows = 1;
  GPXI_TRY(gpx_fill(stream, to, &s->value, s->element_bytes, width / s->element_bytes));
  for (size_t done = 1; done < rows; done *= 2)
    GPXI_TRY(gpx_copy_2d(stream, to + done * pitch, pitch, to, pitch, width,
                         GPXI_MIN(done, rows - done)));
  for (size_t done = 1; done < slices; done *= 2) {
    gpx_copy_box box = {sizeof box, width,       rows,  GPXI_MIN(done, slices - done),
                        pitch,      slice_pitch, pitch, slice_pitch};
    GPXI_TRY(gpx_copy_3d(stream, to + done * slice_pitch, to, &box));
  }
  return GPX_OK;
}

/* For an empty set, `work->queue` is NULL. */
static cudaError_t prepare(set *s, rt_work *work, rt_memory_kind *kind) {
  *work = (rt_work){cudaGraphNodeTypeMemset, NULL, s, .payload_bytes = sizeof *s};
  struct cudaExtent *extent = &s->extent;
  if (rt_extent_is_empty(*extent)) return cudaSuccess;
  RT_REQUIRE(!__builtin_mul_overflow(extent->width, s->element_bytes, &extent->width));
  bool has_rows = extent->height > 1 || extent->depth > 1;
  RT_REQUIRE(!has_rows || extent->width <= s->to.pitch);
  RT_REQUIRE(extent->depth == 1 || extent->height <= s->to.ysize);
  RT_TRY(rt_check_box(s->to.ptr, *extent, s->to.pitch, s->to.pitch * s->to.ysize, kind));
  RT_TRY(rt_check_on_device(s->to.ptr, *kind));
  work->queue = queue_set;
  work->can_be_recorded = !has_rows && *kind;
  return cudaSuccess;
}

/* A set of device memory never waits. */
static cudaError_t run(set s, cudaStream_t handle, rt_waiting waiting) {
  rt_stream *stream;
  rt_work work;
  rt_memory_kind kind = RT_PAGEABLE;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(prepare(&s, &work, &kind));
  if (!work.queue) return cudaSuccess;
  RT_TRY(rt_submit(stream, &work));
  bool waits = waiting == RT_SYNCHRONOUS ? !(kind & RT_ON_DEVICE) : !kind && !stream->capture;
  return waits ? rt_stream_sync(stream) : cudaSuccess;
}

static cudaError_t prepare_node(const struct cudaMemsetParams *p, set *s, rt_work *work) {
  RT_REQUIRE(p && (p->elementSize == 1 || p->elementSize == 2 || p->elementSize == 4));
  *s = rows_of(p->dst, p->pitch, (int)p->value, p->width, p->height);
  s->element_bytes = p->elementSize;
  return prepare(s, work, &(rt_memory_kind){RT_PAGEABLE});
}

static cudaError_t add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                            size_t count, const struct cudaMemsetParams *p) {
  set s;
  rt_work work;
  RT_TRY(prepare_node(p, &s, &work));
  return rt_graph_add_work(node, graph, after, count, &work);
}

static cudaError_t replace_node(cudaGraphExec_t exec, cudaGraphNode_t node,
                                const struct cudaMemsetParams *p) {
  set s;
  rt_work work;
  RT_TRY(prepare_node(p, &s, &work));
  return rt_exec_replace_work(exec, node, &work);
}

RT_DEFINE_ON_STREAM(cudaMemset, (void *to, int value, size_t bytes),
                    run(elements_of(to, value, 1, bytes), DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemsetAsync, (void *to, int value, size_t bytes, cudaStream_t stream),
                    run(elements_of(to, value, 1, bytes), STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(hipMemsetD16, (hipDeviceptr_t to, unsigned short value, size_t count),
                    run(elements_of(to, value, 2, count), DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(hipMemsetD16Async,
                    (hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream),
                    run(elements_of(to, value, 2, count), STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(hipMemsetD32, (hipDeviceptr_t to, int value, size_t count),
                    run(elements_of(to, value, 4, count), DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(hipMemsetD32Async,
                    (hipDeviceptr_t to, int value, size_t count, hipStream_t stream),
                    run(elements_of(to, value, 4, count), STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
                    run(rows_of(to, pitch, value, width, height), DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemset2DAsync,
                    (void *to, size_t pitch, int value, size_t width, size_t height,
                     cudaStream_t stream),
                    run(rows_of(to, pitch, value, width, height), STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent),
                    run((set){to, extent, (uint32_t)value, 1}, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemset3DAsync,
                    (struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                     cudaStream_t stream),
                    run((set){to, extent, (uint32_t)value, 1}, STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE(cudaGraphAddMemsetNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           const struct cudaMemsetParams *params),
          add_node(node, graph, after, count, params))
RT_DEFINE(cudaGraphExecMemsetNodeSetParams,
          (cudaGraphExec_t exec, cudaGraphNode_t node, const struct cudaMemsetParams *params),
          replace_node(exec, node, params))

/* Copies. Addresses are unified, so a copy's kind is only checked: the addresses decide. */
#include "frontends/cuda/runtime/copies.h"

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/graph_exec.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct copy {
  void *to;
  const void *from;
  gpx_copy_box box;
  rt_memory_kind to_kind, from_kind; /* once it is checked */
} copy;

static copy rows_of(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                    size_t height) {
  return (copy){to, from,
                .box = {sizeof(gpx_copy_box), width, height, 1, to_pitch, 0, from_pitch, 0}};
}

static copy bytes_of(void *to, const void *from, size_t bytes) {
  return rows_of(to, bytes, from, bytes, bytes, 1);
}

static gpx_status queue_copy(gpx_stream *stream, const void *payload) {
  const copy *c = payload;
  return gpx_copy_3d(stream, c->to, c->from, &c->box);
}

/* CUDA leaves the result of such a copy undefined, but does it, and programs shift arrays so. */
static bool overlaps(const copy *c) {
  const uintptr_t to = (uintptr_t)c->to, from = (uintptr_t)c->from;
  return to != from && (to > from ? to - from : from - to) < c->box.row_bytes;
}

static gpx_status queue_move(gpx_stream *stream, const void *payload) {
  const copy *c = payload;
  void *between;
  GPXI_TRY(gpx_alloc(stream, c->box.row_bytes, &between));
  gpx_status status = gpx_copy(stream, between, c->from, c->box.row_bytes);
  if (status == GPX_OK) status = gpx_copy(stream, c->to, between, c->box.row_bytes);
  gpx_status freed = gpx_free(stream, between);
  return status != GPX_OK ? status : freed;
}

/* For an empty copy, `work->queue` is NULL. */
static cudaError_t prepare(copy *c, enum cudaMemcpyKind kind, rt_work *work) {
  const gpx_copy_box *box = &c->box;
  const struct cudaExtent extent = {box->row_bytes, box->rows, box->slices};
  *work = (rt_work){cudaGraphNodeTypeMemcpy, NULL, c, .payload_bytes = sizeof *c};
  if (rt_extent_is_empty(extent)) return cudaSuccess;
  if ((unsigned)kind > cudaMemcpyDefault)
    return rt_fail(cudaErrorInvalidMemcpyDirection, "%d is not a cudaMemcpyKind", (int)kind);
  bool has_rows = box->rows > 1 || box->slices > 1;
  if (has_rows && box->row_bytes > GPXI_MIN(box->to_row_pitch, box->from_row_pitch))
    return rt_fail(cudaErrorInvalidPitchValue, "a pitch is less than the width, %zu", extent.width);
  RT_TRY(rt_check_box(c->to, extent, box->to_row_pitch, box->to_slice_pitch, &c->to_kind));
  RT_TRY(rt_check_box(c->from, extent, box->from_row_pitch, box->from_slice_pitch, &c->from_kind));
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice)
    RT_TRY(rt_check_on_device(c->to, c->to_kind));
  if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)
    RT_TRY(rt_check_on_device(c->from, c->from_kind));
  work->queue = !has_rows && overlaps(c) ? queue_move : queue_copy;
  work->can_be_recorded = !has_rows && work->queue == queue_copy && c->to_kind && c->from_kind &&
                          (c->to_kind | c->from_kind) & RT_ON_DEVICE;
  return cudaSuccess;
}

/* These are the copies that CUDA finishes before it returns, and also a synchronous one from
 * pageable memory, which it almost does. The core sees to it that a pageable source can be reused.
 */
static bool must_finish(const copy *c, rt_waiting waiting) {
  if (waiting == RT_SYNCHRONOUS) return !(c->to_kind & RT_ON_DEVICE && c->from_kind & RT_ON_DEVICE);
  return !c->to_kind || !((c->to_kind | c->from_kind) & (RT_ON_DEVICE | RT_MANAGED));
}

/* A synchronous copy also takes its turn on the legacy stream of any other device whose memory it
 * touches. Tells whether there is one, as the copy must then finish before that device goes on. */
static cudaError_t wait_for_other_owners(const copy *c, const rt_device *device, bool *crosses) {
  const rt_allocation sides[] = {rt_allocation_at(c->to), rt_allocation_at(c->from)};
  for (size_t i = 0; i < GPXI_COUNT(sides); i++) {
    if (!(sides[i].kind & RT_ON_DEVICE) || sides[i].device == device) continue;
    rt_stream *legacy;
    RT_TRY(rt_legacy_stream(sides[i].device, &legacy));
    RT_TRY(rt_stream_sync(legacy));
    *crosses = true;
  }
  return cudaSuccess;
}

static cudaError_t run(copy c, enum cudaMemcpyKind kind, cudaStream_t handle, rt_waiting waiting) {
  rt_stream *stream;
  rt_work work;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(prepare(&c, kind, &work));
  if (!work.queue) return cudaSuccess;
  if (stream->capture)
    return waiting == RT_SYNCHRONOUS ? rt_capture_allow_wait(stream) : rt_submit(stream, &work);
  bool crosses = false;
  if (waiting == RT_SYNCHRONOUS) RT_TRY(wait_for_other_owners(&c, stream->device, &crosses));
  RT_TRY(rt_submit(stream, &work));
  return crosses || must_finish(&c, waiting) ? rt_stream_sync(stream) : cudaSuccess;
}

cudaError_t rt_copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                    cudaStream_t stream, rt_waiting waiting) {
  return run(bytes_of(to, from, bytes), kind, stream, waiting);
}

cudaError_t rt_copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, cudaStream_t stream, rt_waiting waiting) {
  return run(rows_of(to, to_pitch, from, from_pitch, width, height), cudaMemcpyDefault, stream,
             waiting);
}

RT_DEFINE_ON_STREAM(cudaMemcpy,
                    (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind),
                    rt_copy(to, from, bytes, kind, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpyAsync,
                    (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                     cudaStream_t stream),
                    rt_copy(to, from, bytes, kind, STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpy2D,
                    (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, enum cudaMemcpyKind kind),
                    run(rows_of(to, to_pitch, from, from_pitch, width, height), kind,
                        DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpy2DAsync,
                    (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
                    run(rows_of(to, to_pitch, from, from_pitch, width, height), kind,
                        STREAM(stream), RT_ASYNCHRONOUS))

static cudaError_t locate(struct cudaPitchedPtr side, struct cudaPos at, struct cudaExtent extent,
                          void **start, size_t *slice_pitch) {
  RT_REQUIRE(side.ptr);
  if ((extent.height > 1 || extent.depth > 1) && extent.width > side.pitch)
    return rt_fail(cudaErrorInvalidPitchValue, "a pitch is less than the width, %zu", extent.width);
  if ((extent.depth > 1 || at.z) && (at.y > side.ysize || extent.height > side.ysize - at.y))
    return rt_fail(cudaErrorInvalidPitchValue, "a slice has only %zu rows", side.ysize);
  RT_REQUIRE(!__builtin_mul_overflow(side.pitch, side.ysize, slice_pitch));
  *start = (char *)side.ptr + at.z * *slice_pitch + at.y * side.pitch + at.x;
  return cudaSuccess;
}

static cudaError_t box_of(const struct cudaMemcpy3DParms *p, copy *c) {
  RT_REQUIRE(p && !p->srcArray && !p->dstArray);
  *c = rows_of(NULL, p->dstPtr.pitch, NULL, p->srcPtr.pitch, p->extent.width, p->extent.height);
  c->box.slices = p->extent.depth;
  void *from;
  RT_TRY(locate(p->dstPtr, p->dstPos, p->extent, &c->to, &c->box.to_slice_pitch));
  RT_TRY(locate(p->srcPtr, p->srcPos, p->extent, &from, &c->box.from_slice_pitch));
  c->from = from;
  return cudaSuccess;
}

static cudaError_t run_3d(const struct cudaMemcpy3DParms *p, cudaStream_t handle,
                          rt_waiting waiting) {
  copy c;
  RT_TRY(box_of(p, &c));
  return run(c, p->kind, handle, waiting);
}

RT_DEFINE_ON_STREAM(cudaMemcpy3D, (const struct cudaMemcpy3DParms *box),
                    run_3d(box, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *box, cudaStream_t stream),
                    run_3d(box, STREAM(stream), RT_ASYNCHRONOUS))

static cudaError_t run_between(copy c, int to_number, int from_number, cudaStream_t handle,
                               rt_waiting waiting) {
  rt_device *device;
  RT_TRY(rt_device_numbered(to_number, &device));
  RT_TRY(rt_device_numbered(from_number, &device));
  return run(c, cudaMemcpyDeviceToDevice, handle, waiting);
}

RT_DEFINE(cudaMemcpyPeer,
          (void *to, int to_device, const void *from, int from_device, size_t bytes),
          run_between(bytes_of(to, from, bytes), to_device, from_device, cudaStreamLegacy,
                      RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpyPeerAsync,
                    (void *to, int to_device, const void *from, int from_device, size_t bytes,
                     cudaStream_t stream),
                    run_between(bytes_of(to, from, bytes), to_device, from_device, STREAM(stream),
                                RT_ASYNCHRONOUS))

static cudaError_t run_3d_between(const struct cudaMemcpy3DPeerParms *p, cudaStream_t handle,
                                  rt_waiting waiting) {
  RT_REQUIRE(p);
  copy c;
  RT_TRY(box_of(&(struct cudaMemcpy3DParms){p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
                                            p->dstPos, p->dstPtr, p->extent, cudaMemcpyDefault},
                &c));
  return run_between(c, p->dstDevice, p->srcDevice, handle, waiting);
}

RT_DEFINE_ON_STREAM(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *box),
                    run_3d_between(box, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpy3DPeerAsync,
                    (const struct cudaMemcpy3DPeerParms *box, cudaStream_t stream),
                    run_3d_between(box, STREAM(stream), RT_ASYNCHRONOUS))

static cudaError_t add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                            size_t count, copy c, enum cudaMemcpyKind kind) {
  rt_work work;
  RT_TRY(prepare(&c, kind, &work));
  return rt_graph_add_work(node, graph, after, count, &work);
}

static cudaError_t add_node_3d(cudaGraphNode_t *node, cudaGraph_t graph,
                               const cudaGraphNode_t *after, size_t count,
                               const struct cudaMemcpy3DParms *p) {
  copy c;
  RT_TRY(box_of(p, &c));
  return add_node(node, graph, after, count, c, p->kind);
}

RT_DEFINE(cudaGraphAddMemcpyNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           const struct cudaMemcpy3DParms *box),
          add_node_3d(node, graph, after, count, box))
RT_DEFINE(cudaGraphAddMemcpyNode1D,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind),
          add_node(node, graph, after, count, bytes_of(to, from, bytes), kind))

static cudaError_t replace_node(cudaGraphExec_t exec, cudaGraphNode_t node, copy c,
                                enum cudaMemcpyKind kind) {
  rt_work work;
  RT_TRY(prepare(&c, kind, &work));
  return rt_exec_replace_work(exec, node, &work);
}

static cudaError_t replace_node_3d(cudaGraphExec_t exec, cudaGraphNode_t node,
                                   const struct cudaMemcpy3DParms *p) {
  copy c;
  RT_TRY(box_of(p, &c));
  return replace_node(exec, node, c, p->kind);
}

RT_DEFINE(cudaGraphExecMemcpyNodeSetParams,
          (cudaGraphExec_t exec, cudaGraphNode_t node, const struct cudaMemcpy3DParms *box),
          replace_node_3d(exec, node, box))
RT_DEFINE(cudaGraphExecMemcpyNodeSetParams1D,
          (cudaGraphExec_t exec, cudaGraphNode_t node, void *to, const void *from, size_t bytes,
           enum cudaMemcpyKind kind),
          replace_node(exec, node, bytes_of(to, from, bytes), kind))

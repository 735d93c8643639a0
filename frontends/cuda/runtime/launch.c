/* Launches, and the nodes that stand for them in graphs. Outside a capture, the launch of a loaded
 * kernel allocates nothing, and takes a lock only as stream_order.h says. */
#include <stdalign.h>
#include <string.h>

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/graph_exec.h"
#include "frontends/cuda/runtime/kernels.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct launch {
  const void *function;
  dim3 grid, block;
  size_t shared_bytes;
  void **args;
  bool is_cooperative;
  rt_kernel kernel; /* once it is checked */
} launch;

static gpx_dims dims_of(const launch *l) {
  return (gpx_dims){{l->grid.x, l->grid.y, l->grid.z},
                    {l->block.x, l->block.y, l->block.z},
                    (uint32_t)l->shared_bytes};
}

static cudaError_t check_shape(const launch *l) {
  const gpx_device_info *device = l->kernel.device->info;
  const gpx_kernel_info *kernel = l->kernel.info;
  const gpx_dims d = dims_of(l);
  uint64_t threads = (uint64_t)d.block[0] * d.block[1] * d.block[2];
  bool fits = threads <= device->max_block_threads;
  for (size_t axis = 0; axis < 3; axis++)
    fits &= d.grid[axis] && d.grid[axis] <= device->max_grid[axis] && d.block[axis] &&
            d.block[axis] <= device->max_block[axis] &&
            d.grid[axis] * d.block[axis] - 1 <= device->max_grid_threads[axis] - 1;
  if (GPXI_UNLIKELY(!fits))
    return rt_fail(cudaErrorInvalidConfiguration,
                   "%s: %s cannot run a grid of (%u,%u,%u) blocks of (%u,%u,%u) threads",
                   kernel->name, device->name, l->grid.x, l->grid.y, l->grid.z, l->block.x,
                   l->block.y, l->block.z);
  if (GPXI_UNLIKELY(threads > kernel->max_block_threads)) {
    bool lacks_registers = threads * kernel->registers > device->multiprocessor_registers;
    return rt_fail(lacks_registers ? cudaErrorLaunchOutOfResources : cudaErrorInvalidValue,
                   "%s: its registers or its __launch_bounds__ allow only %u threads in a block",
                   kernel->name, kernel->max_block_threads);
  }
  if (GPXI_UNLIKELY(l->shared_bytes > rt_most_dynamic_shared(&l->kernel)))
    return rt_fail(cudaErrorInvalidValue, "%s: a block can have %zu bytes of dynamic shared memory",
                   kernel->name, rt_most_dynamic_shared(&l->kernel));
  return cudaSuccess;
}

static cudaError_t check_resident(const launch *l) {
  rt_device *device = l->kernel.device;
  if (!(device->info->capabilities & GPX_CAN_LAUNCH_COOPERATIVE))
    return rt_fail(cudaErrorNotSupported, "%s has no cooperative launch", device->info->name);
  uint64_t resident;
  RT_TRY(rt_check(device, gpx_kernel_resident_blocks(l->kernel.core, device->core,
                                                     l->block.x * l->block.y * l->block.z,
                                                     (uint32_t)l->shared_bytes, &resident)));
  if ((double)l->grid.x * l->grid.y * l->grid.z <= (double)resident) return cudaSuccess;
  return rt_fail(cudaErrorCooperativeLaunchTooLarge, "%s: the device holds only %zu such blocks",
                 l->kernel.info->name, (size_t)resident);
}

static cudaError_t check(launch *l) {
  RT_TRY(rt_kernel_of(l->function, &l->kernel));
  RT_TRY(check_shape(l));
  RT_REQUIRE(l->args || !l->kernel.info->param_count);
  return l->is_cooperative ? check_resident(l) : cudaSuccess;
}

static gpx_status queue_launch(gpx_stream *stream, const void *payload) {
  static const gpx_launch_options cooperative = {sizeof cooperative, GPX_LAUNCH_COOPERATIVE};
  const launch *l = payload;
  const gpx_kernel_info *info = l->kernel.info;
  gpx_arg args[info->param_count + 1];
  for (size_t i = 0; i < info->param_count; i++)
    args[i] = (gpx_arg){l->args[i], info->params[i].size, GPX_ARG_ANY};
  if (!l->is_cooperative)
    return gpx_launch(stream, l->kernel.core, dims_of(l), args, info->param_count);
  return gpx_launch_with(stream, l->kernel.core, dims_of(l), &cooperative, args, info->param_count);
}

/* The copy of the launch is followed by the addresses of its arguments, and then by their values.
 */
static cudaError_t keep(const launch *l, rt_kept_work **kept) {
  const gpx_kernel_info *info = l->kernel.info;
  const size_t alignment = alignof(max_align_t);
  size_t extra = 0;
  for (size_t i = 0; i < info->param_count; i++) {
    RT_REQUIRE(l->args[i]);
    extra += sizeof(void *) + alignment + info->params[i].size;
  }
  const rt_work work = {cudaGraphNodeTypeKernel, queue_launch,           l, sizeof *l,
                        l->kernel.device,        .can_be_recorded = true};
  RT_TRY(rt_work_keep(&work, extra, kept));
  launch *copy = (launch *)(*kept)->payload;
  copy->args = (void **)(copy + 1);
  char *next = (char *)(copy->args + info->param_count);
  for (size_t i = 0; i < info->param_count; i++) {
    next += -(uintptr_t)next % alignment;
    copy->args[i] = memcpy(next, l->args[i], info->params[i].size);
    next += info->params[i].size;
  }
  return cudaSuccess;
}

static cudaError_t run(launch *l, cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  const cudaError_t error = check(l);
  if (GPXI_UNLIKELY(error)) return stream->capture ? rt_capture_spoil(stream, error) : error;
  if (GPXI_UNLIKELY(stream->device != l->kernel.device))
    return rt_fail(cudaErrorInvalidResourceHandle,
                   "the stream is of device %d, which is not current", stream->device->number);
  if (GPXI_UNLIKELY(stream->capture)) {
    rt_kept_work *kept;
    RT_TRY(keep(l, &kept));
    return rt_capture_add(stream, kept);
  }
  RT_TRY(rt_stream_begin(stream));
  return rt_stream_end(stream, queue_launch(stream->core, l));
}

/* The other attributes only allow what is never required. */
static cudaError_t run_configured(const cudaLaunchConfig_t *config, const void *function,
                                  void **args, cudaStream_t default_stream) {
  RT_REQUIRE(config && (config->attrs || !config->numAttrs));
  launch l = {function, config->gridDim, config->blockDim, config->dynamicSmemBytes, .args = args};
  for (unsigned i = 0; i < config->numAttrs; i++) {
    cudaLaunchAttributeID id = config->attrs[i].id;
    if (id == cudaLaunchAttributeCooperative) l.is_cooperative = config->attrs[i].val.cooperative;
    else
      RT_REQUIRE(id == cudaLaunchAttributeIgnore || id == cudaLaunchAttributePriority ||
                 id == cudaLaunchAttributeAccessPolicyWindow ||
                 id == cudaLaunchAttributeProgrammaticStreamSerialization);
  }
  return run(&l, config->stream ? config->stream : default_stream);
}

RT_DEFINE_ON_STREAM(cudaLaunchKernel,
                    (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                     cudaStream_t stream),
                    run(&(launch){kernel, grid, block, shared_bytes, .args = args}, STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaLaunchCooperativeKernel,
                    (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes,
                     cudaStream_t stream),
                    run(&(launch){kernel, grid, block, shared_bytes, args, .is_cooperative = true},
                        STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaLaunchKernelExC,
                    (const cudaLaunchConfig_t *config, const void *kernel, void **args),
                    run_configured(config, kernel, args, DEFAULT_STREAM))

static const launch *launch_in(const rt_node *node) {
  bool is_launch = node && node->kept->work.queue == queue_launch;
  return is_launch ? node->kept->work.payload : NULL;
}

/* `old` is the node whose place the launch takes, if any. */
static cudaError_t keep_params(const struct cudaKernelNodeParams *p, const launch *old,
                               rt_kept_work **kept) {
  RT_REQUIRE(p && !p->extra);
  launch l = {p->func,           p->gridDim,      p->blockDim,
              p->sharedMemBytes, p->kernelParams, .is_cooperative = old && old->is_cooperative};
  RT_TRY(check(&l));
  return keep(&l, kept);
}

static cudaError_t add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                            size_t count, const struct cudaKernelNodeParams *p) {
  rt_kept_work *kept;
  RT_TRY(keep_params(p, NULL, &kept));
  return rt_graph_add(node, graph, after, count, kept);
}

static cudaError_t get_params(const rt_node *node, struct cudaKernelNodeParams *p) {
  const launch *l = launch_in(node);
  RT_REQUIRE(l && p);
  *p = (struct cudaKernelNodeParams){(void *)l->function,       l->grid, l->block,
                                     (unsigned)l->shared_bytes, l->args, NULL};
  return cudaSuccess;
}

static cudaError_t set_params(rt_node *node, const struct cudaKernelNodeParams *p) {
  RT_REQUIRE(launch_in(node));
  rt_kept_work *kept;
  RT_TRY(keep_params(p, launch_in(node), &kept));
  rt_work_release(node->kept);
  node->kept = kept;
  return cudaSuccess;
}

static cudaError_t set_exec_params(cudaGraphExec_t exec, const rt_node *node,
                                   const struct cudaKernelNodeParams *p) {
  RT_REQUIRE(launch_in(node));
  rt_kept_work *kept;
  RT_TRY(keep_params(p, launch_in(node), &kept));
  return rt_exec_replace(exec, node, kept);
}

RT_DEFINE(cudaGraphAddKernelNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           const struct cudaKernelNodeParams *params),
          add_node(node, graph, after, count, params))
RT_DEFINE(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, struct cudaKernelNodeParams *params),
          get_params(node, params))
RT_DEFINE(cudaGraphKernelNodeSetParams,
          (cudaGraphNode_t node, const struct cudaKernelNodeParams *params),
          set_params(node, params))
RT_DEFINE(cudaGraphExecKernelNodeSetParams,
          (cudaGraphExec_t exec, cudaGraphNode_t node, const struct cudaKernelNodeParams *params),
          set_exec_params(exec, node, params))

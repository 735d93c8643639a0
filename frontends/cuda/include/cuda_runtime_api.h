/* The functions of CUDA's runtime that libgpuplex-cudart has. One that it lacks is not declared, so
 * a program that calls it fails to build. gpuplex's docs/cudart.md lists the differences. */
#pragma once

/* Programs test this to learn whether these functions are there. */
#define __CUDA_RUNTIME_API_H__

#ifndef CUDART_VERSION
#define CUDART_VERSION 12080
#endif

#include <driver_types.h>
#include <gpuplex/cudart/linkage.h>

// clang-format off

/* Errors. */
__GPX_CALL(cudaGetLastError, void);
__GPX_CALL(cudaPeekAtLastError, void);
__GPX_CUDART const char *cudaGetErrorName(cudaError_t error) __GPX_SYMBOL(cudaGetErrorName);
__GPX_CUDART const char *cudaGetErrorString(cudaError_t error) __GPX_SYMBOL(cudaGetErrorString);

/* Devices. */
__GPX_CALL(cudaRuntimeGetVersion, int *version);
__GPX_CALL(cudaDriverGetVersion, int *version);
__GPX_CALL(cudaGetDeviceCount, int *count);
__GPX_CALL(cudaSetDevice, int device);
__GPX_CALL(cudaGetDevice, int *device);
__GPX_CALL(cudaInitDevice, int device, unsigned device_flags, unsigned flags);
__GPX_CALL(cudaChooseDevice, int *device, const struct cudaDeviceProp *wanted);
__GPX_CALL(cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device);
__GPX_CALL(cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device);
__GPX_CALL(cudaDeviceGetPCIBusId, char *text, int size, int device);
__GPX_CALL(cudaDeviceGetByPCIBusId, int *device, const char *text);
__GPX_CALL(cudaDeviceSynchronize, void);
__GPX_CALL(cudaDeviceReset, void);
__GPX_CALL(cudaThreadSynchronize, void);
__GPX_CALL(cudaThreadExit, void);
__GPX_CALL(cudaSetDeviceFlags, unsigned flags);
__GPX_CALL(cudaGetDeviceFlags, unsigned *flags);
__GPX_CALL(cudaDeviceSetLimit, enum cudaLimit limit, size_t value);
__GPX_CALL(cudaDeviceGetLimit, size_t *value, enum cudaLimit limit);
__GPX_CALL(cudaCtxResetPersistingL2Cache, void);
__GPX_CALL(cudaDeviceSetCacheConfig, enum cudaFuncCache config);
__GPX_CALL(cudaDeviceGetCacheConfig, enum cudaFuncCache *config);
__GPX_CALL(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig config);
__GPX_CALL(cudaDeviceGetSharedMemConfig, enum cudaSharedMemConfig *config);
__GPX_CALL(cudaDeviceGetStreamPriorityRange, int *least, int *greatest);
__GPX_CALL(cudaDeviceCanAccessPeer, int *can, int device, int peer);
__GPX_CALL(cudaDeviceGetP2PAttribute, int *value, enum cudaDeviceP2PAttr attribute, int device,
           int peer);
__GPX_CALL(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
__GPX_CALL(cudaDeviceDisablePeerAccess, int peer);

/* Memory. */
__GPX_CALL(cudaMalloc, void **pointer, size_t bytes);
__GPX_CALL(cudaMallocPitch, void **pointer, size_t *pitch, size_t width, size_t height);
__GPX_CALL(cudaMalloc3D, struct cudaPitchedPtr *pointer, struct cudaExtent extent);
__GPX_CALL(cudaMallocHost, void **pointer, size_t bytes);
__GPX_CALL(cudaHostAlloc, void **pointer, size_t bytes, unsigned flags __GPX_DEFAULT(0));
__GPX_CALL(cudaMallocManaged, void **pointer, size_t bytes,
           unsigned flags __GPX_DEFAULT(cudaMemAttachGlobal));
__GPX_CALL(cudaFree, void *pointer);
__GPX_CALL(cudaFreeHost, void *pointer);
__GPX_CALL(cudaHostRegister, void *pointer, size_t bytes, unsigned flags);
__GPX_CALL(cudaHostUnregister, void *pointer);
__GPX_CALL(cudaHostGetDevicePointer, void **address, void *pointer, unsigned flags);
__GPX_CALL(cudaHostGetFlags, unsigned *flags, void *pointer);
__GPX_CALL(cudaPointerGetAttributes, struct cudaPointerAttributes *attributes, const void *pointer);
__GPX_CALL(cudaMemGetInfo, size_t *free_bytes, size_t *total_bytes);
__GPX_CALL(cudaMemAdvise, const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
           int device);
__GPX_STREAM_CALL(cudaMemPrefetchAsync, const void *pointer, size_t bytes, int device,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaStreamAttachMemAsync, cudaStream_t stream, void *pointer,
                  size_t bytes __GPX_DEFAULT(0), unsigned flags __GPX_DEFAULT(cudaMemAttachSingle));

/* Stream-ordered memory. Each device has one pool. */
__GPX_STREAM_CALL(cudaMallocAsync, void **pointer, size_t bytes, cudaStream_t stream);
__GPX_STREAM_CALL(cudaMallocFromPoolAsync, void **pointer, size_t bytes, cudaMemPool_t pool,
                  cudaStream_t stream);
__GPX_STREAM_CALL(cudaFreeAsync, void *pointer, cudaStream_t stream);
__GPX_CALL(cudaDeviceGetDefaultMemPool, cudaMemPool_t *pool, int device);
__GPX_CALL(cudaDeviceGetMemPool, cudaMemPool_t *pool, int device);
__GPX_CALL(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__GPX_CALL(cudaMemPoolGetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__GPX_CALL(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t keep_bytes);

/* Copies and sets. */
__GPX_STREAM_CALL(cudaMemcpy, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
__GPX_STREAM_CALL(cudaMemcpyAsync, void *to, const void *from, size_t bytes,
                  enum cudaMemcpyKind kind, cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                  size_t width, size_t height, enum cudaMemcpyKind kind);
__GPX_STREAM_CALL(cudaMemcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                  size_t width, size_t height, enum cudaMemcpyKind kind,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemcpy3D, const struct cudaMemcpy3DParms *copy);
__GPX_STREAM_CALL(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms *copy,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_CALL(cudaMemcpyPeer, void *to, int to_device, const void *from, int from_device, size_t bytes);
__GPX_STREAM_CALL(cudaMemcpyPeerAsync, void *to, int to_device, const void *from, int from_device,
                  size_t bytes, cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemcpy3DPeer, const struct cudaMemcpy3DPeerParms *copy);
__GPX_STREAM_CALL(cudaMemcpy3DPeerAsync, const struct cudaMemcpy3DPeerParms *copy,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemset, void *to, int value, size_t bytes);
__GPX_STREAM_CALL(cudaMemsetAsync, void *to, int value, size_t bytes,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemset2D, void *to, size_t pitch, int value, size_t width, size_t height);
__GPX_STREAM_CALL(cudaMemset2DAsync, void *to, size_t pitch, int value, size_t width, size_t height,
                  cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemset3D, struct cudaPitchedPtr to, int value, struct cudaExtent extent);
__GPX_STREAM_CALL(cudaMemset3DAsync, struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                  cudaStream_t stream __GPX_DEFAULT(0));

/* Variables of the device. */
__GPX_CALL(cudaGetSymbolAddress, void **address, const void *symbol);
__GPX_CALL(cudaGetSymbolSize, size_t *bytes, const void *symbol);
__GPX_STREAM_CALL(cudaMemcpyToSymbol, const void *symbol, const void *from, size_t bytes,
                  size_t offset __GPX_DEFAULT(0),
                  enum cudaMemcpyKind kind __GPX_DEFAULT(cudaMemcpyHostToDevice));
__GPX_STREAM_CALL(cudaMemcpyFromSymbol, void *to, const void *symbol, size_t bytes,
                  size_t offset __GPX_DEFAULT(0),
                  enum cudaMemcpyKind kind __GPX_DEFAULT(cudaMemcpyDeviceToHost));
__GPX_STREAM_CALL(cudaMemcpyToSymbolAsync, const void *symbol, const void *from, size_t bytes,
                  size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaMemcpyFromSymbolAsync, void *to, const void *symbol, size_t bytes,
                  size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream __GPX_DEFAULT(0));

/* Streams and host functions. */
__GPX_CALL(cudaStreamCreate, cudaStream_t *stream);
__GPX_CALL(cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags);
__GPX_CALL(cudaStreamCreateWithPriority, cudaStream_t *stream, unsigned flags, int priority);
__GPX_CALL(cudaStreamDestroy, cudaStream_t stream);
__GPX_STREAM_CALL(cudaStreamGetFlags, cudaStream_t stream, unsigned *flags);
__GPX_STREAM_CALL(cudaStreamGetPriority, cudaStream_t stream, int *priority);
__GPX_STREAM_CALL(cudaStreamGetDevice, cudaStream_t stream, int *device);
__GPX_STREAM_CALL(cudaStreamGetId, cudaStream_t stream, unsigned long long *id);
__GPX_STREAM_CALL(cudaStreamSetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
                  const cudaStreamAttrValue *value);
__GPX_STREAM_CALL(cudaStreamSynchronize, cudaStream_t stream);
__GPX_STREAM_CALL(cudaStreamQuery, cudaStream_t stream);
__GPX_STREAM_CALL(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event,
                  unsigned flags __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback,
                  void *user, unsigned flags);
__GPX_STREAM_CALL(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void *user);

/* Events. */
__GPX_CALL(cudaEventCreate, cudaEvent_t *event);
__GPX_CALL(cudaEventCreateWithFlags, cudaEvent_t *event, unsigned flags);
__GPX_CALL(cudaEventDestroy, cudaEvent_t event);
__GPX_STREAM_CALL(cudaEventRecord, cudaEvent_t event, cudaStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(cudaEventRecordWithFlags, cudaEvent_t event, cudaStream_t stream __GPX_DEFAULT(0),
                  unsigned flags __GPX_DEFAULT(0));
__GPX_CALL(cudaEventQuery, cudaEvent_t event);
__GPX_CALL(cudaEventSynchronize, cudaEvent_t event);
__GPX_CALL(cudaEventElapsedTime, float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels. */
__GPX_STREAM_CALL(cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block, void **args,
                  size_t shared_bytes, cudaStream_t stream);
__GPX_STREAM_CALL(cudaLaunchCooperativeKernel, const void *kernel, dim3 grid, dim3 block,
                  void **args, size_t shared_bytes, cudaStream_t stream);
__GPX_STREAM_CALL(cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel,
                  void **args);
__GPX_CALL(cudaFuncGetAttributes, struct cudaFuncAttributes *attributes, const void *kernel);
__GPX_CALL(cudaFuncSetAttribute, const void *kernel, enum cudaFuncAttribute attribute, int value);
__GPX_CALL(cudaFuncSetCacheConfig, const void *kernel, enum cudaFuncCache config);
__GPX_CALL(cudaFuncSetSharedMemConfig, const void *kernel, enum cudaSharedMemConfig config);
__GPX_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *kernel,
           int block_threads, size_t shared_bytes);
__GPX_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *blocks, const void *kernel,
           int block_threads, size_t shared_bytes, unsigned flags);
__GPX_CALL(cudaOccupancyAvailableDynamicSMemPerBlock, size_t *shared_bytes, const void *kernel,
           int blocks, int block_threads);

/* What cudaOccupancyMaxPotentialBlockSize() and its kin call. `shared_bytes` is given `user` and a
 * number of threads. */
__GPX_CALL(__gpx_best_block, int *blocks, int *block_threads, const void *kernel,
           size_t (*shared_bytes)(void *user, int threads), void *user, int most_threads);

/* Capture. */
__GPX_STREAM_CALL(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
__GPX_STREAM_CALL(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t *graph);
__GPX_STREAM_CALL(cudaStreamIsCapturing, cudaStream_t stream, enum cudaStreamCaptureStatus *status);
__GPX_STREAM_CALL(cudaStreamGetCaptureInfo, cudaStream_t stream,
                  enum cudaStreamCaptureStatus *status, unsigned long long *id __GPX_DEFAULT(0));
__GPX_CALL(cudaThreadExchangeStreamCaptureMode, enum cudaStreamCaptureMode *mode);

/* Graphs. A new node runs after the `count` nodes in `after`. */
#define __GPX_ADD_NODE(name, ...)                                                                  \
  __GPX_CALL(name, cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, __VA_ARGS__)
__GPX_ADD_NODE(cudaGraphAddEmptyNode, size_t count);
__GPX_ADD_NODE(cudaGraphAddKernelNode, size_t count, const struct cudaKernelNodeParams *launch);
__GPX_ADD_NODE(cudaGraphAddMemcpyNode, size_t count, const struct cudaMemcpy3DParms *copy);
__GPX_ADD_NODE(cudaGraphAddMemcpyNode1D, size_t count, void *to, const void *from, size_t bytes,
               enum cudaMemcpyKind kind);
__GPX_ADD_NODE(cudaGraphAddMemsetNode, size_t count, const struct cudaMemsetParams *set);
__GPX_ADD_NODE(cudaGraphAddHostNode, size_t count, const struct cudaHostNodeParams *call);
__GPX_ADD_NODE(cudaGraphAddChildGraphNode, size_t count, cudaGraph_t child);
#undef __GPX_ADD_NODE
__GPX_CALL(cudaGraphCreate, cudaGraph_t *graph, unsigned flags);
__GPX_CALL(cudaGraphClone, cudaGraph_t *clone, cudaGraph_t graph);
__GPX_CALL(cudaGraphDestroy, cudaGraph_t graph);
__GPX_CALL(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t *from,
           const cudaGraphNode_t *to, size_t count);
__GPX_CALL(cudaGraphGetNodes, cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__GPX_CALL(cudaGraphGetRootNodes, cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__GPX_CALL(cudaGraphNodeGetDependencies, cudaGraphNode_t node, cudaGraphNode_t *after, size_t *count);
__GPX_CALL(cudaGraphNodeGetType, cudaGraphNode_t node, enum cudaGraphNodeType *type);
__GPX_CALL(cudaGraphKernelNodeGetParams, cudaGraphNode_t node, struct cudaKernelNodeParams *launch);
__GPX_CALL(cudaGraphKernelNodeSetParams, cudaGraphNode_t node,
           const struct cudaKernelNodeParams *launch);
__GPX_CALL(cudaGraphInstantiate, cudaGraphExec_t *exec, cudaGraph_t graph,
           unsigned long long flags __GPX_DEFAULT(0));
__GPX_CALL(cudaGraphInstantiateWithFlags, cudaGraphExec_t *exec, cudaGraph_t graph,
           unsigned long long flags __GPX_DEFAULT(0));
__GPX_CALL(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t exec, cudaGraphNode_t node,
           const struct cudaKernelNodeParams *launch);
__GPX_CALL(cudaGraphExecMemcpyNodeSetParams, cudaGraphExec_t exec, cudaGraphNode_t node,
           const struct cudaMemcpy3DParms *copy);
__GPX_CALL(cudaGraphExecMemcpyNodeSetParams1D, cudaGraphExec_t exec, cudaGraphNode_t node, void *to,
           const void *from, size_t bytes, enum cudaMemcpyKind kind);
__GPX_CALL(cudaGraphExecMemsetNodeSetParams, cudaGraphExec_t exec, cudaGraphNode_t node,
           const struct cudaMemsetParams *set);
__GPX_CALL(cudaGraphExecHostNodeSetParams, cudaGraphExec_t exec, cudaGraphNode_t node,
           const struct cudaHostNodeParams *call);
__GPX_CALL(cudaGraphExecUpdate, cudaGraphExec_t exec, cudaGraph_t graph,
           cudaGraphExecUpdateResultInfo *result);
__GPX_STREAM_CALL(cudaGraphUpload, cudaGraphExec_t exec, cudaStream_t stream);
__GPX_STREAM_CALL(cudaGraphLaunch, cudaGraphExec_t exec, cudaStream_t stream);
__GPX_CALL(cudaGraphExecDestroy, cudaGraphExec_t exec);

// clang-format on

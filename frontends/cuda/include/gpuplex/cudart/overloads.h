// The runtime's overloads for C++.
#pragma once

#define __GPX_TEMPLATE template <class _Tp> __GPX_WRAPPER

// The address of a pointer of any type.

__GPX_TEMPLATE cudaMalloc(_Tp **__p, size_t __bytes) { return ::cudaMalloc((void **)__p, __bytes); }
__GPX_TEMPLATE cudaMallocPitch(_Tp **__p, size_t *__pitch, size_t __width, size_t __height) {
  return ::cudaMallocPitch((void **)__p, __pitch, __width, __height);
}
__GPX_TEMPLATE cudaMallocHost(_Tp **__p, size_t __bytes, unsigned __flags = 0) {
  return ::cudaHostAlloc((void **)__p, __bytes, __flags);
}
__GPX_TEMPLATE cudaHostAlloc(_Tp **__p, size_t __bytes, unsigned __flags = 0) {
  return ::cudaHostAlloc((void **)__p, __bytes, __flags);
}
__GPX_TEMPLATE cudaMallocManaged(_Tp **__p, size_t __bytes,
                                 unsigned __flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)__p, __bytes, __flags);
}
__GPX_TEMPLATE cudaMallocAsync(_Tp **__p, size_t __bytes, cudaStream_t __stream) {
  return ::cudaMallocAsync((void **)__p, __bytes, __stream);
}
__GPX_TEMPLATE cudaMallocAsync(_Tp **__p, size_t __bytes, cudaMemPool_t __pool,
                               cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync((void **)__p, __bytes, __pool, __stream);
}
__GPX_TEMPLATE cudaMallocFromPoolAsync(_Tp **__p, size_t __bytes, cudaMemPool_t __pool,
                                       cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync((void **)__p, __bytes, __pool, __stream);
}
__GPX_TEMPLATE cudaHostGetDevicePointer(_Tp **__p, void *__host, unsigned __flags) {
  return ::cudaHostGetDevicePointer((void **)__p, __host, __flags);
}

// A variable itself, rather than its address.

#define __GPX_ADDRESS(variable) (const void *)__builtin_addressof(variable)
__GPX_TEMPLATE cudaGetSymbolAddress(void **__address, const _Tp &__symbol) {
  return ::cudaGetSymbolAddress(__address, __GPX_ADDRESS(__symbol));
}
__GPX_TEMPLATE cudaGetSymbolSize(size_t *__bytes, const _Tp &__symbol) {
  return ::cudaGetSymbolSize(__bytes, __GPX_ADDRESS(__symbol));
}
__GPX_TEMPLATE cudaMemcpyToSymbol(const _Tp &__symbol, const void *__from, size_t __bytes,
                                  size_t __offset = 0,
                                  cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__GPX_ADDRESS(__symbol), __from, __bytes, __offset, __kind);
}
__GPX_TEMPLATE cudaMemcpyFromSymbol(void *__to, const _Tp &__symbol, size_t __bytes,
                                    size_t __offset = 0,
                                    cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(__to, __GPX_ADDRESS(__symbol), __bytes, __offset, __kind);
}
__GPX_TEMPLATE cudaMemcpyToSymbolAsync(const _Tp &__symbol, const void *__from, size_t __bytes,
                                       size_t __offset = 0,
                                       cudaMemcpyKind __kind = cudaMemcpyHostToDevice,
                                       cudaStream_t __stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__GPX_ADDRESS(__symbol), __from, __bytes, __offset, __kind,
                                   __stream);
}
__GPX_TEMPLATE cudaMemcpyFromSymbolAsync(void *__to, const _Tp &__symbol, size_t __bytes,
                                         size_t __offset = 0,
                                         cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                         cudaStream_t __stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(__to, __GPX_ADDRESS(__symbol), __bytes, __offset, __kind,
                                     __stream);
}
#undef __GPX_ADDRESS

// A kernel of any type.

__GPX_TEMPLATE cudaLaunchKernel(_Tp *__entry, dim3 __grid, dim3 __block, void **__args,
                                size_t __dynamic = 0, cudaStream_t __stream = 0) {
  return ::cudaLaunchKernel((const void *)__entry, __grid, __block, __args, __dynamic, __stream);
}
__GPX_TEMPLATE cudaLaunchCooperativeKernel(_Tp *__entry, dim3 __grid, dim3 __block, void **__args,
                                           size_t __dynamic = 0, cudaStream_t __stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)__entry, __grid, __block, __args, __dynamic,
                                       __stream);
}
template <class... _Params, class... _Args>
__GPX_WRAPPER cudaLaunchKernelEx(const cudaLaunchConfig_t *__config, void (*__entry)(_Params...),
                                 _Args &&...__args) {
  return [&](_Params... __values) {
    void *__addresses[] = {(void *)__builtin_addressof(__values)..., nullptr};
    return ::cudaLaunchKernelExC(__config, (const void *)__entry, __addresses);
  }(static_cast<_Args &&>(__args)...);
}
__GPX_TEMPLATE cudaFuncGetAttributes(cudaFuncAttributes *__attributes, _Tp *__entry) {
  return ::cudaFuncGetAttributes(__attributes, (const void *)__entry);
}
__GPX_TEMPLATE cudaFuncSetAttribute(_Tp *__entry, cudaFuncAttribute __which, int __value) {
  return ::cudaFuncSetAttribute((const void *)__entry, __which, __value);
}
__GPX_TEMPLATE cudaFuncSetCacheConfig(_Tp *__entry, cudaFuncCache __config) {
  return ::cudaFuncSetCacheConfig((const void *)__entry, __config);
}
__GPX_TEMPLATE cudaFuncSetSharedMemConfig(_Tp *__entry, cudaSharedMemConfig __config) {
  return ::cudaFuncSetSharedMemConfig((const void *)__entry, __config);
}
__GPX_TEMPLATE cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, _Tp __entry,
                                                             int __threads, size_t __dynamic) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void *)__entry, __threads,
                                                         __dynamic);
}
__GPX_TEMPLATE cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, _Tp __entry,
                                                                      int __threads,
                                                                      size_t __dynamic,
                                                                      unsigned __flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(__blocks, (const void *)__entry,
                                                                  __threads, __dynamic, __flags);
}
__GPX_TEMPLATE cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__dynamic, _Tp *__entry,
                                                         int __blocks, int __threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(__dynamic, (const void *)__entry, __blocks,
                                                     __threads);
}
template <class _Function, class _Tp>
__GPX_WRAPPER cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *__blocks, int *__threads,
                                                             _Tp __entry, _Function __dynamic,
                                                             int __most_threads = 0) {
  auto __call = [](void *__user, int __size) -> size_t { return (*(_Function *)__user)(__size); };
  return ::__gpx_best_block(__blocks, __threads, (const void *)__entry, __call, &__dynamic,
                            __most_threads);
}
__GPX_TEMPLATE cudaOccupancyMaxPotentialBlockSize(int *__blocks, int *__threads, _Tp __entry,
                                                  size_t __dynamic = 0, int __most_threads = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      __blocks, __threads, __entry, [=](int) { return __dynamic; }, __most_threads);
}
__GPX_TEMPLATE cudaOccupancyMaxPotentialBlockSizeWithFlags(int *__blocks, int *__threads,
                                                           _Tp __entry, size_t __dynamic = 0,
                                                           int __most_threads = 0, unsigned = 0) {
  return ::cudaOccupancyMaxPotentialBlockSize(__blocks, __threads, __entry, __dynamic,
                                              __most_threads);
}

// The forms that earlier and later releases of CUDA have.

__GPX_WRAPPER cudaEventCreate(cudaEvent_t *__event, unsigned __flags) {
  return ::cudaEventCreateWithFlags(__event, __flags);
}
__GPX_WRAPPER cudaGraphInstantiate(cudaGraphExec_t *__exec, cudaGraph_t __graph,
                                   cudaGraphNode_t *__failed, char *__log, size_t __log_size) {
  if (__failed) *__failed = nullptr;
  if (__log && __log_size) *__log = '\0';
  return ::cudaGraphInstantiateWithFlags(__exec, __graph, 0);
}
__GPX_WRAPPER cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph,
                                  cudaGraphNode_t *__failed, cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __info = {cudaGraphExecUpdateError, nullptr, nullptr};
  cudaError_t __error = ::cudaGraphExecUpdate(__exec, __graph, &__info);
  if (__failed) *__failed = __info.errorNode;
  if (__result) *__result = __info.result;
  return __error;
}
__GPX_WRAPPER cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                       const cudaGraphNode_t *__to, decltype(nullptr),
                                       size_t __count) {
  return ::cudaGraphAddDependencies(__graph, __from, __to, __count);
}
__GPX_WRAPPER cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__after,
                                           decltype(nullptr), size_t *__count) {
  return ::cudaGraphNodeGetDependencies(__node, __after, __count);
}
__GPX_WRAPPER cudaMemPrefetchAsync(const void *__p, size_t __bytes, cudaMemLocation __place,
                                   unsigned, cudaStream_t __stream = 0) {
  int __device = __place.type == cudaMemLocationTypeDevice ? __place.id : cudaCpuDeviceId;
  return ::cudaMemPrefetchAsync(__p, __bytes, __device, __stream);
}
__GPX_WRAPPER cudaMemAdvise(const void *__p, size_t __bytes, cudaMemoryAdvise __advice,
                            cudaMemLocation __place) {
  int __device = __place.type == cudaMemLocationTypeDevice ? __place.id : cudaCpuDeviceId;
  return ::cudaMemAdvise(__p, __bytes, __advice, __device);
}

#undef __GPX_TEMPLATE

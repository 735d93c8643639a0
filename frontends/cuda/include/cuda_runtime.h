/* CUDA's runtime, with its helpers and its overloads for C++. They are static because each file
 * chooses for itself what the default stream is. */
#pragma once

/* Programs test this to learn whether they have the runtime. */
#define __CUDA_RUNTIME_H__

#include <cuda_runtime_api.h>
#include <library_types.h>

#ifdef __GPX_CC
#define __GPX_HELPER static __inline__ __attribute__((__unused__)) __host__ __device__
#else
#define __GPX_HELPER static __inline__ __attribute__((__unused__))
#endif

__GPX_HELPER struct cudaExtent make_cudaExtent(size_t __width, size_t __height, size_t __depth) {
  struct cudaExtent __made = {__width, __height, __depth};
  return __made;
}

__GPX_HELPER struct cudaPos make_cudaPos(size_t __x, size_t __y, size_t __z) {
  struct cudaPos __made = {__x, __y, __z};
  return __made;
}

__GPX_HELPER struct cudaPitchedPtr make_cudaPitchedPtr(void *__pointer, size_t __pitch,
                                                       size_t __width, size_t __height) {
  struct cudaPitchedPtr __made = {__pointer, __pitch, __width, __height};
  return __made;
}

#undef __GPX_HELPER
#define __GPX_WRAPPER static __inline__ __attribute__((__unused__)) cudaError_t

#ifdef __cplusplus
extern "C++" {
#include <gpuplex/cudart/overloads.h>
}
#endif

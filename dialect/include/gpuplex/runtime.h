// <cuda_runtime.h> and its parts. They declare the host's calls; what kernels use of them is in the
// prelude.
#pragma once

#include <gpuplex/c/float.h>
#include <gpuplex/c/library.h>

#include <math.h>

// Types that kernels take as parameters, or that declarations beside them name.
#if __GPX_DEFINE_BUILTINS
typedef enum cudaError { cudaSuccess } cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPitchedPtr {
  void *ptr;
  size_t pitch, xsize, ysize;
};
#endif

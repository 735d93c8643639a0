/* HIP's runtime and kernel language. Under gpuplex-cc, a C++ source that includes this is compiled
 * again as one in HIP's spelling. */
#pragma once

#if defined __cplusplus && (defined __GPX_CC_PLAIN || defined __CUDACC__)
#include <gpuplex/hip_spelling.h>
#endif
#include <hip/hip_runtime_api.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(name) name
#endif
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...)                         \
  do (kernel)<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);                         \
  while (0)

// The driver's interface, of which kernels use only the version and the integers.
#pragma once

#if defined __GPX_LANES && !defined __GPX_CC
#include <gpuplex/c/stdint.h>
#else
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdlib.h>
#endif

#if defined CUDART_VERSION && !defined CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

// The driver's interface, of which kernels use only the version and the integers.
#pragma once

#include <gpuplex/c/stdint.h>

#if defined CUDART_VERSION && !defined CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

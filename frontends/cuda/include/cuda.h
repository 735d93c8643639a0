/* Many programs include this for the runtime, which it gives. The driver's own functions, such as
 * cuMemAlloc(), are not there. */
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif

/* Helpers that check errors name these, even in programs that never call the driver. */
typedef enum cudaError_enum { CUDA_SUCCESS = 0, CUDA_ERROR_UNKNOWN = 999 } CUresult;

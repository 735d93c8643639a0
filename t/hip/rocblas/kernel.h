/* The kernel that the stand-in dispatches for each product. It does nothing: a handler of the
 * simulator's sees its one argument, and does the work. */
#ifndef GPX_T_HIP_ROCBLAS_KERNEL_H
#define GPX_T_HIP_ROCBLAS_KERNEL_H

#include <stdbool.h>

#include <hip/hip_runtime_api.h>

#define STAND_IN_KERNEL "stand_in_gemm"
#define STAND_IN_ARGUMENT_BYTES 256

/* Loads it on the current device of `runtime`, which is a handle from dlopen(). */
bool stand_in_load_kernel(void *runtime, hipFunction_t *kernel);

#endif

/* The headers in C, in both spellings. */
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <hipblas/hipblas.h>

_Static_assert((CUresult)0 == CUDA_SUCCESS, "helpers that check errors need these");

int sum_of_squares_in_c(void);

/* 25, or else -1. */
int sum_of_squares_in_c(void) {
  const float values[] = {3, 4};
  float *x = NULL, sum = -1;
  cublasHandle_t handle;
  if (cudaMalloc((void **)&x, sizeof values) || cublasCreate(&handle)) return -1;
  int failed = hipMemcpy(x, values, sizeof values, hipMemcpyHostToDevice) ||
               hipblasSdot(handle, 2, x, 1, x, 1, &sum);
  return cudaFree(x) || cublasDestroy(handle) || failed ? -1 : (int)sum;
}

#ifdef ALONE
int main(void) { return sum_of_squares_in_c() != 25; }
#endif

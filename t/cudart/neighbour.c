/* The part of a program that is built against NVIDIA's headers and calls NVIDIA's runtime. */
#include <cuda_runtime_api.h>

int vendor_version(void);
int vendor_last_error(void);
int *vendor_number(int value);
int vendor_take(int *number);

int vendor_version(void) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return version == CUDART_VERSION ? version : -1;
}

int vendor_last_error(void) { return (int)cudaGetLastError(); }

/* Device memory that holds the value, or NULL. */
int *vendor_number(int value) {
  void *number = NULL;
  if (cudaMalloc(&number, sizeof value)) return NULL;
  if (cudaMemcpy(number, &value, sizeof value, cudaMemcpyHostToDevice)) return NULL;
  return cudaDeviceSynchronize() ? NULL : number;
}

/* Frees the number, and gives its value or -1. */
int vendor_take(int *number) {
  int value = -1;
  if (cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost)) return -1;
  return cudaFree(number) ? -1 : value;
}

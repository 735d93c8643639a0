/* C, with a word that C++ would refuse. */
#include <cuda_runtime.h>

int count_devices(void) {
  int new = 0;
  return cudaGetDeviceCount(&new) == cudaSuccess ? new : 0;
}

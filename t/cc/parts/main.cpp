// Plain C++. It prints the first value after each step, with the plugin that its argument names.
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

extern "C" int count_devices(void);
void fill_and_scale(int *values, int count, int value);

static void show(const int *values) {
  int first = 0;
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("%d ", first);
}

int main(int argc, char **argv) {
  int *values = nullptr;
  if (!count_devices() || cudaMalloc(&values, 4 * sizeof *values) != cudaSuccess) return 2;
  cudaMemset(values, 0, 4 * sizeof *values);
  for (int round = 0; round < 2 && argc > 1; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library) return 2;
    reinterpret_cast<void (*)(int *, int, int)>(dlsym(library, "plugin"))(values, 4, 2);
    show(values);
    dlclose(library);
  }
  fill_and_scale(values, 4, int(__half2float(__float2half(7))));
  show(values);
  cudaError_t error = cudaGetLastError();
  std::printf("%s\n", cudaGetErrorName(error));
  cudaFree(values);
  return error != cudaSuccess;
}

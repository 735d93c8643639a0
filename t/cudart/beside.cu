// gpuplex's runtime and NVIDIA's in one process. neighbour.c calls NVIDIA's.
#include "check.h"

extern "C" int vendor_version(), vendor_last_error(), *vendor_number(int), vendor_take(int *);

static void each_gets_its_own() {
  int version = 0;
  OK(cudaRuntimeGetVersion(&version));
  CHECK(version == CUDART_VERSION && vendor_version() > 0);
  CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
  CHECK(vendor_last_error() != cudaErrorInvalidDevice);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  array<int> number({1});
  append<<<1, 1>>>(number, 2);
  CHECK(number.read() == ints{12});
}

// This needs an NVIDIA GPU.
static void memory_is_shared() {
  int *number = vendor_number(3), copy = 0;
  CHECK(number != nullptr);
  append<<<1, 1>>>(number, 4);
  OK(cudaMemcpy(&copy, number, 4, cudaMemcpyDeviceToHost));
  CHECK(copy == 34 && vendor_take(number) == 34);
}

int main(int argc, char **argv) {
  return run_cases(argc, argv, {CASE(each_gets_its_own), CASE(memory_is_shared)});
}

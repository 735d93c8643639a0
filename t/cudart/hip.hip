// HIP's spelling of the runtime and of BLAS, and a part of the program that is written in C.
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#include "check.h"

extern "C" int sum_of_squares_in_c(void);

__device__ int counter;

__global__ void tell_width(int *width) {
  int lanes = __popcll(__ballot(1));
  if (threadIdx.x == 0) width[0] = warpSize, width[1] = lanes, counter++;
}

static void warp_size() {
  hipDeviceProp_t p;
  int attribute = 0, count = 5;
  array<int> width({0, 0});
  OK(hipGetDeviceProperties(&p, 0));
  OK(hipDeviceGetAttribute(&attribute, hipDeviceAttributeWarpSize, 0));
  OK(hipMemcpyToSymbol(HIP_SYMBOL(counter), &count, sizeof count));
  hipLaunchKernelGGL(tell_width, 1, 64, 0, 0, width.data);
  OK(hipMemcpyFromSymbol(&count, HIP_SYMBOL(counter), sizeof count));
  CHECK(width.read() == ints(2, p.warpSize) && attribute == p.warpSize && count == 6);
  printf("%s has warps of %d\n", p.gcnArchName, p.warpSize);
}

static void device_handles() {
  hipDeviceProp_t p;
  hipDevice_t device = -1;
  char name[256];
  size_t bytes = 0;
  int major = -1, minor = -1;
  OK(hipGetDeviceProperties(&p, 0));
  OK(hipDeviceGet(&device, 0));
  OK(hipDeviceGetName(name, sizeof name, device));
  OK(hipDeviceTotalMem(&bytes, device));
  OK(hipDeviceComputeCapability(&major, &minor, device));
  CHECK(!strcmp(name, p.name) && bytes == p.totalGlobalMem && major == p.major && minor == p.minor);
  CHECK(p.arch.hasDoubles && p.arch.hasSyncThreadsExt && !p.arch.hasSurfaceFuncs);
  FAILS(hipErrorInvalidDevice, hipDeviceGet(&device, 99));
}

static void calls_of_its_own() {
  int *pinned;
  array<int> words({0, 0, 0});
  stream s;
  FAILS(hipErrorOutOfMemory, hipMalloc(&pinned, size_t(1) << 50));
  CHECK(!strcmp(hipGetErrorName(hipErrorOutOfMemory), "hipErrorOutOfMemory"));
  OK(hipHostMalloc(&pinned, 12, hipHostMallocCoherent));
  OK(hipMemsetD32(words, 0x12345678, 3));
  OK(hipMemsetD16Async(words, 0x0102, 1, s));
  OK(hipMemcpyWithStream(pinned, words, 12, hipMemcpyDeviceToHost, s));
  CHECK(pinned[0] == 0x12340102 && pinned[2] == 0x12345678);
  hipPointerAttribute_t a;
  OK(hipPointerGetAttributes(&a, pinned));
  CHECK(a.type == hipMemoryTypeHost && !a.isManaged);
  OK(hipHostFree(pinned));
  hipDeviceptr_t start = nullptr;
  size_t bytes = 0;
  OK(hipMemGetAddressRange(&start, &bytes, words + 2));
  CHECK(start == words.data && bytes == 12);
  FAILS(hipErrorNotFound, hipMemGetAddressRange(&start, &bytes, &bytes));

  hipGraph_t graph;
  hipGraphExec_t exec;
  OK(hipStreamBeginCapture(s, hipStreamCaptureModeGlobal));
  OK(hipMemsetD32Async(words, 7, 3, s));
  append<<<1, 1, 0, s>>>(words, 8);
  OK(hipStreamEndCapture(s, &graph));
  OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(exec, s));
  CHECK(words.read() == ints{78, 7, 7});
  OK(hipGraphExecDestroy(exec));
  OK(hipGraphDestroy(graph));
}

// NVIDIA's runtime crashes on these.
static void stale_handles() {
  hipStream_t s;
  hipEvent_t e;
  OK(hipStreamCreate(&s));
  OK(hipEventCreate(&e));
  OK(hipStreamDestroy(s));
  OK(hipEventDestroy(e));
  FAILS(hipErrorInvalidHandle, hipStreamSynchronize(s));
  FAILS(hipErrorInvalidHandle, hipStreamDestroy(s));
  FAILS(hipErrorInvalidHandle, hipEventQuery(e));
}

static void blas() {
  const hipblasHalf one = 0x3c00, two = 0x4000, four = 0x4400, zero = 0;
  array<hipblasHalf> a({two}), c({zero});
  hipblasHandle_t handle;
  CHECK(hipblasCreate(&handle) == HIPBLAS_STATUS_SUCCESS);
  CHECK(hipblasHgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_T, 1, 1, 1, &one, a, 1, a, 1, &zero, c, 1) ==
        HIPBLAS_STATUS_SUCCESS);
  CHECK(c.read()[0] == four);
  CHECK(hipblasGemmEx(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 1, &one, a, HIPBLAS_R_16F, 1, a,
                      HIPBLAS_R_16F, 1, &one, c, HIPBLAS_R_16F, 1, HIPBLAS_R_16F,
                      HIPBLAS_GEMM_DEFAULT) == HIPBLAS_STATUS_SUCCESS);
  CHECK(c.read()[0] == 0x4800);
  CHECK(hipblasDestroy(handle) == HIPBLAS_STATUS_SUCCESS);
  CHECK(!strcmp(hipblasStatusToString(hipblasDestroy(handle)), "HIPBLAS_STATUS_NOT_INITIALIZED"));
  CHECK(sum_of_squares_in_c() == 25);
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(warp_size), CASE(device_handles), CASE(calls_of_its_own),
                    CASE(stale_handles), CASE(blas)});
}

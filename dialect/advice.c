#include "dialect/advice.h"

#include <string.h>

enum { MOST_SIGNS = 10 };

/* Something that kernels may ask for. `signs` are words by which an error shows it. */
typedef struct gap {
  const char *signs[MOST_SIGNS];
  bool on_nvidia_too;
  const char *advice;
} gap;

static const gap gaps[] = {
    {{"in asm", "inline asm", "inline assembly", "invalid instruction"},
     false,
     "inline PTX runs only on NVIDIA GPUs. Put it under #ifdef GPX_BACKEND_CUDA, with plain C++ "
     "under #else. If it is under #ifdef __CUDA_ARCH__ or __CUDACC__, which every backend defines, "
     "the module option -DGPX_NATIVE_MACROS leaves those to the cuda backend."},
    {{"__builtin_amdgcn_", "__builtin_nontemporal_"},
     true,
     "AMD's builtins exist only on the hip backend. Put them under #ifdef GPX_BACKEND_HIP. If they "
     "are under one of HIP's macros, the module option -DGPX_NATIVE_MACROS leaves those to the hip "
     "backend."},
    {{"tex1D", "tex2D", "tex3D", "texCubemap", "surf1D", "surf2D", "surf3D", "TextureObject_t",
      "SurfaceObject_t"},
     false,
     "textures and surfaces exist only on the cuda backend. Pass a pointer, read it with __ldg(), "
     "and clamp or interpolate in the kernel."},
    {{"__cluster_dims__", "this_cluster", "cluster_group", "__cluster_", "clusterIdx"},
     false,
     "thread block clusters exist only on the cuda backend. Put them under "
     "#if __CUDA_ARCH__ >= 900, or exchange data through global memory in a cooperative launch."},
    {{"__cvta_", "__isGlobal", "__isShared", "__isConstant", "__isLocal"},
     false,
     "address spaces can be asked about only on the cuda backend. Use ordinary pointers."},
    {{"cudaDeviceSynchronize", "cudaLaunchDevice", "cudaMalloc", "cudaMemcpy", "hipMalloc",
      "hipLaunchKernelGGL", "PushCallConfig", "kernel launch", "reference to __global__"},
     true,
     "a module holds device code only, and a kernel cannot launch another. Allocate, copy and "
     "launch "
     "from the host, with gpx_alloc(), gpx_copy() and gpx_launch()."},
    {{"in namespace 'std", "member of 'std", "member of \u2018std", "namespace \"std"},
     true,
     "a kernel cannot use host code's part of the C++ library. It has <type_traits>, <limits>, "
     "<utility>, <array>, <tuple>, <algorithm>, <functional>, <complex> and the like, printf() for "
     "output, <cuda/atomic> for atomics and <curand_kernel.h> for random numbers."},
    {{"in namespace 'thrust", "member of 'thrust", "member of \u2018thrust", "namespace \"thrust"},
     true,
     "a kernel cannot use Thrust's algorithms or iterators. Use <algorithm> in one thread, or "
     "CUB's "
     "block and warp classes."},
    {{"cuda/semaphore", "cuda/std/semaphore", "cuda/ptx", "cuda/annotated_ptr"},
     false,
     "this part of libcu++ exists only on the cuda backend. Use <cuda/atomic>, <cuda/barrier> and "
     "plain loads and stores."},
    {{"rocwmma", "rocprim"},
     true,
     "rocWMMA and rocPRIM are not available. Use nvcuda::wmma from <mma.h>, and the block and warp "
     "classes of <hipcub/hipcub.hpp>."},
    {{"DeviceReduce", "DeviceScan", "DeviceSelect", "DeviceRadixSort", "DeviceMergeSort",
      "DeviceSegmented", "DevicePartition", "DeviceHistogram", "DeviceRunLength"},
     true,
     "CUB's device-wide algorithms launch kernels, which a kernel cannot. Write kernels over "
     "cub::BlockReduce, cub::BlockScan and cub::BlockRadixSort, and launch them from the host."},
};

/* The compilers quote the source's lines too, so only the lines that report an error count. */
static bool is_in_an_error(const char *log, const char *sign) {
  for (const char *line = log; *line; line += *line == '\n') {
    size_t length = strcspn(line, "\n");
    if (memmem(line, length, "error", strlen("error")) && memmem(line, length, sign, strlen(sign)))
      return true;
    line += length;
  }
  return false;
}

static bool is_shown(const gap *lacked, const char *log) {
  for (size_t i = 0; i < MOST_SIGNS && lacked->signs[i]; i++)
    if (is_in_an_error(log, lacked->signs[i])) return true;
  return false;
}

void dialect_advise(gpxi_buffer *log, bool is_nvidia) {
  for (size_t i = 0; i < GPXI_COUNT(gaps); i++)
    if ((!is_nvidia || gaps[i].on_nvidia_too) && is_shown(&gaps[i], gpxi_buffer_text(log)))
      gpxi_buffer_printf(log, "\ngpuplex: %s", gaps[i].advice);
}

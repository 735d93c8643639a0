/* The attributes of kernels, and how many of their blocks a device holds. */
#include "frontends/cuda/runtime/kernels.h"

#include "frontends/cuda/binaries/binaries.h"

cudaError_t rt_kernel_of(const void *function, rt_kernel *kernel) {
  RT_TRY(rt_current_device(&kernel->device));
  gpx_status status =
      binaries_find_kernel(function, kernel->device->core, &kernel->core, &kernel->info);
  if (GPXI_UNLIKELY(status == GPX_ERROR_NOT_FOUND)) return cudaErrorInvalidDeviceFunction;
  return rt_check(kernel->device, status);
}

static cudaError_t get_attributes(struct cudaFuncAttributes *attributes, const void *function) {
  RT_REQUIRE(attributes);
  rt_kernel kernel;
  RT_TRY(rt_kernel_of(function, &kernel));
  int version = (int)kernel.device->info->compute_capability;
  *attributes =
      (struct cudaFuncAttributes){.sharedSizeBytes = kernel.info->static_shared_bytes,
                                  .maxThreadsPerBlock = (int)kernel.info->max_block_threads,
                                  .numRegs = (int)kernel.info->registers,
                                  .ptxVersion = version,
                                  .binaryVersion = version,
                                  .maxDynamicSharedSizeBytes = (int)rt_most_dynamic_shared(&kernel),
                                  .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
  return cudaSuccess;
}

/* Every kernel may already use all the shared memory that there is, and the rest are hints. So
 * these only check their arguments. */
static cudaError_t set_attribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
  rt_kernel kernel;
  RT_TRY(rt_kernel_of(function, &kernel));
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
    RT_REQUIRE(value >= 0 && (size_t)value <= rt_most_dynamic_shared(&kernel));
  else
    RT_REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 &&
               value <= 100);
  return cudaSuccess;
}

static cudaError_t set_preference(const void *function, unsigned preference, unsigned last) {
  RT_REQUIRE(preference <= last);
  rt_kernel kernel;
  return rt_kernel_of(function, &kernel);
}

RT_DEFINE(cudaFuncGetAttributes, (struct cudaFuncAttributes * attributes, const void *kernel),
          get_attributes(attributes, kernel))
RT_DEFINE(cudaFuncSetAttribute, (const void *kernel, enum cudaFuncAttribute attribute, int value),
          set_attribute(kernel, attribute, value))
RT_DEFINE(cudaFuncSetCacheConfig, (const void *kernel, enum cudaFuncCache config),
          set_preference(kernel, config, cudaFuncCachePreferEqual))
RT_DEFINE(cudaFuncSetSharedMemConfig, (const void *kernel, enum cudaSharedMemConfig config),
          set_preference(kernel, config, cudaSharedMemBankSizeEightByte))

/* On the whole device. There are none of a block that cannot be launched. */
static cudaError_t count_resident(const rt_kernel *kernel, int threads, size_t shared_bytes,
                                  uint64_t *blocks) {
  *blocks = 0;
  if ((uint32_t)threads > kernel->info->max_block_threads ||
      shared_bytes > rt_most_dynamic_shared(kernel))
    return cudaSuccess;
  return rt_check(kernel->device,
                  gpx_kernel_resident_blocks(kernel->core, kernel->device->core, (uint32_t)threads,
                                             (uint32_t)shared_bytes, blocks));
}

static cudaError_t occupancy(int *blocks, const void *function, int threads, size_t shared_bytes,
                             unsigned flags) {
  RT_REQUIRE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
  rt_kernel kernel;
  uint64_t all;
  RT_TRY(rt_kernel_of(function, &kernel));
  RT_TRY(count_resident(&kernel, threads, shared_bytes, &all));
  *blocks = (int)(all / kernel.device->info->multiprocessors);
  return cudaSuccess;
}

/* A binary search, since a block with more shared memory never leaves room for more blocks. */
static cudaError_t most_shared_for(size_t *shared_bytes, const void *function, int blocks,
                                   int threads) {
  RT_REQUIRE(shared_bytes && blocks > 0 && threads > 0);
  rt_kernel kernel;
  RT_TRY(rt_kernel_of(function, &kernel));
  const uint64_t wanted = (uint64_t)blocks * kernel.device->info->multiprocessors;
  size_t low = 0, high = rt_most_dynamic_shared(&kernel) + 1; /* the first size that is too much */
  while (low < high) {
    const size_t middle = (low + high) / 2;
    uint64_t resident;
    RT_TRY(count_resident(&kernel, threads, middle, &resident));
    if (resident >= wanted) low = middle + 1;
    else high = middle;
  }
  if (!low)
    return rt_fail(cudaErrorInvalidValue, "a multiprocessor cannot hold %d such blocks", blocks);
  *shared_bytes = low - 1;
  return cudaSuccess;
}

/* Of the sizes that keep the most threads resident, CUDA picks the largest. */
static cudaError_t best_block(int *blocks, int *best, const void *function,
                              size_t (*shared_bytes)(void *user, int threads), void *user,
                              int most_threads) {
  RT_REQUIRE(blocks && best && shared_bytes && most_threads >= 0);
  rt_kernel kernel;
  RT_TRY(rt_kernel_of(function, &kernel));
  const int warp = (int)kernel.device->info->warp_size, limit = (int)kernel.info->max_block_threads;
  *blocks = *best = 0;
  for (int threads = most_threads ? GPXI_MIN(most_threads, limit) : limit; threads > 0;
       threads = (threads - 1) / warp * warp) {
    uint64_t resident;
    RT_TRY(count_resident(&kernel, threads, shared_bytes(user, threads), &resident));
    if ((int)resident * threads <= *blocks * *best) continue;
    *blocks = (int)resident;
    *best = threads;
  }
  return cudaSuccess;
}

RT_DEFINE(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
          (int *blocks, const void *kernel, int block_threads, size_t shared_bytes),
          occupancy(blocks, kernel, block_threads, shared_bytes, cudaOccupancyDefault))
RT_DEFINE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          (int *blocks, const void *kernel, int block_threads, size_t shared_bytes, unsigned flags),
          occupancy(blocks, kernel, block_threads, shared_bytes, flags))
RT_DEFINE(cudaOccupancyAvailableDynamicSMemPerBlock,
          (size_t * shared_bytes, const void *kernel, int blocks, int block_threads),
          most_shared_for(shared_bytes, kernel, blocks, block_threads))
RT_DEFINE(__gpx_best_block,
          (int *blocks, int *block_threads, const void *kernel,
           size_t (*shared_bytes)(void *user, int threads), void *user, int most_threads),
          best_block(blocks, block_threads, kernel, shared_bytes, user, most_threads))

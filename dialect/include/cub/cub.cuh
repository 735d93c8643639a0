// All of CUB that a kernel can call. The toolkit's header of this name refuses NVRTC, so this one
// serves on cuda too, where the parts that it includes may be the toolkit's.
#pragma once

#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>
#include <cub/iterator/cache_modified_input_iterator.cuh>
#include <cub/thread/thread_load.cuh>
#include <cub/thread/thread_store.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>
#include <gpuplex/cub/retired.h>

// These launch kernels. They are declared only so that an error names them; see dialect/advice.c.
namespace cub {
struct DeviceHistogram;
struct DeviceMergeSort;
struct DevicePartition;
struct DeviceRadixSort;
struct DeviceReduce;
struct DeviceRunLengthEncode;
struct DeviceScan;
struct DeviceSegmentedRadixSort;
struct DeviceSegmentedReduce;
struct DeviceSegmentedSort;
struct DeviceSelect;
} // namespace cub

// NVIDIA's header brings these with it. Only a source that fails to compile without them gets them.
#ifdef __GPX_IMPLICIT_HEADERS
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/tuple>
#include <iostream>
#endif

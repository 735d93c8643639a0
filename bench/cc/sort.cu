// A bitonic sort of records by any order. Steps that stay inside a tile run in shared memory.
// Usage: sort [LOG2_RECORDS SORTS]
#include "common.h"

struct __align__(8) Record {
  unsigned key, origin;
};

struct ByKey {
  __host__ __device__ bool operator()(const Record &a, const Record &b) const {
    return a.key < b.key || (a.key == b.key && a.origin < b.origin);
  }
};

template <class T, class Less>
__device__ void order_pair(T *items, unsigned pair, unsigned stride, bool ascending, Less less) {
  unsigned low = 2 * pair - (pair & (stride - 1));
  T a = items[low], b = items[low + stride];
  if (less(b, a) == ascending) {
    items[low] = b;
    items[low + stride] = a;
  }
}

template <class T, class Less>
__global__ void merge_step(T *items, unsigned run, unsigned stride, Less less) {
  unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  order_pair(items, pair, stride, (pair & run / 2) == 0, less);
}

// Does all the steps within a tile, for runs of `first_run` to `last_run` items.
template <class T, class Less>
__global__ void merge_tiles(T *items, unsigned first_run, unsigned last_run, Less less) {
  extern __shared__ __align__(16) unsigned char memory[];
  T *tile = reinterpret_cast<T *>(memory), *mine = items + 2 * blockIdx.x * blockDim.x;
  unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = mine[threadIdx.x];
  tile[threadIdx.x + blockDim.x] = mine[threadIdx.x + blockDim.x];
  for (unsigned run = first_run; run <= last_run; run *= 2)
    for (unsigned stride = min(run / 2, blockDim.x); stride > 0; stride /= 2) {
      __syncthreads();
      order_pair(tile, threadIdx.x, stride, (pair & run / 2) == 0, less);
    }
  __syncthreads();
  mine[threadIdx.x] = tile[threadIdx.x];
  mine[threadIdx.x + blockDim.x] = tile[threadIdx.x + blockDim.x];
}

// `count` is a power of two, and at least one tile.
template <class T, class Less> void bitonic_sort(T *items, unsigned count, Less less) {
  const unsigned block = 512, tile = 2 * block;
  merge_tiles<<<count / tile, block, tile * sizeof(T)>>>(items, 2, tile, less);
  for (unsigned run = 2 * tile; run <= count; run *= 2) {
    for (unsigned stride = run / 2; stride >= tile; stride /= 2)
      merge_step<<<count / tile, block>>>(items, run, stride, less);
    merge_tiles<<<count / tile, block, tile * sizeof(T)>>>(items, run, run, less);
  }
}

int main(int argc, char **argv) {
  unsigned count = 1u << argument(argc, argv, 1, 22);
  int sorts = argument(argc, argv, 2, 15);
  std::vector<Record> unsorted(count);
  for (unsigned i = 0; i < count; i++) unsorted[i] = {random_bits(), i};
  Record *initial = upload(unsorted), *records = device_array<Record>(count);

  auto work = [&] {
    for (int i = 0; i < sorts; i++) {
      CHECK(cudaMemcpy(records, initial, count * sizeof(Record), cudaMemcpyDeviceToDevice));
      bitonic_sort(records, count, ByKey());
    }
  };
  // The order is strict, so no record can be there twice.
  auto verify = [&] {
    std::vector<Record> sorted = download(records, count);
    for (unsigned i = 0; i < count; i++)
      if (unsorted.at(sorted[i].origin).key != sorted[i].key ||
          (i && !ByKey()(sorted[i - 1], sorted[i])))
        return false;
    return true;
  };
  return run_rounds(work, verify);
}

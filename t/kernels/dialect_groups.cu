// Cooperative groups. Expected values come from plain loops over the threads' ranks.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>

#include "dialect_check.h"

#ifndef LANES
#define LANES 32
#endif

namespace cg = cooperative_groups;
typedef unsigned long long Mask;

__device__ unsigned own_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ int item(unsigned rank) { return int(rank * 2654435761u >> 22) - 300; }

__device__ __noinline__ int sum(unsigned first, unsigned end) {
  int total = 0;
  for (unsigned rank = first; rank < end; rank++) total += item(rank);
  return total;
}
__device__ __noinline__ int largest(unsigned first, unsigned end) {
  int best = item(first);
  for (unsigned rank = first; rank < end; rank++) best = max(best, item(rank));
  return best;
}

struct Wide {
  double half;
  short low;
  int whole;
};

CASE(blocks_and_grids) {
  cg::thread_block block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  unsigned rank = own_rank(), block_rank = blockIdx.y * gridDim.x + blockIdx.x;
  EXPECT(warpSize == LANES);
  EXPECT(block.thread_rank() == rank && cg::thread_rank(block) == rank);
  EXPECT(block.size() == block_size() && cg::group_size(block) == block.num_threads());
  EXPECT(block.group_index().y == blockIdx.y && block.thread_index().z == threadIdx.z);
  EXPECT(block.dim_threads().y == blockDim.y && block.group_dim().z == blockDim.z);
  EXPECT(grid.is_valid() && grid.block_rank() == block_rank && grid.num_blocks() == 2);
  EXPECT(grid.thread_rank() == block_rank * block_size() + rank && grid.size() == 2 * block_size());
  EXPECT(grid.dim_blocks().y == 2 && grid.block_index().y == blockIdx.y);

  const cg::thread_group any_group = block;
  __shared__ int items[256];
  items[rank] = item(rank);
  any_group.sync();
  EXPECT(any_group.size() == block_size() && any_group.thread_rank() == rank);
  EXPECT(items[block_size() - 1 - rank] == item(block_size() - 1 - rank));
  block.barrier_wait(block.barrier_arrive());

  scratch[grid.thread_rank()] = unsigned(grid.thread_rank()) + 1;
  cg::sync(grid);
  EXPECT(scratch[grid.size() - 1 - grid.thread_rank()] == grid.size() - grid.thread_rank());
}

template <unsigned Size> __device__ void check_tile(Report *report) {
  cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(cg::this_thread_block());
  unsigned rank = own_rank(), own = rank % Size, first = rank - own;
  EXPECT(tile.thread_rank() == own && tile.size() == Size && tile.num_threads() == Size);
  EXPECT(tile.meta_group_rank() == rank / Size && tile.meta_group_size() == block_size() / Size);
  EXPECT(tile.shfl(item(rank), Size - 1) == item(first + Size - 1));
  EXPECT(tile.shfl_up(item(rank), 1) == item(own ? rank - 1 : rank));
  EXPECT(tile.shfl_down(item(rank), 3) == item(own + 3 < Size ? rank + 3 : rank));
  EXPECT(tile.shfl_xor(item(rank), Size / 2) == item(rank ^ Size / 2));
  Wide wide = tile.shfl(Wide{rank + 0.5, short(rank), item(rank)}, 0);
  EXPECT(wide.half == first + 0.5 && wide.low == short(first) && wide.whole == item(first));

  Mask thirds = 0, alike = 0;
  for (unsigned other = 0; other < Size; other++) {
    thirds |= Mask((first + other) % 3 == 0) << other;
    alike |= Mask((first + other) % 3 == rank % 3) << other;
  }
  EXPECT(tile.ballot(rank % 3 == 0) == thirds);
  EXPECT(tile.match_any(rank % 3) == alike);
  EXPECT(tile.any(rank == 5) == (first == 5 / Size * Size));
  EXPECT(tile.all(rank != 5) == (first != 5 / Size * Size));
  int equal = 0;
  EXPECT(tile.match_all(first, equal) == ~0ull >> (64 - Size) && equal);
  EXPECT(tile.match_all(rank, equal) == 0 && !equal);

  EXPECT(cg::reduce(tile, item(rank), cg::plus<int>()) == sum(first, first + Size));
  EXPECT(cg::reduce(tile, float(item(rank)), cg::greater<float>{}) == largest(first, first + Size));
  EXPECT(cg::reduce(tile, -item(rank), cg::less<int>()) == -largest(first, first + Size));
  EXPECT(cg::inclusive_scan(tile, item(rank)) == sum(first, rank + 1));
  EXPECT(cg::exclusive_scan(tile, item(rank)) == sum(first, rank));

  // Only every other tile gets here.
  if (tile.meta_group_rank() % 2 == 0)
    EXPECT(cg::reduce(tile, double(item(rank)), cg::plus<double>()) == sum(first, first + Size));
}

CASE(tiles) {
  check_tile<4>(report);
  check_tile<32>(report);
#if LANES == 64
  check_tile<64>(report);
#endif
  unsigned rank = own_rank();
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto eight = cg::tiled_partition<8>(warp);
  EXPECT(eight.meta_group_rank() == rank % 32 / 8 && eight.meta_group_size() == 4);
  EXPECT(cg::reduce(eight, 1u << rank % 8, cg::bit_or<unsigned>()) == 255);
  EXPECT(cg::reduce(eight, ~(1u << rank % 8), cg::bit_and<unsigned>()) == ~255u);
  EXPECT(cg::reduce(eight, int(rank % 8 + 1), cg::bit_xor<int>()) == 8);
  EXPECT(cg::reduce(eight, item(rank), [](int a, int b) { return max(a, b); }) ==
         largest(rank / 8 * 8, rank / 8 * 8 + 8));
  EXPECT(cg::exclusive_scan(eight, 7, cg::less<int>()) == (rank % 8 ? 7 : 0));
  EXPECT(cg::this_thread().size() == 1 && cg::this_thread().thread_rank() == 0);

  cg::thread_group sixteen = cg::tiled_partition(cg::this_thread_block(), opaque(16));
  __shared__ int items[256];
  items[rank] = item(rank);
  sixteen.sync();
  EXPECT(sixteen.size() == 16 && sixteen.thread_rank() == rank % 16);
  EXPECT(items[rank ^ 15] == item(rank ^ 15));
}

// Sums of floats depend on their order, which is a butterfly from the widest step down.
CASE(order_of_sums) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  float parts[32];
  for (unsigned i = 0; i < 32; i++) parts[i] = opaque(float(item(i)) * 1.37f);
  float got = cg::reduce(warp, parts[warp.thread_rank()], cg::plus<float>());
  for (unsigned step = 16; step; step /= 2)
    for (unsigned i = 0; i < step; i++) parts[i] += parts[i + step];
  EXPECT(got == parts[0]);
}

// The block's last warp has 11 threads, or 43 of 64.
CASE(partial_warp) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  unsigned rank = own_rank(), first = rank / 32 * 32, end = min(first + 32, block_size());
  EXPECT(tile.meta_group_size() == 4 && tile.meta_group_rank() == rank / 32);
  EXPECT(tile.ballot(1) == ~0ull >> (64 - (end - first)));
  EXPECT(tile.shfl(item(rank), 2) == item(first + 2));
  EXPECT(cg::inclusive_scan(tile, item(rank)) == sum(first, rank + 1));
  tile.sync();
}

template <unsigned Size> __device__ void check_large_tile(Report *report, cg::thread_block block) {
  auto tile = cg::tiled_partition<Size>(block);
  unsigned rank = own_rank(), first = rank / Size * Size;
  EXPECT(tile.thread_rank() == rank % Size && tile.size() == Size);
  EXPECT(tile.meta_group_rank() == rank / Size && tile.meta_group_size() == block_size() / Size);
  EXPECT(tile.shfl(item(rank), Size - 2) == item(first + Size - 2));
  EXPECT(!!tile.any(rank == 40) == (first == 0));
  EXPECT(!!tile.all(rank != 40) == (first != 0));
  EXPECT(cg::inclusive_scan(tile, item(rank)) == sum(first, rank + 1));
  EXPECT(cg::exclusive_scan(tile, item(rank)) == sum(first, rank));
  EXPECT(cg::reduce(tile, item(rank), cg::greater<int>()) == largest(first, first + Size));

  // Each tile goes through a different number of barriers.
  __shared__ int items[256];
  for (int round = 0; round <= int(tile.meta_group_rank()); round++) {
    items[rank] = item(rank) + round;
    tile.sync();
    EXPECT(items[rank ^ (Size - 1)] == item(rank ^ (Size - 1)) + round);
    EXPECT(cg::reduce(tile, float(item(rank)), cg::plus<float>()) == sum(first, first + Size));
  }
  auto warp = cg::tiled_partition<32>(tile);
  EXPECT(warp.meta_group_rank() == rank % Size / 32 && warp.meta_group_size() == Size / 32);
  block.sync();
}

CASE(large_tiles) {
  __shared__ cg::block_tile_memory<256> memory;
  cg::thread_block block = cg::this_thread_block(memory);
  check_large_tile<64>(report, block);
  check_large_tile<128>(report, block);
}

// `members` has a bit for each lane of the group, counted from the thread `first`.
__device__ __noinline__ void check_members(Report *report, cg::coalesced_group group, Mask members,
                                           unsigned first) {
  unsigned ranks[64], size = 0, own = 0, rank = own_rank();
  int before = 0, total = 0;
  Mask odd = 0;
  for (unsigned lane = 0; lane < 64; lane++) {
    if (!(members >> lane & 1)) continue;
    if (first + lane == rank) own = size, before = total;
    total += item(first + lane);
    odd |= Mask(item(first + lane) & 1) << size;
    ranks[size++] = first + lane;
  }
  EXPECT(group.size() == size && group.thread_rank() == own);
  EXPECT(group.shfl(rank, size - 1) == ranks[size - 1]);
  EXPECT(group.shfl_up(rank, 2) == ranks[own >= 2 ? own - 2 : own]);
  unsigned next = group.shfl_down(rank, 1);
  EXPECT(own + 1 == size || next == ranks[own + 1]);
  EXPECT(group.ballot(item(rank) & 1) == odd);
  EXPECT(group.match_any(item(rank) & 1) == (item(rank) & 1 ? odd : ~odd & ~0ull >> (64 - size)));
  EXPECT(group.any(own == 0) && !group.all(own != 0));
  EXPECT(cg::reduce(group, item(rank), cg::plus<int>()) == total);
  EXPECT(cg::reduce(group, float(item(rank)), cg::plus<float>()) == total);
  EXPECT(cg::exclusive_scan(group, item(rank)) == before);
  EXPECT(cg::inclusive_scan(group, item(rank)) == before + item(rank));
  EXPECT(cg::invoke_one_broadcast(
             group, [=](int x) { return total + x; }, 5) == total + 5);
  group.sync();
}

CASE(partitions) {
  auto warp = cg::tiled_partition<LANES>(cg::this_thread_block());
  unsigned rank = own_rank(), lane = rank % LANES, first = rank - lane;
  Mask same_label = 0, same_side = 0;
  for (unsigned other = 0; other < LANES; other++) {
    same_label |= Mask(other % 5 == lane % 5) << other;
    same_side |= Mask((other % 3 == 0) == (lane % 3 == 0)) << other;
  }
  cg::coalesced_group labeled = cg::labeled_partition(warp, 100 - lane % 5);
  EXPECT(labeled.meta_group_size() == 5 && labeled.meta_group_rank() == lane % 5);
  check_members(report, labeled, same_label, first);

  cg::coalesced_group side = cg::binary_partition(warp, lane % 3 == 0);
  EXPECT(side.meta_group_size() == 2 && side.meta_group_rank() == (lane % 3 == 0));
  check_members(report, side, same_side, first);

  cg::coalesced_group whole = cg::binary_partition(warp, true);
  EXPECT(whole.meta_group_size() == 1 && whole.meta_group_rank() == 0);
  check_members(report, whole, ~0ull >> (64 - LANES), first);

  Mask run = 0;
  for (unsigned other = 0, count = 0; other < LANES; other++)
    if (same_side >> other & 1) run |= Mask(count++ / 4 == side.thread_rank() / 4) << other;
  check_members(report, cg::tiled_partition(side, 4), run, first);
}

// Which lanes are coalesced is up to the hardware, but each thread must get a place of its own.
CASE(coalesced_threads) {
  unsigned rank = own_rank();
  if (rank % 3 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    unsigned start = 0;
    if (active.thread_rank() == 0) start = atomicAdd(scratch, active.size());
    atomicAdd(&scratch[1 + active.shfl(start, 0) + active.thread_rank()], 1u);
    EXPECT(active.all(rank % 3 == 1) && active.meta_group_size() == 1);
    EXPECT(rank >= LANES || active.size() == (LANES + 1) / 3);
  }
  __syncthreads();
  EXPECT(scratch[0] == (block_size() + 1) / 3 && scratch[1 + rank] == (rank < scratch[0]));
}

CASE(updates_and_copies) {
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<32>(block);
  unsigned rank = own_rank(), size = block_size();
  int *totals = reinterpret_cast<int *>(scratch), *source = totals + 1024;
  cuda::atomic_ref<int, cuda::thread_scope_block> total(totals[0]), most(totals[1]),
      next(totals[2]);
  cg::reduce_update_async(tile, total, item(rank), cg::plus<int>());
  cg::reduce_update_async(tile, most, item(rank), cg::greater<int>());
  cg::reduce_store_async(tile, totals + 8 + rank / 32, item(rank), cg::plus<int>());
  cg::invoke_one(tile, [&] { atomicAdd(totals + 3, 1); });
  atomicAdd(totals + 64 + cg::exclusive_scan_update(tile, next, 2) / 2, 1);
  for (unsigned i = rank; i < 600; i += size) source[i] = item(i);
  block.sync();
  EXPECT(totals[0] == sum(0, size) && totals[1] == largest(0, size) && totals[3] == int(size / 32));
  EXPECT(totals[8 + rank / 32] == sum(rank / 32 * 32, rank / 32 * 32 + 32));
  EXPECT(totals[2] == int(2 * size) && totals[64 + rank] == 1);

  __shared__ __align__(16) int copy[600];
  for (unsigned skip = 0; skip < 2; skip++) {
    for (unsigned i = rank; i < 600; i += size) copy[i] = -1000;
    block.sync();
    if (skip) cg::memcpy_async(block, copy, 599, source + 1, 500);
    else cg::memcpy_async(block, copy, source, 500 * sizeof(int));
    cg::wait(block);
    for (unsigned i = size - 1 - rank; i < 600; i += size)
      EXPECT(copy[i] == (i < 500 ? item(i + skip) : -1000));
    block.sync();
  }
}

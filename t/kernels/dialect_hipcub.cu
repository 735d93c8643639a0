// HIP's names for CUB and for cooperative groups. A warp here is as wide as the device's.
#include <hip/hip_cooperative_groups.h>
#include <hipcub/hipcub.hpp>

#include "dialect_check.h"

CASE(hip_spellings) {
  typedef hipcub::WarpReduce<int> Warp;
  typedef hipcub::BlockReduce<int, 128> Block;
  __shared__ Warp::TempStorage warps[4];
  __shared__ Block::TempStorage block;
  int rank = cooperative_groups::this_thread_block().thread_rank();
  int lanes = Warp(warps[rank / warpSize]).Sum(1);
  EXPECT(rank % warpSize || (lanes == GPX_WARP_SIZE && lanes == HIPCUB_DEVICE_WARP_THREADS));
  int last = Block(block).Reduce(rank, hipcub::Max());
  EXPECT(rank || last == 127);
}

/* What follows from a tiling and a descriptor: the constants of the kernel and of its launch. */
#ifndef GPX_CORE_GEMM_GEOMETRY_H
#define GPX_CORE_GEMM_GEOMETRY_H

#include "core/gemm/strategy.h"

/* What tilings are chosen for: a device, or a typical one of a target. */
typedef struct gpxi_machine {
  uint64_t features; /* GPX_BLAS_HAS_* */
  uint64_t l2_bytes;
  double memory_bytes_per_cycle;
  uint32_t multiprocessors, shared_bytes, warp_size;
  bool is_cpu;
} gpxi_machine;

gpxi_machine gpxi_machine_of(const gpx_device_info *info, uint64_t features);
gpxi_machine gpxi_machine_typical(bool is_cpu, uint64_t features);

/* A along m, or B along n. */
typedef struct gpxi_side {
  bool k_major;         /* memory runs along k */
  uint32_t tile, lanes; /* a block has tile * lanes rows */
  uint32_t vector;      /* the most elements that one access to memory may take */
  uint32_t width;       /* the elements that one load into registers takes */
  uint32_t pitch, skew; /* of a stage, in elements */
  uint32_t stride;      /* between the numbers of the threads of two neighbouring lanes */
  uint64_t tiles;
} gpxi_side;

typedef struct gpxi_geometry {
  gpxi_tiling tiling;
  bool exact;
  gpx_type sum_type;
  gpxi_side sides[2];
  uint32_t tile_k, lanes_k, warp_lanes_k, stride_k, block_k, prefetch_k;
  uint32_t threads, shared_bytes, registers, d_vector;
  uint64_t blocks, steps; /* steps of block_k in one block */
  uint64_t workspace_bytes;
} gpxi_geometry;

/* False if the tiling cannot compute the GEMM there. Operands are taken to be aligned to 16
 * bytes, except those in pointer arrays. */
bool gpxi_geometry_exact(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         const gpxi_tiling *tiling, gpxi_geometry *geometry);

/* Of the kernel that serves any sizes and alignment. */
void gpxi_geometry_general(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                           gpxi_geometry *geometry);

#endif

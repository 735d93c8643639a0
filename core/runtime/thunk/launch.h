/* A kernel thunk's dimensions and arguments. */
#ifndef GPX_CORE_RUNTIME_THUNK_LAUNCH_H
#define GPX_CORE_RUNTIME_THUNK_LAUNCH_H

#include "core/runtime/thunk/thunk.h"

/* A launch has seven sizes: the grid, the block and the bytes of shared memory. */
enum { GPXI_LAUNCH_SIZES = 7 };

/* A kernel thunk's grid, block and shared bytes with the defaults filled in. Not to be moved. */
typedef struct gpxi_launch_exprs {
  gpx_expr sizes[GPXI_LAUNCH_SIZES];
  gpx_expr unroll, one, per_block, less_one, rounded_up, blocks;
} gpxi_launch_exprs;

void gpxi_launch_exprs_init(gpxi_launch_exprs *launch, const gpx_thunk_info *kernel);

/* Refuses sizes that a gpx_dims cannot hold. */
gpx_status gpxi_dims_from_sizes(const int64_t sizes[GPXI_LAUNCH_SIZES], gpx_dims *dims);

/* Checks a kernel thunk's arguments against the kernel's parameters. */
gpx_status gpxi_thunk_check_args(const gpx_thunk_info *launch, const gpxi_symbol *kernel);

#endif

/* Writes the kernel of one chain of fused maps, in terms of map_math.cu and map_tile.cu. Its text
 * holds no sizes and few literals, so that like chains can share it. */
#ifndef GPX_CORE_PROGRAM_KERNELS_MAP_KERNEL_H
#define GPX_CORE_PROGRAM_KERNELS_MAP_KERNEL_H

#include "core/program/passes/lowering.h"

enum {
  GPXI_MAP_BLOCK = 256,
  GPXI_MAP_MAX_BUFFERS = 256, /* with the scalars, these fit in every device's 4 KiB of arguments */
  GPXI_MAP_MAX_SCALARS = 192
};

/* The kernel's parameter pN, where N is its place among these. */
typedef struct gpxi_map_operand {
  gpxi_use use;   /* it is loaded into aN if read, and stored from rN if written */
  uint32_t axes;  /* a bit for each axis of the maps' shape that it is not broadcast along */
  size_t current; /* vN holds what an earlier map of the chain put there; 0 if none has */
} gpxi_map_operand;

typedef struct gpxi_map_kernel {
  gpxi_lowering *lowering;
  const gpxi_view *shape;
  gpxi_map_operand operands[GPXI_MAP_MAX_BUFFERS];
  gpxi_map_arg scalars[GPXI_MAP_MAX_SCALARS]; /* the parameters sN */
  size_t operand_count, scalar_count, value_count;
  gpxi_buffer lane; /* the statements for element k */

  /* The shape with like axes merged: the parameters eN, of which a kernel that broadcasts nothing
   * along only some axes has none. */
  const gpxi_integer *extents[GPX_MAX_RANK];
  size_t extent_count;
  uint32_t unroll;
  gpxi_buffer text; /* the kernel, from the bracket after its name */
} gpxi_map_kernel;

/* The axes that a view has in full, of those of the kernel's shape that are not 1. */
uint32_t gpxi_map_axes(const gpxi_map_kernel *kernel, const gpxi_view *view);

/* Starts again, keeping the buffers' memory, and fills in all up to `lane`. */
gpx_status gpxi_map_write_lane(gpxi_map_kernel *kernel, const gpxi_ir_op *first);

/* Fills in the rest. The parameters are the count of elements, then each eN, pN and sN. */
gpx_status gpxi_map_write_kernel(gpxi_map_kernel *kernel);

#endif

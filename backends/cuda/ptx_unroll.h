/* Writes a kernel's body with the branches that its known values decide left out, and with the
 * loops whose length they decide unrolled. NVIDIA's compiler does this before it writes PTX, when
 * the values are not yet known, and its assembler does little of it. */
#ifndef GPX_BACKENDS_CUDA_PTX_UNROLL_H
#define GPX_BACKENDS_CUDA_PTX_UNROLL_H

#include "backends/cuda/ptx_values.h"
#include "core/base/buffer.h"

/* Adds one statement to the output. The values are then those before it. */
typedef void (*ptx_write_fn)(const void *user, const ptx_statement *statement);

/* Returns false, with nothing written, if the body's flow of control is not understood. A lack of
 * memory is noted in `out`. */
bool ptx_unroll(ptx_values *values, ptx_write_fn write, const void *user, gpxi_buffer *out);

#endif

/* Floating-point arithmetic on constants. NVIDIA's assembler folds most of it too, but never a
 * division, which is by far the dearest. */
#ifndef GPX_BACKENDS_CUDA_PTX_REAL_H
#define GPX_BACKENDS_CUDA_PTX_REAL_H

#include "backends/cuda/ptx_range.h"

/* The bits of a literal such as "0f3F800000", if it is of that type. */
bool ptx_real_literal(ptx_span word, ptx_span type, uint64_t *bits);

/* The bits that an instruction such as "div.rn.f32" gives for `count` operands with the bits `in`.
 * False for another instruction, and where this thread's arithmetic might not be the GPU's. */
bool ptx_compute_real(ptx_span opcode, const uint64_t *in, size_t count, uint64_t *result);

#endif

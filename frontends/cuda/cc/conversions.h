/* Under nvcc, a float that an integer cannot hold saturates to 32 or 64 bits, and a narrower
 * integer takes the low bits of that. No option gives LLVM that rule, so it is put into the IR. */
#ifndef GPX_FRONTENDS_CUDA_CC_CONVERSIONS_H
#define GPX_FRONTENDS_CUDA_CC_CONVERSIONS_H

#include "core/base/buffer.h"

/* With this option clang makes each conversion a call, even that of a constant. */
#define CC_CONVERSIONS_AS_CALLS "-fno-strict-float-cast-overflow"

/* Copies the unoptimised `ir` to `out`, with those calls going to functions that follow the rule.
 */
void cc_define_conversions(const char *ir, gpxi_buffer *out);

#endif

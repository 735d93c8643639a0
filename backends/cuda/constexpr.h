/* nvcc lets one constant at file scope be worked out from another that is only `const float`. NVRTC
 * takes that for dynamic initialisation, unless both are constexpr. */
#ifndef GPX_BACKENDS_CUDA_CONSTEXPR_H
#define GPX_BACKENDS_CUDA_CONSTEXPR_H

#include "core/base/buffer.h"

/* Appends `text`, with `constexpr` for the `const` of each definition such as `static const real
 * x = 2 * y;` outside functions and classes. Lines keep their numbers. */
void constexpr_promote(const char *text, gpxi_buffer *out);

#endif

/* nvcc follows GNU C++, and NVRTC does not. These append `text` with one such form respelt in
 * standard C++. Lines keep their numbers. */
#ifndef GPX_BACKENDS_CUDA_RESPELL_H
#define GPX_BACKENDS_CUDA_RESPELL_H

#include "core/base/buffer.h"

/* A constant at file scope can be worked out from another only if that is constexpr. So this puts
 * `constexpr` for the `const` of each definition such as `static const real x = 2 * y;`. */
void respell_constants(const char *text, gpxi_buffer *out);

/* Puts `float2 {1, 2}` for `(float2){1, 2}`, in macros too. */
void respell_compound_literals(const char *text, gpxi_buffer *out);

/* Puts `([&]{ a; return b; }())` for `({ a; b; })`, in macros too, unless it may jump out. */
void respell_statement_expressions(const char *text, gpxi_buffer *out);

#endif

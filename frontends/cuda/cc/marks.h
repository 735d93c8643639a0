/* __attribute__((annotate("jit", 1, 2))) on a kernel marks its first two arguments for
 * specialisation. Only LLVM's IR shows it. */
#ifndef GPX_FRONTENDS_CUDA_CC_MARKS_H
#define GPX_FRONTENDS_CUDA_CC_MARKS_H

#include "frontends/cuda/cc/pass.h"

/* Reads the marks from the unoptimised `ir` into the bundle, and logs an error for each bad one.
 * `ptx` tells which functions are kernels. */
gpx_status cc_marks_read(cc_pass *pass, const char *ir, const char *ptx);

#endif

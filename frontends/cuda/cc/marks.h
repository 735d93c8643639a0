/* __attribute__((annotate("jit", 1, 2))) on a kernel marks its first two arguments for
 * specialisation. Only LLVM's IR shows it, so a source that may have one is compiled once more. */
#ifndef GPX_FRONTENDS_CUDA_CC_MARKS_H
#define GPX_FRONTENDS_CUDA_CC_MARKS_H

#include "frontends/cuda/cc/pass.h"

/* Has the command list every header that it reads in the file `headers`. */
void cc_marks_list_headers(gpxi_strings *command, const char *headers);

/* Whether "jit" is in the source, its options or those headers. */
bool cc_may_have_marks(const cc_pass *pass, const char *headers);

/* Reads the marks from the unoptimised `ir` into the bundle, and logs an error for each bad one.
 * `ptx` tells which functions are kernels. */
gpx_status cc_marks_read(cc_pass *pass, const char *ir, const char *ptx);

#endif

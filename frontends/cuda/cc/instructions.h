/* A GPU's instructions have results where C++ has none, and programs rely on nvcc to keep them. */
#ifndef GPX_FRONTENDS_CUDA_CC_INSTRUCTIONS_H
#define GPX_FRONTENDS_CUDA_CC_INSTRUCTIONS_H

#include "core/base/buffer.h"

/* Writes a GPU target's unoptimised `ir` to a file, with the edits of llvm_text.h and with
 * divisions, shifts and inline PTX that LLVM can draw no false conclusion from. It cuts up `ir`. */
gpx_status cc_write_with_instructions(const char *path, gpxi_buffer *ir);

#endif

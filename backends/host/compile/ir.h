/* Makes the LLVM assembly of clang's device pass into what it would give for plain C++. */
#ifndef GPX_BACKENDS_HOST_COMPILE_IR_H
#define GPX_BACKENDS_HOST_COMPILE_IR_H

#include "core/base/buffer.h"

/* The result names no processor, so it can be compiled for each level. May change `assembly`. */
gpx_status ir_adapt(char *assembly, gpxi_buffer *adapted);

#endif

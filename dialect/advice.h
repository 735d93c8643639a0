/* What to do instead, for the parts of CUDA that the dialect lacks. */
#ifndef GPX_DIALECT_ADVICE_H
#define GPX_DIALECT_ADVICE_H

#include "core/base/buffer.h"

/* Appends a line to the log of a failed compilation for each such part that its errors name. */
void dialect_advise(gpxi_buffer *log, bool is_nvidia);

#endif

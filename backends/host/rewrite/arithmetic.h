/* C++ leaves three things undefined that a GPU does in one harmless way, and that real kernels rely
 * on: a division by zero does not trap, a shift by the width or more leaves no bits, and a float
 * that an integer cannot hold saturates. This sends their operands through dialect/arithmetic.h,
 * whose overloads leave all other types alone. What it cannot parse for certain stays as it is. */
#ifndef GPX_BACKENDS_HOST_REWRITE_ARITHMETIC_H
#define GPX_BACKENDS_HOST_REWRITE_ARITHMETIC_H

#include "backends/host/rewrite/outline.h"

void arithmetic_define(outline *source);

#endif

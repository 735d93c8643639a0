/* The variants of a program's kernels, which have the literal arguments and the block folded in. */
#ifndef GPX_CORE_RUNTIME_OP_VARIANTS_H
#define GPX_CORE_RUNTIME_OP_VARIANTS_H

#include "core/runtime/op/op.h"
#include "core/specialize/fold.h"

/* Counts a launch outside graphs, and says whether GPXI_MODE_PLAIN is worth asking for by now. */
bool gpxi_variant_is_due(gpxi_ready *ready);

/* Starts compiling the variant of a kernel operation, unless that has been done. */
void gpxi_op_request_variant(const gpxi_frame *frame, gpxi_op op, gpxi_variant_mode mode);

/* The same, and then puts out its function if it is ready. */
gpxi_variant_state gpxi_op_variant(const gpxi_frame *frame, gpxi_op op, gpxi_variant_mode mode,
                                   void **function);

#endif

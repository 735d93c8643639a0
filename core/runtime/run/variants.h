/* The variants of a program's kernels, which compile in the background while the generic serves.
 *
 *   GPXI_FOLDED    has the literal arguments and the block folded in.
 *   GPXI_CHAINED   also waits for the kernel before it, so that it can start before that one ends.
 *   GPXI_INDIRECT  also takes each slice as the address of a word that holds its address, so that
 *                  a graph gets new buffers by one write to a table and not node by node. */
#ifndef GPX_CORE_RUNTIME_RUN_VARIANTS_H
#define GPX_CORE_RUNTIME_RUN_VARIANTS_H

#include "core/runtime/run/op.h"
#include "core/specialize/fold.h"

/* Counts a launch outside graphs, and says whether GPXI_FOLDED is worth asking for by now. */
bool gpxi_variant_is_due(gpxi_ready *ready);

/* Starts compiling the variant of a kernel operation, unless that has been done. */
void gpxi_op_request_variant(const gpxi_frame *frame, gpxi_op op, gpxi_flavor flavor);

/* The same, and then puts out its function if it is ready. */
gpxi_variant_state gpxi_op_variant(const gpxi_frame *frame, gpxi_op op, gpxi_flavor flavor,
                                   void **function);

#endif

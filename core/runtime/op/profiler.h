/* Times operations with a pair of events each. */
#ifndef GPX_CORE_RUNTIME_OP_PROFILER_H
#define GPX_CORE_RUNTIME_OP_PROFILER_H

#include "core/runtime/op/op.h"

/* gpxi_op_queue() on the frame's stream, timed by its profiler. */
gpx_status gpxi_profiler_queue(const gpxi_frame *frame, gpxi_op op);

#endif

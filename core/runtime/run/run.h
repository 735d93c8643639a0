/* The steps that come before a run queues anything. */
#ifndef GPX_CORE_RUNTIME_RUN_RUN_H
#define GPX_CORE_RUNTIME_RUN_RUN_H

#include "core/runtime/op/frame.h"

/* Checks the run's arguments and binds the variables. The frame has its `entry`, `stream`, `run`
 * and `pool`. */
gpx_status gpxi_frame_bind(gpxi_frame *frame);

/* Compiles and loads what the entry needs on `device`, unless that has been done. */
gpx_status gpxi_entry_initialize(const gpx_entry *entry, gpx_device *device);

#endif

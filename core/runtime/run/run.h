/* The steps that come before a run queues anything. */
#ifndef GPX_CORE_RUNTIME_RUN_RUN_H
#define GPX_CORE_RUNTIME_RUN_RUN_H

#include "core/runtime/op/frame.h"

/* Checks the run's arguments and binds the variables. The frame has its `entry`, `stream`, `run`
 * and `pool`. */
gpx_status gpxi_frame_bind(gpxi_frame *frame);

/* Compiles and loads what the entry needs on `device`, unless that has been done. */
gpx_status gpxi_entry_initialize(gpx_entry *entry, gpx_device *device);

/* The last part of that, once the generic kernels are loaded. */
gpx_status gpxi_entry_load_variants(const gpx_entry *entry, gpx_device *device);

#endif

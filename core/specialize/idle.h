/* For GPUPLEX_SPECIALIZE=auto: loading variants at a moment when the device is idle.
 *
 * NVIDIA's driver waits for all of the device's work before it loads code, and meanwhile holds up
 * every thread's launches. If a running kernel needs one of those launches in order to end, that is
 * a deadlock. The application knows nothing of automatic variants and cannot avoid it, so they
 * wait in a queue until a launch finds that nothing is running. */
#ifndef GPX_CORE_SPECIALIZE_IDLE_H
#define GPX_CORE_SPECIALIZE_IDLE_H

#include "core/specialize/variant.h"

/* Queues a variant that is compiled, or loads it at once where loading waits for nothing. */
void gpxi_idle_add(gpxi_variant *variant);

/* Takes a variant out of its queue, if it is there, before its module goes. */
void gpxi_idle_remove(gpxi_variant *variant);

/* Loads the device's queue if the device is idle, or is so after a short wait. It is called before
 * a launch on a stream that is not being captured. */
void gpxi_idle_try(const gpx_device *device);

/* Whether the device does not seem to fall idle, so that waiting for a variant is pointless. */
bool gpxi_idle_is_blocked(const gpx_device *device);

/* These enclose a launch, so that none comes between finding the device idle and loading. */
void gpxi_idle_launch_begin(void);
void gpxi_idle_launch_end(void);

/* Asking whether the device is idle would spoil any stream's capture. So it is not asked while one
 * of gpuplex's streams is captured, or another that gpx_registry_note_capture() has told of. This
 * says that a launch has met a capture. If it is neither, its end will not be seen, and the
 * question is never asked again. */
void gpxi_idle_saw_capture(const gpx_device *device);

#endif

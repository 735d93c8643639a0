/* For GPUPLEX_SPECIALIZE=auto: timing a new variant against the generic kernel, on launches that
 * the application makes anyway. Nothing is run twice, and nothing waits. */
#ifndef GPX_CORE_SPECIALIZE_TRIAL_H
#define GPX_CORE_SPECIALIZE_TRIAL_H

#include "core/specialize/dispatch.h"
#include "core/specialize/variant.h"

/* Queues the launch as one or the other. `variant` is ready, and fits it. */
gpx_status gpxi_trial_launch(gpxi_variant *variant, const gpxi_launch *launch);

/* Releases what a trial holds, if there is one. */
void gpxi_trial_end(gpxi_variant *variant);

#endif

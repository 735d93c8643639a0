/* For GPUPLEX_SPECIALIZE=auto: which arguments of a kernel stay the same. */
#ifndef GPX_CORE_SPECIALIZE_WATCH_H
#define GPX_CORE_SPECIALIZE_WATCH_H

#include "core/specialize/variant.h"

enum { GPXI_WATCH_LAUNCHES = 32 };

/* Takes note of a launch that no variant fits. After every GPXI_WATCH_LAUNCHES of them it returns
 * what is worth folding, and otherwise nothing. */
gpxi_marks gpxi_watch_launch(gpxi_site *site, const gpx_dims *dims, void *const *args);

#endif

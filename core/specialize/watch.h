/* For GPUPLEX_SPECIALIZE=auto: which arguments of a kernel stay the same, or take a few values in
 * turn, as those of a kernel that serves several layers or levels do. */
#ifndef GPX_CORE_SPECIALIZE_WATCH_H
#define GPX_CORE_SPECIALIZE_WATCH_H

#include "core/specialize/variant.h"

/* Takes note of a launch that no variant fits, and returns what is worth folding for launches like
 * it. That is nothing until the kernel has been watched for long enough. */
gpxi_marks gpxi_watch_launch(gpxi_site *site, const gpx_dims *dims, void *const *args);

#endif

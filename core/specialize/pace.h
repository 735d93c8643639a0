/* For GPUPLEX_SPECIALIZE=auto: keeping the application from running far ahead of the device while a
 * variant is on its way.
 *
 * A loop can queue a thousand launches in the time that the device needs for one of them. Left
 * alone, it would queue them all as the generic kernel before the variant could be loaded. So its
 * launches are held back, but only while their stream has earlier ones to run. */
#ifndef GPX_CORE_SPECIALIZE_PACE_H
#define GPX_CORE_SPECIALIZE_PACE_H

#include "core/specialize/variant.h"

/* Called before a launch that `variant` fits, on a native stream that is not being captured. */
void gpxi_pace(gpxi_variant *variant, void *stream);

/* Releases what that holds, before the variant's module goes. */
void gpxi_pace_end(gpxi_variant *variant);

#endif

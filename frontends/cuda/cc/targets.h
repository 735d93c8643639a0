/* Which targets a build embeds code for. */
#ifndef GPX_FRONTENDS_CUDA_CC_TARGETS_H
#define GPX_FRONTENDS_CUDA_CC_TARGETS_H

#include "frontends/cuda/cc/pass.h"

/* Fills the build's targets, unless it has some. A target that the user named and that cannot be
 * compiled for is an error; any other is left out, with a note that says why. */
gpx_status cc_choose_targets(cc_build *build);

#endif

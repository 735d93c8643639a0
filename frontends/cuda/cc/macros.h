/* To nvcc, -DA=1,B defines two macros. To hipcc and g++ it defines one, whose value has a comma. */
#ifndef GPX_FRONTENDS_CUDA_CC_MACROS_H
#define GPX_FRONTENDS_CUDA_CC_MACROS_H

#include "frontends/cuda/cc/options.h"

/* Adds the options that every pass has, with each -D and -U read as the compiler of `source` would.
 * Any of the three may be meant for plain C or C++, so there a list that makes sense either way is
 * an error. */
gpx_status cc_add_shared_options(const cc_options *options, cc_input source, gpxi_strings *command);

#endif

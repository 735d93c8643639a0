/* Compiling one source. */
#ifndef GPX_FRONTENDS_CUDA_CC_UNIT_H
#define GPX_FRONTENDS_CUDA_CC_UNIT_H

#include "frontends/cuda/cc/pass.h"

/* Writes the object, or the preprocessed text, to `path` in the working folder, and appends the
 * rules that say what `name` depends on. GPX_ERROR_COMPILE means that the errors have been shown.
 */
gpx_status cc_compile(cc_build *build, cc_input source, const char *name, const char *path,
                      gpxi_buffer *dependencies);

#endif

/* Turns the preprocessed dialect into plain C++, and gives each kernel its entry points. */
#ifndef GPX_BACKENDS_HOST_REWRITE_REWRITE_H
#define GPX_BACKENDS_HOST_REWRITE_REWRITE_H

#include "core/base/buffer.h"

/* `lanes` is the width of the module's warps. May change `preprocessed`. A whole program stays
 * in CUDA's language: see host_code.h.
 *
 * `*cuts` says whether kernels may be cut (see cut.h), and then whether any was. The rewriter knows
 * no types, so a result that was cut may fail to compile. The caller then tries again without. */
gpx_status rewrite_source(char *preprocessed, unsigned lanes, bool is_program, bool *cuts,
                          gpxi_buffer *plain);

#endif

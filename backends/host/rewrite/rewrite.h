/* Turns the preprocessed dialect into plain C++, and gives each kernel its entry points. */
#ifndef GPX_BACKENDS_HOST_REWRITE_REWRITE_H
#define GPX_BACKENDS_HOST_REWRITE_REWRITE_H

#include "backends/host/rewrite/cut.h"

/* `lanes` is the width of the module's warps. May change `preprocessed`. A whole program stays
 * in CUDA's language: see host_code.h. */
gpx_status rewrite_source(char *preprocessed, unsigned lanes, bool is_program, cut_attempt *attempt,
                          gpxi_buffer *plain);

#endif

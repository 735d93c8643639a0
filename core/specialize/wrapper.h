/* A variant's source: the module's own, with its kernels turned into functions, and then a kernel
 * that sets the constants and calls one of them. */
#ifndef GPX_CORE_SPECIALIZE_WRAPPER_H
#define GPX_CORE_SPECIALIZE_WRAPPER_H

#include "core/specialize/variant.h"

/* `indirect` is as in gpxi_folding. `symbol`, the new kernel's, is for free(). */
gpx_status gpxi_wrapper_write(const gpxi_variant *variant, uint64_t indirect, gpxi_buffer *source,
                              char **symbol);

#endif

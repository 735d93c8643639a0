/* clang names a lambda by counting those before it in its function. So one that only host code or
 * only device code sees gives the later ones each other's names, and a launch would run another. */
#ifndef GPX_FRONTENDS_CUDA_CC_LAMBDAS_H
#define GPX_FRONTENDS_CUDA_CC_LAMBDAS_H

#include "frontends/cuda/cc/pass.h"

/* Fails unless the pass has made every kernel over a lambda that the host's `assembly` registers.
 * Counting keeps the order, so if any name has moved, one of them is missing. */
gpx_status cc_check_lambdas(const cc_pass *device, const char *assembly);

#endif

/* Sources that nvcc accepts and NVRTC does not. Each is known by its error, and compiled again in a
 * form that means the same. */
#ifndef GPX_BACKENDS_CUDA_REMEDIES_H
#define GPX_BACKENDS_CUDA_REMEDIES_H

#include "dialect/compile.h"

/* Calls `attempt` until it succeeds or no remedy is left for its error. */
gpx_status remedies_compile(dialect_attempt attempt, const gpx_compile_request *request,
                            gpx_compile_sink *sink);

#endif

/* The marks around what a profiler should look at. GPUPLEX_TRACE records the whole run, so they
 * have no effect. */
#pragma once

#include <cuda_runtime_api.h>

__GPX_CALL(cudaProfilerStart, void);
__GPX_CALL(cudaProfilerStop, void);

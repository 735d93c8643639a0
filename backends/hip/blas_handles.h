/* rocBLAS's handles. One handle must never have work on two streams at once: where rocBLAS calls
 * hipBLASLt, each handle holds a buffer through which the blocks of a kernel synchronise. So each
 * stream has a handle of its own, and so has each workspace of a graph, which may be launched on
 * any stream. Handles are reused, never destroyed. */
#ifndef GPX_BACKENDS_HIP_BLAS_HANDLES_H
#define GPX_BACKENDS_HIP_BLAS_HANDLES_H

#include "backends/hip/blas_library.h"

typedef struct blas_handle blas_handle;

/* These run inside a relaxed scope of `device`. */

/* Makes the device's first handles, unless it has some. */
gpx_status blas_handles_start(const gpx_backend_device *device);

/* Puts out a handle that is set to the stream and the workspace, for this thread alone. */
gpx_status blas_handle_take(const gpx_backend_device *device, void *stream, void *workspace,
                            blas_handle **handle);
rb_handle blas_handle_native(const blas_handle *handle);
void blas_handle_return(blas_handle *handle); /* accepts NULL */

/* Lets another stream have this one's handle, once the work that it has queued is done. */
void blas_handles_forget(gpx_backend_device *device, void *stream);

#endif

/* Reads from the compiler's output what kernels and variables a module has. */
#ifndef GPX_BACKENDS_HOST_COMPILE_OBJECT_H
#define GPX_BACKENDS_HOST_COMPILE_OBJECT_H

#include "backends/host/image/image.h"
#include "gpuplex/backend/compiler.h"

/* `object` has a section for each function and variable, and image->library is linked from it.
 * Fills in the rest of `image`, which points into `object`, and tells `sink` of the instances. */
gpx_status object_describe(gpx_image object, const gpx_compile_request *request,
                           gpx_compile_sink *sink, host_image *image);

#endif

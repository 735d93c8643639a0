/* Template instances. Some releases of hiprtc find one only if it is spelt as the demangler would,
 * so the source takes the address of each, and the code object tells where that points. */
#ifndef GPX_BACKENDS_HIP_INSTANCES_H
#define GPX_BACKENDS_HIP_INSTANCES_H

#include "core/base/buffer.h"
#include "gpuplex/backend/compiler.h"

/* Appends a variable for each of the request's instances. */
void instances_request(const gpx_compile_request *request, gpxi_buffer *source);

/* Gives the sink the symbol of each, from the `code` that such a source compiled to. */
gpx_status instances_report(const gpx_compile_request *request, gpx_image code,
                            gpx_compile_sink *sink);

#endif

/* The files that one compilation reads: the dialect's headers, the user's, and the source. */
#ifndef GPX_BACKENDS_HOST_COMPILE_SOURCES_H
#define GPX_BACKENDS_HOST_COMPILE_SOURCES_H

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

/* Writes them into `folder`, and adds to a preprocessor's command what makes it read them. */
gpx_status sources_write(const gpx_compile_request *request, const char *folder,
                         gpxi_strings *command);

/* Adds a digest of the dialect's headers. */
gpx_status sources_add_identity(gpxi_buffer *identity);

#endif

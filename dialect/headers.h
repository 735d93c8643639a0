/* The dialect's headers, which every plugin embeds and hands to its compiler. */
#ifndef GPX_DIALECT_HEADERS_H
#define GPX_DIALECT_HEADERS_H

#include "core/base/buffer.h"
#include "gpuplex/backend/compiler.h"

/* Every source is compiled as if it began by including this. */
#define DIALECT_PRELUDE "gpuplex/prelude.h"

/* Each list ends with a NULL name. NVIDIA's toolkit has headers of the second list's names that
 * work under NVRTC, so the cuda backend may leave those out. */
extern const gpx_header dialect_headers[], dialect_toolkit_headers[];

/* Whether `name` is a header of C, C++ or the system, such as "math.h". A file of that name in one
 * of the user's include folders comes before ours. Our other headers come first, because the folder
 * may be a vendor's, whose headers no other backend could compile. */
bool dialect_header_gives_way(const char *name);

/* Adds text that changes with any of the headers, those of the `backend` included. */
void dialect_add_identity(const gpx_header *backend, gpxi_buffer *identity);

#endif

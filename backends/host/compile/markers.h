/* The line markers of a preprocessed program, which tell the rewriter whose code each line is. */
#ifndef GPX_BACKENDS_HOST_COMPILE_MARKERS_H
#define GPX_BACKENDS_HOST_COMPILE_MARKERS_H

#include "core/base/buffer.h"
#include "core/base/strings.h"

/* Copies `preprocessed` with its markers as a module has them. Files under `dialect_folders` become
 * the dialect's. A system header with device code, as from -isystem, becomes the user's. */
gpx_status markers_adapt(const char *preprocessed, const gpxi_strings *dialect_folders,
                         gpxi_buffer *adapted);

#endif

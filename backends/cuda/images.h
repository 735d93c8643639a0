/* Cubins, PTX and fatbins, as the driver is to be given them. */
#ifndef GPX_BACKENDS_CUDA_IMAGES_H
#define GPX_BACKENDS_CUDA_IMAGES_H

#include "core/base/buffer.h"
#include "gpuplex/module.h"

/* GPX_ERROR_INVALID_IMAGE if the code that `image` has for `target` is too new for the driver. If
 * the driver might not find that code in it, the empty `repacked` gets an image to load instead. */
gpx_status images_prepare_load(gpx_image image, const char *target, gpxi_buffer *repacked);

#endif

/* PTX: NVIDIA's portable assembly, as text. */
#ifndef GPX_BACKENDS_CUDA_PTX_H
#define GPX_BACKENDS_CUDA_PTX_H

#include "backends/cuda/arch.h"
#include "gpuplex/backend/images.h"

/* Whether the image starts as PTX must. */
bool ptx_has_magic(gpx_image image);

/* The architecture that it names as its .target. */
gpx_status ptx_arch(gpx_image ptx, cuda_arch *arch);

/* The major version of the first toolkit that had its .version. */
int ptx_toolkit_major(gpx_image ptx);

/* As in gpx_backend_images. */
gpx_status ptx_rank(gpx_image ptx, cuda_arch device, uint32_t *rank);
gpx_status ptx_reflect(gpx_image ptx, gpx_symbol_sink *sink);

#endif

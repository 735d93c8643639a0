/* Cubins: NVIDIA's machine code, in an ELF file. */
#ifndef GPX_BACKENDS_CUDA_CUBIN_H
#define GPX_BACKENDS_CUDA_CUBIN_H

#include "backends/cuda/arch.h"
#include "gpuplex/backend/images.h"

/* As in gpx_backend_images. */
gpx_status cubin_rank(gpx_image cubin, cuda_arch device, uint32_t *rank);
gpx_status cubin_reflect(gpx_image cubin, gpx_symbol_sink *sink);
gpx_status cubin_bind_variables(void *cubin, size_t size, gpx_resolve_fn resolve, void *user);

/* The architecture of the PTX that the cubin was assembled from, so its __CUDA_ARCH__. */
gpx_status cubin_source_arch(gpx_image cubin, cuda_arch *arch);

/* The major version of the toolkit that made it; 0 before CUDA 13, which began to record it. */
int cubin_toolkit_major(gpx_image cubin);

/* A variant reaches each variable through a constant named ADDRESS_SLOT "<size>_<symbol>". Its
 * address differs from run to run, so it is filled in only when the cubin is loaded. */
#define ADDRESS_SLOT "gpx_address_of_"

#endif

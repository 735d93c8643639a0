/* A program that calls cuBLAS or hipBLAS carries their kernels, compiled for its own targets, so
 * that it needs no compiler when it runs. */
#ifndef GPX_FRONTENDS_CUDA_CC_BLAS_KERNELS_H
#define GPX_FRONTENDS_CUDA_CC_BLAS_KERNELS_H

#include "frontends/cuda/cc/pass.h"

/* Puts out the path of an object with the kernels, or NULL if the file that has just been linked
 * calls no BLAS routine. */
gpx_status cc_blas_kernels(cc_build *build, const char *linked, const char **object);

#endif

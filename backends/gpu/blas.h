/* What cuBLAS and rocBLAS have in common: scalars, and the workspaces of graphs. */
#ifndef GPX_BACKENDS_GPU_BLAS_H
#define GPX_BACKENDS_GPU_BLAS_H

#include "backends/gpu/gpu.h"
#include "gpuplex/backend/blas.h"

/* The vendor's folder names the driver's functions for blas_capture.c. */
extern const struct blas_capture_api {
  const char *capture_info, *create_object, *retain_object;
  /* Whether an instance that is updated from another graph takes on that graph's user objects. If
   * not, it may outlive them, so a workspace is never freed and stays with its stream. */
  bool follows_updates;
} blas_capture;

/* gpx_backend_blas.capture_workspace. */
gpx_status blas_capture_workspace(gpx_backend_device *device, void *stream, uint64_t series,
                                  size_t bytes, void **memory);

/* Frees the workspaces whose graphs are gone. Runs inside a relaxed scope of `device`. */
gpx_status blas_capture_trim(const gpx_backend_device *device);

typedef union blas_scalar {
  _Alignas(16) double f64[2];
  float f32[2];
  int32_t i32;
} blas_scalar;

/* For a product whose output is `c_type`. */
blas_scalar blas_scalar_of(gpx_scalar value, uint32_t c_type);

/* Whether both libraries take these types and operations, and whether 32 bits hold the sizes. */
bool blas_takes(const gpx_gemm_desc *desc);
bool blas_fits_32_bits(const gpx_gemm_desc *desc);

#endif

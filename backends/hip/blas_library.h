/* Finding the rocBLAS that goes with the loaded runtime, and its kernels. */
#ifndef GPX_BACKENDS_HIP_BLAS_LIBRARY_H
#define GPX_BACKENDS_HIP_BLAS_LIBRARY_H

#include "backends/gpu/blas.h"
#include "backends/hip/blas_api.h"

extern struct rocblas_functions {
#define MEMBER(name, optional) rb_##name##_fn *(name);
  RB_FUNCTIONS(MEMBER)
#undef MEMBER
} rocblas;

/* GPX_ERROR_UNAVAILABLE if it has no kernels for the device: a GEMM would then abort. */
gpx_status rocblas_open_for(const gpx_backend_device *device);

/* Whether rocBLAS hands the device's GEMMs to hipBLASLt rather than to its own Tensile kernels. */
bool rocblas_uses_hipblaslt(const gpx_backend_device *device);

/* As much as rocBLAS would allocate for itself. With less, it passes over some of its kernels. */
size_t rocblas_workspace_bytes(const gpx_backend_device *device);

gpx_status rocblas_identity(gpx_text_fn emit, void *user);
gpx_status rocblas_check(rb_status result, const char *call);
#define ROCBLAS_CALL(name, ...) rocblas_check(rocblas.name(__VA_ARGS__), "rocblas_" #name)

#endif

/* A host image: a shared object and its description, sealed together. Reading one runs no code. */
#ifndef GPX_BACKENDS_HOST_IMAGE_IMAGE_H
#define GPX_BACKENDS_HOST_IMAGE_IMAGE_H

#include "backends/host/dialect/abi.h"
#include "core/base/buffer.h"
#include "gpuplex/backend/images.h"

/* Addresses are relative to where the library is loaded. */
typedef struct host_kernel {
  const char *symbol;
  uint64_t entries; /* the address of its gpx_host_entries */
  uint64_t static_shared_bytes;
  uint32_t max_block_threads, param_count;
  const void *params; /* unaligned: see host_kernel_param() */
} host_kernel;

typedef struct host_variable {
  const char *symbol;
  uint64_t address, size;
} host_variable;

/* Starts as {0}. It owns its two arrays and borrows all else. */
typedef struct host_image {
  uint32_t abi; /* the GPX_HOST_ABI that it was compiled with; set when it is read */
  const char *target;
  gpx_image library;
  bool has_line_info;
  host_kernel *kernels;
  size_t kernel_count, kernel_capacity;
  host_variable *variables;
  size_t variable_count, variable_capacity;
} host_image;

gpx_status host_image_add_kernel(host_image *image, host_kernel kernel);
gpx_status host_image_add_variable(host_image *image, host_variable variable);
struct gpx_host_param host_kernel_param(const host_kernel *kernel, size_t index);

gpx_status host_image_write(const host_image *image, gpxi_buffer *bytes);
/* Free `image` even after a failure. */
gpx_status host_image_read(gpx_image bytes, host_image *image);
void host_image_free(host_image *image);

extern const gpx_backend_images host_images;

#endif

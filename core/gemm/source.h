/* The source of a GEMM kernel is a short specification, its types and constants, that ends by
 * including one of the files in kernels/.
 *
 * Saved executables find their compiled kernels by a digest of the specification alone, so the
 * files in kernels/ may be edited freely. The specification's text must stay as it is for the
 * kernels that exist; a new option adds a line only where it is used. t/gemm/stored.c checks this.
 */
#ifndef GPX_CORE_GEMM_SOURCE_H
#define GPX_CORE_GEMM_SOURCE_H

#include "core/base/hash.h"
#include "core/gemm/geometry.h"

enum { GPXI_GEMM_ALIGNMENT = 16 }; /* in bytes: what the fast strategies ask of their operands */

/* Receives each of the sources that a strategy uses. */
typedef gpx_status (*gpxi_gemm_source_fn)(const gpxi_buffer *source, void *user);

/* Each appends to `source`. */
void gpxi_gemm_source_product(gpxi_buffer *source, const gpx_gemm_desc *desc,
                              const gpxi_geometry *g);
void gpxi_gemm_source_finish(gpxi_buffer *source, uint32_t product_type, uint32_t c_type);
void gpxi_gemm_source_copy(gpxi_buffer *source, uint32_t from_type, uint32_t to_type);
void gpxi_gemm_source_scratch(gpxi_buffer *source, uint32_t type, uint32_t c_type);

/* Part of every stored key. It stands for what a specification means and how its kernel is called:
 * the structs of kernels/params.h, the launch's dimensions and the workspace's layout. A kernel
 * that is called in another way needs a specification of its own. The value itself is arbitrary. */
#define GPXI_GEMM_INTERFACE ((gpxi_digest){0x85cbb031d2d4e8c8, 0xa6707f9b52388514})

/* The key of a source's compiled code. */
gpxi_digest gpxi_gemm_source_digest(const gpxi_buffer *source);

/* A new module of such a source. `images` may hold it compiled. */
gpx_status gpxi_gemm_source_module(const gpxi_buffer *source, const gpx_image *images,
                                   size_t image_count, gpx_module **module);

#endif

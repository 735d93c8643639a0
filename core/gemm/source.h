/* The source of the GEMM kernels: a few constants, then one of the files in kernels/. */
#ifndef GPX_CORE_GEMM_SOURCE_H
#define GPX_CORE_GEMM_SOURCE_H

#include "core/base/hash.h"
#include "core/gemm/geometry.h"

/* Each appends to `source`. */
void gpxi_gemm_source_product(gpxi_buffer *source, const gpx_gemm_desc *desc,
                              const gpxi_geometry *g);
void gpxi_gemm_source_finish(gpxi_buffer *source, uint32_t product_type, uint32_t c_type);
void gpxi_gemm_source_copy(gpxi_buffer *source, uint32_t from_type, uint32_t to_type);
void gpxi_gemm_source_scratch(gpxi_buffer *source, uint32_t type, uint32_t c_type);

/* Names the interface of the kernels in stored files. It does not follow their text. */
gpxi_digest gpxi_gemm_source_version(void);

/* Of a source and the files that it includes. */
gpxi_digest gpxi_gemm_source_digest(const gpxi_buffer *source);

/* A new module of such a source. `images` may hold it compiled. */
gpx_status gpxi_gemm_source_module(const gpxi_buffer *source, const gpx_image *images,
                                   size_t image_count, gpx_module **module);

#endif

/* Looks up what gpxi_gemm_adopt() was given. */
#ifndef GPX_CORE_GEMM_PREBUILT_H
#define GPX_CORE_GEMM_PREBUILT_H

#include "core/base/hash.h"
#include "core/gemm/context.h"

enum { GPXI_MOST_PREBUILT_IMAGES = 64 }; /* of one source: one for each target */

/* The images live as long as the process. Returns their number. */
size_t gpxi_prebuilt_images(gpxi_digest source, gpx_image images[GPXI_MOST_PREBUILT_IMAGES]);

/* The strategy that was compiled for this descriptor and a device like this one, if any. */
bool gpxi_prebuilt_strategy(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                            gpxi_strategy *strategy);

#endif

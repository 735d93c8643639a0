/* NVRTC takes a header in memory before any file, even one beside the header that names it in
 * quotes. So the dialect's "error.h" would hide a user's own in some subfolder. */
#ifndef GPX_BACKENDS_GPU_RTC_NEIGHBOURS_H
#define GPX_BACKENDS_GPU_RTC_NEIGHBOURS_H

#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

/* Follows the request's includes through its folders, and adds each name by which one of those
 * files includes another that lies beside it. */
gpx_status rtc_find_neighbours(const gpx_compile_request *request, gpxi_strings *names);

#endif

/* The plugin's compiler, which gives a source and the dialect's headers to NVRTC or hiprtc. */
#ifndef GPX_BACKENDS_GPU_RTC_H
#define GPX_BACKENDS_GPU_RTC_H

#include "backends/gpu/rtc_vendor.h"

extern const gpx_backend_compiler rtc_compiler;

#endif

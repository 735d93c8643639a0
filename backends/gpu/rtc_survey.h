/* What has to be known of the user's files before NVRTC reads them. */
#ifndef GPX_BACKENDS_GPU_RTC_SURVEY_H
#define GPX_BACKENDS_GPU_RTC_SURVEY_H

#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

typedef struct rtc_survey {
  /* Each name by which a file includes another that lies beside it. NVRTC takes a header in memory
   * before any file, so the dialect's "error.h" would hide such a file of that name. */
  gpxi_strings neighbours;
  /* Those of nvcc's macros, such as __NVCC__, that NVRTC lacks and a file mentions. Code under them
   * must not vanish, but libcu++ takes other paths when they are defined, so only these are. */
  gpxi_strings macros;
} rtc_survey;

/* Follows the request's includes through its folders. `survey` starts zeroed. */
gpx_status rtc_survey_request(const gpx_compile_request *request, rtc_survey *survey);

#endif

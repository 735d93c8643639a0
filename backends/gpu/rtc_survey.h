/* What has to be known of the user's files before NVRTC reads them. */
#ifndef GPX_BACKENDS_GPU_RTC_SURVEY_H
#define GPX_BACKENDS_GPU_RTC_SURVEY_H

#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

typedef struct rtc_survey {
  /* Each name by which a file includes another that lies beside it. NVRTC takes a header in memory
   * before any file, so the dialect's "error.h" would hide such a file of that name. */
  gpxi_strings neighbours;
  /* Whether any of them mentions __NVCC__. Code under it must not vanish, but libcu++ takes other
   * paths when it is defined, so it is defined only then. */
  bool asks_for_nvcc;
} rtc_survey;

/* Follows the request's includes through its folders. `survey` starts zeroed. */
gpx_status rtc_survey_request(const gpx_compile_request *request, rtc_survey *survey);

#endif

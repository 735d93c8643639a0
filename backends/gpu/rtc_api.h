/* The calls that NVRTC and hiprtc share, which the vendor's "rtc.def" lists, and their errors. */
#ifndef GPX_BACKENDS_GPU_RTC_API_H
#define GPX_BACKENDS_GPU_RTC_API_H

#include "backends/gpu/gpu.h"
#include "core/base/strings.h"

extern struct rtc_functions {
#define SYMBOL(member, name, optional) __typeof__(name) *(member);
#include "rtc.def"
#undef SYMBOL
} rtc;

extern const library_symbol rtc_symbols[];
enum { RTC_SYMBOLS = sizeof rtc / sizeof(void (*)(void)) };

gpx_status rtc_check(rtc_result result, const char *doing);

/* Fetches a result that the compiler hands out by one call for its size and one for its bytes. */
gpx_status rtc_fetch(rtc_program program, rtc_result (*get_size)(rtc_program, size_t *),
                     rtc_result (*get)(rtc_program, char *), gpxi_buffer *out);

bool rtc_has_option(const gpx_compile_request *request, const char *prefix);

/* One run of the compiler. */
typedef struct rtc_job {
  const gpx_compile_request *request;
  gpx_compile_sink *sink;
  rtc_program program;
  gpxi_strings options;
} rtc_job;

/* Compiles, and passes on the log as an error or as warnings, after `tidy` has taken out what means
 * nothing to the user. */
gpx_status rtc_run(const rtc_job *job, void (*tidy)(gpxi_buffer *log));

#endif

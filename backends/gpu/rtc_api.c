#include "backends/gpu/rtc_api.h"

struct rtc_functions rtc;

const library_symbol rtc_symbols[] = {
#define SYMBOL(member, name, optional) {#name, &rtc.member, optional},
#include "rtc.def"
#undef SYMBOL
};

gpx_status rtc_check(rtc_result result, const char *doing) {
  if (result == RTC_SUCCESS) return GPX_OK;
  return gpx_fail(result == RTC_OUT_OF_MEMORY ? GPX_ERROR_OUT_OF_MEMORY : GPX_ERROR_VENDOR,
                  RTC_TITLE " failed at %s: %s", doing, rtc.error_text(result));
}

gpx_status rtc_fetch(rtc_program program, rtc_result (*get_size)(rtc_program, size_t *),
                     rtc_result (*get)(rtc_program, char *), gpxi_buffer *out) {
  size_t size = 0;
  GPXI_TRY(rtc_check(get_size(program, &size), "sizing its output"));
  char *room = gpxi_buffer_extend(out, size);
  if (!room) return gpxi_no_memory();
  return size ? rtc_check(get(program, room), "handing out its output") : GPX_OK;
}

bool rtc_has_option(const gpx_compile_request *request, const char *prefix) {
  for (size_t i = 0; i < request->option_count; i++)
    if (gpxi_starts_with(request->options[i], prefix)) return true;
  return false;
}

gpx_status rtc_run(const rtc_job *job, void (*tidy)(gpxi_buffer *log)) {
  rtc_result result =
      rtc.compile(job->program, (int)job->options.count, (const char **)job->options.items);
  if (result == RTC_OUT_OF_MEMORY) return rtc_check(result, "compiling");
  gpxi_buffer log = {0};
  gpx_status status = rtc_fetch(job->program, rtc.log_size, rtc.log, &log);
  tidy(&log);
  const char *text = gpxi_buffer_text(&log);
  if (status == GPX_OK && result != RTC_SUCCESS)
    status = gpx_fail(GPX_ERROR_COMPILE, "%s does not compile for %s:\n%s", job->request->name,
                      job->request->target, *text ? text : rtc.error_text(result));
  else if (status == GPX_OK && *text) status = job->sink->warnings(job->sink, text);
  gpxi_buffer_free(&log);
  return status;
}

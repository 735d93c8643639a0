#include "dialect/compile.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "dialect/advice.h"

enum { CUDA_LANES = 32 };

#define LANES_OPTION "-D__GPX_LANES="

/* What has been learnt about a source. dialect/include/gpuplex/spelling.h has the other half. */
typedef struct mode {
  bool native_warps, hip_spelling, implicit_headers;
} mode;

static bool options_mention(const gpx_compile_request *request, const char *name) {
  for (size_t i = 0; i < request->option_count; i++)
    if (strstr(request->options[i], name)) return true;
  return false;
}

/* Poison does not reach a macro that was defined before it, as those of the options are. */
static mode first_mode(const gpx_compile_request *request) {
  static const char *const hip_names[] = {"hipThreadIdx_", "hipBlockIdx_", "hipBlockDim_",
                                          "hipGridDim_", "HIP_DYNAMIC_SHARED"};
  mode first = {0};
  for (size_t i = 0; i < GPXI_COUNT(hip_names); i++)
    first.hip_spelling |= options_mention(request, hip_names[i]);
  first.native_warps = first.hip_spelling || options_mention(request, "GPX_WARP_SIZE") ||
                       options_mention(request, "gpx_lane_mask");
  return first;
}

static gpx_status attempt_in(mode how, const dialect_target *target,
                             const gpx_compile_request *request, gpx_compile_sink *sink) {
  gpxi_strings options = {0};
  gpxi_strings_addf(&options, LANES_OPTION "%u", how.native_warps ? target->lanes : CUDA_LANES);
  gpxi_strings_addf(&options, "-D__GPX_DEVICE_LANES=%u", target->lanes);
  gpxi_strings_addf(&options, "-D%s=1", target->backend_macro);
  if (!target->is_nvidia) gpxi_strings_addf(&options, "-D__GPX_ARCH=%d0", DIALECT_CAPABILITY);
  if (how.native_warps) gpxi_strings_add(&options, "-D__GPX_NATIVE_WARPS");
  if (how.hip_spelling) gpxi_strings_add(&options, "-D__GPX_HIP_SPELLING");
  if (how.implicit_headers) gpxi_strings_add(&options, "-D__GPX_IMPLICIT_HEADERS");
  if (request->flags & GPX_COMPILE_FAST_MATH) gpxi_strings_add(&options, "-D__GPX_FAST_MATH");
  gpxi_strings_add_all(&options, request->options, request->option_count);

  gpx_compile_request with_macros = *request;
  with_macros.options = gpxi_strings_view(&options);
  with_macros.option_count = options.count;
  gpx_status status = gpxi_strings_status(&options);
  if (status == GPX_OK) status = target->attempt(&with_macros, sink);
  gpxi_strings_free(&options);
  return status;
}

/* Whether the log shows another spelling than `how` assumed. clang does not say which poisoned name
 * it met, so the width's names are let through first. */
static bool learn_spelling(mode *how, const dialect_target *target, const char *log) {
  bool is_poisoned = strstr(log, "poisoned");
  if (how->hip_spelling) return false;
  if (strstr(log, "__gpx_source_is_in_hip_spelling")) how->hip_spelling = true;
  else if (is_poisoned) how->hip_spelling = how->native_warps || target->lanes == CUDA_LANES;
  else return false;
  how->native_warps = true;
  return true;
}

static gpx_status attempt_each_spelling(mode *how, const dialect_target *target,
                                        const gpx_compile_request *request,
                                        gpx_compile_sink *sink) {
  gpx_status status;
  do status = attempt_in(*how, target, request, sink);
  while (status == GPX_ERROR_COMPILE && learn_spelling(how, target, gpx_last_error()));
  return status;
}

/* Whether the compiler found a name of the source's own among those that it was given unasked. */
static bool has_new_clash(const char *log, const char *earlier) {
  static const char *const signs[] = {"error: redefinition", "typedef redefinition",
                                      "conflicting declaration", "redeclar", "already been"};
  for (size_t i = 0; i < GPXI_COUNT(signs); i++)
    if (strstr(log, signs[i]) && !strstr(earlier, signs[i])) return true;
  return false;
}

/* If both attempts fail, the second one's log is nearer to nvcc's, unless its headers clash with
 * the source. */
gpx_status dialect_compile(const dialect_target *target, const gpx_compile_request *request,
                           gpx_compile_sink *sink) {
  mode how = first_mode(request);
  gpx_status status = attempt_each_spelling(&how, target, request, sink);
  if (status != GPX_ERROR_COMPILE) return status;

  gpxi_buffer log = {0};
  gpxi_buffer_add_text(&log, gpx_last_error());
  how.implicit_headers = true;
  status = attempt_each_spelling(&how, target, request, sink);
  if (status == GPX_ERROR_COMPILE) {
    if (!has_new_clash(gpx_last_error(), gpxi_buffer_text(&log))) {
      gpxi_buffer_truncate(&log, 0);
      gpxi_buffer_add_text(&log, gpx_last_error());
    }
    dialect_advise(&log, target->is_nvidia);
    status = log.failed ? gpxi_no_memory() : gpx_fail(status, "%s", log.data);
  }
  gpxi_buffer_free(&log);
  return status;
}

unsigned dialect_lanes(const gpx_compile_request *request) {
  return (unsigned)strtoul(request->options[0] + strlen(LANES_OPTION), NULL, 10);
}

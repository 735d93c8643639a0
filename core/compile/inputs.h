/* What a compilation reads from the request and its folders. dependencies.h covers the headers that
 * the compiler finds by itself.
 *
 * NVRTC and hiprtc do not say which headers they opened, so the search of backend/compiler.h is
 * repeated here, on every look-up. No list of files is stored that could go stale: a header that
 * was edited, deleted or shadowed simply gives another digest. */
#ifndef GPX_CORE_COMPILE_INPUTS_H
#define GPX_CORE_COMPILE_INPUTS_H

#include <sys/stat.h>
#include <time.h>

#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

enum { GPXI_LARGEST_HEADER = 1 << 28 };

typedef struct gpxi_inputs {
  const char *unsure;  /* why the result must not be cached, or NULL */
  gpxi_digest content; /* of the request and its headers, wherever they lie unless that matters */
  gpxi_digest stamps;  /* changes with any write to those files, even one that is undone */
  struct timespec newest_change; /* of those stamps; zero if no file is involved */
} gpxi_inputs;

/* `compiler` goes into `content`. Fails only for lack of memory. */
gpx_status gpxi_inputs_survey(const gpx_compile_request *request, gpxi_digest compiler,
                              gpxi_inputs *inputs);

/* The same, at a moment after which no write can go unseen in the stamps. */
gpx_status gpxi_inputs_survey_settled(const gpx_compile_request *request, gpxi_digest compiler,
                                      gpxi_inputs *inputs);

/* What the survey of a request comes across. */
typedef struct gpxi_includes {
  gpxi_strings names; /* the relative names that its texts and headers include or test for */
  gpxi_map files;     /* private */
} gpxi_includes;

/* Call gpxi_includes_free() even after a failure. */
gpx_status gpxi_inputs_list(const gpx_compile_request *request, gpxi_includes *includes);
bool gpxi_includes_have(const gpxi_includes *includes, const struct stat *file);
void gpxi_includes_free(gpxi_includes *includes);

/* A file's clock ticks every few milliseconds, or every second or two where its times have no
 * fraction. A second write within one tick leaves the time as it is. */
static inline int64_t gpxi_file_tick_ns(struct timespec time) {
  enum { TICK_NS = 12000000, SLOW_TICK_NS = 2000000000 };
  return time.tv_nsec ? TICK_NS : SLOW_TICK_NS;
}

/* Saturates at about 68 years either way. */
static inline int64_t gpxi_ns_between(struct timespec from, struct timespec to) {
  int64_t seconds = GPXI_MAX(GPXI_MIN((int64_t)to.tv_sec - from.tv_sec, INT32_MAX), INT32_MIN);
  return seconds * 1000000000 + to.tv_nsec - from.tv_nsec;
}

#endif

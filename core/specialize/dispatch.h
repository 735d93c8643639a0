/* Choosing, at each launch, between a kernel and its variants. */
#ifndef GPX_CORE_SPECIALIZE_DISPATCH_H
#define GPX_CORE_SPECIALIZE_DISPATCH_H

#include "core/base/setting_syntax.h"
#include "core/base/settings.h"
#include "core/specialize/marks.h"

/* A launch that has passed its checks and is not empty. */
typedef struct gpxi_launch {
  const gpxi_function *function;
  void *stream; /* native */
  const gpx_dims *dims;
  uint32_t flags;
  void **args;
  gpx_host_fn generic; /* if not NULL, how a vendor's runtime launches the generic kernel */
  void *user;
} gpxi_launch;

/* All that an unmarked launch pays. */
static inline bool gpxi_may_specialize(const gpx_kernel *kernel) {
  uint64_t mode = gpxi_setting_number(GPXI_SETTING_SPECIALIZE);
  return mode == GPXI_SPECIALIZE_MARKED ? gpxi_marks_fold(gpxi_marks_load(&kernel->marks))
                                        : mode != GPXI_SPECIALIZE_OFF;
}

/* What `auto` does depends on timing, so it does nothing under GPUPLEX_TUNE=off. */
bool gpxi_is_automatic(void);

gpx_status gpxi_dispatch(const gpxi_launch *launch);

/* Calls `generic`, by which a vendor's runtime launches its own kernel. Times that if a trace is
 * wanted and `device` is not NULL. */
void gpxi_launch_by_runtime(const gpx_device *device, void *stream, const char *symbol,
                            gpx_host_fn generic, void *user);

/* Queues `native`, a variant's function, or with NULL the generic kernel. */
gpx_status gpxi_launch_as(const gpxi_launch *launch, void *native);

#endif

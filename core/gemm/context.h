/* What the GEMM layer keeps for each device. */
#ifndef GPX_CORE_GEMM_CONTEXT_H
#define GPX_CORE_GEMM_CONTEXT_H

#include "core/base/settings.h"
#include "core/device/device.h"
#include "core/gemm/geometry.h"

enum { GPXI_CACHED_PLANS = 1024 }; /* for each device */

/* Lives as long as the process. */
typedef struct gpxi_gemm_context {
  gpx_device *device;
  const gpx_device_info *info; /* what stored choices know the device by */
  gpx_backend_blas blas;       /* all NULL if the plugin has none */
  gpxi_machine machine;
  gpx_cache *plans;
  atomic_bool warned_of_blas;

  /* The choices made so far, which outlast the plans in the cache: see choose.c. */
  pthread_mutex_t lock;
  gpxi_map chosen_strategies;
  uint8_t *chosen_defaults;
} gpxi_gemm_context;

gpx_status gpxi_gemm_context_of(gpx_device *device, gpxi_gemm_context **context);

/* GPX_BLAS_HAS_* bits. */
uint64_t gpxi_gemm_target_features(const gpxi_plugin *plugin, const char *target);

/* The words of GPUPLEX_TUNE, in order. `stored` and `auto` mean the same. */
enum { GPXI_TUNE_OFF, GPXI_TUNE_STORED, GPXI_TUNE_AUTO, GPXI_TUNE_WAIT };

static inline uint64_t gpxi_tune_mode(void) { return gpxi_setting_number(GPXI_SETTING_TUNE); }

#endif

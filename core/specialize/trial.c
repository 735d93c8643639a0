#include "core/specialize/trial.h"

#include <stdlib.h>

#include "core/base/log.h"

enum { SAMPLES = 16 };
static const double tolerance = 1.02; /* events cannot tell a smaller loss from noise */

typedef struct sample {
  void *start, *end;
  double blocks;
} sample;

typedef struct gpxi_trial {
  size_t taken, done;
  sample samples[SAMPLES];
} gpxi_trial;

/* In the Thue-Morse order, which favours neither side when launches drift or take turns. */
static bool times_variant(size_t index) { return !__builtin_parity((unsigned)index); }

void gpxi_trial_end(gpxi_variant *variant) {
  const gpx_device *device = variant->site->generic->device;
  for (size_t i = 0; variant->trial && i < SAMPLES; i++) {
    const sample *s = &variant->trial->samples[i];
    if (s->start) device->vtable->event_destroy(device->handle, s->start);
    if (s->end) device->vtable->event_destroy(device->handle, s->end);
  }
  free(variant->trial);
  variant->trial = NULL;
  variant->is_on_trial = false;
}

static gpx_status begin(gpxi_variant *variant, const gpx_device *device) {
  variant->trial = calloc(1, sizeof *variant->trial);
  if (!variant->trial) return gpxi_no_memory();
  for (sample *s = variant->trial->samples; s < variant->trial->samples + SAMPLES; s++) {
    GPXI_TRY(device->vtable->event_create(device->handle, GPX_EVENT_TIMING, &s->start));
    GPXI_TRY(device->vtable->event_create(device->handle, GPX_EVENT_TIMING, &s->end));
  }
  return GPX_OK;
}

static void drop(gpxi_variant *variant, const char *why) {
  gpxi_log(GPX_LOG_INFO, "%s drops a variant: %s", variant->site->generic->info.name, why);
  variant->state = GPXI_VARIANT_FAILED;
  gpxi_trial_end(variant);
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Does nothing while samples are still running. */
static gpx_status judge(gpxi_variant *variant, const gpx_device *device) {
  gpxi_trial *trial = variant->trial;
  for (bool done; trial->done < SAMPLES; trial->done++) {
    GPXI_TRY(device->vtable->event_query(device->handle, trial->samples[trial->done].end, &done));
    if (!done) return GPX_OK;
  }
  double per_block[2][SAMPLES / 2];
  for (size_t i = 0; i < SAMPLES; i++) {
    const sample *s = &trial->samples[i];
    double seconds;
    GPXI_TRY(device->vtable->event_elapsed(device->handle, s->start, s->end, &seconds));
    per_block[times_variant(i)][i / 2] = seconds / s->blocks;
  }
  for (int side = 0; side < 2; side++)
    qsort(per_block[side], SAMPLES / 2, sizeof(double), by_value);
  double generic = per_block[false][SAMPLES / 4], special = per_block[true][SAMPLES / 4];
  if (special > generic * tolerance) {
    drop(variant, "it is slower than the generic kernel");
    return GPX_OK;
  }
  gpxi_log(GPX_LOG_INFO, "%s keeps a variant that takes %d%% of the generic kernel's time",
           variant->site->generic->info.name, generic > 0 ? (int)(100 * special / generic) : 100);
  gpxi_trial_end(variant);
  return GPX_OK;
}

static gpx_status take_sample(gpxi_variant *variant, const gpxi_launch *launch) {
  const gpx_device *device = launch->function->device;
  gpxi_trial *trial = variant->trial;
  sample *s = &trial->samples[trial->taken];
  const uint64_t *grid = launch->dims->grid;
  s->blocks = (double)grid[0] * (double)grid[1] * (double)grid[2];
  bool started = device->vtable->event_record(device->handle, s->start, launch->stream) == GPX_OK;
  GPXI_TRY(gpxi_launch_as(launch, times_variant(trial->taken) ? variant->info.native : NULL));
  if (started && device->vtable->event_record(device->handle, s->end, launch->stream) == GPX_OK)
    trial->taken++;
  return GPX_OK;
}

/* Returns whether a sample is wanted. */
static bool proceed(gpxi_variant *variant, const gpx_device *device) {
  if (!variant->is_on_trial) return false;
  gpx_status status = variant->trial ? GPX_OK : begin(variant, device);
  if (status == GPX_OK && variant->trial->taken < SAMPLES) return true;
  if (status == GPX_OK) status = judge(variant, device);
  if (status != GPX_OK) drop(variant, gpx_last_error());
  return false;
}

gpx_status gpxi_trial_launch(gpxi_variant *variant, const gpxi_launch *launch) {
  if (pthread_mutex_trylock(&variant->lock) == 0) {
    bool is_sampled = proceed(variant, launch->function->device);
    gpx_status status = is_sampled ? take_sample(variant, launch) : GPX_OK;
    pthread_mutex_unlock(&variant->lock);
    if (is_sampled) return status;
  }
  return gpxi_launch_as(launch, variant->state == GPXI_VARIANT_READY ? variant->info.native : NULL);
}

#include "core/gemm/timing.h"

#include <math.h>

enum { MOST_CALLS = 32 };

static const double SAMPLE_SECONDS = 400e-6, MOST_DELAY_SECONDS = 2e-3;

static void note_least(double *least, double seconds) {
  *least = *least > 0 ? fmin(*least, seconds) : seconds;
}

gpx_status gpxi_take_sample(const gpxi_timer *timer, gpxi_timing *timing, double *seconds) {
  gpxi_scratch *scratch = timer->scratch;
  int calls = 1;
  if (timing->device_seconds > 0)
    calls = (int)fmin(ceil(SAMPLE_SECONDS / timing->device_seconds), MOST_CALLS);
  double queueing = timing->host_seconds > 0 ? 1.5 * timing->host_seconds * calls : 50e-6;
  GPXI_TRY(gpxi_scratch_delay(scratch, fmin(queueing + 20e-6, MOST_DELAY_SECONDS)));

  GPXI_TRY(gpx_event_record(timer->start, scratch->stream));
  uint64_t began = gpxi_now_ns();
  for (int i = 0; i < calls; i++) {
    gpx_blas_call call = gpxi_scratch_call(scratch);
    GPXI_TRY(gpxi_gemm_routine_queue(scratch->stream, timing->routine, &call));
  }
  note_least(&timing->host_seconds, (double)(gpxi_now_ns() - began) * 1e-9 / calls);
  GPXI_TRY(gpx_event_record(timer->end, scratch->stream));

  double total;
  GPXI_TRY(gpx_event_sync(timer->end));
  GPXI_TRY(gpx_event_elapsed(timer->start, timer->end, &total));
  *seconds = fmax(total / calls, 1e-9);
  note_least(&timing->device_seconds, *seconds);
  return GPX_OK;
}

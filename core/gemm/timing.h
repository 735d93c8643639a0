/* Measures the device time of routines.
 *
 * A sample is a few calls between two events, behind a delay that lets the host queue them all. In
 * the background, other work on the device would distort it. So the tuner offers each sample as a
 * turn, which the application's next GEMM call puts into its own stream: there it runs alone. */
#ifndef GPX_CORE_GEMM_TIMING_H
#define GPX_CORE_GEMM_TIMING_H

#include "core/gemm/scratch.h"

typedef struct gpxi_timer {
  gpxi_gemm_context *context;
  gpxi_scratch *scratch;
  gpx_event *start, *end;
  bool in_background;
} gpxi_timer;

/* What the samples so far have shown about one routine. Starts with only `routine` set. */
typedef struct gpxi_pace {
  const gpxi_gemm_routine *routine;
  double host_seconds, device_seconds; /* the least, for one call */
} gpxi_pace;

/* The device time of one call. The scratch's workspace fits the routine. */
gpx_status gpxi_take_sample(gpxi_timer *timer, gpxi_pace *pace, double *seconds);

/* Queues the waiting turn, if another thread has not. `stream` is not being captured. */
void gpxi_lend_stream(gpxi_gemm_context *context, gpx_stream *stream);

#endif

/* Measures the device time of routines. A sample is a few calls between two events, behind a delay
 * that lets the host queue them all before the first one starts. */
#ifndef GPX_CORE_GEMM_TIMING_H
#define GPX_CORE_GEMM_TIMING_H

#include "core/gemm/scratch.h"

typedef struct gpxi_timer {
  gpxi_scratch *scratch;
  gpx_event *start, *end;
} gpxi_timer;

/* The least times that one call of a routine has taken so far, which size its next sample. Starts
 * with only `routine` set. */
typedef struct gpxi_timing {
  const gpxi_gemm_routine *routine;
  double host_seconds, device_seconds;
} gpxi_timing;

/* Puts out the device time of one call. The scratch's workspace fits the routine. */
gpx_status gpxi_take_sample(const gpxi_timer *timer, gpxi_timing *timing, double *seconds);

#endif

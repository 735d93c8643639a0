/* A plan holds a descriptor's routines on one device, each made at the first call that needs it. */
#ifndef GPX_CORE_GEMM_PLAN_H
#define GPX_CORE_GEMM_PLAN_H

#include "core/gemm/args.h"
#include "core/gemm/tuner.h"

struct gpx_gemm_plan {
  atomic_size_t references;
  gpxi_gemm_context *context;
  gpx_gemm_desc desc;
  bool swapped;      /* the application's descriptor is row-major */
  bool exact_shape;  /* it may compile a kernel for its shape, which gpx_gemm()'s plans do not */
  bool reproducible; /* it was made under GPUPLEX_TUNE=off */
  _Atomic(gpxi_gemm_routine *) routines[GPXI_CALL_KINDS];

  pthread_mutex_t lock;     /* guards the making of routines, and what follows */
  gpxi_gemm_routine *owned; /* all that it ever had, since callers may still hold any of them */
};

/* gpx_gemm_plan_tune() once its arguments are checked. */
gpx_status gpxi_gemm_plan_tune(gpx_gemm_plan *plan, gpxi_tuning *tuning);

#endif

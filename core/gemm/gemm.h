/* What the runtime needs of the GEMM layer, to compile ahead of time and to replay as graphs.
 *
 * The layer has four concepts. A descriptor (desc.h) says what to compute. A strategy (strategy.h)
 * is plain data that says how. A routine (routine.h) is a strategy loaded on a device. A plan
 * (plan.h) is the cached handle that holds a descriptor's routines. A call passes through once:
 * args.c validates it, choose.c chooses its routine the first time, and routine.c runs it. */
#ifndef GPX_CORE_GEMM_GEMM_H
#define GPX_CORE_GEMM_GEMM_H

#include "core/base/buffer.h"
#include "gpuplex/gemm.h"
#include "gpuplex/launch.h"

/* Refuses a bad descriptor, naming the field and the rule. Needs no device. */
gpx_status gpxi_gemm_check(const gpx_gemm_desc *desc);

/* Appends to `out` the compiled kernels that `desc` needs on each of `targets` ("cuda:sm_90").
 * Needs no device. Unless `exact_shape`, they serve any sizes, and `desc` has the largest. */
gpx_status gpxi_gemm_prebuild(const gpx_gemm_desc *desc, bool exact_shape,
                              const char *const *targets, size_t target_count, gpxi_buffer *out);

/* Makes such kernels known to this process, so that plans find them instead of compiling. */
gpx_status gpxi_gemm_adopt(const void *prebuilt, size_t size);

/* As gpx_gemm_plan_create() with `exact_shape`. Without it, the plan that gpx_gemm() would use,
 * which compiles nothing for these sizes in particular. */
gpx_status gpxi_gemm_plan_get(gpx_device *device, const gpx_gemm_desc *desc, bool exact_shape,
                              gpx_gemm_plan **plan);

/* A strategy that is loaded and ready to run. It never changes, and is valid while its plan is. */
typedef struct gpxi_gemm_routine gpxi_gemm_routine;

/* Checks `args` and puts out the plan's routine for them. That depends only on whether alpha is 0,
 * on whether the pointers are multiples of 16, and on gpx_gemm_plan_tune(). Reads no operand. The
 * first call for each routine may compile and load, so call it before a capture begins. */
gpx_status gpxi_gemm_choose(gpx_gemm_plan *plan, const gpx_gemm_args *args,
                            const gpxi_gemm_routine **routine);

/* A workspace is aligned to 256 bytes and serves one call at a time, of any routine. Its first
 * GPXI_GEMM_COUNTER_BYTES must be zeroed once; calls leave them so. The size may be 0. */
enum { GPXI_GEMM_COUNTER_BYTES = 16384 };
size_t gpxi_gemm_routine_workspace(const gpxi_gemm_routine *routine);

/* Queues the GEMM, and neither allocates nor waits, so `stream` may be capturing. */
gpx_status gpxi_gemm_routine_run(gpx_stream *stream, const gpxi_gemm_routine *routine,
                                 const gpx_gemm_args *args, void *workspace);

/* Promises that no two of the graphs captured on `stream` ever run at once. The GEMMs that handlers
 * queue there then share one workspace, rather than take one for each capture. */
gpx_status gpxi_gemm_order_captures(gpx_stream *stream);

/* A kernel launch with one argument, a struct. */
typedef struct gpxi_gemm_launch {
  gpx_kernel *kernel;
  gpx_dims dims;
  bool may_overlap; /* the kernel itself waits for the one before it (GPX_CAN_OVERLAP_LAUNCHES) */
  uint32_t argument_bytes;
  _Alignas(16) unsigned char argument[256];
} gpxi_gemm_launch;

/* If the routine is a single generated kernel, fills `launch` and returns true. For one routine,
 * only `argument` depends on `args` and `workspace`. Cheap, and cannot fail. */
bool gpxi_gemm_routine_launch(const gpxi_gemm_routine *routine, const gpx_gemm_args *args,
                              void *workspace, gpxi_gemm_launch *launch);

#endif

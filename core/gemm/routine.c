#include "core/gemm/routine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/gemm/args.h"
#include "core/gemm/candidates.h"
#include "core/gemm/vendor.h"

_Static_assert(sizeof(gemm_params) <= sizeof((gpxi_gemm_launch){0}.argument), "too large");
_Static_assert(GEMM_COUNTER_BYTES == (int)GPXI_GEMM_COUNTER_BYTES, "the counters differ");

void gpxi_gemm_routine_name(const gpx_gemm_desc *desc, const gpxi_strategy *strategy,
                            char name[GPXI_STRATEGY_NAME_SIZE]) {
  gpxi_strategy_name(strategy, name);
  size_t length = strlen(name);
  if (strategy->kind == GPXI_STRATEGY_VENDOR &&
      gpxi_vendor_needs_relu_pass(desc, &strategy->packing))
    snprintf(name + length, GPXI_STRATEGY_NAME_SIZE - length, " +relu");
}

static gpx_status refuse(const gpxi_strategy *strategy) {
  char name[GPXI_STRATEGY_NAME_SIZE];
  gpxi_strategy_name(strategy, name);
  return gpx_fail(GPX_ERROR_UNSUPPORTED, "the strategy `%s` cannot compute this GEMM here", name);
}

/* For the strategies that are one kernel: its source, its launch and its workspace. */
static gpx_status describe_kernel(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                                  const gpxi_strategy *strategy, gpxi_buffer *source,
                                  gpx_dims *dims, size_t *workspace_bytes) {
  if (strategy->kind == GPXI_STRATEGY_NO_PRODUCT) {
    gpxi_gemm_source_finish(source, gpxi_sum_type(desc->type), desc->c_type);
    *dims = gpxi_finish_dims(desc->m, desc->n, desc->batch_count);
    return GPX_OK;
  }
  gpxi_geometry g;
  if (strategy->kind == GPXI_STRATEGY_GENERAL) gpxi_geometry_general(desc, machine, &g);
  else if (strategy->kind != GPXI_STRATEGY_GENERATED ||
           !gpxi_geometry_exact(desc, machine, &strategy->tiling, &g))
    return refuse(strategy);
  gpxi_gemm_source_product(source, desc, &g);
  *dims = (gpx_dims){{g.blocks, 1, 1}, {g.threads, 1, 1}, g.shared_bytes};
  *workspace_bytes = g.workspace_bytes;
  return GPX_OK;
}

gpx_status gpxi_strategy_sources(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                                 const gpxi_strategy *strategy, gpxi_gemm_source_fn visit,
                                 void *user) {
  if (strategy->kind == GPXI_STRATEGY_VENDOR)
    return gpxi_vendor_sources(desc, &strategy->packing, visit, user);
  gpxi_buffer source = {0};
  gpx_status status =
      describe_kernel(desc, machine, strategy, &source, &(gpx_dims){0}, &(size_t){0});
  if (status == GPX_OK) status = gpxi_buffer_status(&source);
  if (status == GPX_OK) status = visit(&source, user);
  gpxi_buffer_free(&source);
  return status;
}

static gpx_status load_kernel(gpxi_gemm_context *context, const gpx_gemm_desc *desc, bool aligned,
                              gpxi_gemm_routine *routine) {
  uint32_t kind = routine->strategy.kind;
  if (kind == GPXI_STRATEGY_GENERATED && !aligned) return refuse(&routine->strategy);
  gpxi_buffer source = {0};
  GPXI_TRY(describe_kernel(desc, &context->machine, &routine->strategy, &source, &routine->dims,
                           &routine->workspace_bytes));
  routine->shape = gpxi_gemm_shape(desc);
  const char *name = kind == GPXI_STRATEGY_NO_PRODUCT ? "gpuplex_gemm_finish" : "gpuplex_gemm";
  GPXI_TRY(gpxi_gemm_kernel_load(context->device, &source, kind != GPXI_STRATEGY_GENERATED, name,
                                 &routine->kernel));
  bool launchable = routine->dims.block[0] <= routine->kernel.info->max_block_threads;
  return launchable ? GPX_OK : refuse(&routine->strategy);
}

gpx_status gpxi_gemm_routine_create(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                    const gpxi_strategy *strategy, bool aligned,
                                    gpxi_gemm_routine **routine) {
  *routine = NULL;
  gpxi_gemm_routine *made = calloc(1, sizeof *made);
  if (!made) return gpxi_no_memory();
  made->device = context->device;
  made->c_type = desc->c_type;
  made->strategy = *strategy;
  gpxi_gemm_routine_name(desc, strategy, made->name);
  gpx_status status;
  if (gpxi_gemm_is_empty(desc)) status = GPX_OK;
  else if (strategy->kind != GPXI_STRATEGY_VENDOR)
    status = load_kernel(context, desc, aligned, made);
  else
    status =
        gpxi_vendor_create(context, desc, strategy, aligned, &made->vendor, &made->workspace_bytes);
  if (status == GPX_OK) *routine = made;
  else gpxi_gemm_routine_destroy(made);
  return status;
}

void gpxi_gemm_routine_destroy(gpxi_gemm_routine *routine) {
  if (!routine) return;
  gpxi_vendor_destroy(routine->vendor);
  gpxi_gemm_kernel_release(&routine->kernel);
  free(routine);
}

/* Whether another strategy is worth trying after this failure. */
static bool is_lack(gpx_status status) {
  return status == GPX_ERROR_UNSUPPORTED || status == GPX_ERROR_UNAVAILABLE;
}

static void warn_of_missing_blas(gpxi_gemm_context *context, const char *reason) {
  if (!atomic_exchange(&context->warned_of_blas, true))
    gpxi_log(GPX_LOG_WARNING,
             "GEMMs on %s use gpuplex's general kernel, which is slow for large ones: %s",
             context->device->info.name, reason);
}

gpx_status gpxi_gemm_default_routine(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                     bool aligned, gpxi_gemm_routine **routine) {
  gpxi_strategy strategies[GPXI_MOST_FALLBACKS];
  size_t count = gpxi_fallback_strategies(desc, strategies);
  gpx_status status = GPX_ERROR_UNSUPPORTED;
  char *missing = NULL;
  for (size_t i = 0; i < count && is_lack(status); i++) {
    if (status == GPX_ERROR_UNAVAILABLE && !missing) missing = gpxi_format("%s", gpx_last_error());
    status = gpxi_gemm_routine_create(context, desc, &strategies[i], aligned, routine);
  }
  if (missing && status == GPX_OK && !(*routine)->vendor) warn_of_missing_blas(context, missing);
  if (missing && is_lack(status))
    status = gpx_fail(GPX_ERROR_UNAVAILABLE, "%s\nNor can gpuplex's own kernel be used: %s",
                      missing, gpx_last_error());
  free(missing);
  return status;
}

static gemm_params params_of(const gpxi_gemm_routine *routine, const gpx_blas_call *call) {
  gemm_params params = gpxi_gemm_params(call, &routine->shape);
  if (routine->strategy.kind == GPXI_STRATEGY_NO_PRODUCT) {
    params.a = NULL;
    params.alpha[0] = params.alpha[1] = 0;
  }
  return params;
}

gpx_status gpxi_gemm_routine_queue(gpx_stream *stream, const gpxi_gemm_routine *routine,
                                   const gpx_blas_call *call) {
  if (routine->vendor) return gpxi_vendor_queue(stream, routine->vendor, call);
  if (!routine->kernel.module) return GPX_OK;
  gemm_params params = params_of(routine, call);
  return gpxi_gemm_kernel_queue(stream, &routine->kernel, routine->dims, &params);
}

bool gpxi_gemm_routine_can_start_over(const gpxi_gemm_routine *routine) {
  return routine->vendor && gpxi_vendor_is_one_panel(routine->vendor);
}

size_t gpxi_gemm_routine_workspace(const gpxi_gemm_routine *routine) {
  return routine->workspace_bytes;
}

gpx_status gpxi_gemm_routine_run(gpx_stream *stream, const gpxi_gemm_routine *routine,
                                 const gpx_gemm_args *args, void *workspace) {
  gpx_blas_call call = gpxi_gemm_call(args, routine->swapped, routine->c_type);
  call.workspace = workspace;
  return gpxi_gemm_routine_queue(stream, routine, &call);
}

bool gpxi_gemm_routine_launch(const gpxi_gemm_routine *routine, const gpx_gemm_args *args,
                              void *workspace, gpxi_gemm_launch *launch) {
  if (!routine->kernel.module) return false;
  gpx_blas_call call = gpxi_gemm_call(args, routine->swapped, routine->c_type);
  call.workspace = workspace;
  gemm_params params = params_of(routine, &call);
  *launch = (gpxi_gemm_launch){.kernel = routine->kernel.kernel,
                               .dims = routine->dims,
                               .may_overlap =
                                   routine->device->info.capabilities & GPX_CAN_OVERLAP_LAUNCHES,
                               .argument_bytes = sizeof params};
  memcpy(launch->argument, &params, sizeof params);
  return true;
}

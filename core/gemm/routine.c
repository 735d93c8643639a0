#include "core/gemm/routine.h"

#include <stdlib.h>
#include <string.h>

#include "core/gemm/vendor.h"

_Static_assert(sizeof(gemm_params) <= sizeof((gpxi_gemm_launch){0}.argument), "too large");
_Static_assert(GEMM_COUNTER_BYTES == (int)GPXI_GEMM_COUNTER_BYTES, "the counters differ");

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
    return gpxi_vendor_sources(desc, &strategy->wrapping, visit, user);
  gpxi_buffer source = {0};
  gpx_status status =
      describe_kernel(desc, machine, strategy, &source, &(gpx_dims){0}, &(size_t){0});
  if (status == GPX_OK) status = gpxi_buffer_status(&source);
  if (status == GPX_OK) status = visit(&source, user);
  gpxi_buffer_free(&source);
  return status;
}

gpx_status gpxi_visit_new_source(const gpxi_buffer *source, void *user) {
  gpxi_gemm_source_filter *filter = user;
  if (gpxi_map_get(&filter->seen, source->data, source->size)) return GPX_OK;
  GPXI_TRY(gpxi_map_put(&filter->seen, source->data, source->size, filter));
  return filter->visit(source, filter->user);
}

static gpx_status load_kernel(gpxi_gemm_routine *routine, bool aligned) {
  const gpx_gemm_desc *desc = &routine->problem.desc;
  uint32_t kind = routine->strategy.kind;
  if (kind == GPXI_STRATEGY_GENERATED && !aligned) return refuse(&routine->strategy);
  gpxi_buffer source = {0};
  GPXI_TRY(describe_kernel(desc, &routine->context->machine, &routine->strategy, &source,
                           &routine->dims, &routine->workspace_bytes));
  routine->shape = gpxi_gemm_shape(desc);
  const char *name = kind == GPXI_STRATEGY_NO_PRODUCT ? "gpuplex_gemm_finish" : "gpuplex_gemm";
  GPXI_TRY(gpxi_gemm_kernel_load(routine->context->device, &source, kind != GPXI_STRATEGY_GENERATED,
                                 name, &routine->kernel));
  bool launchable = routine->dims.block[0] <= routine->kernel.info->max_block_threads;
  return launchable ? GPX_OK : refuse(&routine->strategy);
}

gpx_status gpxi_routine_create(gpxi_gemm_context *context, const gpxi_problem *problem,
                               const gpxi_strategy *strategy, bool aligned,
                               gpxi_gemm_routine **result) {
  *result = NULL;
  gpxi_gemm_routine *routine = calloc(1, sizeof *routine);
  if (!routine) return gpxi_no_memory();
  routine->context = context;
  routine->problem = *problem;
  routine->strategy = *strategy;
  gpxi_strategy_name(strategy, routine->name);
  gpx_status status;
  if (gpxi_gemm_is_empty(&problem->desc)) status = GPX_OK;
  else if (strategy->kind != GPXI_STRATEGY_VENDOR) status = load_kernel(routine, aligned);
  else
    status = gpxi_vendor_create(context, &problem->desc, strategy, aligned, &routine->vendor,
                                &routine->workspace_bytes);
  if (status == GPX_OK) *result = routine;
  else gpxi_routine_destroy(routine);
  return status;
}

void gpxi_routine_destroy(gpxi_gemm_routine *routine) {
  if (!routine) return;
  gpxi_vendor_destroy(routine->vendor);
  if (!routine->captured) gpxi_gemm_kernel_release(&routine->kernel);
  free(routine);
}

gpx_blas_call gpxi_gemm_call(const gpxi_problem *problem, const gpx_gemm_args *args) {
  gpx_scalar beta = args->beta ? *args->beta : (gpx_scalar){0, 0};
  bool reads_c = beta.real != 0 || beta.imag != 0;
  return (gpx_blas_call){.struct_size = sizeof(gpx_blas_call),
                         .a = problem->swapped ? args->b : args->a,
                         .b = problem->swapped ? args->a : args->b,
                         .c = !reads_c  ? NULL
                              : args->c ? args->c
                                        : args->d,
                         .bias = args->bias,
                         .d = args->d,
                         .alpha = args->alpha ? *args->alpha : (gpx_scalar){1, 0},
                         .beta = beta};
}

static gemm_params params_of(const gpxi_gemm_routine *routine, const gpx_blas_call *call) {
  gemm_params params = gpxi_gemm_params(call, &routine->shape);
  if (routine->strategy.kind == GPXI_STRATEGY_NO_PRODUCT) {
    params.a = NULL;
    params.alpha[0] = params.alpha[1] = 0;
  }
  return params;
}

gpx_status gpxi_routine_queue(gpx_stream *stream, const gpxi_gemm_routine *routine,
                              const gpx_blas_call *call) {
  if (routine->vendor) return gpxi_vendor_queue(stream, routine->vendor, call);
  if (!routine->kernel.module) return GPX_OK;
  gemm_params params = params_of(routine, call);
  return gpxi_gemm_kernel_queue(stream, &routine->kernel, routine->dims, &params);
}

gpx_status gpxi_routine_queue_on(gpx_stream *stream, bool capturing, gpxi_gemm_routine *routine,
                                 gpx_blas_call *call) {
  if (capturing) routine->captured = true;
  if (!routine->workspace_bytes) return gpxi_routine_queue(stream, routine, call);
  gpxi_workspace workspace;
  GPXI_TRY(gpxi_workspace_take(stream, capturing, routine->workspace_bytes, !routine->vendor,
                               &workspace));
  call->workspace = workspace.memory;
  return gpxi_workspace_return(stream, &workspace, gpxi_routine_queue(stream, routine, call));
}

bool gpxi_routine_can_start_over(const gpxi_gemm_routine *routine) {
  return routine->vendor && gpxi_vendor_is_one_panel(routine->vendor);
}

size_t gpxi_gemm_routine_workspace(const gpxi_gemm_routine *routine) {
  return routine->workspace_bytes;
}

gpx_status gpxi_gemm_routine_run(gpx_stream *stream, const gpxi_gemm_routine *routine,
                                 const gpx_gemm_args *args, void *workspace) {
  gpx_blas_call call = gpxi_gemm_call(&routine->problem, args);
  call.workspace = workspace;
  return gpxi_routine_queue(stream, routine, &call);
}

bool gpxi_gemm_routine_launch(const gpxi_gemm_routine *routine, const gpx_gemm_args *args,
                              void *workspace, gpxi_gemm_launch *launch) {
  if (!routine->kernel.module) return false;
  gpx_blas_call call = gpxi_gemm_call(&routine->problem, args);
  call.workspace = workspace;
  gemm_params params = params_of(routine, &call);
  *launch = (gpxi_gemm_launch){.kernel = routine->kernel.kernel,
                               .dims = routine->dims,
                               .may_overlap = routine->context->device->info.capabilities &
                                              GPX_CAN_OVERLAP_LAUNCHES,
                               .argument_bytes = sizeof params};
  memcpy(launch->argument, &params, sizeof params);
  return true;
}

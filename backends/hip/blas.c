/* GEMMs by rocBLAS's gemm_ex calls. Its other algorithms are named by their solution indices. */
#include <stdio.h>
#include <stdlib.h>

#include "backends/hip/blas_handles.h"
#include "core/base/types.h"

enum { MOST_SOLUTIONS = 96 };

typedef struct hip_plan {
  gpx_gemm_desc desc;
  int32_t solution; /* 0 is the default */
} hip_plan;

const struct blas_capture_api blas_capture = {"hipStreamGetCaptureInfo_v2", "hipUserObjectCreate",
                                              "hipGraphRetainUserObject", .follows_updates = false};

static bool parse_solution(const char *text, int32_t *solution) {
  uint64_t size = 0;
  if (*text && (!gpxi_parse_u64(text + (*text == '-'), &size) || size > INT32_MAX)) return false;
  *solution = *text == '-' ? -(int32_t)size : (int32_t)size;
  return true;
}

/* What must not reach hipBLASLt. For a batch of pointers, rocBLAS reads the arrays on the host with
 * hipMemcpy(), which does not wait for the stream; the core packs such a batch into a strided one.
 * And rocBLAS does not pass the atomics mode on, so nothing rules out kernels that add atomically.
 */
static gpx_status check_hipblaslt(const gpx_backend_device *device,
                                  const gpx_blas_problem *problem) {
  if (!rocblas_uses_hipblaslt(device)) return GPX_OK;
  if (problem->desc->batching == GPX_BATCH_POINTERS)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "rocBLAS would read the arrays of pointers too early");
  if (!problem->reproducible || gpxi_type_is_integer(problem->desc->type)) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNAVAILABLE,
                  "GPUPLEX_TUNE=off asks for the same bits on every run, and on this GPU rocBLAS "
                  "calls hipBLASLt, which does not promise them. Set ROCBLAS_USE_HIPBLASLT=0 too.");
}

static gpx_status plan_create(gpx_backend_device *device, const gpx_blas_problem *problem,
                              const char *algorithm, gpx_blas_plan_info *info, void **result) {
  const gpx_gemm_desc *g = problem->desc;
  hip_plan plan = {.desc = *g};
  if (!blas_takes(g) || !blas_fits_32_bits(g) || g->bias || g->activation ||
      !parse_solution(algorithm, &plan.solution))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "rocBLAS lacks this GEMM");
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = rocblas_open_for(device);
  if (scope.status == GPX_OK) scope.status = check_hipblaslt(device, problem);
  if (scope.status == GPX_OK) scope.status = blas_handles_start(device);
  GPXI_TRY(gpu_leave(&scope));
  info->workspace_bytes = rocblas_workspace_bytes(device);
  info->separate_output = 1;
  *result = gpxi_duplicate(&plan, sizeof plan);
  return *result ? GPX_OK : gpxi_no_memory();
}

static void plan_destroy(gpx_backend_device *device, void *plan) {
  (void)device;
  free(plan);
}

/* A call in rocBLAS's terms. */
typedef struct arguments {
  rb_operation op_a, op_b;
  int32_t m, n, k, lda, ldb, ldd, count;
  rb_datatype operand, output, compute;
  blas_scalar alpha, beta;
} arguments;

static arguments arguments_of(const gpx_gemm_desc *g, const gpx_blas_call *call) {
  static const rb_operation operations[] = {[GPX_OP_NONE] = rb_operation_none,
                                            [GPX_OP_TRANSPOSE] = rb_operation_transpose,
                                            [GPX_OP_CONJUGATE_TRANSPOSE] =
                                                rb_operation_conjugate_transpose};
  static const rb_datatype types[] = {
      [GPX_F16] = rb_datatype_f16_r,         [GPX_BF16] = rb_datatype_bf16_r,
      [GPX_F32] = rb_datatype_f32_r,         [GPX_F64] = rb_datatype_f64_r,
      [GPX_I8] = rb_datatype_i8_r,           [GPX_I32] = rb_datatype_i32_r,
      [GPX_COMPLEX_F32] = rb_datatype_f32_c, [GPX_COMPLEX_F64] = rb_datatype_f64_c};
  bool narrow = gpxi_type_is_half(g->c_type);
  return (arguments){.op_a = operations[g->op_a],
                     .op_b = operations[g->op_b],
                     .m = (int32_t)g->m,
                     .n = (int32_t)g->n,
                     .k = (int32_t)g->k,
                     .lda = (int32_t)g->lda,
                     .ldb = (int32_t)g->ldb,
                     .ldd = (int32_t)g->ldd,
                     .count = (int32_t)g->batch_count,
                     .operand = types[g->type],
                     .output = types[g->c_type],
                     .compute = types[narrow ? GPX_F32 : g->c_type],
                     .alpha = blas_scalar_of(call->alpha, g->c_type),
                     .beta = blas_scalar_of(call->beta, g->c_type)};
}

#define STRIDED_PRODUCT(handle, x, g, call)                                                        \
  blas_handle_native(handle), (x).op_a, (x).op_b, (x).m, (x).n, (x).k, &(x).alpha, (call)->a,      \
      (x).operand, (x).lda, (g)->stride_a, (call)->b, (x).operand, (x).ldb, (g)->stride_b,         \
      &(x).beta, (call)->c, (x).output, (x).ldd, (g)->stride_d, (call)->d, (x).output, (x).ldd,    \
      (g)->stride_d, (x).count, (x).compute

static gpx_status multiply(const blas_handle *handle, const hip_plan *plan,
                           const gpx_blas_call *call) {
  const gpx_gemm_desc *g = &plan->desc;
  arguments x = arguments_of(g, call);
  if (g->batching == GPX_BATCH_POINTERS)
    return ROCBLAS_CALL(gemm_batched_ex, blas_handle_native(handle), x.op_a, x.op_b, x.m, x.n, x.k,
                        &x.alpha, call->a, x.operand, x.lda, call->b, x.operand, x.ldb, &x.beta,
                        call->c, x.output, x.ldd, call->d, x.output, x.ldd, x.count, x.compute,
                        rb_gemm_algo_standard, 0, 0);
  /* A solution may hold only for the alpha and beta that it was listed with. */
  if (plan->solution) {
    rb_status result = rocblas.gemm_strided_batched_ex(
        STRIDED_PRODUCT(handle, x, g, call), rb_gemm_algo_solution_index, plan->solution, 0);
    if (result != rb_status_invalid_value)
      return rocblas_check(result, "rocblas_gemm_strided_batched_ex");
  }
  return ROCBLAS_CALL(gemm_strided_batched_ex, STRIDED_PRODUCT(handle, x, g, call),
                      rb_gemm_algo_standard, 0, 0);
}

static gpx_status run(gpx_backend_device *device, void *stream, void *opaque,
                      const gpx_blas_call *call) {
  const hip_plan *plan = opaque;
  blas_handle *handle = NULL;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = blas_handle_take(device, stream, call->workspace, &handle);
  if (scope.status == GPX_OK) scope.status = multiply(handle, plan, call);
  blas_handle_return(handle);
  return gpu_leave(&scope);
}

static gpx_status list_algorithms(gpx_backend_device *device, const gpx_blas_problem *problem,
                                  const gpx_blas_call *call, gpx_text_fn emit, void *user) {
  const gpx_gemm_desc *g = problem->desc;
  if (!rocblas.gemm_strided_batched_ex_get_solutions || g->batching == GPX_BATCH_POINTERS)
    return GPX_OK;
  int32_t solutions[MOST_SOLUTIONS] = {0}, count = MOST_SOLUTIONS;
  arguments x = arguments_of(g, call);
  blas_handle *handle = NULL;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = blas_handle_take(device, NULL, call->workspace, &handle);
  if (scope.status == GPX_OK)
    scope.status =
        ROCBLAS_CALL(gemm_strided_batched_ex_get_solutions, STRIDED_PRODUCT(handle, x, g, call),
                     rb_gemm_algo_solution_index, 0, solutions, &count);
  blas_handle_return(handle);
  GPXI_TRY(gpu_leave(&scope));
  for (int32_t i = 0; i < GPXI_MIN(count, MOST_SOLUTIONS); i++) {
    char name[GPX_BLAS_ALGORITHM_SIZE];
    snprintf(name, sizeof name, "%d", solutions[i]);
    if (solutions[i]) GPXI_TRY(emit(name, user));
  }
  return GPX_OK;
}

const gpx_backend_blas plugin_blas = {
    .struct_size = sizeof plugin_blas,
    .identity = rocblas_identity,
    .plan_create = plan_create,
    .plan_destroy = plan_destroy,
    .run = run,
    .list_algorithms = list_algorithms,
    .forget_stream = blas_handles_forget,
    .capture_workspace = blas_capture_workspace,
};

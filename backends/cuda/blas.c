/* The default is cublasGemmEx, as users call it; "lt0", "lt1"... are cuBLASLt's suggestions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/arch.h"
#include "backends/cuda/blas_library.h"
#include "backends/cuda/blas_scalars.h"
#include "core/base/types.h"

typedef struct cuda_plan {
  gpx_gemm_desc desc;
  lt_plan *lt; /* NULL for the default */
} cuda_plan;

const struct blas_capture_api blas_capture = {"cuStreamGetCaptureInfo_v2", "cuUserObjectCreate",
                                              "cuGraphRetainUserObject", .follows_updates = true};

/* A handle takes milliseconds to make. Each call brings its own workspace, so a handle holds no
 * work, and a device's streams share a few: one for each call that is being queued at that moment.
 */
typedef struct blas_handle {
  const gpx_backend_device *device;
  cublasHandle_t native;
  struct blas_handle *next;

  /* What the library was last told, valid if `configured`. */
  bool configured;
  void *stream, *workspace;
  int mode;
  bool scalars_on_device;
} blas_handle;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static blas_handle *idle;

/* Prefers the handle that served the same stream, which is set up already. */
static gpx_status take_handle(const gpx_backend_device *device, const void *stream,
                              blas_handle **result) {
  pthread_mutex_lock(&lock);
  blas_handle **best = NULL;
  for (blas_handle **link = &idle; *link; link = &(*link)->next)
    if ((*link)->device == device && (!best || (*link)->stream == stream)) best = link;
  *result = best ? *best : NULL;
  if (best) *best = (*best)->next;
  pthread_mutex_unlock(&lock);
  if (*result) return GPX_OK;

  blas_handle *handle = calloc(1, sizeof *handle);
  if (!handle) return gpxi_no_memory();
  handle->device = device;
  gpx_status status = CUBLAS_CALL(cublasCreate_v2, &handle->native);
  if (status == GPX_OK) *result = handle;
  else free(handle);
  return status;
}

static void return_handle(blas_handle *handle) {
  pthread_mutex_lock(&lock);
  handle->next = idle;
  idle = handle;
  pthread_mutex_unlock(&lock);
}

/* Setting the stream forgets the workspace, so it comes first. */
static gpx_status configure(blas_handle *handle, void *stream, void *workspace, int mode,
                            bool scalars_on_device) {
  if (handle->configured && handle->stream == stream && handle->workspace == workspace &&
      handle->mode == mode && handle->scalars_on_device == scalars_on_device)
    return GPX_OK;
  handle->configured = false;
  GPXI_TRY(CUBLAS_CALL(cublasSetStream_v2, handle->native, stream));
  GPXI_TRY(CUBLAS_CALL(cublasSetMathMode, handle->native, (cublasMath_t)mode));
  GPXI_TRY(CUBLAS_CALL(cublasSetWorkspace_v2, handle->native, workspace, BLAS_WORKSPACE_BYTES));
  GPXI_TRY(CUBLAS_CALL(cublasSetPointerMode_v2, handle->native,
                       scalars_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
  handle->stream = stream;
  handle->workspace = workspace;
  handle->mode = mode;
  handle->scalars_on_device = scalars_on_device;
  handle->configured = true;
  return GPX_OK;
}

static int math_mode(const gpx_gemm_desc *desc) {
  if (desc->flags & GPX_GEMM_ALLOW_REDUCED_SUM) return CUBLAS_DEFAULT_MATH;
  return CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
}

/* cuBLAS cannot see the pointers of an array, and takes those for its matrix units to be aligned.
 * Which i8 products it has depends on the device: only cuBLASLt says so beforehand. */
static bool is_supported(const gpx_blas_problem *problem) {
  const gpx_gemm_desc *g = problem->desc;
  bool small = gpxi_type_is_half(g->type) || g->flags & GPX_GEMM_ALLOW_TF32;
  if (g->batching == GPX_BATCH_POINTERS && small && problem->alignment < 16) return false;
  return blas_takes(g);
}

static gpx_status prepare(gpx_backend_device *device, const gpx_blas_problem *problem,
                          const char *algorithm, gpx_blas_plan_info *info, cuda_plan *plan) {
  const gpx_gemm_desc *g = problem->desc;
  uint64_t rank = 0;
  if (*algorithm && !(gpxi_starts_with(algorithm, "lt") && gpxi_parse_u64(algorithm + 2, &rank) &&
                      rank < LT_MOST_ALGORITHMS))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "cuBLAS has no algorithm \"%s\"", algorithm);
  if (*algorithm || g->bias || g->activation || g->type == GPX_I8) {
    info->separate_output = 1;
    return lt_plan_create(device, problem, (int)rank, &plan->lt, &info->workspace_bytes);
  }
  /* Whether cuBLAS starts at all should be known before the first call. */
  blas_handle *handle;
  GPXI_TRY(take_handle(device, NULL, &handle));
  return_handle(handle);
  info->workspace_bytes = cublas_workspace_bytes(g, BLAS_WORKSPACE_BYTES);
  return GPX_OK;
}

static gpx_status plan_create(gpx_backend_device *device, const gpx_blas_problem *problem,
                              const char *algorithm, gpx_blas_plan_info *info, void **result) {
  if (!is_supported(problem)) return gpx_fail(GPX_ERROR_UNSUPPORTED, "cuBLAS lacks this GEMM");
  cuda_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return gpxi_no_memory();
  plan->desc = *problem->desc;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = cublas_open();
  if (scope.status == GPX_OK) scope.status = prepare(device, problem, algorithm, info, plan);
  if (scope.status == GPX_OK) *result = plan;
  else free(plan);
  return gpu_leave(&scope);
}

static void plan_destroy(gpx_backend_device *device, void *plan) {
  (void)device;
  lt_plan_destroy(((cuda_plan *)plan)->lt);
  free(plan);
}

static gpx_status multiply(cublasHandle_t handle, const gpx_gemm_desc *g, const cublas_scalars *s,
                           const gpx_blas_call *call) {
  cublas_types t = cublas_types_of(g);
  if (g->batching == GPX_BATCH_POINTERS)
    return CUBLAS_CALL(cublasGemmBatchedEx_64, handle, t.op_a, t.op_b, g->m, g->n, g->k, s->alpha,
                       call->a, t.operand, g->lda, call->b, t.operand, g->ldb, s->beta, call->d,
                       t.output, g->ldd, g->batch_count, t.compute, CUBLAS_GEMM_DEFAULT);
  if (g->batch_count > 1)
    return CUBLAS_CALL(cublasGemmStridedBatchedEx_64, handle, t.op_a, t.op_b, g->m, g->n, g->k,
                       s->alpha, call->a, t.operand, g->lda, g->stride_a, call->b, t.operand,
                       g->ldb, g->stride_b, s->beta, call->d, t.output, g->ldd, g->stride_d,
                       g->batch_count, t.compute, CUBLAS_GEMM_DEFAULT);
  return CUBLAS_CALL(cublasGemmEx_64, handle, t.op_a, t.op_b, g->m, g->n, g->k, s->alpha, call->a,
                     t.operand, g->lda, call->b, t.operand, g->ldb, s->beta, call->d, t.output,
                     g->ldd, t.compute, CUBLAS_GEMM_DEFAULT);
}

static gpx_status run_default(gpx_backend_device *device, void *stream, const gpx_gemm_desc *desc,
                              const gpx_blas_call *call) {
  cublas_scalars scalars;
  GPXI_TRY(cublas_place_scalars(&scalars, desc, call, BLAS_WORKSPACE_BYTES, stream));
  blas_handle *handle;
  GPXI_TRY(take_handle(device, stream, &handle));
  gpx_status status =
      configure(handle, stream, call->workspace, math_mode(desc), scalars.on_device);
  if (status == GPX_OK) status = multiply(handle->native, desc, &scalars, call);
  return_handle(handle);
  return status;
}

/* Relaxed, because the library loads each kernel at its first use. */
static gpx_status run(gpx_backend_device *device, void *stream, void *opaque,
                      const gpx_blas_call *call) {
  const cuda_plan *plan = opaque;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = plan->lt ? lt_plan_run(plan->lt, &plan->desc, stream, call)
                            : run_default(device, stream, &plan->desc, call);
  return gpu_leave(&scope);
}

static gpx_status list_algorithms(gpx_backend_device *device, const gpx_blas_problem *problem,
                                  const gpx_blas_call *call, gpx_text_fn emit, void *user) {
  (void)call;
  int count = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = lt_count_algorithms(device, problem, &count);
  GPXI_TRY(gpu_leave(&scope));
  for (int rank = 0; rank < count; rank++) {
    char name[GPX_BLAS_ALGORITHM_SIZE];
    snprintf(name, sizeof name, "lt%d", rank);
    GPXI_TRY(emit(name, user));
  }
  return GPX_OK;
}

/* Only the data-centre parts have f64 matrix units worth using. */
static uint64_t target_features(const char *target) {
  cuda_arch arch;
  if (!arch_parse(target, strlen(target), &arch) || arch.number < 80) return 0;
  bool fast_f64 = arch.number == 80 || arch.number == 90 || arch.number == 100;
  return GPX_BLAS_HAS_MATRIX_16 | (fast_f64 ? GPX_BLAS_HAS_MATRIX_F64 : 0) |
         (arch.number >= 90 ? GPX_BLAS_HAS_CLUSTERS : 0);
}

const gpx_backend_blas plugin_blas = {
    .struct_size = sizeof plugin_blas,
    .identity = cublas_identity,
    .plan_create = plan_create,
    .plan_destroy = plan_destroy,
    .run = run,
    .list_algorithms = list_algorithms,
    .target_features = target_features,
    .capture_workspace = blas_capture_workspace,
};

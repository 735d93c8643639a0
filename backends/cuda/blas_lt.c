/* cuBLASLt: its other algorithms, and its fused epilogues. */
#include <stdlib.h>

#include "backends/cuda/blas_library.h"
#include "backends/cuda/blas_scalars.h"
#include "core/base/types.h"

enum { MOST_DEVICES = 64 };

struct lt_plan {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t a, b, d;
  cublasLtMatmulHeuristicResult_t chosen;
  pthread_mutex_t lock; /* `operation` holds the bias's address, and where the scalars are */
};

/* One serves all threads and streams of a device. */
static gpx_status handle_of(const gpx_backend_device *device, cublasLtHandle_t *handle) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static cublasLtHandle_t handles[MOST_DEVICES];
  if (device->ordinal >= MOST_DEVICES)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "cuBLASLt is used on the first %d devices",
                    MOST_DEVICES);
  pthread_mutex_lock(&lock);
  *handle = handles[device->ordinal];
  gpx_status status = *handle ? GPX_OK : CUBLAS_CALL(cublasLtCreate, handle);
  if (status == GPX_OK) handles[device->ordinal] = *handle;
  pthread_mutex_unlock(&lock);
  return status;
}

#define SET(function, object, attribute, type, value)                                              \
  GPXI_TRY(CUBLAS_CALL(function, object, attribute, &(type){value}, sizeof(type)))
#define SET_LAYOUT(...) SET(cublasLtMatrixLayoutSetAttribute, __VA_ARGS__)
#define SET_OPERATION(...) SET(cublasLtMatmulDescSetAttribute, __VA_ARGS__)
#define SET_PREFERENCE(...) SET(cublasLtMatmulPreferenceSetAttribute, __VA_ARGS__)

static gpx_status create_layout(cublasLtMatrixLayout_t *layout, cudaDataType type, bool transposed,
                                int64_t rows, int64_t columns, int64_t ld, int64_t count,
                                int64_t stride) {
  GPXI_TRY(CUBLAS_CALL(cublasLtMatrixLayoutCreate, layout, type,
                       (uint64_t)(transposed ? columns : rows),
                       (uint64_t)(transposed ? rows : columns), ld));
  if (count == 1) return GPX_OK;
  SET_LAYOUT(*layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, (int32_t)count);
  SET_LAYOUT(*layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, stride);
  return GPX_OK;
}

/* Its GELU takes an approximate tanh, whose error only 16-bit outputs hide. Its ReLU loses a NaN.
 */
static bool can_fuse(const gpx_gemm_desc *g) {
  bool narrow = gpxi_type_is_half(g->c_type);
  if (!g->bias && !g->activation) return true;
  if (g->bias == GPX_BIAS_PER_COLUMN || !(narrow || g->c_type == GPX_F32)) return false;
  return !g->activation || (g->activation == GPX_ACTIVATION_GELU && narrow);
}

static gpx_status describe_epilogue(const lt_plan *plan, const gpx_gemm_desc *g,
                                    cudaDataType type) {
  uint32_t epilogue = g->bias ? CUBLASLT_EPILOGUE_BIAS : 0;
  if (g->activation == GPX_ACTIVATION_GELU) epilogue |= CUBLASLT_EPILOGUE_GELU;
  if (epilogue) SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t, epilogue);
  if (!g->bias) return GPX_OK;
  SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, int32_t, (int32_t)type);
  SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t, g->stride_bias);
  return GPX_OK;
}

static gpx_status describe(lt_plan *plan, const gpx_blas_problem *problem) {
  const gpx_gemm_desc *g = problem->desc;
  if (g->batching == GPX_BATCH_POINTERS || !blas_fits_32_bits(g) || !can_fuse(g))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "cuBLASLt lacks this batch, size or epilogue");
  cublas_types t = cublas_types_of(g);
  GPXI_TRY(CUBLAS_CALL(cublasLtMatmulDescCreate, &plan->operation, t.compute, t.scalar));
  SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, (int32_t)t.op_a);
  SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_TRANSB, int32_t, (int32_t)t.op_b);
  GPXI_TRY(describe_epilogue(plan, g, t.output));
  /* The suggestions depend on how the bias is aligned, which they take from its address. */
  if (g->bias)
    SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, uintptr_t,
                  (uintptr_t)4096 + problem->alignment);
  int64_t count = g->batch_count;
  GPXI_TRY(create_layout(&plan->a, t.operand, g->op_a, g->m, g->k, g->lda, count, g->stride_a));
  GPXI_TRY(create_layout(&plan->b, t.operand, g->op_b, g->k, g->n, g->ldb, count, g->stride_b));
  return create_layout(&plan->d, t.output, false, g->m, g->n, g->ldd, count, g->stride_d);
}

/* Of every column of every matrix of a batch. */
static uint32_t alignment_of(const gpx_blas_problem *problem, uint32_t type, int64_t ld,
                             int64_t stride) {
  uint64_t size = gpxi_type(type)->size;
  uint64_t offsets = (uint64_t)(ld | stride) * size | GPXI_MAX(problem->alignment, size);
  return (uint32_t)(offsets & -offsets);
}

static gpx_status set_preferences(cublasLtMatmulPreference_t p, const gpx_blas_problem *problem) {
  const gpx_gemm_desc *g = problem->desc;
  uint32_t d = alignment_of(problem, g->c_type, g->ldd, g->stride_d | g->stride_bias);
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  if (g->flags & GPX_GEMM_ALLOW_REDUCED_SUM) reductions |= CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE;
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, BLAS_WORKSPACE_BYTES);
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t, reductions);
  /* Gauss's three multiplications for a complex product lose precision. */
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_IMPL_MASK, uint64_t,
                 ~CUBLASLT_NUMERICAL_IMPL_FLAGS_GAUSSIAN);
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, uint32_t,
                 alignment_of(problem, g->type, g->lda, g->stride_a));
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, uint32_t,
                 alignment_of(problem, g->type, g->ldb, g->stride_b));
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, uint32_t, d);
  SET_PREFERENCE(p, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, uint32_t, d);
  return GPX_OK;
}

/* The same list for the same problem, device and library, so a place in it can be stored. */
static gpx_status suggest(lt_plan *plan, const gpx_backend_device *device,
                          const gpx_blas_problem *problem,
                          cublasLtMatmulHeuristicResult_t found[LT_MOST_ALGORITHMS], int *count) {
  GPXI_TRY(handle_of(device, &plan->handle));
  GPXI_TRY(describe(plan, problem));
  cublasLtMatmulPreference_t preference;
  GPXI_TRY(CUBLAS_CALL(cublasLtMatmulPreferenceCreate, &preference));
  gpx_status status = set_preferences(preference, problem);
  if (status == GPX_OK)
    status = CUBLAS_CALL(cublasLtMatmulAlgoGetHeuristic, plan->handle, plan->operation, plan->a,
                         plan->b, plan->d, plan->d, preference, LT_MOST_ALGORITHMS, found, count);
  cublas.cublasLtMatmulPreferenceDestroy(preference);
  /* It calls some combinations that it lacks invalid. */
  return status == GPX_ERROR_VENDOR ? GPX_ERROR_UNSUPPORTED : status;
}

static void destroy_descriptions(const lt_plan *plan) {
  if (plan->operation) cublas.cublasLtMatmulDescDestroy(plan->operation);
  if (plan->a) cublas.cublasLtMatrixLayoutDestroy(plan->a);
  if (plan->b) cublas.cublasLtMatrixLayoutDestroy(plan->b);
  if (plan->d) cublas.cublasLtMatrixLayoutDestroy(plan->d);
}

gpx_status lt_count_algorithms(const gpx_backend_device *device, const gpx_blas_problem *problem,
                               int *count) {
  lt_plan plan = {0};
  cublasLtMatmulHeuristicResult_t found[LT_MOST_ALGORITHMS];
  gpx_status status = suggest(&plan, device, problem, found, count);
  destroy_descriptions(&plan);
  if (status != GPX_OK) *count = 0;
  return status == GPX_ERROR_UNSUPPORTED ? GPX_OK : status;
}

gpx_status lt_plan_create(const gpx_backend_device *device, const gpx_blas_problem *problem,
                          int rank, lt_plan **result, uint64_t *workspace_bytes) {
  lt_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return gpxi_no_memory();
  pthread_mutex_init(&plan->lock, NULL);
  cublasLtMatmulHeuristicResult_t found[LT_MOST_ALGORITHMS] = {0};
  int count = 0;
  gpx_status status = suggest(plan, device, problem, found, &count);
  if (status == GPX_OK && (rank >= count || found[rank].state != CUBLAS_STATUS_SUCCESS))
    status = gpx_fail(GPX_ERROR_UNSUPPORTED, "cuBLASLt has no algorithm %d for this GEMM", rank);
  if (status != GPX_OK) {
    lt_plan_destroy(plan);
    return status;
  }
  plan->chosen = found[rank];
  *workspace_bytes = cublas_workspace_bytes(problem->desc, plan->chosen.workspaceSize);
  *result = plan;
  return GPX_OK;
}

void lt_plan_destroy(lt_plan *plan) {
  if (!plan) return;
  destroy_descriptions(plan);
  pthread_mutex_destroy(&plan->lock);
  free(plan);
}

static gpx_status multiply(const lt_plan *plan, const gpx_gemm_desc *desc, void *stream,
                           const gpx_blas_call *call) {
  cublas_scalars s;
  GPXI_TRY(cublas_place_scalars(&s, desc, call, plan->chosen.workspaceSize, stream));
  if (cublas_hides_scalars(desc))
    SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t,
                  s.on_device ? CUBLASLT_POINTER_MODE_DEVICE : CUBLASLT_POINTER_MODE_HOST);
  if (desc->bias)
    SET_OPERATION(plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, const void *, call->bias);
  return CUBLAS_CALL(cublasLtMatmul, plan->handle, plan->operation, s.alpha, call->a, plan->a,
                     call->b, plan->b, s.beta, call->c, plan->d, call->d, plan->d,
                     &plan->chosen.algo, call->workspace, plan->chosen.workspaceSize, stream);
}

gpx_status lt_plan_run(lt_plan *plan, const gpx_gemm_desc *desc, void *stream,
                       const gpx_blas_call *call) {
  if (!desc->bias && !cublas_hides_scalars(desc)) return multiply(plan, desc, stream, call);
  pthread_mutex_lock(&plan->lock);
  gpx_status status = multiply(plan, desc, stream, call);
  pthread_mutex_unlock(&plan->lock);
  return status;
}

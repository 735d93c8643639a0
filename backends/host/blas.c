/* GEMMs on the plugin's worker threads. D is cut into tiles, and OpenBLAS computes each tile on one
 * thread. The tiles follow from the sizes alone, so the bits do not depend on how many threads
 * there are, nor on which of them takes a tile. */
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/host/blas_hooks.h"
#include "backends/host/blas_library.h"
#include "backends/host/checking.h"
#include "backends/host/workers.h"
#include "core/base/types.h"

enum {
  TILE_STEP = 32,             /* a multiple of the rows and columns that its kernels take at once */
  LEAST_SHARED_WORK = 1 << 18 /* in multiplications: less is not worth another thread */
};

typedef struct host_plan {
  gpx_gemm_desc desc;
  int64_t tile_m, tile_n;   /* the rows and columns of a tile */
  int64_t tiles_m, tiles_n; /* the tiles along each side of D */
} host_plan;

static int64_t count_of(int64_t extent, int64_t tile) { return (extent + tile - 1) / tile; }

/* Nearly equal parts, none larger than `most`. */
static int64_t even_tile(int64_t extent, int64_t most) {
  return count_of(count_of(extent, count_of(extent, most)), TILE_STEP) * TILE_STEP;
}

/* Halving the largest tiles costs little, so that is done more readily. */
static int64_t enough_tiles(int64_t side) { return side == OPENBLAS_MOST_ROWS ? 32 : 9; }

/* Each tile packs its own rows of A and columns of B, so large tiles waste least. Smaller ones are
 * taken where there would be too few to share among threads. A narrow D has little to pack twice.
 */
static host_plan plan_tiles(const gpx_gemm_desc *g) {
  int64_t side = OPENBLAS_MOST_ROWS, least = GPXI_MIN(g->m, g->n) <= TILE_STEP ? 64 : 128;
  while (side > least && count_of(g->m, side) * count_of(g->n, side) < enough_tiles(side))
    side /= 2;
  int64_t rows = even_tile(g->m, side), columns = even_tile(g->n, side);
  return (host_plan){*g, rows, columns, count_of(g->m, rows), count_of(g->n, columns)};
}

static gpx_status plan_create(gpx_backend_device *device, const gpx_blas_problem *problem,
                              const char *algorithm, gpx_blas_plan_info *info, void **result) {
  (void)device, (void)info;
  const gpx_gemm_desc *g = problem->desc;
  if (!openblas_has_type(g->type) || g->c_type != g->type || g->bias || g->activation ||
      *algorithm || (g->lda | g->ldb | g->ldd) > INT32_MAX)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "OpenBLAS lacks this GEMM");
  GPXI_TRY(openblas_open());
  host_plan plan = plan_tiles(g);
  *result = gpxi_duplicate(&plan, sizeof plan);
  return *result ? GPX_OK : gpxi_no_memory();
}

static void plan_destroy(gpx_backend_device *device, void *plan) {
  (void)device;
  free(plan);
}

/* A real scalar is the first half of a complex one. */
typedef union scalar {
  float f32[2];
  double f64[2];
} scalar;

static scalar scalar_of(gpx_scalar x, uint32_t type) {
  if (type == GPX_F64 || type == GPX_COMPLEX_F64) return (scalar){.f64 = {x.real, x.imag}};
  return (scalar){.f32 = {(float)x.real, (float)x.imag}};
}

typedef struct task {
  host_plan plan;
  gpx_blas_call call;
  atomic_bool out_of_memory;
} task;

/* The element at `offset` in one matrix of the batch. */
static char *element_of(const gpx_gemm_desc *g, const void *operand, int64_t stride, int64_t matrix,
                        int64_t offset) {
  int64_t size = gpxi_type(g->type)->size;
  if (g->batching == GPX_BATCH_POINTERS) return ((char *const *)operand)[matrix] + offset * size;
  return (char *)operand + (matrix * stride + offset) * size;
}

static void multiply_tile(const task *t, int64_t tile, openblas_buffers *buffers) {
  const host_plan *plan = &t->plan;
  const gpx_gemm_desc *g = &plan->desc;
  const scalar alpha = scalar_of(t->call.alpha, g->type), beta = scalar_of(t->call.beta, g->type);
  const scalar one = scalar_of((gpx_scalar){1, 0}, g->type);
  int64_t row = tile % plan->tiles_m * plan->tile_m;
  int64_t column = tile / plan->tiles_m % plan->tiles_n * plan->tile_n;
  int64_t matrix = tile / plan->tiles_m / plan->tiles_n;
  openblas_product p = {.c = element_of(g, t->call.d, g->stride_d, matrix, row + column * g->ldd),
                        .alpha = &alpha,
                        .m = GPXI_MIN(plan->tile_m, g->m - row),
                        .n = GPXI_MIN(plan->tile_n, g->n - column),
                        .lda = g->lda,
                        .ldb = g->ldb,
                        .ldc = g->ldd};
  for (int64_t k = 0; k < g->k; k += OPENBLAS_MOST_DEPTH) {
    int64_t in_a = g->op_a & GPX_OP_TRANSPOSE ? k + row * g->lda : row + k * g->lda;
    int64_t in_b = g->op_b & GPX_OP_TRANSPOSE ? column + k * g->ldb : k + column * g->ldb;
    p.a = element_of(g, t->call.a, g->stride_a, matrix, in_a);
    p.b = element_of(g, t->call.b, g->stride_b, matrix, in_b);
    p.k = GPXI_MIN(OPENBLAS_MOST_DEPTH, g->k - k);
    p.beta = k ? &one : &beta;
    openblas_multiply(g, &p, buffers);
  }
}

/* However many streams multiply at once, no more threads hold buffers than there are workers. */
static void multiply_tiles(void *user, uint64_t begin, uint64_t end) {
  task *t = user;
  openblas_buffers *buffers = openblas_buffers_take(host_worker_count());
  if (!buffers) {
    t->out_of_memory = true;
    return;
  }
  for (uint64_t tile = begin; tile < end; tile++) multiply_tile(t, (int64_t)tile, buffers);
  openblas_buffers_return(buffers);
}

static gpx_status run_task(void *payload) {
  task *t = payload;
  const host_plan *plan = &t->plan;
  const gpx_gemm_desc *g = &plan->desc;
  int64_t work = GPXI_MIN(plan->tile_m, g->m) * GPXI_MIN(plan->tile_n, g->n) *
                 GPXI_MIN(g->k, LEAST_SHARED_WORK);
  host_parallel_for((uint64_t)(plan->tiles_m * plan->tiles_n * g->batch_count),
                    (uint64_t)count_of(LEAST_SHARED_WORK, work), multiply_tiles, t);
  return t->out_of_memory ? gpxi_no_memory() : GPX_OK;
}

/* `columns` of `rows` elements each, as they lie in memory. */
static check_operand matrices_of(const gpx_gemm_desc *g, const void *start, int64_t rows,
                                 int64_t columns, int64_t ld, int64_t stride) {
  size_t size = gpxi_type(g->type)->size;
  size_t count = g->batching == GPX_BATCH_POINTERS ? 1 : (size_t)g->batch_count;
  return (check_operand){"an input",
                         {start,
                          (size_t)rows * size,
                          {{(size_t)columns, (size_t)ld * size}, {count, (size_t)stride * size}}},
                         ACCESS_READS};
}

static bool check_task(check_worker *w, const void *payload) {
  const task *t = payload;
  const gpx_gemm_desc *g = &t->plan.desc;
  bool turns_a = g->op_a & GPX_OP_TRANSPOSE, turns_b = g->op_b & GPX_OP_TRANSPOSE;
  check_operand given[] = {
      matrices_of(g, t->call.a, turns_a ? g->k : g->m, turns_a ? g->m : g->k, g->lda, g->stride_a),
      matrices_of(g, t->call.b, turns_b ? g->n : g->k, turns_b ? g->k : g->n, g->ldb, g->stride_b),
      matrices_of(g, t->call.d, g->m, g->n, g->ldd, g->stride_d)};
  bool adds = t->call.beta.real != 0 || t->call.beta.imag != 0;
  given[2].name = adds ? "the matrix that beta scales" : "its output";
  given[2].kind = ACCESS_WRITES | (adds ? ACCESS_READS : 0);
  enum { COUNT = GPXI_COUNT(given) };
  if (g->batching != GPX_BATCH_POINTERS) return check_operands(w, given, COUNT);

  check_operand each[COUNT];
  size_t array_bytes = (size_t)g->batch_count * sizeof(void *);
  for (size_t i = 0; i < COUNT; i++)
    each[i] = (check_operand){
        "an array of pointers", {given[i].rows.start, array_bytes, {{1, 0}, {1, 0}}}, ACCESS_READS};
  bool is_good = check_operands(w, each, COUNT);
  for (int64_t matrix = 0; is_good && matrix < g->batch_count; matrix++) {
    for (size_t i = 0; i < COUNT; i++) {
      each[i] = given[i];
      each[i].rows.start = element_of(g, given[i].rows.start, 0, matrix, 0);
    }
    is_good = check_operands(w, each, COUNT);
  }
  return is_good;
}

static gpx_status run(gpx_backend_device *device, void *stream, void *plan,
                      const gpx_blas_call *call) {
  (void)device;
  task t = {*(const host_plan *)plan, *call, false};
  static const host_work gemm = {"a GEMM", run_task, check_task};
  return host_submit_work(stream, &gemm, &t, sizeof t);
}

static gpx_status queue_check(gpx_backend_device *device, void *stream,
                              gpx_status (*check)(void *data), const void *data, size_t bytes) {
  (void)device;
  return host_stream_submit(stream, check, data, bytes);
}

const gpx_backend_blas plugin_blas = {
    .struct_size = sizeof plugin_blas,
    .identity = openblas_identity,
    .plan_create = plan_create,
    .plan_destroy = plan_destroy,
    .run = run,
    .queue_check = queue_check,
};

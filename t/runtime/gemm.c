/* GEMM thunks. The entries are small whole numbers, so every strategy gives the exact result. */
#include <string.h>

#include "t/runtime/build.h"

#define BAD GPX_ERROR_INVALID_ARGUMENT

typedef struct problem {
  int64_t batch, m, n, k; /* a batch of 0 is a plain product */
  bool shared_a, shared_b, bias;
  uint32_t flags;
  float beta;
} problem;

static float *small_numbers(int64_t count, uint64_t *state) {
  float *numbers = t_malloc((size_t)count * sizeof *numbers + 1);
  for (int64_t i = 0; i < count; i++) numbers[i] = (float)(t_random(state) % 7) - 3;
  return numbers;
}

static void reference(const problem *p, float alpha, float *const *x) {
  bool flip_a = p->flags & GPX_GEMM_THUNK_TRANSPOSE_A,
       flip_b = p->flags & GPX_GEMM_THUNK_TRANSPOSE_B;
  for (int64_t at = 0; at < GPXI_MAX(p->batch, 1) * p->m * p->n; at++) {
    int64_t z = at / (p->m * p->n), i = at / p->n % p->m, j = at % p->n;
    const float *a = x[0] + (p->shared_a ? 0 : z * p->m * p->k),
                *b = x[1] + (p->shared_b ? 0 : z * p->k * p->n);
    float sum = 0;
    for (int64_t l = 0; l < p->k; l++)
      sum += a[flip_a ? l * p->m + i : i * p->k + l] * b[flip_b ? j * p->k + l : l * p->n + j];
    sum = alpha * sum + p->beta * x[2][at] + (p->bias ? x[3][j] : 0);
    x[2][at] = p->flags & GPX_GEMM_THUNK_RELU && sum < 0 ? 0 : sum;
  }
}

static gpx_operand matrix(uint32_t buffer, int64_t batch, gpx_expr rows, gpx_expr columns,
                          bool flip) {
  gpx_expr shape[] = {num(batch), flip ? columns : rows, flip ? rows : columns};
  return array(0, buffer, GPX_F32, num(0), shape + !batch, 2 + !!batch);
}

/* A copy comes first, so that there is something to make a graph of. */
static gpx_executable *product_of(const problem *p, bool run_time_rows) {
  gpx_expr m = run_time_rows ? var(1) : num(p->m), n = num(p->n), k = num(p->k);
  gpx_operand o[] = {
      matrix(0, p->shared_a ? 0 : p->batch, m, k, p->flags & GPX_GEMM_THUNK_TRANSPOSE_A),
      matrix(1, p->shared_b ? 0 : p->batch, k, n, p->flags & GPX_GEMM_THUNK_TRANSPOSE_B),
      matrix(2, p->batch, m, n, false), array(0, 3, GPX_F32, num(0), &n, 1),
      array(0, 4, GPX_F32, num(0), &n, 1)};
  gpx_buffer_decl buffers[5];
  for (size_t i = 0; i < 5; i++)
    buffers[i] = argument(t_format("b%zu", i),
                          i == 4   ? 0
                          : i == 2 ? INOUT
                                   : IN,
                          GPX_F32, o[i].shape, o[i].rank);
  buffers[4].arena_bytes = (uint64_t)p->n * sizeof(float);
  gpx_gemm_thunk desc = {
      .a = o[0], .b = o[1], .c = o[2], .alpha = value(GPX_F32, var(0)), .flags = p->flags};
  if (p->bias) desc.bias = o[4];
  if (p->beta != 0) desc.beta = literal(GPX_F32, &p->beta);
  gpx_variable_decl variables[] = {{"alpha", GPX_VARIABLE_SCALAR, GPX_F32, 0},
                                   {"m", GPX_VARIABLE_DIMENSION, 0, 100}};
  return program(buffers, 5, variables, 1 + run_time_rows, THUNKS(copy(o[4], o[3]), gemm(desc)));
}

/* `shift` elements of padding misalign every operand. */
static void check_product(const t_fixture *t, gpx_executable *executable, const problem *p,
                          float alpha, int64_t shift) {
  static uint64_t state;
  int64_t batch = GPXI_MAX(p->batch, 1);
  int64_t counts[] = {(p->shared_a ? 1 : batch) * p->m * p->k,
                      (p->shared_b ? 1 : batch) * p->k * p->n, batch * p->m * p->n, p->n};
  float *host[4];
  gpx_buffer buffers[4];
  for (size_t i = 0; i < 4; i++) {
    host[i] = small_numbers(counts[i] + shift, &state);
    float *device = t_upload(t, host[i], (size_t)(counts[i] + shift) * sizeof(float));
    buffers[i] = (gpx_buffer){.data = shift ? device + shift : device,
                              .bytes = (size_t)counts[i] * sizeof(float)};
    host[i] += shift;
  }
  OK(run(t, executable, given(buffers, 4, GPX_ARGS(alpha))));
  reference(p, alpha, host);
  const float *got = t_download(t, buffers[2].data, buffers[2].bytes);
  int64_t wrong = 0;
  for (int64_t i = 0; i < counts[2]; i++) wrong += got[i] != host[2][i];
  CHECKF(!wrong, "%d wrong with alpha %g and shift %d in\n%s", (int)wrong, alpha, (int)shift,
         listing(executable));
}

static void shapes_give_the_product(const t_fixture *t) {
  const problem problems[] = {
      {.m = 8, .n = 256, .k = 512, .bias = true, .flags = GPX_GEMM_THUNK_RELU},
      {.m = 33, .n = 17, .k = 9, .flags = GPX_GEMM_THUNK_TRANSPOSE_A, .beta = 2},
      {.batch = 3, .m = 5, .n = 6, .k = 7, .flags = GPX_GEMM_THUNK_TRANSPOSE_B},
      {.batch = 3, .m = 5, .n = 6, .k = 7, .shared_b = true},
      {.batch = 3, .m = 5, .n = 6, .k = 7, .shared_a = true, .beta = 1},
  };
  for (size_t i = 0; i < GPXI_COUNT(problems); i++) {
    gpx_executable *executable = product_of(&problems[i], false);
    check_product(t, executable, &problems[i], 1, 0);
    check_product(t, executable, &problems[i], 2, 0);
    check_product(t, as_calls(executable), &problems[i], 2, 0);
    if (i > 0) continue;
    check_product(t, executable, &problems[i], 1, 1);
    check_product(t, executable, &problems[i], 0, 0);
    check_product(t, reloaded(t, executable), &problems[i], 1, 0);
  }
}

static void a_dimension_may_change_from_run_to_run(const t_fixture *t) {
  problem p = {.n = 24, .k = 40, .bias = true, .flags = GPX_GEMM_THUNK_RELU};
  gpx_executable *executable = reloaded(t, product_of(&p, true));
  for (p.m = 100; p.m >= 0; p.m -= 25) check_product(t, executable, &p, 1, 0);
}

/* There are more of them than workspaces. */
static void independent_products_do_not_disturb_one_another(const t_fixture *t) {
  enum { COUNT = 7, K = 8192 };
  problem p = {.batch = COUNT, .m = 4, .n = 32, .k = K, .shared_b = true};
  gpx_thunk *products[COUNT];
  for (int64_t i = 0; i < COUNT; i++)
    products[i] =
        gemm((gpx_gemm_thunk){.a = array(0, 0, GPX_F32, num(i * 4 * K), SHAPE(num(4), num(K))),
                              .b = matrix(1, 0, num(K), num(32), false),
                              .c = array(0, 2, GPX_F32, num(i * 4 * 32), SHAPE(num(4), num(32)))});
  const gpx_entry_desc *like =
      gpx_entry_get_desc(gpx_executable_entry_at(product_of(&p, false), 0));
  gpx_executable *executable = program(like->buffers, 4, like->variables, 1, products, COUNT);
  for (int i = 0; i < 3; i++) check_product(t, executable, &p, 1, 0);
}

enum { SIDE = 48, CELLS = SIDE * SIDE };

static gpx_status square(const gpx_call *c) {
  gpx_gemm_desc desc = {
      .struct_size = sizeof desc, .type = GPX_F32, .m = SIDE, .n = SIDE, .k = SIDE};
  return gpx_gemm(c->stream, &desc, c->args[0].data, c->args[0].data, c->args[1].data);
}

/* The graph is built on the first run, and updated for the second run's buffers. */
static void a_handler_that_multiplies_is_replayed_as_a_graph(const t_fixture *t) {
  provide((gpx_handler_desc){.name = "square",
                             .function = square,
                             .flags = GPX_HANDLER_MORE_ARGS | GPX_HANDLER_CAPTURABLE});
  gpx_expr cells = num(CELLS);
  gpx_operand x = array(INOUT, 0, GPX_F32, num(0), &cells, 1),
              y = array(INOUT, 1, GPX_F32, num(0), &cells, 1);
  gpx_executable *executable = program(
      BUFFERS(argument("x", INOUT, GPX_F32, &cells, 1), argument("y", INOUT, GPX_F32, &cells, 1)),
      NULL, 0, THUNKS(call("square", OPERANDS(x, y)), call("square", OPERANDS(y, x))));
  uint64_t launches = t_stat("graph_launches");
  for (int round = 1; round <= 2; round++) {
    gpx_buffer buffers[2];
    for (int i = 0; i < 2; i++) buffers[i] = counting(t, CELLS, 0);
    OK(gpx_fill(t->stream, buffers[0].data, &(float){(float)round}, sizeof(float), CELLS));
    OK(run(t, executable, given(buffers, 2, NULL, 0)));
    const float *got = t_download(t, buffers[0].data, buffers[0].bytes);
    CHECK_EQ(got[CELLS - 1], SIDE * SIDE * SIDE * round * round * round * round);
  }
  CHECK_EQ(t_stat("graph_launches") - launches, 2);
}

static void shapes_that_do_not_agree_are_refused(const t_fixture *t) {
  gpx_buffer buffers[] = {counting(t, 64, 0), counting(t, 64, 0)};
  gpx_gemm_thunk desc = {.a = matrix(0, 0, num(2), num(3), false),
                         .b = matrix(0, 0, var(0), num(4), false),
                         .c = matrix(1, 0, num(2), num(4), false)};
  CHECK_FAILS(execute(t, gemm(desc), given(buffers, 2, GPX_ARGS(5))), BAD,
              "f32[2,3] times f32[5,4] does not give f32[2,4]");
  desc.bias = array(0, 0, GPX_F32, num(0), SHAPE(num(2)));
  CHECK_FAILS(execute(t, gemm(desc), given(buffers, 2, GPX_ARGS(3))), BAD, "the bias f32[2]");
  desc.c.buffer = 0;
  CHECK_FAILS(execute(t, gemm(desc), given(buffers, 2, GPX_ARGS(3))), BAD, "overlaps an input");
}

int main(void) {
  const t_case cases[] = {
      T_CASE(shapes_give_the_product),
      T_CASE(a_dimension_may_change_from_run_to_run),
      T_CASE(independent_products_do_not_disturb_one_another),
      T_CASE_IF(a_handler_that_multiplies_is_replayed_as_a_graph, GPX_CAN_CAPTURE),
      T_CASE(shapes_that_do_not_agree_are_refused),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}

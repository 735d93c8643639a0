/* GEMM thunks with strided operands, and of other types than f32. All the operands lie in one
 * buffer of small whole numbers, which is compared whole. */
#include <complex.h>
#include <string.h>

#include "core/base/element.h"
#include "t/runtime/build.h"

#define BAD GPX_ERROR_INVALID_ARGUMENT

enum { ELEMENTS = 1024, DENSE = -1 };

/* As it is stored. A batch of 0 is a plain matrix. */
typedef struct layout {
  int64_t first, batch, rows, columns, ld, stride;
} layout;

typedef struct problem {
  layout a, b, c;
  uint64_t flags;
  gpx_type type, c_type; /* f32 by default; with two types, c has a buffer of its own */
} problem;

static void *encode(const double complex *numbers, gpx_type type) {
  size_t size = gpx_type_size(gpxi_type_real_part(type)), parts = gpx_type_size(type) / size;
  char *bytes = t_malloc(ELEMENTS * parts * size);
  for (size_t i = 0; i < ELEMENTS * parts; i++) {
    double part = i % parts ? cimag(numbers[i / parts]) : creal(numbers[i / parts]);
    uint64_t bits = 0;
    OK(gpxi_store_integer((int64_t)part, gpxi_type_real_part(type), &bits));
    memcpy(bytes + i * size, &bits, size);
  }
  return bytes;
}

static int64_t place(const layout *l, int64_t matrix, int64_t row, int64_t column, bool flip) {
  int64_t ld = l->ld == DENSE ? l->columns : l->ld;
  int64_t stride = !l->batch ? 0 : l->stride == DENSE ? l->rows * ld : l->stride;
  return l->first + matrix * stride + (flip ? column * ld + row : row * ld + column);
}

static void reference(const problem *p, double complex alpha, const double complex *in,
                      double complex *out) {
  bool flip_a = p->flags & GPX_GEMM_THUNK_TRANSPOSE_A,
       flip_b = p->flags & GPX_GEMM_THUNK_TRANSPOSE_B;
  int64_t m = p->c.rows, n = p->c.columns, k = flip_a ? p->a.rows : p->a.columns;
  for (int64_t at = 0; at < GPXI_MAX(p->c.batch, 1) * m * n; at++) {
    int64_t z = at / (m * n), i = at / n % m, j = at % n;
    for (int64_t l = 0; l < k; l++) {
      double complex a = in[place(&p->a, z, i, l, flip_a)], b = in[place(&p->b, z, l, j, flip_b)];
      out[place(&p->c, z, i, j, false)] += alpha *
                                           (p->flags & GPX_GEMM_THUNK_CONJUGATE_A ? conj(a) : a) *
                                           (p->flags & GPX_GEMM_THUNK_CONJUGATE_B ? conj(b) : b);
    }
  }
}

static gpx_operand operand_of(const layout *l, uint32_t buffer, gpx_type type) {
  gpx_expr shape[] = {num(l->batch), num(l->rows), num(l->columns)};
  return array(0, buffer, type, num(l->first), shape + !l->batch, 2 + !!l->batch);
}

static gpx_expr stride_of(int64_t stride) { return stride == DENSE ? (gpx_expr){0} : num(stride); }

static gpx_gemm_thunk describe(const problem *p) {
  gpx_type type = p->type ? p->type : GPX_F32;
  return (gpx_gemm_thunk){.a = operand_of(&p->a, 0, type),
                          .b = operand_of(&p->b, 0, type),
                          .c = operand_of(&p->c, !!p->c_type, p->c_type ? p->c_type : type),
                          .alpha = gpxi_type_is_complex(type)
                                       ? literal(GPX_COMPLEX_F32, (float[]){-1, 2})
                                       : value(0, num(-1)),
                          .beta = value(0, num(1)),
                          .flags = p->flags,
                          .lda = stride_of(p->a.ld),
                          .ldb = stride_of(p->b.ld),
                          .ldc = stride_of(p->c.ld),
                          .stride_a = stride_of(p->a.stride),
                          .stride_b = stride_of(p->b.stride),
                          .stride_c = stride_of(p->c.stride)};
}

/* A fill comes first, so that there is something to make a graph of. */
static gpx_executable *program_of(gpx_gemm_thunk d) {
  return program(BUFFERS(argument("m", INOUT, d.a.type, SHAPE(num(ELEMENTS))),
                         argument("other", INOUT, d.c.type, SHAPE(num(ELEMENTS))),
                         word_temporary("h", num(1), 0, 4)),
                 VARIABLES({"ld", GPX_VARIABLE_SCALAR, GPX_I32, 0}),
                 THUNKS(fill(element(OUT, 2, GPX_U32, 0), value(0, num(0))), gemm(d)));
}

/* The variable is given the problem's lda. */
static gpx_status run_and_compare(const t_fixture *t, gpx_executable *e, const problem *p) {
  static uint64_t state;
  gpx_gemm_thunk d = describe(p);
  bool is_complex = gpxi_type_is_complex(d.a.type);
  double complex *numbers = t_malloc(ELEMENTS * sizeof *numbers),
                 *want = t_malloc(ELEMENTS * sizeof *want);
  for (size_t i = 0; i < ELEMENTS; i++)
    want[i] = numbers[i] =
        (double)(t_random(&state) % 7) - 3 + (is_complex ? (double)(t_random(&state) % 3) * I : 0);
  gpx_buffer buffers[2];
  for (size_t i = 0; i < 2; i++) {
    gpx_type type = i ? d.c.type : d.a.type;
    size_t bytes = ELEMENTS * gpx_type_size(type);
    buffers[i] = (gpx_buffer){.data = t_upload(t, encode(numbers, type), bytes), .bytes = bytes};
  }
  GPXI_TRY(run(t, e, given(buffers, 2, GPX_ARGS((int)p->a.ld))));
  reference(p, is_complex ? -1 + 2 * I : -1, numbers, want);
  gpx_type part = gpxi_type_real_part(d.c.type);
  const gpx_buffer *c = &buffers[d.c.buffer];
  const char *got = t_download(t, c->data, c->bytes), *wanted = encode(want, d.c.type);
  size_t wrong = 0;
  for (size_t at = 0; at < c->bytes; at += gpx_type_size(part))
    wrong += gpxi_load_number(got + at, part) != gpxi_load_number(wanted + at, part);
  CHECKF(!wrong, "%zu wrong in\n%s", wrong, listing(e));
  return GPX_OK;
}

/* The update of a blocked Cholesky: the rows of all three lie between one another. */
static const problem blocks = {{8 * 20 + 0, 0, 12, 8, 20, DENSE},
                               {8 * 20 + 0, 0, 12, 8, 20, DENSE},
                               {8 * 20 + 8, 0, 12, 12, 20, DENSE},
                               .flags = GPX_GEMM_THUNK_TRANSPOSE_B};

static void check_all(const t_fixture *t, const problem *problems, size_t count) {
  for (size_t i = 0; i < count; i++) {
    gpx_executable *e = program_of(describe(&problems[i]));
    CHECK_OK(run_and_compare(t, e, &problems[i]));
    CHECK_OK(run_and_compare(t, as_calls(e), &problems[i]));
  }
}

static void strides_give_the_product(const t_fixture *t) {
  const problem problems[] = {
      blocks,
      /* Batches of such blocks; then inputs that repeat, and so reach less far than dense ones. */
      {{40, 3, 6, 4, 10, 100},
       {40, 3, 6, 4, 10, 100},
       {44, 3, 6, 6, 10, 100},
       .flags = GPX_GEMM_THUNK_TRANSPOSE_B},
      {{1000, 4, 4, 6, DENSE, 0},
       {970, 4, 4, 5, 6, 1},
       {3, 4, 6, 5, DENSE, DENSE},
       .flags = GPX_GEMM_THUNK_TRANSPOSE_A},
      /* Heads side by side in rows; rows that follow on through a batch; nothing to sum. */
      {{0, 3, 5, 4, 12, 4},
       {100, 3, 4, 2, 6, 2},
       {200, 3, 5, 2, 7, 2},
       .flags = GPX_GEMM_THUNK_ALLOW_TF32},
      {{0, 3, 5, 4, 9, DENSE}, {200, 3, 4, 2, DENSE, 0}, {300, 3, 5, 2, 3, DENSE}, .flags = 0},
      {{1024, 0, 5, 0, 7, DENSE}, {1024, 0, 0, 2, 0, DENSE}, {0, 1, 5, 2, 3, 0}, .flags = 0},
  };
  check_all(t, problems, GPXI_COUNT(problems));
  gpx_executable *stored = reloaded(t, program_of(describe(&blocks)));
  CHECK_OK(run_and_compare(t, stored, &blocks));
  CHECK_CONTAINS(listing(stored), ") lda=20 ldb=20 ldc=20 transpose_b");
}

static void other_types_give_the_product(const t_fixture *t) {
  problem problems[] = {blocks, blocks, blocks, blocks, blocks};
  problems[0].type = GPX_COMPLEX_F32, problems[0].flags |= GPX_GEMM_THUNK_CONJUGATE_B;
  problems[1].type = GPX_I8, problems[1].c_type = GPX_I32;
  problems[2].type = GPX_BF16, problems[2].c_type = GPX_F32;
  problems[3].type = GPX_COMPLEX_F64, problems[3].flags |= GPX_GEMM_THUNK_CONJUGATE_A;
  problems[4].type = GPX_F16, problems[4].c_type = GPX_F32;
  check_all(t, problems, t_long() ? GPXI_COUNT(problems) : 3);
}

static void a_stride_may_change_between_runs(const t_fixture *t) {
  problem p = {{0, 0, 6, 4, 4, DENSE},
               {500, 0, 4, 3, DENSE, DENSE},
               {600, 0, 6, 3, DENSE, DENSE},
               .flags = 0};
  gpx_gemm_thunk d = describe(&p);
  d.lda = var(0);
  gpx_executable *e = program_of(d);
  for (p.a.ld = 4; p.a.ld < 8; p.a.ld++) CHECK_OK(run_and_compare(t, e, &p));
  p.a.ld = 3;
  CHECK_FAILS(run_and_compare(t, e, &p), BAD, "lda is 3, but a row of `a` has 4");
  p.a.ld = -1;
  CHECK_FAILS(run_and_compare(t, as_calls(e), &p), BAD, "lda is -1, below 0");
  p.a.ld = 205;
  CHECK_FAILS(run_and_compare(t, e, &p), BAD, "a strided slice f32[6,4]", "inside `m`");
  p.a.ld = 120;
  CHECK_FAILS(run_and_compare(t, e, &p), BAD, "its result overlaps an input");
}

static size_t saved_size(const t_fixture *t, gpx_thunk *const *thunks, size_t count) {
  gpx_executable *e =
      program(BUFFERS(argument("m", INOUT, GPX_F32, SHAPE(num(ELEMENTS)))), NULL, 0, thunks, count);
  const char *target = t_format("%s:%s", t->info->backend, t->info->target);
  void *data = NULL;
  size_t size = 0;
  OK(gpx_executable_save(e, &target, 1, &data, &size));
  gpx_bytes_free(data);
  return size;
}

static void generic_ones_share_their_kernels(const t_fixture *t) {
  gpx_thunk *thunks[4];
  uint64_t loads = 0;
  for (size_t i = 0; i < GPXI_COUNT(thunks); i++) {
    problem p = blocks;
    p.flags |= GPX_GEMM_THUNK_GENERIC;
    p.a.rows = p.c.rows = 11 - (int64_t)i;
    thunks[i] = gemm(describe(&p));
    gpx_executable *e = program_of(describe(&p));
    CHECK_OK(run_and_compare(t, e, &p));
    CHECK(strstr(listing(e), " generic") && !strstr(listing(as_calls(e)), "fixed_shape"));
    if (!i) loads = t_stat("module_loads");
  }
  CHECK_EQ(t_stat("module_loads"), loads);
  CHECK(saved_size(t, thunks, 4) < saved_size(t, thunks, 1) + 4096);
}

static void bad_layouts_are_refused(const t_fixture *t) {
  problem p = blocks;
  p.c.first--;
  CHECK_FAILS(run_and_compare(t, program_of(describe(&p)), &p), BAD,
              "its result overlaps an input");
  p = blocks;
  p.c.batch = 2, p.c.stride = 0;
  CHECK_FAILS(run_and_compare(t, program_of(describe(&p)), &p), BAD,
              "the outputs must not overlap");
  p.c.stride = INT64_MAX;
  CHECK_FAILS(run_and_compare(t, program_of(describe(&p)), &p), BAD,
              "`c` are negative or too large");
  p = blocks;
  p.type = GPX_I16;
  CHECK_FAILS(run_and_compare(t, program_of(describe(&p)), &p), BAD, "type is i16");
}

int main(void) {
  const t_case cases[] = {T_CASE(strides_give_the_product), T_CASE(other_types_give_the_product),
                          T_CASE(a_stride_may_change_between_runs),
                          T_CASE(generic_ones_share_their_kernels),
                          T_CASE(bad_layouts_are_refused)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}

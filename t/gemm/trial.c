#include "t/gemm/trial.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GUARD = 16 }; /* elements after each operand */

/* In place of a bound: each part of a complex number is finite or not as the reference's is. */
enum { EACH_PART = -1 };

typedef long double complex number;

const gpx_type trial_types[TRIAL_TYPE_PAIRS][2] = {
    {GPX_F32, GPX_F32},
    {GPX_F64, GPX_F64},
    {GPX_F16, GPX_F16},
    {GPX_BF16, GPX_BF16},
    {GPX_COMPLEX_F32, GPX_COMPLEX_F32},
    {GPX_I8, GPX_I32},
    {GPX_COMPLEX_F64, GPX_COMPLEX_F64},
    {GPX_F16, GPX_F32},
    {GPX_BF16, GPX_F32},
    {GPX_F32, GPX_F16},
    {GPX_F32, GPX_BF16},
    {GPX_I8, GPX_F32},
};

int trial_effort(void) { return t_long() ? 8 : 1; }

static void note_missing_blas(const gpx_component *component, void *problem) {
  if (component->problem && strcmp(component->role, "blas") == 0)
    *(const char **)problem = t_format("%s", component->problem);
}

void trial_need_blas(const char *backend) {
  const char *problem = NULL;
  OK(gpx_backend_list_components(backend, note_missing_blas, &problem));
  if (problem) t_skip("there is no BLAS: %s", problem);
}

static bool is_complex(uint32_t type) { return type == GPX_COMPLEX_F32 || type == GPX_COMPLEX_F64; }

static long double from_16_bits(uint16_t bits, int fraction_bits) {
  int top = (1 << (15 - fraction_bits)) - 1, exponent = bits >> fraction_bits & top;
  int fraction = bits & ((1 << fraction_bits) - 1);
  if (exponent == top) return fraction ? NAN : bits >> 15 ? -INFINITY : INFINITY;
  long double size = ldexpl(exponent ? fraction + (1 << fraction_bits) : fraction,
                            GPXI_MAX(exponent, 1) - top / 2 - fraction_bits);
  return bits >> 15 ? -size : size;
}

/* Truncates, which is good enough for making operands. */
static uint16_t to_16_bits(long double value, int fraction_bits) {
  int bias = (1 << (14 - fraction_bits)) - 1;
  if (isnan(value)) return UINT16_MAX;
  if (isinf(value)) return (uint16_t)((value < 0) << 15 | (2 * bias + 1) << fraction_bits);
  int exponent = value == 0 ? 1 - bias : GPXI_MAX(ilogbl(value), 1 - bias);
  int digits = (int)ldexpl(fabsl(value), fraction_bits - exponent);
  return (uint16_t)((value < 0) << 15 | (((exponent + bias - 1) << fraction_bits) + digits));
}

number trial_element(const void *memory, gpx_type type, int64_t i) {
  switch (type) {
  case GPX_F16: return from_16_bits(((const uint16_t *)memory)[i], 10);
  case GPX_BF16: return from_16_bits(((const uint16_t *)memory)[i], 7);
  case GPX_F32: return ((const float *)memory)[i];
  case GPX_F64: return ((const double *)memory)[i];
  case GPX_I8: return ((const int8_t *)memory)[i];
  case GPX_I32: return ((const int32_t *)memory)[i];
  case GPX_COMPLEX_F32: return ((const float complex *)memory)[i];
  default: return ((const double complex *)memory)[i];
  }
}

void trial_set_element(void *memory, gpx_type type, int64_t i, number value) {
  switch (type) {
  case GPX_F16: ((uint16_t *)memory)[i] = to_16_bits(creall(value), 10); break;
  case GPX_BF16: ((uint16_t *)memory)[i] = to_16_bits(creall(value), 7); break;
  case GPX_F32: ((float *)memory)[i] = (float)creall(value); break;
  case GPX_F64: ((double *)memory)[i] = (double)creall(value); break;
  case GPX_I8: ((int8_t *)memory)[i] = (int8_t)creall(value); break;
  case GPX_I32: ((int32_t *)memory)[i] = (int32_t)creall(value); break;
  case GPX_COMPLEX_F32: ((float complex *)memory)[i] = (float complex)value; break;
  default: ((double complex *)memory)[i] = (double complex)value;
  }
}

static int64_t products_in(const gpx_gemm_desc *g) { return g->batching ? g->batch_count : 1; }

static int64_t index_of(const trial_operand *o, int64_t i, int64_t j, int64_t p) {
  return o->offset + i * o->row + j * o->column + p * o->batch;
}

static trial_operand lay_out(const trial *x, uint32_t type, uint32_t op, int64_t rows,
                             int64_t columns, int64_t ld, int64_t stride) {
  bool rows_adjacent = (x->desc.order == GPX_COLUMN_MAJOR) == !(op & GPX_OP_TRANSPOSE);
  if (!ld) ld = GPXI_MAX(rows_adjacent ? rows : columns, 1);
  trial_operand o = {.type = type,
                     .rows = rows,
                     .columns = columns,
                     .row = rows_adjacent ? 1 : ld,
                     .column = rows_adjacent ? ld : 1,
                     .batch = stride,
                     .offset = x->options.offset};
  if (x->desc.batching != GPX_BATCH_POINTERS) return o;
  bool promised = x->desc.flags & GPX_GEMM_ALIGNED_POINTERS;
  int64_t size = ld * (rows_adjacent ? columns : rows);
  o.batch = promised ? (int64_t)gpxi_round_up((uint64_t)size, 16) : size + 1;
  if (promised) o.offset = 0;
  return o;
}

/* Changes only the real part, in the first matrix. */
static void plant(const trial_operand *o, int64_t i, int64_t j, long double value) {
  if (o->type == GPX_I8 || o->type == GPX_I32 || !o->rows || !o->columns) return;
  int64_t index = index_of(o, i, j, 0);
  trial_set_element(o->host, o->type, index,
                    __builtin_complex(value, cimagl(trial_element(o->host, o->type, index))));
}

/* The first and last rows of D, and its last column, get non-finite products. */
static void plant_non_finite(const trial *x, const trial_operand *o) {
  if (o == &x->a) {
    plant(o, 0, 0, NAN);
    plant(o, o->rows - 1, o->columns - 1, INFINITY);
  } else if (o == &x->b) {
    if (o->rows > 0) trial_set_element(o->host, o->type, index_of(o, o->rows - 1, 0, 0), 0);
    plant(o, 0, o->columns - 1, -INFINITY);
  } else if (o != &x->bias) {
    plant(o, o->rows / 2, 0, NAN);
    plant(o, o->rows / 2, o->columns / 2, INFINITY);
  }
}

static void upload(trial *x, trial_operand *o, bool readable, bool by_pointers, uint64_t *state) {
  int64_t products = products_in(&x->desc);
  size_t size = gpx_type_size(o->type);
  double scale = o->type == GPX_I8 ? 128 : o->type == GPX_I32 ? 1000 : 0.99999997;
  o->count = index_of(o, o->rows, o->columns, GPXI_MAX(products - 1, 0)) + GUARD;
  o->host = memset(t_malloc((size_t)o->count * size), 0xff, (size_t)o->count * size);
  for (int64_t p = 0; p < products && readable; p++)
    for (int64_t j = 0; j < o->columns; j++)
      for (int64_t i = 0; i < o->rows; i++) {
        double real = t_random_signed(state) * scale, imag = t_random_signed(state);
        trial_set_element(o->host, o->type, index_of(o, i, j, p), real + I * imag);
      }
  if (readable && x->options.non_finite) plant_non_finite(x, o);
  o->device = t_upload(x->t, o->host, (size_t)o->count * size);
  o->argument = o->device + (size_t)o->offset * size;
  if (!by_pointers) return;
  char **pointers = t_malloc((size_t)(products + 1) * sizeof *pointers);
  for (int64_t p = 0; p < products; p++)
    pointers[p] = o->device + (size_t)index_of(o, 0, 0, p) * size;
  o->argument = t_upload(x->t, pointers, (size_t)(products + 1) * sizeof *pointers);
}

static bool is_zero(gpx_scalar x) { return x.real == 0 && x.imag == 0; }

trial *trial_prepare(const t_fixture *t, gpx_gemm_desc g, trial_options options) {
  trial *x = t_malloc(sizeof *x);
  x->t = t;
  x->desc = g;
  x->options = options;
  uint32_t c_type = g.c_type ? g.c_type : g.type == GPX_I8 ? GPX_I32 : g.type;
  bool pointers = g.batching == GPX_BATCH_POINTERS, reads_c = !is_zero(options.beta);
  x->a = lay_out(x, g.type, g.op_a, g.m, g.k, g.lda, g.stride_a);
  x->b = lay_out(x, g.type, g.op_b, g.k, g.n, g.ldb, g.stride_b);
  x->c = lay_out(x, c_type, 0, g.m, g.n, g.ldc, g.stride_c);
  x->d =
      lay_out(x, c_type, 0, g.m, g.n, g.ldd ? g.ldd : g.ldc, g.stride_d ? g.stride_d : g.stride_c);
  bool per_row = g.bias == GPX_BIAS_PER_ROW;
  x->bias = (trial_operand){.type = c_type,
                            .rows = per_row ? g.m : 1,
                            .columns = per_row ? 1 : g.n,
                            .row = per_row,
                            .column = !per_row,
                            .batch = g.stride_bias,
                            .offset = options.offset};
  upload(x, &x->a, !is_zero(options.alpha), pointers, &options.seed);
  upload(x, &x->b, !is_zero(options.alpha), pointers, &options.seed);
  upload(x, &x->d, reads_c && !options.separate, pointers, &options.seed);
  upload(x, &x->c, reads_c, pointers, &options.seed);
  upload(x, &x->bias, g.bias, false, &options.seed);
  x->args = (gpx_gemm_args){.struct_size = sizeof x->args,
                            .a = x->a.argument,
                            .b = x->b.argument,
                            .c = options.separate ? x->c.argument : x->d.argument,
                            .d = (void *)x->d.argument,
                            .bias = g.bias ? x->bias.argument : NULL,
                            .alpha = &x->options.alpha,
                            .beta = &x->options.beta};
  OK(gpx_stream_sync(t->stream));
  return x;
}

static number at(const trial_operand *o, int64_t i, int64_t j, int64_t p, uint32_t op) {
  number value = trial_element(o->host, o->type, index_of(o, i, j, p));
  return op & GPX_OP_CONJUGATE ? conjl(value) : value;
}

static long double unit_roundoff(uint32_t type) {
  static const int bits[] = {[GPX_F16] = 11, [GPX_BF16] = 8,         [GPX_F32] = 24,
                             [GPX_F64] = 53, [GPX_COMPLEX_F32] = 24, [GPX_COMPLEX_F64] = 53};
  return bits[type] ? ldexpl(1, -bits[type]) : 0;
}

static long double size_of(number x) { return fabsl(creall(x)) + fabsl(cimagl(x)); }

/* The bound that docs/gemm.md gives. `sum` is the sum of the sizes of all the terms. */
static long double error_bound(const trial *x, long double sum, number unbiased, number before,
                               number result) {
  const gpx_gemm_desc *g = &x->desc;
  long double output = unit_roundoff(x->d.type), wide = fminl(output, unit_roundoff(GPX_F32));
  long double bound = 2 * (long double)(g->type == GPX_I8 ? 4 : g->k + 4) * wide * sum;
  if (g->flags & GPX_GEMM_ALLOW_TF32) bound += 4 * unit_roundoff(GPX_F16) * sum;
  if (g->flags & GPX_GEMM_ALLOW_REDUCED_SUM) bound += (long double)g->k * output * sum;
  if (g->bias && gpx_type_size(x->d.type) == 2) bound += output * size_of(unbiased) * 1.01L;
  if (g->activation == GPX_ACTIVATION_GELU) bound = 1.2L * bound + 4 * output * size_of(before);
  return bound + output * size_of(result) + (x->d.type == GPX_F16 ? 0x1p-25L : 0);
}

static number reference(const trial *x, int64_t i, int64_t j, int64_t p, long double *bound) {
  const gpx_gemm_desc *g = &x->desc;
  number alpha = x->options.alpha.real + I * x->options.alpha.imag, value = 0;
  number beta = x->options.beta.real + I * x->options.beta.imag;
  long double sum = 0;
  for (int64_t l = 0; l < g->k && alpha != 0; l++) {
    number a = at(&x->a, i, l, p, g->op_a), b = at(&x->b, l, j, p, g->op_b);
    value += a * b;
    sum += size_of(a) * size_of(b);
  }
  number c = beta != 0 ? at(x->options.separate ? &x->c : &x->d, i, j, p, 0) : 0,
         bias = g->bias ? at(&x->bias, i, j, p, 0) : 0;
  /* As in the reference BLAS, alpha is not used without a product, and a beta of 1 only adds. */
  number before = (g->k ? alpha * value : 0) + (beta == 1 ? c : beta * c) + bias, result = before;
  if (!g->k) alpha = 0;
  long double v = creall(before);
  if (g->activation == GPX_ACTIVATION_RELU && v < 0) result = 0;
  if (g->activation == GPX_ACTIVATION_GELU)
    result = v / 2 * (1 + tanhl(sqrtl(2 / M_PIl) * (v + 0.044715L * v * v * v)));
  *bound = error_bound(x, size_of(alpha) * sum + size_of(beta) * size_of(c) + size_of(bias),
                       before - bias, before, result);
  /* With a product, even the reference multiplies by a beta of 1 if A is transposed, so a GPU's
   * library may too. */
  bool only_adds = beta == 1 && (alpha == 0 || x->t->info->capabilities & GPX_IS_CPU);
  if (!isfinite(size_of(before))) *bound = isfinite(size_of(value)) && only_adds ? EACH_PART : 0;
  return result;
}

static const char *name_of(const trial *x, const char *what) {
  const gpx_gemm_desc *g = &x->desc;
  const trial_options *o = &x->options;
  return t_format(
      "%s: %s to %s, order %u, ops %u %u, %" PRId64 "x%" PRId64 "x%" PRId64 ", lds %" PRId64
      " %" PRId64 " %" PRId64 " %" PRId64 ", batching %u of %" PRId64
      ", bias %u, activation %u, flags %" PRIu64 ", alpha %g, beta %g, separate %d, offset %d",
      what, gpx_type_name(g->type), gpx_type_name(x->d.type), g->order, g->op_a, g->op_b, g->m,
      g->n, g->k, g->lda, g->ldb, g->ldc, g->ldd, g->batching, g->batch_count, g->bias,
      g->activation, g->flags, o->alpha.real, o->beta.real, o->separate, o->offset);
}

static bool same_class(long double got, long double want) {
  return isnan(want) ? isnan(got) : isinf(want) ? got == want : isfinite(got);
}

/* Once a complex product has an infinite part, BLAS libraries differ on which parts are NaN. */
static bool agrees(gpx_type type, number got, number want, long double bound) {
  if (isfinite(size_of(want))) return size_of(got - want) <= GPXI_MAX(bound, 0);
  if (is_complex(type) && bound != EACH_PART) return !isfinite(size_of(got));
  return same_class(creall(got), creall(want)) &&
         (!is_complex(type) || same_class(cimagl(got), cimagl(want)));
}

bool trial_verify(const trial *x, const char *what) {
  const trial_operand *d = &x->d;
  size_t size = gpx_type_size(d->type);
  char *got = t_download(x->t, d->device, (size_t)d->count * size);
  for (int64_t p = 0; p < products_in(&x->desc); p++)
    for (int64_t j = 0; j < d->columns; j++)
      for (int64_t i = 0; i < d->rows; i++) {
        long double bound;
        int64_t index = index_of(d, i, j, p);
        number want = reference(x, i, j, p, &bound), value = trial_element(got, d->type, index);
        if (!agrees(d->type, value, want, bound))
          return CHECKF(false,
                        "%s: (%" PRId64 ", %" PRId64 ") of product %" PRId64
                        " is %.10Lg%+.3Lgi, not %.10Lg%+.3Lgi within %.3Lg",
                        name_of(x, what), i, j, p, creall(value), cimagl(value), creall(want),
                        cimagl(want), bound);
        memcpy(got + (size_t)index * size, d->host + (size_t)index * size, size);
      }
  bool untouched = memcmp(got, d->host, (size_t)d->count * size) == 0;
  return CHECKF(untouched, "%s: it wrote outside D", untouched ? "" : name_of(x, what));
}

bool trial_run(const t_fixture *t, gpx_gemm_desc desc, trial_options options) {
  trial *x = trial_prepare(t, desc, options);
  gpx_status status = gpx_gemm_with(t->stream, &desc, &x->args);
  if (status == GPX_OK) return trial_verify(x, "gpx_gemm_with");
  return CHECKF(false, "%s", name_of(x, t_format("%s", gpx_last_error())));
}

static int64_t below(uint64_t *state, int64_t limit) {
  return (int64_t)(t_random(state) % (uint64_t)limit);
}

/* Returns a leading dimension and a stride that keep such matrices apart. */
static int64_t random_ld(uint64_t *state, const gpx_gemm_desc *g, uint32_t op, int64_t rows,
                         int64_t columns, int64_t step, int64_t *stride) {
  bool rows_adjacent = (g->order == GPX_COLUMN_MAJOR) == !(op & GPX_OP_TRANSPOSE);
  int64_t ld = (rows_adjacent ? rows : columns) + step * below(state, 3);
  if (g->batching == GPX_BATCH_STRIDED)
    *stride = ld * (rows_adjacent ? columns : rows) + step * below(state, 2);
  return ld;
}

gpx_gemm_desc trial_random_desc(uint64_t *state, gpx_type type, gpx_type c_type, int64_t most,
                                int64_t step) {
  gpx_gemm_desc g = TRIAL_DESC(.type = type, .c_type = c_type);
  g.order = (uint32_t)below(state, 2);
  g.op_a = (uint32_t)below(state, 4);
  g.op_b = (uint32_t)below(state, 4);
  g.bias = (uint32_t)below(state, 4) % 3;
  g.activation = is_complex(type) ? 0 : (uint32_t)below(state, 4) % (type == GPX_I8 ? 2 : 3);
  g.batching = (uint32_t)below(state, 4) % 3;
  g.batch_count = g.batching ? 1 + below(state, 3) : 0;
  if (g.batching == GPX_BATCH_POINTERS && below(state, 2)) g.flags = GPX_GEMM_ALIGNED_POINTERS;
  g.m = step * (1 + below(state, most / step));
  g.n = step * (1 + below(state, most / step));
  g.k = step * (1 + below(state, most / step));
  g.lda = random_ld(state, &g, g.op_a, g.m, g.k, step, &g.stride_a);
  g.ldb = random_ld(state, &g, g.op_b, g.k, g.n, step, &g.stride_b);
  g.ldc = random_ld(state, &g, 0, g.m, g.n, step, &g.stride_c);
  if (below(state, 4) == 0) g.ldd = random_ld(state, &g, 0, g.m, g.n, step, &g.stride_d);
  if (below(state, 4) == 0) *(below(state, 2) ? &g.stride_a : &g.stride_b) = 0;
  if (g.bias && g.batching && below(state, 2)) g.stride_bias = GPXI_MAX(g.m, g.n);
  return g;
}

trial_options trial_random_options(uint64_t *state, const gpx_gemm_desc *g) {
  trial_options o = {.alpha = {1, 0}};
  double unit = g->c_type == GPX_I32 ? 1 : 0.375, imag = is_complex(g->type) ? 0.5 : 0;
  if (below(state, 2)) o.alpha = (gpx_scalar){-2 * unit, imag};
  if (below(state, 2)) o.beta = (gpx_scalar){3 * unit, -imag};
  o.separate = g->ldd || below(state, 3) == 0;
  o.seed = t_random(state);
  return o;
}

trial_options trial_non_finite_options(const gpx_gemm_desc *g, int index) {
  const gpx_scalar factors[] = {{1, 0}, {-2, is_complex(g->type) ? 0.5 : 0}, {0, 0}};
  return (trial_options){.alpha = factors[index / 3],
                         .beta = factors[index % 3],
                         .separate = g->ldd || index % 2,
                         .seed = (uint64_t)index,
                         .non_finite = true};
}

#include "core/gemm/desc.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/gemm/gemm.h"

enum {
  KNOWN_FLAGS = GPX_GEMM_ALLOW_TF32 | GPX_GEMM_ALLOW_REDUCED_SUM | GPX_GEMM_ALIGNED_POINTERS,
  MAX_SPAN_BITS = 56 /* no address space is larger, and offsets in bytes cannot overflow */
};

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "gpx_gemm_desc." __VA_ARGS__)

static gpxi_matrix stored(uint32_t op, int64_t rows, int64_t columns, int64_t ld, int64_t stride) {
  if (gpxi_op_transposes(op)) return (gpxi_matrix){columns, rows, ld, stride};
  return (gpxi_matrix){rows, columns, ld, stride};
}

/* A row-major matrix lies in memory as its transpose does in column-major order. */
gpxi_matrix gpxi_matrix_a(const gpx_gemm_desc *g) {
  return stored(g->op_a ^ g->order, g->m, g->k, g->lda, g->stride_a);
}

gpxi_matrix gpxi_matrix_b(const gpx_gemm_desc *g) {
  return stored(g->op_b ^ g->order, g->k, g->n, g->ldb, g->stride_b);
}

gpxi_matrix gpxi_matrix_c(const gpx_gemm_desc *g) {
  return stored(g->order, g->m, g->n, g->ldc, g->stride_c);
}

gpxi_matrix gpxi_matrix_d(const gpx_gemm_desc *g) {
  return stored(g->order, g->m, g->n, g->ldd, g->stride_d);
}

gpxi_matrix gpxi_matrix_bias(const gpx_gemm_desc *g) {
  int64_t count = g->bias == GPX_BIAS_PER_ROW ? g->m : g->bias == GPX_BIAS_PER_COLUMN ? g->n : 0;
  return (gpxi_matrix){count, 1, count, g->stride_bias};
}

int64_t gpxi_matrix_span(gpxi_matrix matrix, int64_t count) {
  if (matrix.rows == 0 || matrix.columns == 0 || count == 0) return 0;
  int64_t within, between, span;
  if (__builtin_mul_overflow(matrix.columns - 1, matrix.ld, &within) ||
      __builtin_mul_overflow(count - 1, matrix.stride, &between) ||
      __builtin_add_overflow(within, between, &span) ||
      __builtin_add_overflow(span, matrix.rows, &span))
    return INT64_MAX;
  return span;
}

static gpx_status check_choices(const gpx_gemm_desc *g) {
  const struct {
    const char *field, *type;
    uint32_t value, last;
  } choices[] = {
      {"order", "gpx_order", g->order, GPX_ROW_MAJOR},
      {"op_a", "gpx_op", g->op_a, GPX_OP_CONJUGATE_TRANSPOSE},
      {"op_b", "gpx_op", g->op_b, GPX_OP_CONJUGATE_TRANSPOSE},
      {"bias", "gpx_bias", g->bias, GPX_BIAS_PER_COLUMN},
      {"activation", "gpx_activation", g->activation, GPX_ACTIVATION_GELU},
      {"batching", "gpx_batching", g->batching, GPX_BATCH_POINTERS},
  };
  for (size_t i = 0; i < GPXI_COUNT(choices); i++)
    if (choices[i].value > choices[i].last)
      return REFUSE("%s is %u: it must be a %s, 0 to %u", choices[i].field, choices[i].value,
                    choices[i].type, choices[i].last);
  if (g->flags & ~(uint64_t)KNOWN_FLAGS)
    return REFUSE("flags is %#" PRIx64 ": it may hold only GPX_GEMM_* bits", g->flags);
  return GPX_OK;
}

static const char *type_text(uint32_t type) {
  const char *name = gpx_type_name((gpx_type)type);
  return name ? name : type ? "not a gpx_type" : "not set";
}

static gpx_status check_types(gpx_gemm_desc *g) {
  static const struct {
    gpx_type outputs[3]; /* the default first */
    const char *words;
  } by_input[] = {
      [GPX_F16] = {{GPX_F16, GPX_F32}, "f16 or f32"},
      [GPX_BF16] = {{GPX_BF16, GPX_F32}, "bf16 or f32"},
      [GPX_F32] = {{GPX_F32, GPX_F16, GPX_BF16}, "f32, f16 or bf16"},
      [GPX_F64] = {{GPX_F64}, "f64"},
      [GPX_I8] = {{GPX_I32, GPX_F32}, "i32 or f32"},
      [GPX_COMPLEX_F32] = {{GPX_COMPLEX_F32}, "cf32"},
      [GPX_COMPLEX_F64] = {{GPX_COMPLEX_F64}, "cf64"},
  };
  if (g->type >= GPXI_COUNT(by_input) || !by_input[g->type].words)
    return REFUSE("type is %s: it must be f16, bf16, f32, f64, cf32, cf64 or i8",
                  type_text(g->type));
  const gpx_type *outputs = by_input[g->type].outputs;
  if (!g->c_type) g->c_type = outputs[0];
  if (g->c_type != outputs[0] && g->c_type != outputs[1] && g->c_type != outputs[2])
    return REFUSE("c_type is %s: with %s operands it must be %s", type_text(g->c_type),
                  type_text(g->type), by_input[g->type].words);
  if (g->activation && gpxi_type_is_complex(g->type))
    return REFUSE("activation is set: complex types take none");
  if (g->activation == GPX_ACTIVATION_GELU && g->type == GPX_I8)
    return REFUSE("activation is GELU: i8 takes only ReLU");
  return GPX_OK;
}

static gpx_status check_numbers(const gpx_gemm_desc *g) {
  bool batched = g->batching != GPX_BATCH_NONE, strided = g->batching == GPX_BATCH_STRIDED;
  const char *if_batched = batched ? NULL : "`batching`";
  const char *if_strided = strided ? NULL : "GPX_BATCH_STRIDED";
  const struct {
    const char *field;
    int64_t value;
    const char *lacks;
  } numbers[] = {
      {"m", g->m, NULL},
      {"n", g->n, NULL},
      {"k", g->k, NULL},
      {"batch_count", g->batch_count, g->batch_count == 1 ? NULL : if_batched},
      {"stride_a", g->stride_a, if_strided},
      {"stride_b", g->stride_b, if_strided},
      {"stride_c", g->stride_c, if_strided},
      {"stride_d", g->stride_d, if_strided},
      {"stride_bias", g->stride_bias, g->bias ? if_batched : "`bias`"},
  };
  for (size_t i = 0; i < GPXI_COUNT(numbers); i++) {
    const char *field = numbers[i].field;
    int64_t value = numbers[i].value;
    if (value < 0) return REFUSE("%s is %" PRId64 ": it must not be negative", field, value);
    if (value >> MAX_SPAN_BITS)
      return REFUSE("%s is %" PRId64 ": it must be below 2^%d", field, value, MAX_SPAN_BITS);
    if (value && numbers[i].lacks)
      return REFUSE("%s is %" PRId64 ": without %s it must be 0", field, value, numbers[i].lacks);
  }
  return GPX_OK;
}

static gpx_status check_matrix(const gpx_gemm_desc *g, const char *field, gpxi_matrix matrix,
                               int64_t *ld) {
  if (*ld == 0) *ld = matrix.ld = GPXI_MAX(matrix.rows, 1);
  if (*ld < matrix.rows)
    return REFUSE("%s is %" PRId64 ": it must be at least %" PRId64 ", the length of a stored %s",
                  field, *ld, matrix.rows, g->order == GPX_ROW_MAJOR ? "row" : "column");
  if (*ld >> MAX_SPAN_BITS || gpxi_matrix_span(matrix, g->batch_count) >> MAX_SPAN_BITS)
    return REFUSE("%s is %" PRId64 ": with its sizes and stride, the operand must span fewer than "
                  "2^%d elements",
                  field, *ld, MAX_SPAN_BITS);
  return GPX_OK;
}

/* The matrices lie one after another, or side by side within the leading dimension. */
static gpx_status check_outputs_apart(const gpx_gemm_desc *g, const char *field) {
  gpxi_matrix d = gpxi_matrix_d(g);
  int64_t one = gpxi_matrix_span(d, 1);
  if (g->batching != GPX_BATCH_STRIDED || g->batch_count < 2 || d.stride >= one) return GPX_OK;
  if (d.stride >= d.rows && (g->batch_count - 1) * d.stride + d.rows <= d.ld) return GPX_OK;
  return REFUSE("%s is %" PRId64 ": the outputs must not overlap, so it must be at least %" PRId64
                ", or set them side by side within the leading dimension",
                field, d.stride, one);
}

static gpx_status check_layout(gpx_gemm_desc *g) {
  const char *output_stride = g->stride_d ? "stride_d" : "stride_c";
  if (g->batching == GPX_BATCH_NONE) g->batch_count = 1;
  if (!g->stride_d) g->stride_d = g->stride_c;
  GPXI_TRY(check_matrix(g, "lda", gpxi_matrix_a(g), &g->lda));
  GPXI_TRY(check_matrix(g, "ldb", gpxi_matrix_b(g), &g->ldb));
  GPXI_TRY(check_matrix(g, "ldc", gpxi_matrix_c(g), &g->ldc));
  if (!g->ldd) g->ldd = g->ldc;
  GPXI_TRY(check_matrix(g, "ldd", gpxi_matrix_d(g), &g->ldd));
  if (gpxi_matrix_span(gpxi_matrix_bias(g), g->batch_count) >> MAX_SPAN_BITS)
    return REFUSE("stride_bias is %" PRId64 ": the biases must span fewer than 2^%d elements",
                  g->stride_bias, MAX_SPAN_BITS);
  return check_outputs_apart(g, output_stride);
}

/* A row-major D is the column-major transpose of D, which is the product in the other order. */
static void make_column_major(gpx_gemm_desc *g) {
  const gpx_gemm_desc given = *g;
  g->order = GPX_COLUMN_MAJOR;
  g->m = given.n, g->n = given.m;
  g->op_a = given.op_b, g->op_b = given.op_a;
  g->lda = given.ldb, g->ldb = given.lda;
  g->stride_a = given.stride_b, g->stride_b = given.stride_a;
  if (g->bias) g->bias = g->bias == GPX_BIAS_PER_ROW ? GPX_BIAS_PER_COLUMN : GPX_BIAS_PER_ROW;
}

static void drop_what_has_no_effect(gpx_gemm_desc *g) {
  if (!gpxi_type_is_complex(g->type)) g->op_a &= GPX_OP_TRANSPOSE, g->op_b &= GPX_OP_TRANSPOSE;
  if (g->type != GPX_F32) g->flags &= ~(uint64_t)GPX_GEMM_ALLOW_TF32;
  if (!gpxi_type_is_half(g->c_type)) g->flags &= ~(uint64_t)GPX_GEMM_ALLOW_REDUCED_SUM;
  if (g->batching != GPX_BATCH_POINTERS) g->flags &= ~(uint64_t)GPX_GEMM_ALIGNED_POINTERS;
  if (g->batch_count != 1) return;
  g->stride_a = g->stride_b = g->stride_c = g->stride_d = g->stride_bias = 0;
  if (g->batching == GPX_BATCH_STRIDED) g->batching = GPX_BATCH_NONE;
}

gpx_status gpxi_gemm_normalize(const gpx_gemm_desc *given, gpx_gemm_desc *desc, bool *swapped) {
  gpx_gemm_desc *g = desc;
  GPXI_TRY(gpxi_struct_in(g, sizeof *g, given, GPXI_SIZE_THROUGH(gpx_gemm_desc, stride_bias),
                          "gpx_gemm_desc"));
  g->struct_size = sizeof *g;
  GPXI_TRY(check_choices(g));
  GPXI_TRY(check_types(g));
  GPXI_TRY(check_numbers(g));
  GPXI_TRY(check_layout(g));
  *swapped = g->order == GPX_ROW_MAJOR;
  if (*swapped) make_column_major(g);
  drop_what_has_no_effect(g);
  return GPX_OK;
}

gpx_status gpxi_gemm_check(const gpx_gemm_desc *desc) {
  return gpxi_gemm_normalize(desc, &(gpx_gemm_desc){0}, &(bool){false});
}

static gemm_strides strides_of(bool rows_adjacent, int64_t ld, int64_t batch) {
  return rows_adjacent ? (gemm_strides){1, ld, batch} : (gemm_strides){ld, 1, batch};
}

gemm_shape gpxi_gemm_shape(const gpx_gemm_desc *g) {
  _Static_assert(GEMM_RELU == (int)GPX_ACTIVATION_RELU && GEMM_GELU == (int)GPX_ACTIVATION_GELU,
                 "activations are passed to kernels as they are");
  int pointers = GEMM_POINTERS_A | GEMM_POINTERS_B | GEMM_POINTERS_C | GEMM_POINTERS_D;
  return (gemm_shape){
      .m = g->m,
      .n = g->n,
      .k = g->k,
      .batch = g->batch_count,
      .a = strides_of(!gpxi_op_transposes(g->op_a), g->lda, g->stride_a),
      .b = strides_of(gpxi_op_transposes(g->op_b), g->ldb, g->stride_b),
      .c = {1, g->ldc, g->stride_c},
      .d = {1, g->ldd, g->stride_d},
      .bias = {g->bias == GPX_BIAS_PER_ROW, g->bias == GPX_BIAS_PER_COLUMN, g->stride_bias},
      .activation = (int)g->activation,
      .flags = (g->batching == GPX_BATCH_POINTERS ? pointers : 0) | (g->bias ? GEMM_BIAS : 0) |
               (gpxi_op_conjugates(g->op_a) ? GEMM_CONJUGATE_A : 0) |
               (gpxi_op_conjugates(g->op_b) ? GEMM_CONJUGATE_B : 0),
  };
}

void gpxi_gemm_name(const gpx_gemm_desc *g, char name[GPXI_GEMM_NAME_SIZE]) {
  snprintf(name, GPXI_GEMM_NAME_SIZE, "%s %c %c %" PRId64 " %" PRId64 " %" PRId64,
           type_text(g->type), "NTRC"[g->op_a], "NTRC"[g->op_b], g -> m, g -> n, g -> k);
}

void gpxi_gemm_write_desc(gpxi_buffer *out, const gpx_gemm_desc *g) {
  const int64_t fields[] = {g->type,       g->c_type,     g->op_a,     g->op_b,
                            g->bias,       g->activation, g->batching, (int64_t)g->flags,
                            g->m,          g->n,          g->k,        g->lda,
                            g->ldb,        g->ldc,        g->ldd,      g->batch_count,
                            g->stride_a,   g->stride_b,   g->stride_c, g->stride_d,
                            g->stride_bias};
  for (size_t i = 0; i < GPXI_COUNT(fields); i++) gpxi_write_u64(out, (uint64_t)fields[i]);
}

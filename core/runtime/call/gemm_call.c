#include "core/runtime/call/gemm_call.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/element.h"
#include "core/runtime/thunk/shape.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

gpx_status gpxi_matrices_find(const gpx_call_arg *arg, size_t which, const int64_t *strides,
                              gpxi_matrices *m) {
  const int64_t *last = &arg->shape[arg->rank - 2];
  *m = (gpxi_matrices){
      last[0], last[1], 1, strides[GPXI_LD + which], strides[GPXI_BATCH_STRIDE + which], 0};
  for (const int64_t *d = arg->shape; d < last; d++) m->batch *= *d;
  if (m->ld == GPXI_DENSE) m->ld = m->columns;
  bool bad = m->stride == GPXI_DENSE && __builtin_mul_overflow(m->rows, m->ld, &m->stride);
  bool empty = !m->rows || !m->columns || !m->batch;
  if (m->rows == 1 || empty) m->ld = m->columns;
  if (arg->rank == 2) m->stride = 0;
  if (m->ld < m->columns)
    return REFUSE("ld%c is %" PRId64 ", but a row of `%c` has %" PRId64 " elements", "abc"[which],
                  m -> ld, "abc"[which], m -> columns);
  if (empty) return GPX_OK;
  int64_t one = 0, all = 0;
  if (bad || m->stride < 0 || __builtin_mul_overflow(m->rows - 1, m->ld, &one) ||
      __builtin_add_overflow(one, m->columns, &one) ||
      __builtin_mul_overflow(m->batch - 1, m->stride, &all) ||
      __builtin_add_overflow(all, one, &all) ||
      __builtin_mul_overflow(all, (int64_t)gpx_type_size(arg->type), &all))
    return REFUSE("the strides of `%c` are negative or too large", "abc"[which]);
  m->bytes = (uint64_t)all;
  return GPX_OK;
}

gpxi_region gpxi_matrices_region(const gpxi_matrices *m, uint32_t type, uintptr_t start) {
  size_t size = gpx_type_size(type);
  return (gpxi_region){
      (const void *)start,
      (size_t)m->columns * size,
      {{(size_t)m->rows, (size_t)m->ld * size}, {(size_t)m->batch, (size_t)m->stride * size}}};
}

static bool batch_fits(const gpx_call_arg *input, const gpx_call_arg *c) {
  return input->rank == 2 ||
         (input->rank == c->rank &&
          memcmp(input->shape, c->shape, (c->rank - 2) * sizeof *c->shape) == 0);
}

#define SHAPE(arg) GPXI_SHAPE_TEXT((arg)->type, (arg)->shape, (arg)->rank)

static gpx_status check_shapes(const gpx_call_arg *o, const gpxi_matrices *m, uint32_t flags) {
  const gpx_call_arg *a = &o[GPXI_A], *b = &o[GPXI_B], *c = &o[GPXI_C], *bias = &o[GPXI_BIAS];
  bool flip_a = flags & GPX_GEMM_THUNK_TRANSPOSE_A, flip_b = flags & GPX_GEMM_THUNK_TRANSPOSE_B;
  const int64_t *x = &a->shape[a->rank - 2], *y = &b->shape[b->rank - 2];
  if (x[flip_a] != m[GPXI_C].rows || y[!flip_b] != m[GPXI_C].columns || x[!flip_a] != y[flip_b] ||
      a->type != b->type || !batch_fits(a, c) || !batch_fits(b, c))
    return REFUSE("%s%s times %s%s does not give %s", SHAPE(a), flip_a ? " transposed" : "",
                  SHAPE(b), flip_b ? " transposed" : "", SHAPE(c));
  if (bias->type &&
      (bias->type != c->type || bias->bytes / gpx_type_size(c->type) != (size_t)m[GPXI_C].columns))
    return REFUSE("the bias %s is not one row of %s", SHAPE(bias), SHAPE(c));
  return GPX_OK;
}

static bool rows_follow_on(const gpxi_matrices *m) {
  int64_t span = 0;
  return !__builtin_mul_overflow(m->rows, m->ld, &span) && m->stride == span;
}

static void describe_batch(const gpxi_matrices *m, gpx_gemm_desc *desc) {
  const gpxi_matrices *a = &m[GPXI_A], *b = &m[GPXI_B], *c = &m[GPXI_C];
  if (!b->stride && !(desc->op_a & GPX_OP_TRANSPOSE) && rows_follow_on(a) && rows_follow_on(c)) {
    desc->m *= c->batch;
    return;
  }
  desc->batching = GPX_BATCH_STRIDED;
  desc->batch_count = c->batch;
  desc->stride_a = a->stride;
  desc->stride_b = b->stride;
  desc->stride_c = c->stride;
}

static gpx_status describe(const gpx_call_arg *o, const int64_t *strides, uint32_t flags,
                           gpxi_matrices *m, gpx_gemm_desc *desc) {
  for (size_t i = GPXI_A; i <= GPXI_C; i++) {
    if (o[i].rank < 2) return REFUSE("a matrix has fewer than two dimensions");
    GPXI_TRY(gpxi_matrices_find(&o[i], i, strides, &m[i]));
  }
  GPXI_TRY(check_shapes(o, m, flags));
  bool flip_a = flags & GPX_GEMM_THUNK_TRANSPOSE_A;
  *desc = (gpx_gemm_desc){.struct_size = sizeof *desc,
                          .type = o[GPXI_A].type,
                          .c_type = o[GPXI_C].type,
                          .order = GPX_ROW_MAJOR,
                          .m = m[GPXI_C].rows,
                          .n = m[GPXI_C].columns,
                          .k = flip_a ? m[GPXI_A].rows : m[GPXI_A].columns,
                          .lda = m[GPXI_A].ld,
                          .ldb = m[GPXI_B].ld,
                          .ldc = m[GPXI_C].ld};
  if (flip_a) desc->op_a |= GPX_OP_TRANSPOSE;
  if (flags & GPX_GEMM_THUNK_TRANSPOSE_B) desc->op_b |= GPX_OP_TRANSPOSE;
  if (flags & GPX_GEMM_THUNK_CONJUGATE_A) desc->op_a |= GPX_OP_CONJUGATE;
  if (flags & GPX_GEMM_THUNK_CONJUGATE_B) desc->op_b |= GPX_OP_CONJUGATE;
  if (flags & GPX_GEMM_THUNK_ALLOW_TF32) desc->flags = GPX_GEMM_ALLOW_TF32;
  if (o[GPXI_BIAS].type) desc->bias = GPX_BIAS_PER_COLUMN;
  if (flags & GPX_GEMM_THUNK_RELU) desc->activation = GPX_ACTIVATION_RELU;
  if (flags & GPX_GEMM_THUNK_GELU) desc->activation = GPX_ACTIVATION_GELU;
  if (o[GPXI_C].rank > 2) describe_batch(m, desc);
  return GPX_OK;
}

static gpx_scalar factor(const gpx_call_arg *arg, double fallback) {
  if (!gpxi_type_is_complex(arg->type))
    return (gpx_scalar){arg->type ? gpxi_load_number(arg->data, arg->type) : fallback, 0};
  uint32_t part = gpxi_type_real_part(arg->type);
  return (gpx_scalar){gpxi_load_number(arg->data, part),
                      gpxi_load_number((const char *)arg->data + gpx_type_size(part), part)};
}

gpx_status gpxi_gemm_call_init(gpxi_gemm_call *call, const gpx_call_arg *o, const int64_t *strides,
                               uint32_t flags) {
  call->alpha = factor(&o[GPXI_ALPHA], 1);
  call->beta = factor(&o[GPXI_BETA], 0);
  call->args = (gpx_gemm_args){.struct_size = sizeof call->args,
                               .a = o[GPXI_A].data,
                               .b = o[GPXI_B].data,
                               .d = o[GPXI_C].data,
                               .bias = o[GPXI_BIAS].data,
                               .alpha = &call->alpha,
                               .beta = &call->beta};
  return describe(o, strides, flags, call->matrices, &call->desc);
}

bool gpxi_gemm_shape_is_fixed(const gpx_thunk *thunk) {
  for (const gpx_operand *o = thunk->info.operands; o <= &thunk->info.operands[GPXI_BIAS]; o++)
    for (size_t i = 0; i < o->rank; i++)
      if (!gpxi_expr_is_constant(&o->shape[i])) return false;
  for (size_t i = GPXI_GEMM_OPERANDS; i < thunk->info.operand_count; i++)
    if (!gpxi_expr_is_constant(&thunk->info.operands[i].value)) return false;
  return true;
}

gpx_status gpxi_gemm_strides(const gpx_thunk *thunk, const int64_t *variables, int64_t *strides) {
  static const char *const names[] = {"lda", "ldb", "ldc", "stride_a", "stride_b", "stride_c"};
  for (size_t i = 0; i < GPXI_STRIDES; i++) strides[i] = GPXI_DENSE;
  for (size_t i = 0; thunk->strides_at && i < GPXI_STRIDES; i++) {
    const gpx_expr *given = &thunk->info.operands[thunk->strides_at + i].value;
    GPXI_TRY(gpxi_expr_value(given, variables, GPXI_DENSE, &strides[i]));
    if (given->op && strides[i] < 0 && thunk->info.kind == GPX_THUNK_GEMM)
      return REFUSE("%s is %" PRId64 ", below 0", names[i], strides[i]);
  }
  return GPX_OK;
}

gpx_status gpxi_gemm_describe(const gpx_thunk *thunk, const int64_t *variables,
                              gpx_gemm_desc *desc) {
  gpx_call_arg args[GPXI_BIAS + 1];
  int64_t shapes[GPXI_BIAS + 1][GPX_MAX_RANK];
  gpx_expr stand_ins[GPX_MAX_RANK];
  for (size_t i = 0; i < GPX_MAX_RANK; i++)
    stand_ins[i] = (gpx_expr)GPX_CONSTANT(i + 2 < GPX_MAX_RANK ? 1 : GPXI_GEMM_STAND_IN_SIZE);
  bool real = variables || gpxi_gemm_shape_is_fixed(thunk);
  for (size_t i = 0; i <= GPXI_BIAS; i++) {
    const gpx_operand *o = &thunk->info.operands[i];
    size_t rank = real || i != GPXI_BIAS ? o->rank : 1;
    const gpx_expr *shape = real ? o->shape : &stand_ins[GPX_MAX_RANK - rank];
    args[i] = (gpx_call_arg){.type = o->type, .shape = shapes[i], .rank = rank};
    GPXI_TRY(gpxi_shape_evaluate(variables, shape, rank, o->type, shapes[i], &args[i].bytes));
  }
  int64_t strides[GPXI_STRIDES];
  for (size_t i = 0; i < GPXI_STRIDES; i++) strides[i] = GPXI_DENSE;
  if (real) GPXI_TRY(gpxi_gemm_strides(thunk, variables, strides));
  GPXI_TRY(describe(args, strides, thunk->info.flags, (gpxi_matrices[GPXI_C + 1]){0}, desc));
  return gpxi_gemm_check(desc);
}

gpx_status gpxi_gemm_thunk_plan(const gpx_thunk *thunk, gpx_device *device,
                                const gpx_gemm_desc *desc, gpx_gemm_plan **plan) {
  *plan = gpx_gemm_plan_retain(gpxi_thunk_ready(thunk, device)->plan);
  return *plan ? GPX_OK : gpxi_gemm_plan_get(device, desc, false, plan);
}

#include "core/runtime/call/gemm_call.h"

#include <string.h>

#include "core/base/element.h"
#include "core/runtime/thunk/shape.h"

typedef struct matrix {
  int64_t rows, columns, batch;
} matrix;

static matrix matrix_of(const gpx_call_arg *arg, bool transposed) {
  const int64_t *last = &arg->shape[arg->rank - 2];
  matrix m = {last[transposed], last[!transposed], 1};
  for (const int64_t *d = arg->shape; d < last; d++) m.batch *= *d;
  return m;
}

static bool batch_fits(const gpx_call_arg *input, const gpx_call_arg *c) {
  return input->rank == 2 ||
         (input->rank == c->rank &&
          memcmp(input->shape, c->shape, (c->rank - 2) * sizeof *c->shape) == 0);
}

#define SHAPE(arg) GPXI_SHAPE_TEXT((arg)->type, (arg)->shape, (arg)->rank)

static gpx_status describe(const gpx_call_arg *o, uint32_t flags, gpx_gemm_desc *desc) {
  const gpx_call_arg *a = &o[GPXI_A], *b = &o[GPXI_B], *c = &o[GPXI_C], *bias = &o[GPXI_BIAS];
  if (a->rank < 2 || b->rank < 2 || c->rank < 2)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "a matrix has fewer than two dimensions");
  bool flip_a = flags & GPX_GEMM_THUNK_TRANSPOSE_A, flip_b = flags & GPX_GEMM_THUNK_TRANSPOSE_B;
  matrix x = matrix_of(a, flip_a), y = matrix_of(b, flip_b), z = matrix_of(c, false);
  if (x.rows != z.rows || y.columns != z.columns || x.columns != y.rows || a->type != b->type ||
      !batch_fits(a, c) || !batch_fits(b, c))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s%s times %s%s does not give %s", SHAPE(a),
                    flip_a ? " transposed" : "", SHAPE(b), flip_b ? " transposed" : "", SHAPE(c));
  if (bias->type &&
      (bias->type != c->type || bias->bytes / gpx_type_size(c->type) != (size_t)z.columns))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the bias %s is not one row of %s", SHAPE(bias),
                    SHAPE(c));

  *desc = (gpx_gemm_desc){.struct_size = sizeof *desc,
                          .type = a->type,
                          .c_type = c->type,
                          .order = GPX_ROW_MAJOR,
                          .m = z.rows,
                          .n = z.columns,
                          .k = x.columns};
  if (flip_a) desc->op_a = GPX_OP_TRANSPOSE;
  if (flip_b) desc->op_b = GPX_OP_TRANSPOSE;
  if (bias->type) desc->bias = GPX_BIAS_PER_COLUMN;
  if (flags & GPX_GEMM_THUNK_RELU) desc->activation = GPX_ACTIVATION_RELU;
  if (flags & GPX_GEMM_THUNK_GELU) desc->activation = GPX_ACTIVATION_GELU;
  if (c->rank == 2) return GPX_OK;
  if (a->rank > 2 && b->rank == 2 && !flip_a) {
    desc->m *= z.batch; /* the rows of all the batch's matrices follow one another */
    return GPX_OK;
  }
  desc->batching = GPX_BATCH_STRIDED;
  desc->batch_count = z.batch;
  desc->stride_a = a->rank > 2 ? x.rows * x.columns : 0;
  desc->stride_b = b->rank > 2 ? y.rows * y.columns : 0;
  desc->stride_c = z.rows * z.columns;
  return GPX_OK;
}

static gpx_scalar factor(const gpx_call_arg *arg, double fallback) {
  return (gpx_scalar){arg->type ? gpxi_load_number(arg->data, arg->type) : fallback, 0};
}

gpx_status gpxi_gemm_call_init(gpxi_gemm_call *call, const gpx_call_arg *o, uint32_t flags) {
  call->alpha = factor(&o[GPXI_ALPHA], 1);
  call->beta = factor(&o[GPXI_BETA], 0);
  call->args = (gpx_gemm_args){.struct_size = sizeof call->args,
                               .a = o[GPXI_A].data,
                               .b = o[GPXI_B].data,
                               .d = o[GPXI_C].data,
                               .bias = o[GPXI_BIAS].data,
                               .alpha = &call->alpha,
                               .beta = &call->beta};
  return describe(o, flags, &call->desc);
}

bool gpxi_gemm_shape_is_fixed(const gpx_thunk *thunk) {
  for (const gpx_operand *o = thunk->info.operands; o <= &thunk->info.operands[GPXI_BIAS]; o++)
    for (size_t i = 0; i < o->rank; i++)
      if (!gpxi_expr_is_constant(&o->shape[i])) return false;
  return true;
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
  GPXI_TRY(describe(args, thunk->info.flags, desc));
  return gpxi_gemm_check(desc);
}

gpx_status gpxi_gemm_thunk_plan(const gpx_thunk *thunk, gpx_device *device,
                                const gpx_gemm_desc *desc, gpx_gemm_plan **plan) {
  *plan = gpx_gemm_plan_retain(gpxi_thunk_ready(thunk, device)->plan);
  return *plan ? GPX_OK : gpxi_gemm_plan_get(device, desc, false, plan);
}

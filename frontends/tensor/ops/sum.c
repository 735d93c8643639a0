/* Keeps sums accurate where one thread must take their terms as they come. */
#include "frontends/tensor/ops/internal.h"

static const char sum_text[] = {
#include "frontends/tensor/ops/sum.cu.inc"
};

static const kernel_library sum_library = {sum_text, &kernel_math};

ir_opcode ops_operation_of(const ir_region *body) {
  const ir_op *op = body->results[0]->op;
  bool subtracts = body->result_count == 1 && op && op->opcode == IR_SUBTRACT &&
                   op->operands[0] == body->args[0] && op->operands[1] == body->args[1];
  return subtracts ? IR_SUBTRACT : fold_operation_of(body);
}

gpx_type ops_sum_type(const ir_region *body) {
  ir_opcode operation = ops_operation_of(body);
  gpx_type type = body->results[0]->type.element;
  if (operation != IR_ADD && operation != IR_SUBTRACT) return GPX_TYPE_NONE;
  if (gpxi_type_is_half(type)) return GPX_F32;
  return gpxi_type_is_real(type) || gpxi_type_is_complex(type) ? type : GPX_TYPE_NONE;
}

const char *ops_term(kernel *k, const ir_region *body, const char *x) {
  const char *term = kernel_format(k, "to<%s>(%s)", kernel_type(k, ops_sum_type(body)), x);
  return ops_operation_of(body) == IR_SUBTRACT ? kernel_format(k, "op_negate(%s)", term) : term;
}

void ops_add_compensated(kernel *k, const char *total, const char *excess, const char *term) {
  kernel_use(k, &sum_library);
  kernel_line(k, "add_compensated(%s, %s, %s);", total, excess, term);
}

#include "frontends/tensor/emit/fold.h"

#include "frontends/tensor/emit/emit.h"

ir_opcode fold_operation_of(const ir_region *body) {
  const ir_op *op = body->results[0]->op;
  if (body->result_count != 1 || !op || op->operand_count != 2) return IR_OPCODE_COUNT;
  const size_t first = op->operands[0] == body->args[1];
  if (op->operands[0] != body->args[first] || op->operands[1] != body->args[!first])
    return IR_OPCODE_COUNT;
  const gpx_type type = body->results[0]->type.element;
  switch (op->opcode) {
  case IR_ADD:
  case IR_MULTIPLY:
  case IR_AND:
  case IR_OR:
  case IR_XOR: return op->opcode;
  case IR_MAXIMUM:
  case IR_MINIMUM:
    if (type == GPX_BOOL) return op->opcode == IR_MAXIMUM ? IR_OR : IR_AND;
    return gpxi_type_is_complex(type) ? IR_OPCODE_COUNT : op->opcode;
  default: return IR_OPCODE_COUNT;
  }
}

/* A CPU adds one element after another as quickly in 64 bits, and can then take longer runs. */
static gpx_type sum_type(gpx_type type, bool is_cpu) {
  if (!gpxi_type_is_real(type) || type == GPX_F64) return type;
  return is_cpu ? GPX_F64 : GPX_F32;
}

bool fold_begin(fold *f, steps *s, const ir_op *op) {
  if (op->result_count > FOLD_MAX_OPERANDS) {
    if (steps_status(s) == GPX_OK)
      steps_note(s, ir_fail(op, GPX_ERROR_UNSUPPORTED, "it has %zu results, and the limit is %d",
                            op->result_count, FOLD_MAX_OPERANDS));
    return false;
  }
  *f = (fold){
      .s = s, .op = op, .count = op->result_count, .operation = fold_operation_of(op->regions)};
  for (size_t i = 0; i < f->count; i++) f->types[i] = op->results[i]->type.element;
  if (f->operation == IR_ADD) f->types[0] = sum_type(f->types[0], steps_get_target(s)->is_cpu);
  if (f->operation == IR_MULTIPLY && gpxi_type_is_half(f->types[0])) f->types[0] = GPX_F32;
  return ir_element_count(op->results[0]->type) > 0;
}

arrays fold_results(const fold *f) {
  arrays results = {.are_results = true};
  for (size_t i = 0; i < f->count; i++) results.at[i] = steps_array(f->s, f->op->results[i]);
  return results;
}

arrays fold_scratch(const fold *f, int64_t count) {
  arrays scratch = {0};
  for (size_t i = 0; i < f->count; i++) scratch.at[i] = steps_scratch(f->s, f->types[i], count);
  return scratch;
}

kernel *fold_kernel(const fold *f, const arrays *from) {
  kernel *k = kernel_begin(f->s);
  kernel_name(k, ir_opcode_name(f->op->opcode));
  k->target.sizes_are_parameters |= from != NULL;
  return k;
}

static void fetch_operands(kernel *k, const fold *f, size_t first, const kernel_index *position,
                           tuple *out) {
  for (size_t i = 0; i < f->count; i++) {
    const ir_value *operand = f->op->operands[first + i];
    out->at[i] = element_convert(k, kernel_element_at(k, operand, position), operand->type.element,
                                 f->types[i]);
  }
}

void fold_initial(kernel *k, const fold *f, tuple *out) {
  fetch_operands(k, f, f->count, kernel_index_constant(k, 0), out);
}

void fold_neutral(kernel *k, const fold *f, tuple *out) {
  /* An infinity becomes the nearest integer, and -0 keeps a sum of negative zeros. */
  static const char *const identities[IR_OPCODE_COUNT] = {[IR_ADD] = "-0.0f",
                                                          [IR_MULTIPLY] = "1",
                                                          [IR_AND] = "-1",
                                                          [IR_OR] = "0",
                                                          [IR_XOR] = "0",
                                                          [IR_MAXIMUM] = "-infinity<f32>()",
                                                          [IR_MINIMUM] = "infinity<f32>()"};
  if (f->operation == IR_OPCODE_COUNT) fold_initial(k, f, out);
  else
    out->at[0] =
        kernel_format(k, "to<%s>(%s)", kernel_type(k, f->types[0]), identities[f->operation]);
}

void fold_declare(kernel *k, const fold *f, tuple *x) {
  for (size_t i = 0; i < f->count; i++) x->at[i] = kernel_variable(k, f->types[i], "%s", x->at[i]);
}

void fold_assign(kernel *k, const fold *f, const tuple *to, const tuple *from) {
  for (size_t i = 0; i < f->count; i++) kernel_line(k, "%s = %s;", to->at[i], from->at[i]);
}

void fold_combine(kernel *k, const fold *f, const tuple *earlier, const tuple *later, tuple *out) {
  if (f->operation != IR_OPCODE_COUNT) {
    for (size_t i = 0; i < f->count; i++)
      out->at[i] = kernel_let(k, f->types[i], "op_%s(%s, %s)", ir_opcode_name(f->operation),
                              earlier->at[i], later->at[i]);
    return;
  }
  const char *args[2 * FOLD_MAX_OPERANDS];
  for (size_t i = 0; i < f->count; i++) {
    args[i] = (f->backwards ? later : earlier)->at[i];
    args[f->count + i] = (f->backwards ? earlier : later)->at[i];
  }
  kernel_apply(k, f->op->regions, args, out->at);
}

void fold_accumulate(kernel *k, const fold *f, const tuple *total, const tuple *x,
                     const char *is_first) {
  /* An initial value need not be an identity, and counts only once. */
  const bool replaces = is_first && f->operation == IR_OPCODE_COUNT;
  if (replaces) {
    kernel_open(k, "if (%s)", is_first);
    fold_assign(k, f, total, x);
    kernel_otherwise(k);
  }
  tuple next;
  fold_combine(k, f, total, x, &next);
  fold_assign(k, f, total, &next);
  if (replaces) kernel_close(k);
}

void fold_load(kernel *k, const fold *f, const arrays *from, const kernel_index *position,
               tuple *out) {
  if (!from) fetch_operands(k, f, 0, position, out);
  else
    for (size_t i = 0; i < f->count; i++) out->at[i] = element_load(k, from->at[i], position);
}

void fold_load_line(kernel *k, const fold *f, const lines *in, const kernel_index *const at[3],
                    tuple *out) {
  if (in->load) in->load(k, f, in, at, out);
  else
    fold_load(k, f, in->from, kernel_ravel(k, at, IR_LIST(in->outer, in->length, in->inner)), out);
}

void fold_store(kernel *k, const fold *f, const arrays *to, const kernel_index *position,
                const tuple *x) {
  tuple result;
  if (to->are_results) {
    fold_initial(k, f, &result);
    fold_combine(k, f, &result, x, &result);
    x = &result;
  }
  for (size_t i = 0; i < f->count; i++)
    element_store(k, to->at[i], position,
                  element_convert(k, x->at[i], f->types[i], to->at[i].type));
}

const char *fold_part_length(kernel *k, const lines *in, const kernel_index *start, int64_t span) {
  if (in->length <= span) return kernel_size(k, in->length);
  const char *most = kernel_size(k, span);
  if (in->length % span == 0 && !k->target.sizes_are_parameters) return most;
  const char *first = kernel_index_text(k, start);
  return kernel_let(k, GPX_I32, "op_minimum(%s, %s - %s)", most, kernel_size(k, in->length), first);
}

lines fold_lines_along(ir_list shape, size_t axis, const arrays *from) {
  lines in = {.outer = 1, .length = shape.items[axis], .inner = 1, .from = from};
  for (size_t i = 0; i < shape.count; i++)
    if (i != axis) *(i < axis ? &in.outer : &in.inner) *= shape.items[i];
  return in;
}

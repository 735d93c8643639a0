/* One kernel finds the element that each window selects. In a second, each element of the result
 * collects from the windows that selected it, in their order. */
#include <inttypes.h>

#include "frontends/tensor/ops/internal.h"

static void close_loops(kernel *k, size_t count) {
  while (count--) kernel_close(k);
}

/* Loops over the part of a window's axis that is not padding. */
static const kernel_index *for_elements(kernel *k, const ir_op *op, size_t axis,
                                        const kernel_index *window) {
  const ir_window *w = &op->as.window;
  int64_t extent = ir_extent(op->operands[0], axis);
  const char *start =
      kernel_variable(k, GPX_I64, "(i64)%s * %" PRId64 " - %s", kernel_index_text(k, window),
                      w->strides.items[axis], kernel_size(k, w->low.items[axis]));
  const char *end = kernel_variable(k, GPX_I64, "op_minimum<i64>(%s + %" PRId64 ", %s)", start,
                                    w->sizes.items[axis], kernel_size(k, extent));
  const char *i = kernel_variable(k, GPX_I64, "op_maximum<i64>(%s, 0)", start);
  kernel_open(k, "for (; %s < %s; %s++)", i, end, i);
  return kernel_index_of(k, i, extent);
}

/* Loops over the windows that hold an element, along one axis. */
static const kernel_index *for_windows(kernel *k, const ir_op *op, size_t axis,
                                       const kernel_index *element) {
  const ir_window *w = &op->as.window;
  int64_t size = w->sizes.items[axis], stride = w->strides.items[axis];
  int64_t count = ir_extent(op->operands[1], axis);
  const char *at = kernel_variable(k, GPX_I64, "%s + %s", kernel_index_text(k, element),
                                   kernel_size(k, w->low.items[axis]));
  const char *i =
      kernel_variable(k, GPX_I64, "%s < %" PRId64 " ? 0 : (%s - %" PRId64 ") / %" PRId64 " + 1", at,
                      size, at, size, stride);
  kernel_open(k, "for (; %s < %s && %s * %" PRId64 " <= %s; %s++)", i, kernel_size(k, count), i,
              stride, at, i);
  return kernel_index_of(k, i, count);
}

typedef const kernel_index *axis_loop(kernel *k, const ir_op *op, size_t axis,
                                      const kernel_index *index);

/* Opens a loop for each axis on which windows are not just the elements, and returns how many. */
static size_t open_loops(kernel *k, const ir_op *op, axis_loop *loop, const kernel_index **at) {
  const ir_window *w = &op->as.window;
  size_t loops = 0;
  for (size_t i = 0; i < w->sizes.count; i++) {
    if (w->sizes.items[i] == 1 && w->strides.items[i] == 1 && !w->low.items[i] && !w->high.items[i])
      continue;
    at[i] = loop(k, op, i, at[i]);
    loops++;
  }
  return loops;
}

/* A window that is all padding selects -1. */
static void select_elements(steps *s, const ir_op *op, array selected) {
  const ir_value *operand = op->operands[0];
  gpx_type type = operand->type.element;
  kernel *k = kernel_begin(s);
  kernel_name(k, "select");
  const kernel_index *window = kernel_for_each(k, selected.count), *at[IR_MAX_RANK];
  kernel_unravel(k, window, op->operands[1]->type.shape, at);
  const char *best = kernel_variable(k, type, "to<%s>(0)", kernel_type(k, type));
  const char *place = kernel_variable(k, selected.type, "-1"), *stays = "";
  size_t loops = open_loops(k, op, for_elements, at);
  const char *element = kernel_element(k, operand, at);
  const char *position = kernel_index_text(k, kernel_ravel(k, at, operand->type.shape));
  kernel_apply(k, &op->regions[0], (const char *[]){best, element}, &stays);
  kernel_line(k, "if (%s < 0 || !%s) %s = %s, %s = (%s)%s;", place, stays, best, element, place,
              kernel_type(k, selected.type), position);
  close_loops(k, loops);
  kernel_line(k, "%s[%s] = %s;", kernel_array(k, selected, GPX_ACCESS_WRITE),
              kernel_index_text(k, window), place);
  kernel_launch_each(k);
}

static void collect(steps *s, const ir_op *op, array selected) {
  const ir_value *source = op->operands[1];
  array result = steps_array(s, op->results[0]);
  kernel *k = kernel_begin(s);
  kernel_name(k, "collect");
  const kernel_index *element = kernel_for_each(k, result.count), *at[IR_MAX_RANK];
  const char *position = kernel_index_text(k, element), *t = kernel_type(k, result.type);
  kernel_unravel(k, element, op->results[0]->type.shape, at);
  const ir_region *body = &op->regions[1];
  gpx_type sum_type = ops_sum_type(body), kept = sum_type ? sum_type : result.type;
  const char *initial = kernel_element(k, op->operands[2], at), *next = "";
  const char *sum = kernel_variable(k, kept, "to<%s>(%s)", kernel_type(k, kept), initial);
  const char *excess = sum_type ? kernel_variable(k, kept, "{}") : NULL;
  size_t loops = open_loops(k, op, for_windows, at);
  const char *window = kernel_index_text(k, kernel_ravel(k, at, source->type.shape));
  kernel_open(k, "if (%s[%s] == (%s)%s)", kernel_array(k, selected, GPX_ACCESS_READ), window,
              kernel_type(k, selected.type), position);
  const char *value = kernel_format(k, "to<%s>(%s)", t, kernel_element(k, source, at));
  if (sum_type) {
    ops_add_compensated(k, sum, excess, ops_term(k, body, value));
  } else {
    kernel_apply(k, body, (const char *[]){sum, value}, &next);
    kernel_line(k, "%s = %s;", sum, next);
  }
  close_loops(k, loops + 1);
  kernel_line(k, "%s[%s] = to<%s>(%s);", kernel_array(k, result, GPX_ACCESS_WRITE), position, t,
              sum);
  kernel_launch_each(k);
}

void ops_lower_select_and_scatter(steps *s, const ir_op *op) {
  int64_t elements = ir_element_count(op->operands[0]->type);
  array selected = steps_scratch(s, elements <= INT32_MAX ? GPX_I32 : GPX_I64,
                                 ir_element_count(op->operands[1]->type));
  select_elements(s, op, selected);
  collect(s, op, selected);
}

bool ops_expand_select_and_scatter(ir_builder *b, const ir_op *op, ir_value **results) {
  if (ir_element_count(op->operands[1]->type)) return false;
  ir_type type = op->results[0]->type;
  results[0] =
      ir_broadcast(b, ir_convert(b, op->operands[2], type.element), type.shape, (ir_list){0});
  return true;
}

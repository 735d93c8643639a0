/* Lists a module, one operation a line:  %3: f32[8] = slice %1 starts=[2] strides=[1]  # f.py:9 */
#include <inttypes.h>

#include "core/base/element.h"
#include "frontends/tensor/ir/ir.h"

/* These leave out what is empty or false. */
static void print_list(gpxi_buffer *out, const char *name, ir_list list) {
  if (!list.count) return;
  gpxi_buffer_printf(out, " %s=", name);
  for (size_t i = 0; i < list.count; i++)
    gpxi_buffer_printf(out, "%c%" PRId64, i ? ',' : '[', list.items[i]);
  gpxi_buffer_add_text(out, "]");
}

static void print_flag(gpxi_buffer *out, const char *name, bool flag) {
  if (flag) gpxi_buffer_printf(out, " %s", name);
}

static void print_number(gpxi_buffer *out, const char *name, int64_t number) {
  gpxi_buffer_printf(out, " %s=%" PRId64, name, number);
}

static void print_element(gpxi_buffer *out, const char *data, gpx_type type) {
  gpx_type part = gpxi_type_real_part(type);
  if (type == GPX_BOOL) gpxi_buffer_add_text(out, *data ? "true" : "false");
  else if (type == GPX_U64)
    gpxi_buffer_printf(out, "%" PRIu64, (uint64_t)gpxi_load_integer(data, type));
  else if (gpxi_type_is_integer(type))
    gpxi_buffer_printf(out, "%" PRId64, gpxi_load_integer(data, type));
  else gpxi_buffer_printf(out, "%.*g", part == GPX_F64 ? 17 : 9, gpxi_load_number(data, part));
  if (part != type)
    gpxi_buffer_printf(out, "%+.*gj", part == GPX_F64 ? 17 : 9,
                       gpxi_load_number(data + gpxi_type(part)->size, part));
}

static void print_constant(gpxi_buffer *out, const ir_op *op) {
  enum { MOST = 16 };
  ir_type type = op->results[0]->type;
  const char *data = op->as.constant.data;
  bool splat = op->as.constant.splat;
  int64_t count = splat ? 1 : ir_element_count(type);
  gpxi_buffer_add_text(out, splat ? " " : " [");
  for (int64_t i = 0; i < GPXI_MIN(count, MOST); i++) {
    if (i) gpxi_buffer_add_text(out, ",");
    print_element(out, data + i * gpxi_type(type.element)->size, type.element);
  }
  if (!splat) gpxi_buffer_add_text(out, count > MOST ? ",...]" : "]");
}

static void print_window(gpxi_buffer *out, const ir_window *w) {
  print_list(out, "sizes", w->sizes);
  print_list(out, "strides", w->strides);
  print_list(out, "low", w->low);
  print_list(out, "high", w->high);
  print_list(out, "base_dilations", w->base_dilations);
  print_list(out, "window_dilations", w->window_dilations);
}

static void print_indexing(gpxi_buffer *out, const ir_indexing *n) {
  print_list(out, "window", n->window_axes);
  print_list(out, "collapsed", n->collapsed_axes);
  print_list(out, "operand_batch", n->operand_batch_axes);
  print_list(out, "index_batch", n->index_batch_axes);
  print_list(out, "index_map", n->index_map);
  print_number(out, "index_vector", n->index_vector_axis);
  print_list(out, "sizes", n->slice_sizes);
  print_flag(out, "sorted", n->sorted);
  print_flag(out, "unique", n->unique);
}

static void print_precision(gpxi_buffer *out, ir_precision p) {
  print_flag(out, "tf32", p.allow_tf32);
  if (p.operands) gpxi_buffer_printf(out, " operands=%s", gpxi_type(p.operands)->name);
  if (p.accumulator) gpxi_buffer_printf(out, " accumulator=%s", gpxi_type(p.accumulator)->name);
}

static void print_dot(gpxi_buffer *out, const ir_attributes *as) {
  print_list(out, "left_batch", as->dot.left_batch);
  print_list(out, "right_batch", as->dot.right_batch);
  print_list(out, "left_contracting", as->dot.left_contracting);
  print_list(out, "right_contracting", as->dot.right_contracting);
  print_precision(out, as->dot.precision);
}

/* The batch axis, the feature axis and then the spatial ones. */
static void print_layout(gpxi_buffer *out, const char *name, const ir_layout *layout) {
  gpxi_buffer_printf(out, " %s=[%" PRId64 ",%" PRId64, name, layout->batch, layout->feature);
  for (size_t i = 0; i < layout->spatial.count; i++)
    gpxi_buffer_printf(out, ",%" PRId64, layout->spatial.items[i]);
  gpxi_buffer_add_text(out, "]");
}

static void print_convolution(gpxi_buffer *out, const ir_attributes *as) {
  print_layout(out, "input", &as->convolution.input);
  print_layout(out, "kernel", &as->convolution.kernel);
  print_layout(out, "output", &as->convolution.output);
  print_window(out, &as->convolution.window);
  print_list(out, "reversed", as->convolution.reversed);
  print_number(out, "feature_groups", as->convolution.feature_groups);
  print_number(out, "batch_groups", as->convolution.batch_groups);
  print_precision(out, as->convolution.precision);
}

static void print_call(gpxi_buffer *out, const ir_attributes *as) {
  gpxi_buffer_add_text(out, " ");
  gpxi_buffer_add_json(out, as->call.name);
  if (as->call.config && *as->call.config) {
    gpxi_buffer_add_text(out, " config=");
    gpxi_buffer_add_json(out, as->call.config);
  }
  for (size_t i = 0; i < as->call.attribute_count; i++) {
    const gpx_attribute *a = &as->call.attributes[i];
    gpxi_buffer_printf(out, " %s=", a->name);
    if (a->kind == GPX_ATTRIBUTE_TEXT) gpxi_buffer_add_json(out, a->text);
    else if (a->kind == GPX_ATTRIBUTE_REAL) gpxi_buffer_printf(out, "%.17g", a->real);
    else gpxi_buffer_printf(out, "%" PRId64, a->integer);
  }
  print_flag(out, "side_effect", as->call.has_side_effect);
}

/* Takes a word for each value of the enumeration. */
#define PRINT_CHOICE(out, value, ...)                                                              \
  print_flag(out, (const char *const[]){__VA_ARGS__}[value], true)

static void print_triangular(gpxi_buffer *out, const ir_attributes *as) {
  print_flag(out, "lower", as->triangular.lower);
  print_flag(out, "left_side", as->triangular.left_side);
  print_flag(out, "unit_diagonal", as->triangular.unit_diagonal);
  print_flag(out, "transposed", as->triangular.transpose == IR_PLAIN_TRANSPOSE);
  print_flag(out, "adjoint", as->triangular.transpose == IR_ADJOINT);
}

static void print_attributes(gpxi_buffer *out, const ir_op *op) {
  const ir_attributes *as = &op->as;
  switch (op->opcode) {
  case IR_CONCATENATE:
  case IR_IOTA:
  case IR_SORT: print_number(out, "axis", as->axis); break;
  case IR_BROADCAST_IN_DIM:
  case IR_REDUCE:
  case IR_REVERSE:
  case IR_TRANSPOSE: print_list(out, "axes", as->axes); break;
  case IR_CONSTANT: print_constant(out, op); break;
  case IR_COMPARE:
    PRINT_CHOICE(out, as->compare.direction, "EQ", "NE", "GE", "GT", "LE", "LT");
    print_flag(out, "total_order", as->compare.total_order);
    break;
  case IR_REDUCE_PRECISION:
    print_number(out, "exponent_bits", as->reduce_precision.exponent_bits);
    print_number(out, "mantissa_bits", as->reduce_precision.mantissa_bits);
    break;
  case IR_SLICE:
    print_list(out, "starts", as->slice.starts);
    print_list(out, "strides", as->slice.strides);
    break;
  case IR_PAD:
    print_list(out, "low", as->pad.low);
    print_list(out, "high", as->pad.high);
    print_list(out, "interior", as->pad.interior);
    break;
  case IR_GATHER:
  case IR_SCATTER: print_indexing(out, &as->indexing); break;
  case IR_REDUCE_WINDOW:
  case IR_SELECT_AND_SCATTER: print_window(out, &as->window); break;
  case IR_SCAN:
    print_number(out, "axis", as->scan.axis);
    print_flag(out, "reverse", as->scan.reverse);
    break;
  case IR_DOT_GENERAL: print_dot(out, as); break;
  case IR_CONVOLUTION: print_convolution(out, as); break;
  case IR_RNG_BIT_GENERATOR:
    PRINT_CHOICE(out, as->generator, "DEFAULT", "THREE_FRY", "PHILOX");
    break;
  case IR_FFT:
    PRINT_CHOICE(out, as->fft.kind, "FFT", "IFFT", "RFFT", "IRFFT");
    print_list(out, "lengths", as->fft.lengths);
    break;
  case IR_CHOLESKY:
  case IR_TRIANGULAR_SOLVE: print_triangular(out, as); break;
  case IR_CUSTOM_CALL:
  case IR_COMPOSITE: print_call(out, as); break;
  default: break;
  }
}

static void print_definitions(gpxi_buffer *out, ir_value *const *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    gpxi_buffer_printf(out, "%s%%%zu: ", i ? ", " : "", values[i]->id);
    ir_print_type(values[i]->type, out);
    print_flag(out, "stored", values[i]->stored);
  }
}

static void print_uses(gpxi_buffer *out, ir_value *const *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    gpxi_buffer_printf(out, "%s %%%zu", i ? "," : "", values[i]->id);
}

static void print_region(gpxi_buffer *out, const ir_region *region, int indent);

static void print_op(gpxi_buffer *out, const ir_op *op, int indent) {
  gpxi_buffer_printf(out, "%*s", indent, "");
  print_definitions(out, op->results, op->result_count);
  gpxi_buffer_printf(out, "%s%s", op->result_count ? " = " : "", ir_opcode_name(op->opcode));
  print_uses(out, op->operands, op->operand_count);
  print_attributes(out, op);
  if (op->location && op->location->file)
    gpxi_buffer_printf(out, "  # %s:%" PRIu64, op->location->file, op->location->line);
  gpxi_buffer_add_text(out, "\n");
  for (size_t i = 0; i < op->region_count; i++) {
    gpxi_buffer_printf(out, "%*s", indent + 2, "");
    print_region(out, &op->regions[i], indent + 2);
  }
}

static void print_region(gpxi_buffer *out, const ir_region *region, int indent) {
  gpxi_buffer_add_text(out, "(");
  print_definitions(out, region->args, region->arg_count);
  gpxi_buffer_add_text(out, ") {\n");
  for (const ir_op *op = region->first; op; op = op->next) print_op(out, op, indent + 2);
  gpxi_buffer_printf(out, "%*sreturn", indent + 2, "");
  print_uses(out, region->results, region->result_count);
  gpxi_buffer_printf(out, "\n%*s}\n", indent, "");
}

void ir_print(const ir_module *module, gpxi_buffer *out) {
  gpxi_buffer_add_text(out, module->name ? module->name : "main");
  print_region(out, &module->body, 0);
}

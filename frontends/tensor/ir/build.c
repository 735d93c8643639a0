#include "frontends/tensor/ir/build.h"

#include <string.h>

#include "core/base/element.h"

void *ir_allocate(ir_module *module, size_t count, size_t item_size) {
  if (module->status) return NULL;
  void *items = gpxi_pool_array(&module->pool, count, item_size);
  if (!items) module->status = GPX_ERROR_OUT_OF_MEMORY;
  return items;
}

static void *keep(ir_module *module, const void *items, size_t count, size_t item_size) {
  void *copy = ir_allocate(module, count, item_size);
  return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

ir_list ir_keep_list(ir_module *module, ir_list list) {
  const int64_t *items = keep(module, list.items, list.count, sizeof *list.items);
  return (ir_list){items, items ? list.count : 0};
}

/* An empty `list` becomes `count` times `item`. */
static ir_list keep_or_fill(ir_module *module, ir_list list, size_t count, int64_t item) {
  if (list.count) return ir_keep_list(module, list);
  int64_t *items = ir_allocate(module, count, sizeof *items);
  for (size_t i = 0; items && i < count; i++) items[i] = item;
  return (ir_list){items, items ? count : 0};
}

static bool all_are(ir_list list, int64_t item) {
  for (size_t i = 0; i < list.count; i++)
    if (list.items[i] != item) return false;
  return true;
}

static bool all_given(ir_value *const *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!values[i]) return false;
  return true;
}

static ir_value **new_values(ir_module *module, const ir_type *types, size_t count, ir_op *op) {
  ir_value **values = ir_allocate(module, count, sizeof(ir_value *));
  ir_value *storage = ir_allocate(module, count, sizeof *storage);
  for (size_t i = 0; values && storage && i < count; i++) {
    ir_type type = {types[i].element, ir_keep_list(module, types[i].shape)};
    storage[i] = (ir_value){.type = type, .op = op, .id = module->value_count++};
    values[i] = &storage[i];
  }
  return values;
}

void ir_append(ir_region *region, ir_op *op) {
  op->next = NULL;
  *(region->last ? &region->last->next : &region->first) = op;
  region->last = op;
}

ir_op *ir_add(ir_builder *b, ir_opcode opcode, ir_value *const *operands, size_t operand_count,
              const ir_type *results, size_t result_count, size_t region_count) {
  ir_module *module = b->module;
  ir_op *op = all_given(operands, operand_count) ? ir_allocate(module, 1, sizeof *op) : NULL;
  if (!op) return NULL;
  op->opcode = opcode;
  op->operands = keep(module, operands, operand_count, sizeof(ir_value *));
  op->operand_count = operand_count;
  op->results = new_values(module, results, result_count, op);
  op->result_count = result_count;
  op->regions = ir_allocate(module, region_count, sizeof *op->regions);
  op->region_count = region_count;
  op->location = b->location;
  if (module->status) return NULL;
  ir_append(b->region, op);
  return op;
}

ir_builder ir_begin_region(const ir_builder *outer, ir_region *region, const ir_type *args,
                           size_t arg_count) {
  region->args = new_values(outer->module, args, arg_count, NULL);
  region->arg_count = arg_count;
  if (outer->module->status) {
    /* Callers may read a few arguments before they check for a failure. */
    static ir_value *none[2 * IR_MAX_RANK];
    *region = (ir_region){.args = none};
  }
  return (ir_builder){outer->module, region, outer->location};
}

void ir_end_region(ir_builder *b, ir_value *const *results, size_t result_count) {
  if (!all_given(results, result_count)) return;
  b->region->results = keep(b->module, results, result_count, sizeof(ir_value *));
  b->region->result_count = b->region->results ? result_count : 0;
}

/* Adds an operation with one result and no region. */
static ir_value *add(ir_builder *b, ir_opcode opcode, ir_value *const *operands, size_t count,
                     ir_type type, ir_attributes attributes) {
  ir_op *op = ir_add(b, opcode, operands, count, &type, 1, 0);
  if (!op) return NULL;
  op->as = attributes;
  return op->results[0];
}

static ir_value *add_plain(ir_builder *b, ir_opcode opcode, ir_value *const *operands, size_t count,
                           ir_type type) {
  ir_op *op = ir_add(b, opcode, operands, count, &type, 1, 0);
  return op ? op->results[0] : NULL;
}

ir_value *ir_constant(ir_builder *b, ir_type type, const void *data, bool splat) {
  size_t count = splat ? 1 : (size_t)ir_element_count(type);
  const void *kept = keep(b->module, data, count, gpxi_type(type.element)->size);
  return add(b, IR_CONSTANT, NULL, 0, type, (ir_attributes){.constant = {kept, splat}});
}

ir_value *ir_integer(ir_builder *b, ir_type type, int64_t value) {
  if (gpxi_type_is_real(gpxi_type_real_part(type.element))) return ir_real(b, type, (double)value);
  if (type.element == GPX_BOOL) value = value != 0;
  return ir_constant(b, type, &value, true);
}

ir_value *ir_real(ir_builder *b, ir_type type, double value) {
  gpx_type part = gpxi_type_real_part(type.element);
  if (!gpxi_type_is_real(part)) return ir_integer(b, type, (int64_t)value);
  uint64_t element[2] = {gpxi_store_real(value, part), 0};
  return ir_constant(b, type, element, true);
}

ir_value *ir_iota(ir_builder *b, ir_type type, int64_t axis) {
  return add(b, IR_IOTA, NULL, 0, type, (ir_attributes){.axis = axis});
}

ir_value *ir_unary(ir_builder *b, ir_opcode opcode, ir_value *x) {
  if (!x) return NULL;
  ir_type type = x->type;
  if (opcode == IR_IS_FINITE) type.element = GPX_BOOL;
  if (opcode == IR_ABS || opcode == IR_REAL || opcode == IR_IMAG)
    type.element = gpxi_type_real_part(type.element);
  return add_plain(b, opcode, &x, 1, type);
}

ir_value *ir_binary(ir_builder *b, ir_opcode opcode, ir_value *x, ir_value *y) {
  if (!x) return NULL;
  ir_type type = x->type;
  if (opcode == IR_COMPLEX)
    type.element = type.element == GPX_F64 ? GPX_COMPLEX_F64 : GPX_COMPLEX_F32;
  return add_plain(b, opcode, (ir_value *[]){x, y}, 2, type);
}

ir_value *ir_compare(ir_builder *b, ir_direction direction, ir_value *x, ir_value *y) {
  if (!x) return NULL;
  return add(b, IR_COMPARE, (ir_value *[]){x, y}, 2, (ir_type){GPX_BOOL, x->type.shape},
             (ir_attributes){.compare = {direction, false}});
}

ir_value *ir_select(ir_builder *b, ir_value *condition, ir_value *x, ir_value *y) {
  return x ? add_plain(b, IR_SELECT, (ir_value *[]){condition, x, y}, 3, x->type) : NULL;
}

ir_value *ir_convert(ir_builder *b, ir_value *x, gpx_type element) {
  if (!x || x->type.element == element) return x;
  return add_plain(b, IR_CONVERT, &x, 1, (ir_type){element, x->type.shape});
}

ir_value *ir_bitcast(ir_builder *b, ir_value *x, gpx_type element) {
  if (!x || x->type.element == element) return x;
  int64_t shape[IR_MAX_RANK + 1], from = gpxi_type(x->type.element)->size;
  int64_t to = gpxi_type(element)->size;
  size_t rank = ir_rank(x);
  for (size_t i = 0; i < rank; i++) shape[i] = ir_extent(x, i);
  if (from > to) shape[rank++] = from / to;
  if (from < to) rank--;
  return add_plain(b, IR_BITCAST_CONVERT, &x, 1, (ir_type){element, {shape, rank}});
}

static bool is_identity(ir_list axes) {
  for (size_t i = 0; i < axes.count; i++)
    if (axes.items[i] != (int64_t)i) return false;
  return true;
}

static ir_value *add_with_axes(ir_builder *b, ir_opcode opcode, ir_value *x, ir_list shape,
                               ir_list axes) {
  return add(b, opcode, &x, 1, (ir_type){x->type.element, shape},
             (ir_attributes){.axes = ir_keep_list(b->module, axes)});
}

ir_value *ir_broadcast(ir_builder *b, ir_value *x, ir_list shape, ir_list axes) {
  if (!x || (ir_lists_equal(x->type.shape, shape) && is_identity(axes))) return x;
  return add_with_axes(b, IR_BROADCAST_IN_DIM, x, shape, axes);
}

ir_value *ir_reshape(ir_builder *b, ir_value *x, ir_list shape) {
  if (!x || ir_lists_equal(x->type.shape, shape)) return x;
  return add_plain(b, IR_RESHAPE, &x, 1, (ir_type){x->type.element, shape});
}

ir_value *ir_permute(ir_builder *b, ir_value *x, ir_list axes) {
  if (!x || is_identity(axes)) return x;
  int64_t shape[IR_MAX_RANK];
  for (size_t i = 0; i < axes.count; i++) shape[i] = ir_extent(x, (size_t)axes.items[i]);
  return add_with_axes(b, IR_TRANSPOSE, x, (ir_list){shape, axes.count}, axes);
}

ir_value *ir_reverse(ir_builder *b, ir_value *x, ir_list axes) {
  if (!x || !axes.count) return x;
  return add_with_axes(b, IR_REVERSE, x, x->type.shape, axes);
}

ir_value *ir_slice(ir_builder *b, ir_value *x, ir_list starts, ir_list shape, ir_list strides) {
  if (!x || ir_lists_equal(x->type.shape, shape)) return x;
  ir_attributes as = {.slice = {keep_or_fill(b->module, starts, shape.count, 0),
                                keep_or_fill(b->module, strides, shape.count, 1)}};
  return add(b, IR_SLICE, &x, 1, (ir_type){x->type.element, shape}, as);
}

ir_value *ir_pad(ir_builder *b, ir_value *x, ir_value *filler, ir_list low, ir_list high,
                 ir_list interior) {
  if (!x || (all_are(low, 0) && all_are(high, 0) && all_are(interior, 0))) return x;
  size_t rank = ir_rank(x);
  ir_attributes as = {.pad = {ir_keep_list(b->module, low), ir_keep_list(b->module, high),
                              keep_or_fill(b->module, interior, rank, 0)}};
  if (b->module->status) return NULL;
  int64_t shape[IR_MAX_RANK];
  for (size_t i = 0; i < rank; i++) {
    int64_t extent = ir_extent(x, i), gaps = GPXI_MAX(extent - 1, 0);
    shape[i] = low.items[i] + extent + gaps * as.pad.interior.items[i] + high.items[i];
  }
  return add(b, IR_PAD, (ir_value *[]){x, filler}, 2, (ir_type){x->type.element, {shape, rank}},
             as);
}

ir_value *ir_concatenate(ir_builder *b, ir_value *const *parts, size_t count, int64_t axis) {
  if (!all_given(parts, count)) return NULL;
  if (count == 1) return parts[0];
  int64_t shape[IR_MAX_RANK];
  size_t rank = ir_rank(parts[0]);
  memcpy(shape, parts[0]->type.shape.items, rank * sizeof *shape);
  for (size_t i = 1; i < count; i++) shape[axis] += ir_extent(parts[i], (size_t)axis);
  return add(b, IR_CONCATENATE, parts, count, (ir_type){parts[0]->type.element, {shape, rank}},
             (ir_attributes){.axis = axis});
}

ir_value *ir_reduce(ir_builder *b, ir_opcode opcode, ir_value *x, ir_value *initial, ir_list axes) {
  if (!x) return NULL;
  int64_t shape[IR_MAX_RANK];
  size_t rank = 0;
  for (size_t i = 0; i < ir_rank(x); i++)
    if (!ir_list_has(axes, (int64_t)i)) shape[rank++] = ir_extent(x, i);
  ir_type type = {x->type.element, {shape, rank}}, scalar = {.element = x->type.element};
  ir_op *op = ir_add(b, IR_REDUCE, (ir_value *[]){x, initial}, 2, &type, 1, 1);
  if (!op) return NULL;
  op->as.axes = ir_keep_list(b->module, axes);
  ir_builder body = ir_begin_region(b, op->regions, (ir_type[]){scalar, scalar}, 2);
  ir_value *combined = ir_binary(&body, opcode, op->regions->args[0], op->regions->args[1]);
  ir_end_region(&body, &combined, 1);
  return b->module->status ? NULL : op->results[0];
}

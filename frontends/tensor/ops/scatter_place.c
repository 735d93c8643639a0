/* The pieces of a scatter's kernels. */
#include "frontends/tensor/ops/scatter.h"

/* A generic kernel has at least so many axes in each loop, and numbers in each index vector. */
enum { GENERIC_AXES = 2, GENERIC_UPDATES = 4096 };

bool scatter_is_generic(const ir_op *op, const steps_target *target) {
  return target->sizes_are_parameters &&
         ir_element_count(op->operands[op->result_count + 1]->type) <= GENERIC_UPDATES;
}

numbers scatter_window_shape(const ir_op *op) {
  const ir_indexing *x = &op->as.indexing;
  const ir_value *updates = op->operands[op->result_count + 1];
  numbers shape = {0};
  size_t next = 0;
  for (int64_t axis = 0; axis < (int64_t)ir_rank(op->operands[0]); axis++) {
    bool absent = ir_list_has(x->collapsed_axes, axis) || ir_list_has(x->operand_batch_axes, axis);
    numbers_add(&shape, absent ? 1 : ir_extent(updates, (size_t)x->window_axes.items[next++]));
  }
  return shape;
}

static bool continues(const scatter_axis *outer, const scatter_axis *inner) {
  for (size_t i = 0; i < SCATTER_ARRAYS; i++)
    if (outer->strides[i] != inner->strides[i] * inner->extent) return false;
  return true;
}

static void append(scatter_axes *axes, scatter_axis axis) {
  axes->size *= axis.extent;
  if (axes->count && continues(&axes->items[axes->count - 1], &axis))
    axis.extent *= axes->items[--axes->count].extent;
  axes->items[axes->count++] = axis;
}

scatter_axes scatter_select(const scatter *z, unsigned roles, unsigned later_roles) {
  scatter_axes axes = {.size = 1};
  for (size_t turn = 0; turn < 2; turn++)
    for (size_t i = 0; i < z->axes.count; i++)
      if (z->axes.items[i].role & (turn ? later_roles : roles)) append(&axes, z->axes.items[i]);
  while (z->generic && axes.count < GENERIC_AXES)
    axes.items[axes.count++] = (scatter_axis){.extent = 1};
  return axes;
}

const char *scatter_size(kernel *k, const scatter *z, int64_t size) {
  return kernel_format(k, "(%s)%s", kernel_type(k, z->position),
                       z->generic ? kernel_parameter(k, size) : kernel_size(k, size));
}

static const char *plus_product(kernel *k, const scatter *z, const char *sum, const char *index,
                                int64_t stride) {
  if (!stride && !z->generic) return sum;
  return kernel_variable(k, z->position, "%s + %s * %s", sum, index, scatter_size(k, z, stride));
}

scatter_place scatter_step(kernel *k, const scatter *z, scatter_place from,
                           const scatter_axes *axes, const char *position) {
  const char *rest = kernel_format(k, "(%s)%s", kernel_type(k, z->position), position);
  for (size_t i = axes->count; i--;) {
    const char *index = rest;
    if (i) {
      const char *extent = scatter_size(k, z, axes->items[i].extent);
      index = kernel_variable(k, z->position, "%s %% %s", rest, extent);
      rest = kernel_variable(k, z->position, "%s / %s", rest, extent);
    }
    for (size_t j = 0; j < SCATTER_ARRAYS; j++)
      from.in[j] = plus_product(k, z, from.in[j], index, axes->items[i].strides[j]);
  }
  return from;
}

const char *scatter_read(kernel *k, const scatter *z, size_t which, const char *position) {
  const ir_value *value = z->given[which];
  array saved = z->saved[which];
  if (!saved.count)
    return kernel_element_at(k, value, kernel_index_of(k, position, ir_element_count(value->type)));
  return kernel_variable(k, saved.type, "%s[%s]", kernel_array(k, saved, GPX_ACCESS_READ),
                         position);
}

const char *scatter_follow(kernel *k, const scatter *z, scatter_place *place) {
  const ir_indexing *x = &z->op->as.indexing;
  const ir_value *operand = z->op->operands[0];
  numbers window = scatter_window_shape(z->op), strides = ops_dense_strides(operand->type.shape);
  numbers index_strides = ops_dense_strides(z->given[0]->type.shape);
  size_t length = x->index_map.count;
  int64_t step = length > 1 ? index_strides.items[x->index_vector_axis] : 0;
  const char *inside = "true";
  for (size_t i = 0; i < length || (z->generic && length && i < GENERIC_AXES); i++) {
    /* A number that only fills up the vector repeats the first, and moves nothing. */
    size_t number = i < length ? i : 0, axis = (size_t)x->index_map.items[number];
    const char *at = plus_product(k, z, place->in[IN_INDICES], "1", (int64_t)number * step);
    const char *start = scatter_read(k, z, 0, at);
    inside = kernel_variable(k, GPX_BOOL, "%s & ((u64)(i64)%s <= (u64)%s)", inside, start,
                             scatter_size(k, z, ir_extent(operand, axis) - window.items[axis]));
    start = kernel_format(k, "(%s)%s", kernel_type(k, z->position), start);
    place->in[IN_OPERAND] =
        plus_product(k, z, place->in[IN_OPERAND], start, i < length ? strides.items[axis] : 0);
  }
  return inside;
}

static const char *result_array(kernel *k, const scatter *z, size_t i) {
  return kernel_array(k, steps_array(z->s, z->op->results[i]), GPX_ACCESS_READ_WRITE);
}

void scatter_load(kernel *k, const scatter *z, const char *position) {
  for (size_t i = 0; i < z->count; i++) {
    gpx_type type = z->sum_type ? z->sum_type : z->op->results[i]->type.element;
    z->texts[i] = kernel_variable(k, type, "to<%s>(%s[%s])", kernel_type(k, type),
                                  result_array(k, z, i), position);
  }
}

void scatter_combine(kernel *k, const scatter *z) {
  if (z->sum_type) {
    kernel_line(k, "%s = op_add(%s, %s);", z->texts[0], z->texts[0],
                ops_term(k, z->op->regions, z->texts[1]));
    return;
  }
  const char **next = z->texts + 2 * z->count;
  kernel_apply(k, z->op->regions, z->texts, next);
  /* One result of the body may be another's old value. */
  for (size_t i = 0; i < z->count; i++)
    next[i] = kernel_variable(k, z->op->results[i]->type.element, "%s", next[i]);
  for (size_t i = 0; i < z->count; i++) kernel_line(k, "%s = %s;", z->texts[i], next[i]);
}

void scatter_store(kernel *k, const scatter *z, const char *position) {
  for (size_t i = 0; i < z->count; i++)
    kernel_line(k, "%s[%s] = to<%s>(%s);", result_array(k, z, i), position,
                kernel_type(k, z->op->results[i]->type.element), z->texts[i]);
}

/* Elements of values: loaded, or computed once for each place. */
#include <inttypes.h>
#include <string.h>

#include "frontends/tensor/emit/writer.h"

/* Fusion keeps well below this, but a region's body may not. It protects the stack. */
enum { MAX_DEPTH = 2048 };

const char *element_zero(kernel *k, gpx_type type) {
  return kernel_format(k, "%s()", kernel_type(k, type));
}

/* Bits are what neither a locale nor a compiler can change. */
const char *element_literal(kernel *k, gpx_type type, const void *data) {
  const size_t size = gpxi_type(type)->size;
  const char *name = kernel_type(k, type);
  if (gpxi_type_is_complex(type)) {
    const gpx_type part = gpxi_type_real_part(type);
    const char *real = element_literal(k, part, data);
    return kernel_format(k, "op_complex(%s, %s)", real,
                         element_literal(k, part, (const char *)data + size / 2));
  }
  uint64_t bits = 0;
  memcpy(&bits, data, size);
  return kernel_format(k, "from_bits<%s>(0x%" PRIx64 "ULL)", name, bits);
}

const char *element_convert(kernel *k, const char *text, gpx_type from, gpx_type to) {
  return from == to ? text : kernel_format(k, "to<%s>(%s)", kernel_type(k, to), text);
}

/* The vector that holds this lane's element, if a thread's lanes are neighbours there. */
static const kernel_index *vector_of(kernel *k, array memory, const kernel_index *position) {
  if (k->lanes < 2 || !position->term_count) return NULL;
  if (kernel_index_remainder(k, position, k->lanes) != kernel_index_constant(k, k->lane))
    return NULL;
  const kernel_index *vector = kernel_index_divide(k, position, k->lanes);
  return vector->low >= 0 && vector->high < memory.count / k->lanes ? vector : NULL;
}

const char *element_load(kernel *k, array memory, const kernel_index *position) {
  const char *pointer = kernel_array_at(k, memory, GPX_ACCESS_READ, position);
  return kernel_let(k, memory.type, "%s[%s]", pointer, kernel_narrow_text(k, position));
}

void element_store(kernel *k, array memory, const kernel_index *position, const char *text) {
  const char *pointer = kernel_array_at(k, memory, GPX_ACCESS_WRITE, position);
  kernel_line(k, "%s[%s] = %s;", pointer, kernel_narrow_text(k, position), text);
}

static const char *load_value(kernel *k, const ir_value *value, array memory,
                              const kernel_index *position) {
  const kernel_index *vector = vector_of(k, memory, position);
  if (!vector) return element_load(k, memory, position);
  const char *pointer = kernel_array_at(k, memory, GPX_ACCESS_READ, position);
  const memo_key key = {vector, value};
  const char *name = kernel_recall(k, key);
  if (!name) {
    name = kernel_remember(k, key, kernel_new_name(k, 'v'));
    kernel_line(k, "const auto %s = load_lanes<%" PRId64 ">(%s, %s);", name, k->lanes, pointer,
                kernel_narrow_text(k, vector));
  }
  return kernel_format(k, "%s.at[%" PRId64 "]", name, k->lane);
}

static bool is_literal(const ir_value *value) {
  return value->op && value->op->opcode == IR_CONSTANT &&
         (value->op->as.constant.splat || ir_element_count(value->type) == 1);
}

static const char *constant_element(kernel *k, const ir_value *value, place at) {
  const void *data = value->op->as.constant.data;
  if (is_literal(value)) return element_literal(k, value->type.element, data);
  array *memory = gpxi_map_get(&k->constants, &value->id, sizeof value->id);
  if (!memory) {
    if (!(memory = kernel_allocate(k, 1, sizeof *memory))) return "";
    *memory = steps_constant(k->s, value->type.element, data, ir_element_count(value->type));
    kernel_note(k, gpxi_map_put(&k->constants, &value->id, sizeof value->id, memory));
  }
  return load_value(k, value, *memory, at.position);
}

const char *element_compute(kernel *k, const ir_value *value, place at) {
  const ir_op *op = value->op;
  if (kernel_failed(k)) return "";
  if (!ir_element_count(value->type)) return element_zero(k, value->type.element);
  if (!op)
    kernel_note(
        k, gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "a kernel needs an argument that has no memory"));
  else if (k->depth == MAX_DEPTH)
    kernel_note(k, ir_fail(op, GPX_ERROR_UNSUPPORTED,
                           "a kernel would have a chain of more than %d operations", MAX_DEPTH));
  if (!op || kernel_failed(k)) return "";
  if (op->opcode == IR_CONSTANT) return constant_element(k, value, at);
  k->depth++;
  const ir_class kind = ir_opcode_class(op->opcode);
  const char *text = kind == IR_ELEMENTWISE ? element_of_elementwise(k, op, at)
                     : kind == IR_MOVEMENT  ? element_of_movement(k, op, at)
                                            : element_of_nested(k, value, at);
  k->depth--;
  return text;
}

static const char *load_or_compute(kernel *k, const ir_value *value, place at) {
  for (size_t i = 0; i < k->stand_in_count; i++)
    if (k->stand_ins[i].value == value)
      return load_value(k, value, k->stand_ins[i].memory, at.position);
  if (!value->stored || is_literal(value) || !ir_element_count(value->type))
    return element_compute(k, value, at);
  return load_value(k, value, steps_array(k->s, value), at.position);
}

const char *element_fetch(kernel *k, const ir_value *value, place at) {
  const memo_key key = {value, at.position};
  const char *text = kernel_recall(k, key);
  return text ? text : kernel_remember(k, key, load_or_compute(k, value, at));
}

const char *kernel_element(kernel *k, const ir_value *value, const kernel_index *const *indices) {
  return element_fetch(k, value, (place){kernel_ravel(k, indices, value->type.shape), indices});
}

const char *kernel_element_at(kernel *k, const ir_value *value, const kernel_index *position) {
  return element_fetch(k, value, (place){position, NULL});
}

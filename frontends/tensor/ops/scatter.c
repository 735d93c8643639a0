/* Lowers a scatter without atomics. Updates that may meet in one element are applied in their order
 * by one thread. Where that would leave a GPU idle, they are sorted instead.
 *
 * A sum that would lose accuracy in the result's own memory is compensated in scratch of the
 * result's size. If the updates are too few to pay for that, they are sorted, which adds them in
 * parts. */
#include "frontends/tensor/ops/scatter.h"

#include <stdlib.h>

enum {
  SHORT_SEQUENCE = 64,       /* updates that a thread applies in less time than a sort takes */
  MANY_THREADS = 1 << 15,    /* enough to occupy a GPU */
  COMPENSATED_ELEMENTS = 64, /* of the result, for each update that would be sorted */
  SEARCHED_VALUES = 256
};

static scatter_axis window_axis(const ir_op *op, int64_t operand_axis, int64_t extent) {
  const ir_value *operand = op->operands[0];
  bool moves = ir_list_has(op->as.indexing.index_map, operand_axis) &&
               extent < ir_extent(operand, (size_t)operand_axis);
  return (scatter_axis){extent,
                        {[IN_OPERAND] = ops_dense_strides(operand->type.shape).items[operand_axis]},
                        moves ? SCATTER_OVERLAP : SCATTER_LANE};
}

static scatter_axis index_axis(const ir_op *op, int64_t axis, int64_t extent) {
  const ir_indexing *x = &op->as.indexing;
  ir_list shape = op->operands[op->result_count]->type.shape;
  scatter_axis result = {
      extent, {[IN_INDICES] = ops_dense_strides(shape).items[axis]}, SCATTER_INDEX};
  size_t batch = ops_find(x->index_batch_axes, axis);
  if (batch < x->index_batch_axes.count) {
    result.role = SCATTER_BATCH;
    result.strides[IN_OPERAND] =
        ops_dense_strides(op->operands[0]->type.shape).items[x->operand_batch_axes.items[batch]];
  }
  return result;
}

static scatter_axes axes_of(const ir_op *op) {
  const ir_indexing *x = &op->as.indexing;
  ir_type updates = op->operands[op->result_count + 1]->type;
  numbers strides = ops_dense_strides(updates.shape);
  numbers in_operand =
      ops_other_axes(ir_rank(op->operands[0]), x->collapsed_axes, x->operand_batch_axes);
  numbers in_indices = ops_other_axes(ir_rank(op->operands[op->result_count]),
                                      IR_LIST(x->index_vector_axis), (ir_list){0});
  scatter_axes axes = {.size = ir_element_count(updates)};
  for (size_t i = 0, windows = 0; i < updates.shape.count; i++) {
    int64_t extent = updates.shape.items[i];
    scatter_axis axis = ir_list_has(x->window_axes, (int64_t)i)
                            ? window_axis(op, in_operand.items[windows++], extent)
                            : index_axis(op, in_indices.items[i - windows], extent);
    axis.strides[IN_UPDATES] = strides.items[i];
    if (extent > 1) axes.items[axes.count++] = axis;
  }
  return axes;
}

/* Takes neighbouring lanes out of `parallel`, so that a CPU reads whole lines of its cache. */
static scatter_axes take_strip(scatter_axes *parallel) {
  scatter_axes strip = {.size = 1};
  scatter_axis *last = &parallel->items[parallel->count ? parallel->count - 1 : 0];
  if (!parallel->count || last->strides[IN_INDICES]) return strip;
  strip.size = ops_strip_length(last->extent, 0);
  strip.items[strip.count] = *last;
  strip.items[strip.count++].extent = strip.size;
  last->extent /= strip.size;
  parallel->size /= strip.size;
  for (size_t i = 0; i < SCATTER_ARRAYS; i++) last->strides[i] *= strip.size;
  return strip;
}

static scatter_place open_loop(kernel *k, const scatter *z, scatter_place from,
                               const scatter_axes *axes) {
  if (!axes->count) {
    kernel_open(k, "%s", "");
    return from;
  }
  const char *i = kernel_variable(k, z->position, "0");
  kernel_open(k, "for (; %s < %s; %s++)", i, scatter_size(k, z, axes->size), i);
  return scatter_step(k, z, from, axes, i);
}

/* For each element of a sum. The totals are the result itself, unless that is too narrow. */
typedef struct compensation {
  array totals, excesses;
} compensation;

static compensation begin_compensation(const scatter *z) {
  static const double zero[2];
  array result = steps_array(z->s, z->op->results[0]);
  compensation c = {result, steps_scratch(z->s, z->sum_type, result.count)};
  steps_fill(z->s, c.excesses, zero);
  if (result.type == z->sum_type) return c;
  c.totals = steps_scratch(z->s, z->sum_type, result.count);
  kernel *k = kernel_begin(z->s);
  kernel_name(k, "scatter_totals");
  const char *i = kernel_index_text(k, kernel_for_each(k, result.count));
  const char *totals = kernel_array(k, c.totals, GPX_ACCESS_WRITE);
  kernel_line(k, "%s[%s] = to<%s>(%s[%s]);", totals, i, kernel_type(k, z->sum_type),
              kernel_array(k, result, GPX_ACCESS_READ), i);
  kernel_launch_each(k);
  return c;
}

static void add_compensated(kernel *k, const scatter *z, const compensation *c, scatter_place at) {
  const char *term = ops_term(k, z->op->regions, scatter_read(k, z, 1, at.in[IN_UPDATES]));
  const char *position = at.in[IN_OPERAND];
  const char *totals = kernel_array(k, c->totals, GPX_ACCESS_READ_WRITE);
  const char *excesses = kernel_array(k, c->excesses, GPX_ACCESS_READ_WRITE);
  z->texts[0] = kernel_format(k, "%s[%s]", totals, position);
  ops_add_compensated(k, z->texts[0], kernel_format(k, "%s[%s]", excesses, position), term);
  if (z->op->results[0]->type.element != z->sum_type) scatter_store(k, z, position);
}

static void apply_body(kernel *k, const scatter *z, scatter_place at) {
  scatter_load(k, z, at.in[IN_OPERAND]);
  for (size_t i = 0; i < z->count; i++)
    z->texts[z->count + i] = scatter_read(k, z, 1 + i, at.in[IN_UPDATES]);
  scatter_combine(k, z);
  scatter_store(k, z, at.in[IN_OPERAND]);
}

static void scatter_directly(const scatter *z, scatter_axes parallel, const scatter_axes *serial,
                             bool compensates) {
  compensation c = compensates ? begin_compensation(z) : (compensation){0};
  scatter_axes strip = {.size = 1};
  if (steps_get_target(z->s)->is_cpu && !z->generic) strip = take_strip(&parallel);
  kernel *k = kernel_begin(z->s);
  kernel_name(k, "scatter");
  const char *thread = "thread";
  if (z->generic) {
    kernel_line(k, "u32 thread = blockIdx.x * blockDim.x + threadIdx.x;");
    kernel_line(k, "if (thread >= %s) return;", scatter_size(k, z, parallel.size));
  } else {
    int64_t cost = serial->size * strip.size;
    thread = kernel_index_text(k, kernel_for_each_costly(k, parallel.size, cost));
  }
  scatter_place at = open_loop(k, z, scatter_step(k, z, SCATTER_ORIGIN, &parallel, thread), serial);
  kernel_open(k, "if (%s)", scatter_follow(k, z, &at));
  at = open_loop(k, z, at, &strip);
  if (compensates) add_compensated(k, z, &c, at);
  else apply_body(k, z, at);
  for (size_t i = 0; i < 3; i++) kernel_close(k);
  if (z->generic) kernel_launch(k, ops_ceil_div(parallel.size, 128), 128);
  else kernel_launch_each(k);
}

static void update_in_place(const scatter *z) {
  bool unique = z->op->as.indexing.unique || scatter_select(z, SCATTER_INDEX, 0).size == 1;
  scatter_axes parallel = scatter_select(z, unique ? SCATTER_ANY : SCATTER_BATCH | SCATTER_LANE, 0);
  scatter_axes serial = scatter_select(z, unique ? 0 : SCATTER_INDEX, unique ? 0 : SCATTER_OVERLAP);
  bool is_busy = steps_get_target(z->s)->is_cpu || serial.size <= SHORT_SEQUENCE ||
                 parallel.size >= MANY_THREADS;
  ir_type result = z->op->results[0]->type;
  bool compensates =
      z->sum_type && serial.size > (result.element == z->sum_type ? SHORT_SEQUENCE : 1);
  int64_t items = z->axes.size / scatter_select(z, SCATTER_LANE, 0).size;
  bool is_sparse = ir_element_count(result) > COMPENSATED_ELEMENTS * items;
  if (!is_busy || (compensates && is_sparse)) scatter_by_sorting(z);
  else scatter_directly(z, parallel, &serial, compensates);
}

static bool is_updated(const scatter *z, const ir_value *stored) {
  uint32_t buffer = steps_array(z->s, stored).buffer;
  view v;
  for (size_t i = 0; i < z->count; i++)
    if (ops_view_of(z->op->operands[i], &v) && steps_array(z->s, v.stored).buffer == buffer)
      return true;
  return false;
}

/* Whether computing a value may read an operand's memory. A long search gives up, and says yes. */
static bool reads_operand(const scatter *z, const ir_value *value, int *budget) {
  if (value->stored) return is_updated(z, value);
  if (!value->op || --*budget < 0) return true;
  for (size_t i = 0; i < value->op->operand_count; i++)
    if (reads_operand(z, value->op->operands[i], budget)) return true;
  return false;
}

/* An operand that is read after it has been copied could not give the result its memory. */
static array save(const scatter *z, const ir_value *value) {
  int64_t count = ir_element_count(value->type);
  int budget = SEARCHED_VALUES;
  if (count < ir_element_count(z->op->results[0]->type) && reads_operand(z, value, &budget)) {
    array saved = steps_scratch(z->s, value->type.element, count);
    emit_into(z->s, value, saved);
    return saved;
  }
  /* Otherwise one constant index would be in the kernel's text. */
  if (z->generic && count == 1 && !value->stored && value->op->opcode == IR_CONSTANT)
    return steps_constant(z->s, value->type.element, value->op->as.constant.data, 1);
  return (array){0};
}

void ops_lower_scatter(steps *s, const ir_op *op) {
  size_t count = op->result_count;
  scatter z = {.s = s,
               .op = op,
               .count = count,
               .given = (const ir_value **)op->operands + count,
               .saved = calloc(count + 1, sizeof(array)),
               .texts = calloc(3 * count, sizeof(char *)),
               .axes = axes_of(op),
               .position = GPX_U32,
               .sum_type = ops_sum_type(op->regions),
               .generic = scatter_is_generic(op, steps_get_target(s))};
  for (size_t i = 0; i < op->operand_count; i++)
    if (ir_element_count(op->operands[i]->type) > INT32_MAX) z.position = GPX_U64;
  if (z.saved && z.texts) {
    for (size_t i = 0; i <= count; i++) z.saved[i] = save(&z, z.given[i]);
    for (size_t i = 0; i < count; i++)
      emit_into(s, op->operands[i], steps_array(s, op->results[i]));
    update_in_place(&z);
  } else {
    steps_note(s, gpxi_no_memory());
  }
  free(z.saved);
  free(z.texts);
}

/* The rules of reductions, products, sorting, random bits and linear algebra. */
#include "frontends/tensor/ir/rules.h"

bool rule_combines(const ir_region *region, ir_value *const *values, size_t count) {
  if (region->arg_count != 2 * count || region->result_count != count) return false;
  for (size_t i = 0; i < count; i++) {
    gpx_type element = values[i]->type.element;
    if (!is_scalar_of(region->args[i], element) ||
        !is_scalar_of(region->args[count + i], element) ||
        !is_scalar_of(region->results[i], element))
      return false;
  }
  return true;
}

static bool compares(const ir_region *region, ir_value *const *values, size_t count) {
  if (region->arg_count != 2 * count || region->result_count != 1) return false;
  for (size_t i = 0; i < 2 * count; i++)
    if (!is_scalar_of(region->args[i], values[i / 2]->type.element)) return false;
  return is_scalar_of(region->results[0], GPX_BOOL);
}

static const char *check_reduction(const ir_op *op, const ir_shape *shape) {
  size_t count = op->result_count;
  DEMAND(op->operand_count == 2 * count, "it needs an initial value and a result for each array");
  for (size_t i = 0; i < count; i++) {
    gpx_type element = op->results[i]->type.element;
    DEMAND(same_shape(op->operands[i], op->operands[0]), "the shapes differ");
    DEMAND(op->operands[i]->type.element == element, WRONG_ELEMENT);
    DEMAND(is_scalar_of(op->operands[count + i], element), "an initial value has the wrong type");
    DEMAND(has_shape(op->results[i], shape), WRONG_SHAPE);
  }
  return rule_combines(op->regions, op->results, count) ? NULL : WRONG_REGION;
}

/* Adds the extents of the axes that are not among the bits of `used`. */
static void add_other_extents(ir_shape *shape, const ir_value *x, uint64_t used) {
  for (size_t i = 0; i < ir_rank(x); i++)
    if (!(used >> i & 1)) shape_add(shape, ir_extent(x, i));
}

const char *rule_reduce(const ir_op *op) {
  uint64_t reduced = 0;
  DEMAND(claim_axes(&reduced, op->as.axes, ir_rank(op->operands[0])), WRONG_AXES);
  ir_shape shape = {0};
  add_other_extents(&shape, op->operands[0], reduced);
  return check_reduction(op, &shape);
}

const char *rule_scan(const ir_op *op) {
  DEMAND(is_axis(op->as.scan.axis, ir_rank(op->operands[0])), WRONG_AXES);
  ir_shape shape = {0};
  add_other_extents(&shape, op->operands[0], 0);
  return check_reduction(op, &shape);
}

/* Gives the number of places that the window takes along each of `extents`. */
static const char *slide(const ir_window *w, ir_list extents, ir_shape *places) {
  size_t rank = extents.count;
  DEMAND(are_bounded(w->sizes, rank, 1) && are_bounded(w->strides, rank, 1) &&
             are_bounded(w->base_dilations, rank, 1) && are_bounded(w->window_dilations, rank, 1) &&
             are_bounded(w->low, rank, -IR_MAX_ELEMENTS) &&
             are_bounded(w->high, rank, -IR_MAX_ELEMENTS) && ir_shape_is_valid(w->sizes),
         "the window's numbers are out of range");
  ir_shape padded = {0};
  for (size_t i = 0; i < rank; i++) {
    int64_t base = dilated(extents.items[i], w->base_dilations.items[i]);
    int64_t span = dilated(w->sizes.items[i], w->window_dilations.items[i]);
    DEMAND(base >= 0 && span >= 0, "a dilation is too large");
    int64_t whole = w->low.items[i] + base + w->high.items[i];
    shape_add(&padded, GPXI_MAX(whole, base));
    shape_add(places, span > whole ? 0 : (whole - span) / w->strides.items[i] + 1);
  }
  return ir_shape_is_valid((ir_list){padded.items, rank}) ? NULL : "the padded array is too large";
}

const char *rule_reduce_window(const ir_op *op) {
  ir_shape shape = {0};
  DEMAND_RULE(slide(&op->as.window, op->operands[0]->type.shape, &shape));
  return check_reduction(op, &shape);
}

const char *rule_select_and_scatter(const ir_op *op) {
  const ir_value *x = op->operands[0], *source = op->operands[1];
  ir_shape shape = {0};
  DEMAND_RULE(slide(&op->as.window, x->type.shape, &shape));
  DEMAND(has_shape(source, &shape), "the source does not have an element for each window");
  DEMAND(same_element(x, source) && is_scalar_of(op->operands[2], x->type.element), WRONG_ELEMENT);
  DEMAND(same_type(x, op->results[0]), WRONG_SHAPE);
  DEMAND(compares(&op->regions[0], op->operands, 1) &&
             rule_combines(&op->regions[1], op->operands, 1),
         WRONG_REGION);
  return NULL;
}

static const char *check_factors(const ir_op *op, ir_precision precision) {
  gpx_type element = op->operands[0]->type.element;
  DEMAND(same_element(op->operands[0], op->operands[1]), WRONG_ELEMENT);
  DEMAND(!gpxi_type_is_complex(element) || gpxi_type_is_complex(op->results[0]->type.element),
         WRONG_ELEMENT);
  DEMAND((!precision.operands || gpxi_type_is_real(precision.operands)) &&
             (!precision.accumulator || gpxi_type_is_real(precision.accumulator)),
         "the algorithm's types are not real");
  return NULL;
}

static bool extents_match(const ir_op *op, ir_list left, ir_list right) {
  for (size_t i = 0; left.count == right.count && i < left.count; i++)
    if (ir_extent(op->operands[0], (size_t)left.items[i]) !=
        ir_extent(op->operands[1], (size_t)right.items[i]))
      return false;
  return left.count == right.count;
}

const char *rule_dot(const ir_op *op) {
  const ir_value *left = op->operands[0], *right = op->operands[1];
  uint64_t left_used = 0, right_used = 0;
  DEMAND_RULE(check_factors(op, op->as.dot.precision));
  DEMAND(claim_axes(&left_used, op->as.dot.left_batch, ir_rank(left)) &&
             claim_axes(&left_used, op->as.dot.left_contracting, ir_rank(left)) &&
             claim_axes(&right_used, op->as.dot.right_batch, ir_rank(right)) &&
             claim_axes(&right_used, op->as.dot.right_contracting, ir_rank(right)),
         WRONG_AXES);
  DEMAND(extents_match(op, op->as.dot.left_batch, op->as.dot.right_batch) &&
             extents_match(op, op->as.dot.left_contracting, op->as.dot.right_contracting),
         "the extents of paired axes differ");
  ir_shape shape = {0};
  for (size_t i = 0; i < op->as.dot.left_batch.count; i++)
    shape_add(&shape, ir_extent(left, (size_t)op->as.dot.left_batch.items[i]));
  add_other_extents(&shape, left, left_used);
  add_other_extents(&shape, right, right_used);
  return has_shape(op->results[0], &shape) ? NULL : WRONG_SHAPE;
}

/* The extents of a convolution's operand, by their roles. */
typedef struct roles {
  int64_t batch, feature;
  ir_shape spatial;
} roles;

static bool find_roles(const ir_value *x, const ir_layout *layout, roles *found) {
  uint64_t used = 0;
  if (layout->spatial.count + 2 != ir_rank(x) || !claim_axes(&used, layout->spatial, ir_rank(x)) ||
      !claim_axes(&used, IR_LIST(layout->batch, layout->feature), ir_rank(x)))
    return false;
  *found = (roles){.batch = ir_extent(x, (size_t)layout->batch),
                   .feature = ir_extent(x, (size_t)layout->feature)};
  for (size_t i = 0; i < layout->spatial.count; i++)
    shape_add(&found->spatial, ir_extent(x, (size_t)layout->spatial.items[i]));
  return true;
}

static ir_list as_list(const ir_shape *shape) { return (ir_list){shape->items, shape->count}; }

const char *rule_convolution(const ir_op *op) {
  roles input, kernel, output;
  DEMAND_RULE(check_factors(op, op->as.convolution.precision));
  DEMAND(find_roles(op->operands[0], &op->as.convolution.input, &input) &&
             find_roles(op->operands[1], &op->as.convolution.kernel, &kernel) &&
             find_roles(op->results[0], &op->as.convolution.output, &output) &&
             are_bounded(op->as.convolution.reversed, input.spatial.count, 0),
         WRONG_AXES);
  int64_t features = op->as.convolution.feature_groups, batches = op->as.convolution.batch_groups;
  DEMAND(are_bounded(IR_LIST(features, batches), 2, 1) && (features == 1 || batches == 1) &&
             input.batch % batches == 0 && input.feature % features == 0 &&
             kernel.batch % (features * batches) == 0 && kernel.feature == input.feature / features,
         "the groups do not divide the features or the batch");
  DEMAND(ir_lists_equal(op->as.convolution.window.sizes, as_list(&kernel.spatial)),
         "the window is not the kernel's");
  ir_shape places = {0};
  DEMAND_RULE(slide(&op->as.convolution.window, as_list(&input.spatial), &places));
  DEMAND(output.batch == input.batch / batches && output.feature == kernel.batch &&
             ir_lists_equal(as_list(&places), as_list(&output.spatial)),
         WRONG_SHAPE);
  return NULL;
}

const char *rule_sort(const ir_op *op) {
  DEMAND(op->operand_count == op->result_count, "it needs a result for each array");
  DEMAND(is_axis(op->as.axis, ir_rank(op->operands[0])), WRONG_AXES);
  for (size_t i = 0; i < op->operand_count; i++)
    DEMAND(same_shape(op->operands[i], op->operands[0]) &&
               same_type(op->operands[i], op->results[i]),
           "the shapes differ");
  return compares(op->regions, op->operands, op->operand_count) ? NULL : WRONG_REGION;
}

const char *rule_random_bits(const ir_op *op) {
  const ir_value *state = op->operands[0];
  int64_t words = ir_rank(state) == 1 ? ir_extent(state, 0) : 0;
  DEMAND((unsigned)op->as.generator <= IR_PHILOX, "there is no such generator");
  DEMAND(state->type.element == GPX_U64 &&
             (words == 2 || (words == 3 && op->as.generator != IR_THREE_FRY)),
         "the state is not one that this generator takes");
  DEMAND(same_type(state, op->results[0]), WRONG_SHAPE);
  return gpxi_type_is_number(op->results[1]->type.element) ? NULL : WRONG_ELEMENT;
}

const char *rule_fft(const ir_op *op) {
  ir_fft_kind kind = op->as.fft.kind;
  ir_list lengths = op->as.fft.lengths;
  DEMAND((unsigned)kind <= IR_REAL_INVERSE, "there is no such transform");
  const ir_value *signal = op->operands[0], *spectrum = op->results[0];
  if (kind == IR_REAL_INVERSE) signal = op->results[0], spectrum = op->operands[0];
  bool is_real = kind == IR_REAL_FORWARD || kind == IR_REAL_INVERSE;
  gpx_type element = spectrum->type.element;
  DEMAND(gpxi_type_is_complex(element) &&
             signal->type.element == (is_real ? gpxi_type_real_part(element) : element),
         WRONG_ELEMENT);
  size_t rank = ir_rank(signal);
  DEMAND(lengths.count >= 1 && lengths.count <= GPXI_MIN(rank, 3) &&
             ir_lists_equal(lengths, (ir_list){signal->type.shape.items + rank - lengths.count,
                                               lengths.count}),
         "the lengths are not those of the last one to three axes");
  ir_shape shape = {0};
  add_other_extents(&shape, signal, 0);
  if (is_real && shape.items[rank - 1]) shape.items[rank - 1] = shape.items[rank - 1] / 2 + 1;
  return has_shape(spectrum, &shape) ? NULL : WRONG_SHAPE;
}

static bool is_square(const ir_value *x) {
  return ir_rank(x) >= 2 && ir_extent(x, ir_rank(x) - 1) == ir_extent(x, ir_rank(x) - 2);
}

const char *rule_cholesky(const ir_op *op) {
  DEMAND(is_square(op->operands[0]), "the matrices are not square");
  return same_type(op->operands[0], op->results[0]) ? NULL : WRONG_SHAPE;
}

const char *rule_triangular_solve(const ir_op *op) {
  const ir_value *a = op->operands[0], *b = op->operands[1];
  size_t rank = ir_rank(a), free_axis = op->as.triangular.left_side ? rank - 1 : rank - 2;
  DEMAND((unsigned)op->as.triangular.transpose <= IR_ADJOINT, "there is no such transposition");
  DEMAND(is_square(a), "the matrices are not square");
  DEMAND(same_element(a, b), WRONG_ELEMENT);
  DEMAND(ir_rank(b) == rank, "the shapes do not fit");
  for (size_t i = 0; i < rank; i++)
    DEMAND(i == free_axis || ir_extent(a, i) == ir_extent(b, i), "the shapes do not fit");
  return same_type(b, op->results[0]) ? NULL : WRONG_SHAPE;
}

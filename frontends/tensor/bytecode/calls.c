/* Composites and custom calls. */
#include <string.h>

#include "frontends/tensor/bytecode/translate.h"

/* These say where or how an array is kept, and leave its value alone. */
static const char *const annotations[] = {"Sharding",
                                          "SPMDFullToShardShape",
                                          "SPMDShardToFullShape",
                                          "LayoutConstraint",
                                          "annotate_device_placement",
                                          "MoveToDevice",
                                          "MoveToHost",
                                          "xla.sdy.FuncResultSharding",
                                          "xla.sdy.GlobalToLocalShape",
                                          "xla.sdy.LocalToGlobalShape",
                                          "xla.sdy.PropagationBarrier"};

/* The beginnings of the names of other platforms' routines. */
static const struct {
  const char *prefix, *platform;
} foreign[] = {{"lapack_", "cpu"},       {"blas_", "cpu"},           {"cpu_csr_", "cpu"},
               {"cusolver_", "cuda"},    {"cublas_", "cuda"},        {"cusparse_", "cuda"},
               {"cuhybrid_", "cuda"},    {"cu_lu_", "cuda"},         {"cu_threefry", "cuda"},
               {"cu_cholesky", "cuda"},  {"__cudnn", "cuda"},        {"__gpu$", "cuda"},
               {"mosaic_gpu", "cuda"},   {"hipsolver_", "rocm"},     {"hipblas_", "rocm"},
               {"hipsparse_", "rocm"},   {"hiphybrid_", "rocm"},     {"hip_lu_", "rocm"},
               {"hip_threefry", "rocm"}, {"LuDecomposition", "tpu"}, {"tpu_custom_call", "tpu"}};

static bool is_annotation(const char *name) {
  for (size_t i = 0; i < GPXI_COUNT(annotations); i++)
    if (!strcmp(name, annotations[i])) return true;
  return false;
}

static void refuse_foreign(bc_step *s, const char *name) {
  for (size_t i = 0; i < GPXI_COUNT(foreign); i++)
    if (gpxi_starts_with(name, foreign[i].prefix))
      bc_fail(s->f, GPX_ERROR_UNSUPPORTED,
              "the custom call %.200s exists only on JAX's platform \"%s\". Export the function "
              "for gpuplex: jax.export.export(f, platforms=[\"gpuplex\"])",
              name, foreign[i].platform);
}

static bool to_attribute(const bc_attribute *value, gpx_attribute *to) {
  to->integer = value->integer;
  to->real = value->real;
  if (value->kind == BC_INTEGER) to->kind = GPX_ATTRIBUTE_INTEGER;
  if (value->kind == BC_BOOL) to->kind = GPX_ATTRIBUTE_BOOL;
  if (value->kind == BC_REAL) to->kind = GPX_ATTRIBUTE_REAL;
  if (value->kind == BC_TEXT && !memchr(value->bytes.data, 0, value->bytes.size)) {
    to->kind = GPX_ATTRIBUTE_TEXT;
    to->text = (const char *)value->bytes.data;
  }
  return to->kind != 0;
}

/* A composite's decomposition does not depend on the attributes that are left out. A handler
 * might, so for a custom call all are `needed`. */
static void keep_dictionary(bc_step *s, const bc_attribute *dictionary, bool needed,
                            ir_attributes *as) {
  if (dictionary->kind != BC_DICTIONARY) return;
  size_t count = dictionary->items.count / 2;
  bc_spend(s->f, count);
  gpx_attribute *kept = ir_allocate(s->b.module, count, sizeof *kept);
  as->call.attributes = kept;
  for (size_t i = 0; i < count && bc_ok(s->f); i++) {
    gpx_attribute a = {.name = bc_as_text(s->f, bc_item(s->f, dictionary, 2 * i))};
    const bc_attribute *value = bc_item(s->f, dictionary, 2 * i + 1);
    bc_spend(s->f, value->kind == BC_TEXT ? value->bytes.size / 64 : 0);
    if (to_attribute(value, &a)) kept[as->call.attribute_count++] = a;
    else if (needed)
      bc_fail(s->f, GPX_ERROR_UNSUPPORTED,
              "the attribute %.200s of %.200s is not a number, a bool or a text", a.name,
              as->call.name);
  }
}

static void fill_from_function(bc_step *s, ir_region *region, const bc_attribute *name) {
  const bc_function *function = bc_function_named(s->t, bc_as_text(s->f, name));
  if (function) bc_fill_region(s, region, function->op, 0);
}

static int64_t integer_attribute(const ir_attributes *as, const char *name, int64_t otherwise) {
  for (size_t i = 0; i < as->call.attribute_count; i++)
    if (!strcmp(as->call.attributes[i].name, name)) return as->call.attributes[i].integer;
  return otherwise;
}

/* Whether a chlo.scan's body gives the sum of a slice and the carry, as both its results. */
static bool body_adds(bc_step *s) {
  ir_region body = {0};
  bc_fill_region(s, &body, s->op, 0);
  if (!bc_ok(s->f) || body.arg_count != 2 || body.result_count != 2) return false;
  const ir_op *sum = body.results[0]->op;
  return body.results[0] == body.results[1] && sum && sum->opcode == IR_ADD &&
         sum->operand_count == 2 && sum->operands[0] == body.args[0] &&
         sum->operands[1] == body.args[1];
}

/* JAX writes cumsum for cuda as a chlo.scan, whose decomposition is a loop that rounds after each
 * element. A scan of any other form is left to that. */
static bool add_running_sum(bc_step *s, const ir_attributes *as) {
  if (s->operand_count != 2 || s->result_count != 2 || !body_adds(s)) return false;
  ir_value *x = s->operands[0], *initial = s->operands[1];
  if (initial->op && initial->op->opcode == IR_BROADCAST_IN_DIM && initial->op->operand_count)
    initial = initial->op->operands[0];
  int64_t axis = integer_attribute(as, "dimension", -1);
  if (ir_rank(initial) || (size_t)axis >= ir_rank(x) || !integer_attribute(as, "is_associative", 0))
    return false;
  ir_op *scan = ir_add(&s->b, IR_SCAN, (ir_value *[]){x, initial}, 2, &x->type, 1, 1);
  if (!scan) return true;
  scan->as = (ir_attributes){.scan = {axis, integer_attribute(as, "is_reverse", 0) != 0}};
  ir_type scalars[] = {initial->type, initial->type};
  ir_builder body = ir_begin_region(&s->b, scan->regions, scalars, 2);
  if (!bc_ok(s->f)) return true;
  ir_value *sum = ir_binary(&body, IR_ADD, scan->regions->args[0], scan->regions->args[1]);
  ir_end_region(&body, &sum, 1);
  s->results[0] = scan->results[0];
  s->results[1] = ir_reduce(&s->b, IR_ADD, x, initial, IR_LIST(axis));
  return true;
}

/* A composite's decomposition says all that its regions do. */
void bc_composite(bc_step *s) {
  ir_attributes as = {.call = {.name = bc_as_text(s->f, bc_property(s, "name")), .config = ""}};
  if (!strcmp(as.call.name, "chlo.erf")) {
    bc_add(s, IR_ERF, NULL);
    return;
  }
  keep_dictionary(s, bc_property(s, "composite_attributes"), false, &as);
  if (bc_ok(s->f) && !strcmp(as.call.name, "chlo.scan") && add_running_sum(s, &as)) return;
  ir_op *op = bc_add_bare(s, IR_COMPOSITE, &as, 1);
  if (op) fill_from_function(s, op->regions, bc_property(s, "decomposition"));
}

/* A layout lists the axes from the fastest to the slowest. This gives them the other way round,
 * which is how the handler sees them, or nothing for the usual layout. */
static ir_list stored_axes(bc_step *s, const bc_attribute *layout, size_t rank, int64_t *axes) {
  ir_list listed = bc_as_list(s->f, layout);
  uint64_t seen = 0;
  if (!listed.count) return (ir_list){0};
  for (size_t i = 0; listed.count == rank && i < rank; i++) {
    axes[i] = listed.items[rank - 1 - i];
    if ((size_t)axes[i] < rank) seen |= UINT64_C(1) << axes[i];
  }
  bool valid = listed.count == rank && (size_t)__builtin_popcountll(seen) == rank;
  return (ir_list){axes, bc_demand(s, valid, "a layout does not fit its array") ? rank : 0};
}

static void add_with_layouts(bc_step *s, const ir_attributes *as, const bc_attribute *callees) {
  const bc_attribute *given = bc_property(s, "operand_layouts");
  const bc_attribute *taken = bc_property(s, "result_layouts");
  int64_t order[IR_MAX_RANK] = {0}, numbers[IR_MAX_RANK];
  for (size_t i = 0; i < s->operand_count; i++) {
    ir_list axes = stored_axes(s, bc_item(s->f, given, i), ir_rank(s->operands[i]), order);
    s->operands[i] = ir_permute(&s->b, s->operands[i], axes);
  }
  ir_type *types = bc_allocate(s->f, s->result_count, sizeof *types);
  for (size_t i = 0; types && i < s->result_count; i++) {
    types[i] = s->types[i];
    ir_list axes = stored_axes(s, bc_item(s->f, taken, i), types[i].shape.count, order);
    for (size_t k = 0; k < axes.count; k++) numbers[k] = types[i].shape.items[order[k]];
    if (axes.count) types[i].shape = ir_keep_list(s->b.module, (ir_list){numbers, axes.count});
  }
  if (!bc_ok(s->f)) return;
  ir_op *op = ir_add(&s->b, IR_CUSTOM_CALL, s->operands, s->operand_count, types, s->result_count,
                     callees->items.count);
  if (!op) return;
  op->as = *as;
  for (size_t i = 0; i < op->region_count; i++)
    fill_from_function(s, &op->regions[i], bc_item(s->f, callees, i));
  for (size_t i = 0; i < s->result_count; i++) {
    ir_list axes = stored_axes(s, bc_item(s->f, taken, i), s->types[i].shape.count, order);
    for (size_t k = 0; k < axes.count; k++) numbers[order[k]] = (int64_t)k;
    s->results[i] = ir_permute(&s->b, op->results[i], (ir_list){numbers, axes.count});
  }
}

static void add_custom_call(bc_step *s, const char *name) {
  ir_attributes as = {
      .call = {.name = name, .config = "", .has_side_effect = bc_integer(s, "has_side_effect")}};
  const bc_attribute *config = bc_property(s, "backend_config");
  refuse_foreign(s, name);
  if (config->kind == BC_TEXT) {
    as.call.config = bc_as_text(s->f, config);
    bc_spend(s->f, config->bytes.size / 64);
    if (strlen(as.call.config) != config->bytes.size)
      bc_fail(s->f, GPX_ERROR_UNSUPPORTED, "the configuration of %.200s is not text", name);
    config = bc_annotation(s->f, s->op, "mhlo.backend_config");
  }
  keep_dictionary(s, config, true, &as);
  if (bc_property(s, "output_operand_aliases")->items.count)
    bc_fail(s->f, GPX_ERROR_UNSUPPORTED,
            "%.200s has results that alias its operands, which is not supported", name);
  add_with_layouts(s, &as, bc_property(s, "called_computations"));
}

void bc_custom_call(bc_step *s) {
  const char *name = bc_as_text(s->f, bc_property(s, "call_target_name"));
  if (is_annotation(name)) bc_identity(s);
  else if (!strcmp(name, "AllocateBuffer")) bc_zeros(s);
  else if (!strcmp(name, "mhlo.erf")) bc_add(s, IR_ERF, NULL);
  else if (strcmp(name, "xla.sdy.ShardingGroup") != 0) add_custom_call(s, name);
}

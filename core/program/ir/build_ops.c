/* Building operations. */
#include <math.h>
#include <string.h>

#include "core/program/ir/builder.h"

static gpx_status add_pair(gpx_builder *builder, gpxi_op_kind kind, const gpx_node *target,
                           const gpx_node *value) {
  GPXI_TRY(gpxi_builder_ready(builder));
  GPXI_TRY(gpxi_builder_check(builder, target, "an operation's first operand"));
  GPXI_TRY(gpxi_builder_check(builder, value, "an operation's second operand"));
  return gpxi_builder_add_op(builder, (gpxi_ir_op){.kind = kind, .target = target, .value = value});
}

gpx_status gpx_build_map(gpx_builder *builder, const gpx_node *to, const gpx_node *value) {
  return gpxi_builder_remember(builder, add_pair(builder, GPXI_OP_MAP, to, value));
}

gpx_status gpx_build_copy(gpx_builder *builder, const gpx_node *to, const gpx_node *from) {
  return gpxi_builder_remember(builder, add_pair(builder, GPXI_OP_COPY, to, from));
}

gpx_status gpx_build_fill(gpx_builder *builder, const gpx_node *to, const gpx_node *value) {
  return gpxi_builder_remember(builder, add_pair(builder, GPXI_OP_FILL, to, value));
}

gpx_status gpx_build_swap(gpx_builder *builder, const gpx_node *first, const gpx_node *second) {
  return gpxi_builder_remember(builder, add_pair(builder, GPXI_OP_SWAP, first, second));
}

static gpx_status check_optional(const gpx_builder *builder, const gpx_node *node,
                                 const char *what) {
  return node ? gpxi_builder_check(builder, node, what) : GPX_OK;
}

static gpx_status add_gemm(gpx_builder *builder, const gpx_gemm_op *gemm) {
  enum {
    ACTIVATIONS = GPX_GEMM_THUNK_RELU | GPX_GEMM_THUNK_GELU,
    KNOWN = GPX_GEMM_THUNK_TRANSPOSE_A | GPX_GEMM_THUNK_TRANSPOSE_B | ACTIVATIONS
  };
  GPXI_TRY(gpxi_builder_ready(builder));
  GPXI_REQUIRE(gemm);
  gpx_gemm_op ours;
  GPXI_TRY(gpxi_struct_in(&ours, sizeof ours, gemm, GPXI_SIZE_THROUGH(gpx_gemm_op, flags),
                          "gpx_gemm_op"));
  GPXI_TRY(gpxi_builder_check(builder, ours.c, "gpx_gemm_op.c"));
  GPXI_TRY(gpxi_builder_check(builder, ours.a, "gpx_gemm_op.a"));
  GPXI_TRY(gpxi_builder_check(builder, ours.b, "gpx_gemm_op.b"));
  GPXI_TRY(check_optional(builder, ours.alpha, "gpx_gemm_op.alpha"));
  GPXI_TRY(check_optional(builder, ours.beta, "gpx_gemm_op.beta"));
  GPXI_TRY(check_optional(builder, ours.bias, "gpx_gemm_op.bias"));
  if ((ours.flags & ~(uint64_t)KNOWN) || (ours.flags & ACTIVATIONS) == ACTIVATIONS)
    return gpxi_builder_refuse(builder, "gpx_gemm_op.flags has an unknown bit, or two activations");

  gpxi_gemm_operands operands = {ours.a, ours.b, ours.alpha, ours.beta, ours.bias, ours.flags};
  gpxi_ir_op op = {.kind = GPXI_OP_GEMM, .target = ours.c};
  op.gemm = gpxi_pool_copy(&builder->entry->pool, &operands, 1, sizeof operands);
  return op.gemm ? gpxi_builder_add_op(builder, op) : GPX_ERROR_OUT_OF_MEMORY;
}

gpx_status gpx_build_gemm(gpx_builder *builder, const gpx_gemm_op *gemm) {
  return gpxi_builder_remember(builder, add_gemm(builder, gemm));
}

/* Checks the arguments, and keeps them and the name. */
static gpx_status add_invocation(gpx_builder *builder, gpxi_op_kind kind, gpxi_invocation pattern) {
  if (pattern.arg_count > GPX_MAX_OPERANDS)
    return gpxi_builder_limit(builder, "arguments of a launch or call", GPX_MAX_OPERANDS);
  for (size_t i = 0; i < pattern.arg_count; i++) {
    gpx_op_arg arg = pattern.args ? pattern.args[i] : (gpx_op_arg){0};
    GPXI_TRY(gpxi_builder_check(builder, arg.value, "an argument"));
    if (arg.access > GPX_ACCESS_READ_WRITE)
      return gpxi_builder_refuse(builder, "the access of argument %zu is not a gpx_access", i);
  }
  gpxi_pool *pool = &builder->entry->pool;
  pattern.name = gpxi_keep_text(pool, pattern.name, strlen(pattern.name));
  pattern.args = gpxi_pool_copy(pool, pattern.args, pattern.arg_count, sizeof(gpx_op_arg));
  gpxi_ir_op op = {.kind = kind, .invocation = gpxi_pool_copy(pool, &pattern, 1, sizeof pattern)};
  if (!pattern.name || !pattern.args || !op.invocation) return GPX_ERROR_OUT_OF_MEMORY;
  return gpxi_builder_add_op(builder, op);
}

static gpx_status take_axes(const gpx_builder *builder, const gpx_node *const from[3],
                            const gpx_node *to[3], const char *what) {
  for (size_t axis = from[2] ? 3 : from[1] ? 2 : 1; axis-- > 0;) {
    GPXI_TRY(gpxi_builder_check(builder, from[axis], what));
    to[axis] = from[axis];
  }
  return GPX_OK;
}

static gpx_status add_launch(gpx_builder *builder, const gpx_launch_op *launch) {
  GPXI_TRY(gpxi_builder_ready(builder));
  GPXI_REQUIRE(launch);
  gpx_launch_op ours;
  GPXI_TRY(gpxi_struct_in(&ours, sizeof ours, launch, GPXI_SIZE_THROUGH(gpx_launch_op, arg_count),
                          "gpx_launch_op"));
  if (!ours.module || !ours.kernel || !*ours.kernel)
    return gpxi_builder_refuse(builder, "a launch needs the names of a module and of a kernel");
  gpxi_invocation pattern = {
      .name = ours.kernel,
      .args = ours.args,
      .arg_count = ours.arg_count,
      .module = gpxi_map_get(&builder->program->modules_by_name, ours.module, strlen(ours.module)),
      .shared_bytes = ours.shared_bytes};
  if (!pattern.module)
    return gpxi_builder_refuse(builder,
                               "there is no module %s: declare `module %s = \"FILE\"` first",
                               ours.module, ours.module);
  GPXI_TRY(take_axes(builder, ours.grid, pattern.grid, "an axis of the grid"));
  GPXI_TRY(take_axes(builder, ours.block, pattern.block, "an axis of the block"));
  GPXI_TRY(check_optional(builder, ours.shared_bytes, "gpx_launch_op.shared_bytes"));
  return add_invocation(builder, GPXI_OP_LAUNCH, pattern);
}

gpx_status gpx_build_launch(gpx_builder *builder, const gpx_launch_op *launch) {
  return gpxi_builder_remember(builder, add_launch(builder, launch));
}

/* Keeps only the field that the attribute's kind uses, as its text would. */
static gpx_status keep_attribute(gpx_builder *builder, gpx_attribute given, gpx_attribute *kept) {
  if (!given.name || !gpxi_is_identifier(given.name))
    return gpxi_builder_refuse(builder, "an attribute's name is a C identifier");
  gpxi_pool *pool = &builder->entry->pool;
  kept->name = gpxi_keep_text(pool, given.name, strlen(given.name));
  kept->kind = given.kind;
  if (given.kind == GPX_ATTRIBUTE_INTEGER) kept->integer = given.integer;
  else if (given.kind == GPX_ATTRIBUTE_BOOL) kept->integer = given.integer != 0;
  else if (given.kind == GPX_ATTRIBUTE_REAL) kept->real = isnan(given.real) ? NAN : given.real;
  else if (given.kind == GPX_ATTRIBUTE_TEXT && given.text)
    kept->text = gpxi_keep_text(pool, given.text, strlen(given.text));
  else return gpxi_builder_refuse(builder, "attribute %s has no kind, or no text", given.name);
  bool complete = kept->name && (kept->text || given.kind != GPX_ATTRIBUTE_TEXT);
  return complete ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

static gpx_status keep_attributes(gpx_builder *builder, const gpx_attribute *given, size_t count,
                                  const gpx_attribute **attributes) {
  if (count > GPX_MAX_OPERANDS)
    return gpxi_builder_limit(builder, "attributes of a call", GPX_MAX_OPERANDS);
  gpx_attribute *kept = gpxi_pool_array(&builder->entry->pool, count, sizeof *kept);
  if (!kept) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < count; i++) {
    GPXI_TRY(keep_attribute(builder, given ? given[i] : (gpx_attribute){0}, &kept[i]));
    for (size_t earlier = 0; earlier < i; earlier++)
      if (strcmp(kept[earlier].name, kept[i].name) == 0)
        return gpxi_builder_refuse(builder, "attribute %s is given twice", kept[i].name);
  }
  *attributes = kept;
  return GPX_OK;
}

static gpx_status add_call(gpx_builder *builder, const gpx_call_op *call) {
  GPXI_TRY(gpxi_builder_ready(builder));
  GPXI_REQUIRE(call);
  gpx_call_op ours;
  GPXI_TRY(gpxi_struct_in(&ours, sizeof ours, call, GPXI_SIZE_THROUGH(gpx_call_op, attribute_count),
                          "gpx_call_op"));
  if (!ours.handler || !gpxi_is_identifier(ours.handler))
    return gpxi_builder_refuse(builder, "a handler's name is a C identifier");
  gpxi_invocation pattern = {.name = ours.handler,
                             .args = ours.args,
                             .arg_count = ours.arg_count,
                             .attribute_count = ours.attribute_count};
  GPXI_TRY(keep_attributes(builder, ours.attributes, ours.attribute_count, &pattern.attributes));
  return add_invocation(builder, GPXI_OP_CALL, pattern);
}

gpx_status gpx_build_call(gpx_builder *builder, const gpx_call_op *call) {
  return gpxi_builder_remember(builder, add_call(builder, call));
}

/* Building expressions and views. Their types and shapes are the verifier's business. */
#include <math.h>
#include <string.h>

#include "core/program/ir/builder.h"

gpx_status gpxi_builder_add_node(gpx_builder *builder, gpx_node pattern, const gpx_node **node) {
  pattern.place = builder->place;
  GPXI_TRY(gpxi_entry_add_node(builder->entry, pattern, node));
  if ((*node)->depth > GPXI_MAX_NODE_DEPTH)
    return gpxi_builder_limit(builder, "levels in an expression", GPXI_MAX_NODE_DEPTH);
  if ((*node)->weight > GPXI_MAX_NODE_WEIGHT)
    return gpxi_builder_limit(builder, "terms in an expression", GPXI_MAX_NODE_WEIGHT);
  return GPX_OK;
}

static gpx_status check_and_add(gpx_builder *builder, gpx_node pattern, const gpx_node **node) {
  GPXI_TRY(gpxi_builder_ready(builder));
  if (pattern.kind == GPXI_NODE_CAST || pattern.kind == GPXI_NODE_RESHAPE)
    GPXI_TRY(gpxi_builder_check_shape(builder, pattern.type, NULL, 0));
  for (size_t i = 0; i < pattern.count; i++) {
    const gpx_node *operand = pattern.operands ? pattern.operands[i] : NULL;
    if (operand || i == 0 || pattern.kind != GPXI_NODE_SLICE)
      GPXI_TRY(gpxi_builder_check(builder, operand, "an operand"));
  }
  /* The text `-2` is a literal, so this must be one too. */
  if (gpxi_applies(&pattern, GPXI_FN_NEGATE) && pattern.operands[0]->kind == GPXI_NODE_NUMBER)
    pattern = (gpx_node){.number = gpxi_number_negate(pattern.operands[0]->number)};
  return gpxi_builder_add_node(builder, pattern, node);
}

static const gpx_node *build(gpx_builder *builder, gpx_node pattern) {
  const gpx_node *node = NULL;
  gpx_status status = check_and_add(builder, pattern, &node);
  return gpxi_builder_remember(builder, status) == GPX_OK ? node : NULL;
}

const gpx_node *gpxi_build_number(gpx_builder *builder, gpxi_number number) {
  return build(builder, (gpx_node){.kind = GPXI_NODE_NUMBER, .number = number});
}

const gpx_node *gpx_build_integer(gpx_builder *builder, int64_t value) {
  return gpxi_build_number(builder, gpxi_number_of_integer(value));
}

const gpx_node *gpx_build_real(gpx_builder *builder, double value) {
  return gpxi_build_number(builder,
                           (gpxi_number){.type = GPX_F64, .real = isnan(value) ? NAN : value});
}

const gpx_node *gpx_build_cast(gpx_builder *builder, gpx_type type, const gpx_node *value) {
  return build(builder,
               (gpx_node){.kind = GPXI_NODE_CAST, .type = type, .operands = &value, .count = 1});
}

const gpx_node *gpxi_build_function(gpx_builder *builder, const gpxi_operator *function,
                                    const gpx_node *const *operands) {
  return build(builder, (gpx_node){.kind = GPXI_NODE_APPLY,
                                   .function = function,
                                   .operands = operands,
                                   .count = function->arity});
}

const gpx_node *gpx_build_apply(gpx_builder *builder, const char *function,
                                const gpx_node *const *operands, size_t count) {
  if (gpxi_builder_ready(builder) != GPX_OK) return NULL;
  if (!function) function = "";
  const gpxi_operator *found = count ? gpxi_operator_find(function, strlen(function), count) : NULL;
  if (found) return gpxi_build_function(builder, found, operands);
  gpxi_builder_remember(
      builder,
      gpxi_builder_refuse(builder, "there is no operator or function \"%s\" of %zu operands",
                          function, count));
  return NULL;
}

const gpx_node *gpx_build_slice(gpx_builder *builder, const gpx_node *view, const gpx_node *begin,
                                const gpx_node *end) {
  const gpx_node *operands[] = {view, begin, end};
  return build(builder, (gpx_node){.kind = GPXI_NODE_SLICE, .operands = operands, .count = 3});
}

const gpx_node *gpx_build_reshape(gpx_builder *builder, const gpx_node *view, gpx_type type,
                                  const gpx_node *const *shape, size_t rank) {
  if (gpxi_builder_ready(builder) != GPX_OK ||
      gpxi_builder_remember(builder, gpxi_builder_check_shape(builder, type, shape, rank)) !=
          GPX_OK)
    return NULL;
  const gpx_node *operands[1 + GPX_MAX_RANK] = {view};
  for (size_t i = 0; i < rank; i++) operands[1 + i] = shape[i];
  return build(
      builder,
      (gpx_node){.kind = GPXI_NODE_RESHAPE, .type = type, .operands = operands, .count = 1 + rank});
}

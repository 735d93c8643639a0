#include "core/runtime/thunk/launch.h"

#include <inttypes.h>

#include "core/base/element.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

enum { DEFAULT_BLOCK = 256 };

void gpxi_launch_exprs_init(gpxi_launch_exprs *l, const gpx_thunk_info *kernel) {
  const gpx_expr *given = kernel->exprs, *elements = &given[GPXI_ELEMENTS];
  for (size_t i = 0; i < GPXI_COUNT(l->sizes); i++)
    l->sizes[i] = given[i].op ? given[i] : (gpx_expr)GPX_CONSTANT(i != GPXI_SHARED);
  if (!elements->op) return;
  gpx_expr *block = &l->sizes[GPXI_BLOCK];
  if (!given[GPXI_BLOCK].op) block->value = DEFAULT_BLOCK;
  l->one = (gpx_expr)GPX_CONSTANT(1);
  l->unroll = (gpx_expr)GPX_CONSTANT(kernel->unroll);
  l->per_block = (gpx_expr){GPX_EXPR_MULTIPLY, 0, block, &l->unroll};
  l->less_one = (gpx_expr){GPX_EXPR_SUBTRACT, 0, &l->per_block, &l->one};
  l->rounded_up = (gpx_expr){GPX_EXPR_ADD, 0, elements, &l->less_one};
  l->blocks = (gpx_expr){GPX_EXPR_DIVIDE, 0, &l->rounded_up, &l->per_block};
  /* Leaves a negative count as it is, to be refused. */
  l->sizes[GPXI_GRID] = (gpx_expr){GPX_EXPR_MIN, 0, &l->blocks, elements};
}

gpx_status gpxi_dims_from_sizes(const int64_t sizes[GPXI_LAUNCH_SIZES], gpx_dims *dims) {
  static const char *const names[] = {"grid x",  "grid y",  "grid z",       "block x",
                                      "block y", "block z", "shared memory"};
  for (size_t i = 0; i < GPXI_LAUNCH_SIZES; i++)
    if (sizes[i] < 0 || (i >= GPXI_BLOCK && sizes[i] > UINT32_MAX))
      return REFUSE("%s cannot be %" PRId64, names[i], sizes[i]);
  for (size_t axis = 0; axis < 3; axis++) {
    dims->grid[axis] = (uint64_t)sizes[GPXI_GRID + axis];
    dims->block[axis] = (uint32_t)sizes[GPXI_BLOCK + axis];
  }
  dims->shared_bytes = (uint32_t)sizes[GPXI_SHARED];
  return GPX_OK;
}

static gpx_arg form_of(const gpx_operand *operand, const gpx_kernel_info *kernel, size_t index) {
  if (operand->kind == GPX_OPERAND_SLICE) return (gpx_arg){NULL, sizeof(void *), GPX_ARG_POINTER};
  if (operand->type)
    return (gpx_arg){NULL, (uint32_t)gpx_type_size(operand->type),
                     gpxi_type_arg_kind(operand->type)};
  if (operand->kind == GPX_OPERAND_LITERAL)
    return (gpx_arg){NULL, (uint32_t)operand->size, GPX_ARG_ANY};
  return (gpx_arg){NULL, gpxi_integer_width(kernel, index), GPX_ARG_INTEGER};
}

gpx_status gpxi_thunk_check_args(const gpx_thunk_info *launch, const gpxi_symbol *kernel) {
  gpx_kernel_info info = {.params = kernel->params, .param_count = (uint32_t)kernel->param_count};
  gpx_arg forms[GPX_MAX_OPERANDS];
  for (size_t i = 0; i < launch->operand_count; i++)
    forms[i] = form_of(&launch->operands[i], &info, i);
  GPXI_TRY(gpxi_check_args(launch->name, kernel->params, kernel->param_count, forms,
                           launch->operand_count));
  for (size_t i = 0; i < launch->operand_count; i++)
    if (launch->operands[i].kind == GPX_OPERAND_SLICE)
      GPXI_TRY(gpxi_check_pointee(launch->name, kernel, i, launch->operands[i].type));
  return GPX_OK;
}

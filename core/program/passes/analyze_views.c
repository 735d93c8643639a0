/* Nodes as views of buffers, and how two views lie to each other. */
#include <string.h>

#include "core/program/passes/lowering.h"

enum { MAX_CONDITIONS = GPX_MAX_RANK + 2 };

/* A view while its lists are still on the stack. */
typedef struct draft {
  gpxi_view view;
  const gpxi_integer *shape[GPX_MAX_RANK], *conditions[MAX_CONDITIONS];
} draft;

static const gpxi_integer *difference(gpxi_lowering *lowering, const gpxi_integer *a,
                                      const gpxi_integer *b) {
  return gpxi_integer_combine(&lowering->algebra, GPX_EXPR_SUBTRACT, a, b);
}

/* False if `value` is negative on every run; if on some, it becomes a condition. */
static bool require_not_negative(draft *made, const gpxi_integer *value) {
  if (value->low < 0) made->conditions[made->view.condition_count++] = value;
  return value->high >= 0;
}

static gpx_status analyze_shape(gpxi_lowering *lowering, const gpx_node *const *shape, size_t rank,
                                draft *made) {
  for (size_t i = 0; i < rank; i++) {
    GPXI_TRY(gpxi_analyze_integer(lowering, shape[i], &made->shape[i]));
    if (!require_not_negative(made, made->shape[i]))
      return gpxi_refuse(lowering, shape[i]->place, "the dimension %s is negative",
                         gpxi_say_node(lowering, shape[i]));
  }
  made->view.rank = rank;
  made->view.count = gpxi_integer_product(&lowering->algebra, made->shape, rank);
  return GPX_OK;
}

static gpx_status analyze_buffer(gpxi_lowering *lowering, const gpxi_ir_symbol *buffer,
                                 draft *made) {
  for (size_t i = 0; i < buffer->rank; i++)
    if (buffer->shape[i]->uses & ~(1U << GPXI_SYMBOL_DIMENSION))
      return gpxi_refuse(lowering, buffer->shape[i]->place,
                         "the shape of %s may use only numbers and the arguments' named dimensions",
                         buffer->name);
  made->view.buffer = buffer;
  made->view.offset = gpxi_integer_constant(&lowering->algebra, 0);
  made->view.is_whole = true;
  GPXI_TRY(analyze_shape(lowering, buffer->shape, buffer->rank, made));
  made->view.condition_count = 0; /* a run checks its buffers' shapes */
  if (made->view.count->low > INT64_MAX / 16)
    return gpxi_refuse_with(lowering, GPX_ERROR_LIMIT, buffer->place,
                            "%s is past the limit of 2^59 elements", buffer->name);
  return GPX_OK;
}

static gpx_status analyze_slice(gpxi_lowering *lowering, const gpx_node *node, const gpxi_view *of,
                                draft *made) {
  gpxi_algebra *algebra = &lowering->algebra;
  if (!of->rank)
    return gpxi_refuse(lowering, node->place, "%s has no dimension to slice",
                       gpxi_say_node(lowering, node->operands[0]));
  const gpxi_integer *begin = gpxi_integer_constant(algebra, 0), *end = of->shape[0];
  if (node->operands[1]) GPXI_TRY(gpxi_analyze_integer(lowering, node->operands[1], &begin));
  if (node->operands[2]) GPXI_TRY(gpxi_analyze_integer(lowering, node->operands[2], &end));
  memcpy(made->shape, of->shape, of->rank * sizeof(gpxi_integer *));
  made->shape[0] = difference(lowering, end, begin);
  if (!require_not_negative(made, begin) || !require_not_negative(made, made->shape[0]) ||
      !require_not_negative(made, difference(lowering, of->shape[0], end)))
    return gpxi_refuse(lowering, node->place,
                       "%s is out of range: it needs 0 <= begin <= end <= %s",
                       gpxi_say_node(lowering, node), gpxi_say_integer(lowering, of->shape[0]));
  if (of->is_whole) made->view.condition_count = 0; /* that is lying inside the buffer */

  const gpxi_integer *row = gpxi_integer_product(algebra, of->shape + 1, of->rank - 1);
  made->view.offset =
      gpxi_integer_combine(algebra, GPX_EXPR_ADD, of->offset,
                           gpxi_integer_combine(algebra, GPX_EXPR_MULTIPLY, begin, row));
  made->view.rank = of->rank;
  made->view.count = gpxi_integer_product(algebra, made->shape, of->rank);
  made->view.is_whole = of->is_whole && gpxi_integer_is(begin, 0) && end == of->shape[0];
  return GPX_OK;
}

static gpx_status analyze_reshape(gpxi_lowering *lowering, const gpx_node *node,
                                  const gpxi_view *of, draft *made) {
  if (node->type != of->buffer->type)
    return gpxi_refuse(lowering, node->place, "`as` cannot turn %s into %s: convert it in a map",
                       gpx_type_name(of->buffer->type), gpx_type_name(node->type));
  GPXI_TRY(analyze_shape(lowering, node->operands + 1, node->count - 1, made));
  const gpxi_integer *count = made->view.count;
  if (!require_not_negative(made, difference(lowering, count, of->count)) ||
      !require_not_negative(made, difference(lowering, of->count, count)))
    return gpxi_refuse(lowering, node->place, "%s has %s elements, but its new shape has %s",
                       gpxi_say_node(lowering, node->operands[0]),
                       gpxi_say_integer(lowering, of->count), gpxi_say_integer(lowering, count));
  made->view.offset = of->offset;
  made->view.count = of->count;
  made->view.is_whole = of->is_whole;
  return GPX_OK;
}

static gpx_status analyze_view(gpxi_lowering *lowering, const gpx_node *node, draft *made) {
  if (!gpxi_is_view(node))
    return gpxi_refuse(lowering, node->place, "a buffer is needed here, but %s is not one",
                       gpxi_say_node(lowering, node));
  if (node->kind == GPXI_NODE_SYMBOL) return analyze_buffer(lowering, node->symbol, made);
  const gpxi_view *of;
  GPXI_TRY(gpxi_analyze_view(lowering, node->operands[0], &of));
  made->view.buffer = of->buffer;
  return node->kind == GPXI_NODE_SLICE ? analyze_slice(lowering, node, of, made)
                                       : analyze_reshape(lowering, node, of, made);
}

static const gpxi_view *keep_view(gpxi_pool *pool, draft *made) {
  gpxi_view *view = &made->view;
  view->shape = gpxi_pool_copy(pool, made->shape, view->rank, sizeof(gpxi_integer *));
  view->conditions =
      gpxi_pool_copy(pool, made->conditions, view->condition_count, sizeof(gpxi_integer *));
  return view->shape && view->conditions ? gpxi_pool_copy(pool, view, 1, sizeof *view) : NULL;
}

gpx_status gpxi_analyze_view(gpxi_lowering *lowering, const gpx_node *node,
                             const gpxi_view **view) {
  /* Every mention of a buffer shares the view of its declaration. */
  bool is_buffer = node->kind == GPXI_NODE_SYMBOL && gpxi_is_buffer(node->symbol);
  const gpxi_view **known = &lowering->facts[(is_buffer ? node->symbol->node : node)->id].view;
  if (!*known) {
    draft made = {0};
    GPXI_TRY(analyze_view(lowering, node, &made));
    *known = keep_view(&lowering->entry.pool, &made);
  }
  *view = lowering->facts[node->id].view = *known;
  return *view ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

bool gpxi_same_shape(const gpxi_view *a, const gpxi_view *b) {
  return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof(gpxi_integer *)) == 0;
}

bool gpxi_same_memory(const gpxi_view *a, const gpxi_view *b) {
  return a->buffer == b->buffer && a->offset == b->offset && a->count == b->count;
}

static bool ends_before(gpxi_lowering *lowering, const gpxi_view *a, const gpxi_view *b) {
  return difference(lowering, difference(lowering, b->offset, a->offset), a->count)->low >= 0;
}

bool gpxi_disjoint(gpxi_lowering *lowering, const gpxi_view *a, const gpxi_view *b) {
  return a->buffer != b->buffer || ends_before(lowering, a, b) || ends_before(lowering, b, a);
}

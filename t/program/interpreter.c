#include "t/program/interpreter.h"

#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"

enum { MAX_CHAIN = 32, RUBBISH = 0xdead };

/* Memory has a cell for each byte, so that buffers of different types can overwrite each other. */
typedef uint64_t cell;

typedef struct machine {
  const gpxi_lowering *lowering;
  bool is_lowered, backwards;
  int64_t *variables;
  cell **buffers; /* by symbol id */
  uint64_t effects;
  /* What the maps of the present chain have given for the present element. */
  const gpxi_view *chain_views[MAX_CHAIN];
  uint64_t chain_values[MAX_CHAIN];
  size_t chain_length;
} machine;

static uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t state = a * 0x9e3779b97f4a7c15 + b;
  return t_random(&state);
}

static uint64_t number(double value) { return gpxi_store_real(value, GPX_F64); }
static uint64_t sum(uint64_t a, uint64_t b) { return mix(GPXI_FN_ADD, mix(1, a) + mix(1, b)); }
static uint64_t relu(uint64_t a) { return mix(mix(GPXI_FN_MAX, a), number(0)); }

static size_t size_of(const machine *m, const gpxi_integer *integer) {
  int64_t value = 0;
  if (!integer->term_count) return (size_t)integer->constant;
  OK(gpx_expr_evaluate(&integer->expr, m->variables, m->lowering->entry.variable_count, &value));
  return (size_t)value;
}

static cell *cells_of(const machine *m, const gpxi_view *view, size_t index) {
  REQUIRE(m->buffers[view->buffer->id]);
  return m->buffers[view->buffer->id] +
         (size_of(m, view->offset) + index) * gpx_type_size(view->buffer->type);
}

static uint64_t load(const machine *m, const gpxi_view *view, size_t index) {
  const cell *cells = cells_of(m, view, index);
  for (size_t i = 1; i < gpx_type_size(view->buffer->type); i++)
    if (cells[i] != cells[0]) return RUBBISH;
  return cells[0];
}

static void store(const machine *m, const gpxi_view *view, size_t index, uint64_t value) {
  cell *cells = cells_of(m, view, index);
  for (size_t i = 0; i < gpx_type_size(view->buffer->type); i++) cells[i] = value;
}

static const gpxi_view *view_of(const machine *m, const gpx_node *node) {
  return gpxi_view_of(m->lowering, node);
}

/* The element of `from` that is broadcast to element `index` of `to`. */
static uint64_t read_broadcast(const machine *m, const gpxi_view *from, const gpxi_view *to,
                               size_t index) {
  for (size_t i = m->chain_length; i-- > 0;)
    if (gpxi_same_memory(m->chain_views[i], from)) return m->chain_values[i];
  size_t at = 0, stride = 1;
  for (size_t i = 1; i <= GPXI_MIN(from->rank, to->rank); i++) {
    size_t have = size_of(m, from->shape[from->rank - i]),
           want = size_of(m, to->shape[to->rank - i]);
    at += index % want % have * stride;
    stride *= have;
    index /= want;
  }
  return load(m, from, at);
}

static uint64_t evaluate(const machine *m, const gpx_node *node, const gpxi_view *to,
                         size_t index) {
  if (gpxi_is_view(node)) return read_broadcast(m, view_of(m, node), to, index);
  if (node->kind == GPXI_NODE_NUMBER) return number(gpxi_number_to_double(node->number));
  if (node->kind == GPXI_NODE_SYMBOL)
    return mix(node->symbol->id, (uint64_t)m->variables[node->symbol->variable]);
  uint64_t operands[GPXI_MAX_ARITY] = {0};
  for (size_t i = 0; i < node->count; i++) operands[i] = evaluate(m, node->operands[i], to, index);
  if (gpxi_applies(node, GPXI_FN_ADD)) return sum(operands[0], operands[1]);
  if (gpxi_applies(node, GPXI_FN_RELU)) return relu(operands[0]);
  if (gpxi_applies(node, GPXI_FN_MAX) && operands[0] == number(0)) return relu(operands[1]);
  uint64_t hash = node->kind == GPXI_NODE_CAST ? ~(uint64_t)node->type : node->function->id;
  for (size_t i = 0; i < node->count; i++) hash = mix(hash, operands[i]);
  return hash;
}

static uint64_t multiply(const machine *m, const gpxi_ir_op *op, size_t index) {
  const gpxi_gemm_operands *gemm = op->gemm;
  const gpxi_view *a = view_of(m, gemm->a), *b = view_of(m, gemm->b), *c = view_of(m, op->target);
  size_t depth = size_of(m, b->shape[0]), columns = size_of(m, b->shape[1]);
  uint64_t hash = evaluate(m, gemm->alpha, c, index);
  for (size_t k = 0; k < depth; k++)
    hash = mix(mix(hash, load(m, a, index / columns * depth + k)),
               load(m, b, k * columns + index % columns));
  if (gpxi_gemm_reads_target(gemm)) hash = mix(hash, load(m, c, index));
  if (gemm->bias) hash = sum(hash, load(m, view_of(m, gemm->bias), index % columns));
  return gemm->flags & GPX_GEMM_THUNK_RELU ? relu(hash) : hash;
}

static uint64_t compute(const machine *m, const gpxi_ir_op *op, size_t index) {
  return op->kind == GPXI_OP_GEMM ? multiply(m, op, index)
                                  : evaluate(m, op->value, view_of(m, op->target), index);
}

static void assign_at_once(const machine *m, const gpxi_ir_op *op) {
  const gpxi_view *to = view_of(m, op->target);
  size_t count = size_of(m, to->count);
  uint64_t *values = t_malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = compute(m, op, i);
  for (size_t i = 0; i < count; i++) store(m, to, i, values[i]);
}

static void assign_by_element(machine *m, const gpxi_ir_op *first) {
  size_t count = size_of(m, view_of(m, first->target)->count);
  for (size_t i = 0; i < count; i++) {
    size_t index = m->backwards ? count - 1 - i : i;
    for (const gpxi_ir_op *op = first; op; op = gpxi_next_fused(m->lowering, op)) {
      uint64_t value = compute(m, op, index);
      m->chain_views[m->chain_length] = view_of(m, op->target);
      m->chain_values[m->chain_length++] = value;
      if (!op->unstored) store(m, view_of(m, op->target), index, value);
    }
    m->chain_length = 0;
  }
}

/* What it writes depends on what was there, as it may leave any element as it is. */
static void invoke(machine *m, const gpxi_ir_op *op) {
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++)
    for (size_t i = 0, count = size_of(m, use->view->count); i < count; i++) {
      uint64_t value = load(m, use->view, i);
      if (use->access & GPX_ACCESS_READ) m->effects = mix(m->effects, value);
      if (use->access & GPX_ACCESS_WRITE) store(m, use->view, i, mix(m->effects, value));
    }
}

static void zero(const machine *m, const gpxi_ir_symbol *temporary) {
  const gpxi_view *view = view_of(m, temporary->node);
  for (size_t i = 0, count = size_of(m, view->count); i < count; i++) store(m, view, i, number(0));
}

static void run_block(machine *m, const gpxi_ir_op *op, const gpxi_ir_op *end) {
  for (; op < end; op++) {
    for (const gpxi_zeroing *z = op->zeroes; z; z = z->next) zero(m, z->temporary);
    if (op->kind == GPXI_OP_TEMP || op->fused) continue;
    if (op->kind == GPXI_OP_REPEAT) {
      const gpxi_ir_op *last = &m->lowering->entry.ops[op->partner];
      for (size_t round = 0; round < size_of(m, gpxi_integer_of(m->lowering, op->value)); round++) {
        if (op->target) m->variables[op->target->symbol->variable] = (int64_t)round;
        run_block(m, op + 1, last);
      }
      op = last;
    } else if (op->kind == GPXI_OP_SWAP) {
      cell **a = &m->buffers[op->target->symbol->id], **b = &m->buffers[op->value->symbol->id];
      cell *kept = *a;
      *a = *b;
      *b = kept;
    } else if (op->kind == GPXI_OP_LAUNCH || op->kind == GPXI_OP_CALL) invoke(m, op);
    else if (m->is_lowered) assign_by_element(m, op);
    else assign_at_once(m, op);
  }
}

static void allocate(machine *m) {
  const gpxi_ir_entry *entry = &m->lowering->entry;
  for (uint32_t id = 0; id < entry->symbol_count; id++) {
    const gpxi_ir_symbol *buffer = entry->symbols[id];
    bool is_argument = buffer->kind == GPXI_SYMBOL_ARGUMENT;
    if (!gpxi_is_buffer(buffer) || (m->is_lowered && !is_argument)) continue;
    const gpxi_view *view = view_of(m, buffer->node);
    size_t count = size_of(m, view->count);
    m->buffers[id] = t_malloc(count * gpx_type_size(buffer->type) * sizeof(cell));
    for (size_t i = 0; is_argument && i < count; i++) store(m, view, i, mix(id, i));
  }
  cell *arena = t_malloc(m->lowering->arena_bytes * sizeof *arena);
  for (size_t i = 0; i < m->lowering->arena_bytes; i++) arena[i] = RUBBISH;
  for (const gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++)
    if (op->placed) m->buffers[op->target->symbol->id] = arena + op->room.offset;
}

uint64_t t_interpret(const gpxi_lowering *lowering, const int64_t *variables, bool backwards) {
  const gpxi_ir_entry *entry = &lowering->entry;
  size_t bytes = entry->variable_count * sizeof *variables;
  machine m = {.lowering = lowering,
               .is_lowered = lowering->desc.name != NULL,
               .backwards = backwards,
               .variables = memcpy(t_malloc(bytes), variables, bytes),
               .buffers = t_malloc(entry->symbol_count * sizeof *m.buffers)};
  allocate(&m);
  run_block(&m, entry->ops, entry->ops + entry->op_count);
  for (size_t id = 0; id < entry->symbol_count; id++) {
    if (entry->symbols[id]->kind != GPXI_SYMBOL_ARGUMENT) continue;
    const gpxi_view *view = view_of(&m, entry->symbols[id]->node);
    for (size_t i = 0, count = size_of(&m, view->count); i < count; i++)
      m.effects = mix(m.effects, load(&m, view, i));
  }
  return m.effects;
}

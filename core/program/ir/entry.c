/* An entry's lists. */
#include <stdlib.h>
#include <string.h>

#include "core/program/ir/ir.h"

const char *gpxi_op_keyword(gpxi_op_kind kind) {
  static const char *const keywords[] = {
      [GPXI_OP_TEMP] = "temp", [GPXI_OP_MAP] = "map",   [GPXI_OP_COPY] = "copy",
      [GPXI_OP_FILL] = "fill", [GPXI_OP_GEMM] = "gemm", [GPXI_OP_LAUNCH] = "launch",
      [GPXI_OP_CALL] = "call", [GPXI_OP_SWAP] = "swap", [GPXI_OP_REPEAT] = "repeat",
      [GPXI_OP_END] = "}"};
  return keywords[kind];
}

char *gpxi_keep_text(gpxi_pool *pool, const char *text, size_t length) {
  char *copy = gpxi_pool_array(pool, length + 1, 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

bool gpxi_is_identifier(const char *text) {
  size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
  return length > 0 && length <= GPXI_MAX_NAME_LENGTH && !text[length] &&
         (text[0] < '0' || text[0] > '9');
}

gpx_status gpxi_entry_add_node(gpxi_ir_entry *entry, gpx_node pattern, const gpx_node **node) {
  pattern.id = entry->node_count++;
  pattern.owner = entry;
  pattern.depth = pattern.weight = 1;
  bool is_symbol = pattern.kind == GPXI_NODE_SYMBOL;
  pattern.scope = is_symbol ? pattern.symbol->scope : 0;
  pattern.uses = is_symbol ? 1U << pattern.symbol->kind : 0;
  for (size_t i = 0; i < pattern.count; i++) {
    const gpx_node *operand = pattern.operands[i];
    if (!operand) continue;
    pattern.depth = GPXI_MAX(pattern.depth, operand->depth + 1);
    pattern.weight += operand->weight;
    pattern.scope = GPXI_MAX(pattern.scope, operand->scope);
    pattern.uses |= operand->uses;
  }
  if (pattern.count) {
    pattern.operands =
        gpxi_pool_copy(&entry->pool, pattern.operands, pattern.count, sizeof(gpx_node *));
    if (!pattern.operands) return GPX_ERROR_OUT_OF_MEMORY;
  }
  *node = gpxi_pool_copy(&entry->pool, &pattern, 1, sizeof pattern);
  return *node ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

gpx_status gpxi_entry_add_symbol(gpxi_ir_entry *entry, gpxi_ir_symbol pattern,
                                 gpxi_ir_symbol **symbol) {
  GPXI_TRY(gpxi_reserve(&entry->symbols, &entry->symbol_capacity, entry->symbol_count + 1,
                        sizeof(gpxi_ir_symbol *)));
  pattern.id = (uint32_t)entry->symbol_count;
  pattern.variable = entry->variable_count;
  pattern.name = gpxi_keep_text(&entry->pool, pattern.name, strlen(pattern.name));
  pattern.shape = gpxi_pool_copy(&entry->pool, pattern.shape, pattern.rank, sizeof(gpx_node *));
  *symbol = gpxi_pool_copy(&entry->pool, &pattern, 1, sizeof pattern);
  if (!pattern.name || !pattern.shape || !*symbol) return GPX_ERROR_OUT_OF_MEMORY;
  entry->variable_count += !gpxi_is_buffer(*symbol);
  entry->symbols[entry->symbol_count++] = *symbol;
  gpx_node node = {.kind = GPXI_NODE_SYMBOL, .symbol = *symbol, .place = pattern.place};
  return gpxi_entry_add_node(entry, node, &(*symbol)->node);
}

gpx_status gpxi_entry_add_op(gpxi_ir_entry *entry, gpxi_ir_op op) {
  GPXI_TRY(gpxi_reserve(&entry->ops, &entry->op_capacity, entry->op_count + 1, sizeof op));
  entry->ops[entry->op_count++] = op;
  return GPX_OK;
}

void gpxi_entry_sweep(gpxi_ir_entry *entry) {
  uint32_t open[GPXI_MAX_LOOP_DEPTH] = {0}, depth = 0, kept = 0;
  for (size_t i = 0; i < entry->op_count; i++) {
    gpxi_ir_op op = entry->ops[i];
    if (op.dropped) continue;
    if (op.kind == GPXI_OP_REPEAT) open[depth++] = kept;
    if (op.kind == GPXI_OP_END && depth) {
      op.partner = open[--depth];
      entry->ops[op.partner].partner = kept;
    }
    entry->ops[kept++] = op;
  }
  entry->op_count = kept;
}

gpx_status gpxi_entry_copy(const gpxi_ir_entry *entry, gpxi_ir_entry *copy) {
  *copy = *entry;
  copy->pool = (gpxi_pool){0};
  copy->symbol_capacity = entry->symbol_count;
  copy->symbols = gpxi_duplicate(entry->symbols, entry->symbol_count * sizeof(gpxi_ir_symbol *));
  copy->op_capacity = entry->op_count;
  copy->ops = gpxi_duplicate(entry->ops, entry->op_count * sizeof(gpxi_ir_op));
  return copy->symbols && copy->ops ? GPX_OK : gpxi_no_memory();
}

void gpxi_entry_clear(gpxi_ir_entry *entry) {
  gpxi_pool_free(&entry->pool);
  free(entry->symbols);
  free(entry->ops);
  *entry = (gpxi_ir_entry){0};
}

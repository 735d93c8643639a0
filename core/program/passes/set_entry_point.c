/* Describes the entry to the runtime: its variables, its buffers with their sizes, and its thunks.
 */
#include "core/program/passes/lowering.h"

static gpx_status declare_variables(gpxi_lowering *lowering) {
  static const gpx_variable_role roles[] = {[GPXI_SYMBOL_DIMENSION] = GPX_VARIABLE_DIMENSION,
                                            [GPXI_SYMBOL_SCALAR] = GPX_VARIABLE_SCALAR,
                                            [GPXI_SYMBOL_COUNTER] = GPX_VARIABLE_COUNTER};
  gpxi_ir_entry *entry = &lowering->entry;
  gpx_variable_decl *decls = gpxi_pool_array(&entry->pool, entry->variable_count, sizeof *decls);
  if (!decls) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < entry->symbol_count; i++) {
    const gpxi_ir_symbol *symbol = entry->symbols[i];
    if (gpxi_is_buffer(symbol)) continue;
    decls[symbol->variable] = (gpx_variable_decl){
        .name = symbol->name,
        .role = roles[symbol->kind],
        .type = symbol->kind == GPXI_SYMBOL_SCALAR ? symbol->type : GPX_TYPE_NONE,
        .limit = symbol->limit};
  }
  lowering->desc.variables = decls;
  lowering->desc.variable_count = entry->variable_count;
  return GPX_OK;
}

static gpx_status declare_buffer(gpxi_lowering *lowering, const gpxi_ir_symbol *buffer,
                                 gpx_buffer_decl *decls, uint32_t *buffer_index) {
  const gpxi_view *view = gpxi_view_of(lowering, buffer->node);
  gpx_expr *shape = gpxi_pool_array(&lowering->entry.pool, view->rank, sizeof *shape);
  if (!shape) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < view->rank; i++) shape[i] = view->shape[i]->expr;
  buffer_index[buffer->id] = (uint32_t)lowering->desc.buffer_count++;
  decls[buffer_index[buffer->id]] = (gpx_buffer_decl){.name = buffer->name,
                                                      .access = buffer->access,
                                                      .type = buffer->type,
                                                      .shape = shape,
                                                      .rank = view->rank};
  return GPX_OK;
}

static gpx_status declare_buffers(gpxi_lowering *lowering, uint32_t *buffer_index) {
  gpxi_ir_entry *entry = &lowering->entry;
  gpx_buffer_decl *decls = gpxi_pool_array(&entry->pool, entry->symbol_count, sizeof *decls);
  if (!decls) return GPX_ERROR_OUT_OF_MEMORY;
  lowering->desc.buffers = decls;
  for (size_t i = 0; i < entry->symbol_count; i++)
    if (entry->symbols[i]->kind == GPXI_SYMBOL_ARGUMENT)
      GPXI_TRY(declare_buffer(lowering, entry->symbols[i], decls, buffer_index));
  for (const gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    if (!op->placed) continue;
    GPXI_TRY(declare_buffer(lowering, op->target->symbol, decls, buffer_index));
    decls[lowering->desc.buffer_count - 1].arena_offset = op->room.offset;
    decls[lowering->desc.buffer_count - 1].arena_bytes = op->room.bytes;
  }
  return GPX_OK;
}

gpx_status gpxi_pass_set_entry_point(gpxi_lowering *lowering) {
  gpxi_ir_entry *entry = &lowering->entry;
  uint32_t *buffer_index = gpxi_pool_array(&entry->pool, entry->symbol_count, sizeof *buffer_index);
  if (!buffer_index) return GPX_ERROR_OUT_OF_MEMORY;
  GPXI_TRY(declare_variables(lowering));
  GPXI_TRY(declare_buffers(lowering, buffer_index));
  GPXI_TRY(gpxi_make_thunks(lowering, buffer_index));
  lowering->desc.struct_size = sizeof lowering->desc;
  lowering->desc.name = entry->name;
  lowering->desc.thunks = lowering->thunks;
  lowering->desc.thunk_count = lowering->thunk_count;
  return GPX_OK;
}

/* Folds the maps that follow a GEMM into it, where they add a bias or apply an activation and
 * nothing else needs the plain product. */
#include <stdlib.h>

#include "core/program/passes/epilogue.h"

/* Notes for each map whether it is the last to need the result of the operation before it. */
static void note_last_reader(gpxi_lowering *lowering, gpxi_ir_op *op, const bool *live,
                             void *user) {
  bool *is_last_reader = user;
  const gpxi_ir_op *before = op->kind == GPXI_OP_MAP ? gpxi_op_before(lowering, op) : NULL;
  if (!before || (before->kind != GPXI_OP_MAP && before->kind != GPXI_OP_GEMM)) return;
  const gpxi_view *result = gpxi_view_of(lowering, before->target);
  is_last_reader[op - lowering->entry.ops] =
      !live[result->buffer->id] || gpxi_same_memory(result, gpxi_view_of(lowering, op->target));
}

static bool is_clear_of(gpxi_lowering *lowering, const gpx_node *operand, const gpxi_view *view) {
  return !operand || gpxi_disjoint(lowering, gpxi_view_of(lowering, operand), view);
}

static bool inputs_clear_of(gpxi_lowering *lowering, const gpxi_gemm_operands *gemm,
                            const gpx_node *target) {
  const gpxi_view *to = gpxi_view_of(lowering, target);
  return is_clear_of(lowering, gemm->a, to) && is_clear_of(lowering, gemm->b, to) &&
         is_clear_of(lowering, gemm->bias, to);
}

/* A bias in the product's buffer stays in its map, even if it is in another part. Folded, it could
 * be read before the buffer's first write, which the verifier refuses. */
static bool lies_in(gpxi_lowering *lowering, const gpx_node *bias, const gpxi_ir_symbol *buffer) {
  return bias && gpxi_view_of(lowering, bias)->buffer == buffer;
}

static bool is_whole_temp(const gpx_node *node) {
  return node->kind == GPXI_NODE_SYMBOL && node->symbol->kind == GPXI_SYMBOL_TEMP;
}

/* A GEMM and the maps that it has absorbed so far. A GEMM cannot write to one of its inputs, as in
 * `gemm h = x, w` and `map x = relu(h)`. There it keeps h, and a swap gives x the result. */
typedef struct fold {
  gpxi_gemm_operands gemm;
  const gpx_node *first_target, *target;
  bool swaps;
} fold;

static bool absorb(gpxi_lowering *lowering, fold *so_far, const gpxi_ir_op *map) {
  const gpxi_view *product = gpxi_view_of(lowering, so_far->target);
  const gpxi_view *to = gpxi_view_of(lowering, map->target);
  fold next = {so_far->gemm, so_far->first_target, map->target, false};
  gpxi_epilogue epilogue;
  if ((next.gemm.flags & (GPX_GEMM_THUNK_RELU | GPX_GEMM_THUNK_GELU)) ||
      to->buffer->type != product->buffer->type || !gpxi_same_shape(to, product) ||
      (gpxi_gemm_reads_target(&next.gemm) && !gpxi_same_memory(to, product)) ||
      !gpxi_match_epilogue(lowering, map->value, product, &epilogue) ||
      (epilogue.bias && next.gemm.bias) || lies_in(lowering, epilogue.bias, product->buffer) ||
      !is_clear_of(lowering, epilogue.bias, gpxi_view_of(lowering, next.first_target)))
    return false;
  if (epilogue.bias) next.gemm.bias = epilogue.bias;
  next.gemm.flags |= epilogue.activation;
  next.swaps = !inputs_clear_of(lowering, &next.gemm, next.target);
  if (next.swaps && !(is_whole_temp(next.first_target) && is_whole_temp(next.target))) return false;
  *so_far = next;
  return true;
}

static gpx_status fold_into(gpxi_lowering *lowering, gpxi_ir_op *op, bool *is_last_reader) {
  if (!gpxi_type_is_real(gpxi_view_of(lowering, op->gemm->a)->buffer->type)) return GPX_OK;
  fold folded = {*op->gemm, op->target, op->target, false};
  gpxi_ir_op *last = op;
  for (gpxi_ir_op *map; (map = gpxi_op_after(lowering, last)); last = map) {
    bool *is_foldable = &is_last_reader[map - lowering->entry.ops];
    if (!*is_foldable || !absorb(lowering, &folded, map)) break;
    *is_foldable = false; /* An absorbed map is gone, whatever comes to stand in its place. */
    last->dropped = true;
  }
  if (last == op) return GPX_OK;

  gpxi_ir_op gemm = {.kind = GPXI_OP_GEMM, .place = op->place, .target = folded.target};
  gemm.gemm = gpxi_pool_copy(&lowering->entry.pool, &folded.gemm, 1, sizeof folded.gemm);
  if (!gemm.gemm) return GPX_ERROR_OUT_OF_MEMORY;
  /* The last map's place is one where all that the GEMM names has been declared. */
  *last = gemm;
  if (!folded.swaps) return GPX_OK;
  gemm.target = folded.first_target;
  *op = gemm;
  *last = (gpxi_ir_op){
      .kind = GPXI_OP_SWAP, .place = op->place, .target = folded.target, .value = gemm.target};
  return GPX_OK;
}

gpx_status gpxi_pass_fold_epilogues(gpxi_lowering *lowering) {
  gpxi_ir_entry *entry = &lowering->entry;
  bool *is_last_reader = calloc(entry->op_count + 1, sizeof *is_last_reader);
  if (!is_last_reader) return gpxi_no_memory();
  gpx_status status = gpxi_walk_liveness(lowering, note_last_reader, is_last_reader);
  for (size_t i = entry->op_count; status == GPX_OK && i-- > 0;)
    if (entry->ops[i].kind == GPXI_OP_GEMM)
      status = fold_into(lowering, &entry->ops[i], is_last_reader);
  free(is_last_reader);
  return status;
}

#include "core/runtime/op/variants.h"

#include "core/base/settings.h"

/* A program that runs once is not worth a second compilation. */
enum { LAUNCHES_BEFORE_FOLDING = 16, MASK_BITS = 64 };

static char no_variant; /* stands for one in gpxi_ready.variants */

/* So that every run gives the same bits, or so that the first is as fast as the rest. */
static bool must_wait(void) {
  const char *mode = gpxi_setting_text(GPXI_SETTING_TUNE);
  return strcmp(mode, "off") == 0 || strcmp(mode, "wait") == 0;
}

bool gpxi_variant_is_due(gpxi_ready *ready) {
  if (!ready->folds) return false;
  if (atomic_load_explicit(&ready->launches, memory_order_relaxed) >= LAUNCHES_BEFORE_FOLDING)
    return true;
  atomic_fetch_add_explicit(&ready->launches, 1, memory_order_relaxed);
  return must_wait();
}

static uint64_t operands_of_kind(const gpx_thunk_info *info, uint32_t kind) {
  uint64_t mask = 0;
  for (size_t i = 0; i < info->operand_count && i < MASK_BITS; i++)
    mask |= (uint64_t)(info->operands[i].kind == kind) << i;
  return mask;
}

static gpxi_variant *request(const gpxi_frame *frame, gpxi_op op, const gpxi_ready *ready,
                             gpxi_variant_mode mode) {
  const gpx_thunk_info *info = &op.thunk->info;
  /* A variant may need more registers, so only a block that it was made for is sure to fit. */
  for (size_t axis = 0; axis < 3; axis++)
    if (!gpxi_expr_is_constant(&info->exprs[GPXI_BLOCK + axis])) return NULL;
  if (mode == GPXI_MODE_PLAIN && !ready->folds) return NULL;
  if (mode == GPXI_MODE_INDIRECT && info->operand_count > MASK_BITS) return NULL;

  gpxi_folding folding = {
      .block = ready->folds, .bounds = true, .overlap = mode != GPXI_MODE_PLAIN};
  if (ready->folds) folding.args = operands_of_kind(info, GPX_OPERAND_LITERAL);
  if (mode == GPXI_MODE_INDIRECT) folding.indirect = operands_of_kind(info, GPX_OPERAND_SLICE);
  gpx_dims dims = gpxi_op_dims(op);
  gpxi_kernel_args args;
  gpxi_op_kernel_args(frame, op, &args);
  return gpxi_variant_request(ready->function->kernel, frame->device, &folding, &dims, args.values);
}

static gpxi_variant *find(const gpxi_frame *frame, gpxi_op op, gpxi_variant_mode mode) {
  gpxi_ready *ready = gpxi_thunk_ready(op.thunk, frame->device);
  void *variant = ready->variants[mode];
  if (!variant) {
    variant = request(frame, op, ready, mode);
    ready->variants[mode] = variant ? variant : &no_variant;
  }
  return variant == &no_variant ? NULL : variant;
}

void gpxi_op_request_variant(const gpxi_frame *frame, gpxi_op op, gpxi_variant_mode mode) {
  find(frame, op, mode);
}

gpxi_variant_state gpxi_op_variant(const gpxi_frame *frame, gpxi_op op, gpxi_variant_mode mode,
                                   void **function) {
  gpxi_variant *variant = find(frame, op, mode);
  if (!variant) return GPXI_VARIANT_FAILED;
  gpxi_variant_state state = gpxi_variant_poll(variant, false, function);
  return state == GPXI_VARIANT_PENDING && must_wait() ? gpxi_variant_poll(variant, true, function)
                                                      : state;
}

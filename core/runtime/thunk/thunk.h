/* Thunks as the rest of the runtime sees them. */
#ifndef GPX_CORE_RUNTIME_THUNK_THUNK_H
#define GPX_CORE_RUNTIME_THUNK_THUNK_H

#include <stdatomic.h>

#include "core/kernel/kernel.h"
#include "core/runtime/thunk/expr.h"
#include "core/specialize/fold.h"
#include "gpuplex/call.h"
#include "gpuplex/gemm.h"

/* Positions in gpx_thunk_info.exprs of a kernel, and in gpx_thunk_info.operands. */
enum { GPXI_GRID = 0, GPXI_BLOCK = 3, GPXI_SHARED = 6, GPXI_ELEMENTS = 7, GPXI_KERNEL_EXPRS = 8 };
enum { GPXI_A, GPXI_B, GPXI_C, GPXI_BIAS, GPXI_ALPHA, GPXI_BETA, GPXI_GEMM_OPERANDS };
enum { GPXI_TO, GPXI_FROM };

/* A range of bytes in one of a run's allocations; see op/frame.h. It holds no address, so it stays
 * the same when the caller passes other buffers. */
typedef struct gpxi_slice {
  uint64_t allocation, offset, bytes;
} gpxi_slice;

/* An evaluated thunk is a row of 64-bit words; see op/op.h. */
enum { GPXI_SLICE_WORDS = sizeof(gpxi_slice) / 8, GPXI_DIMS_WORDS = sizeof(gpx_dims) / 8 };

/* What initialising a kernel, GEMM or call for one device found. Only its atomics change. */
typedef struct gpxi_ready {
  struct gpxi_ready *next;
  const gpx_device *device;
  bool ordered; /* it keeps its place among the others that are */

  const gpxi_function *function;
  bool barrier; /* it may reach any memory */
  bool folds;   /* its literals are worth variants of their own */
  _Atomic(gpxi_variant *) variants[GPXI_MODE_COUNT]; /* NULL until they are loaded or have failed */

  gpx_gemm_plan *plan; /* where the shapes are constant */
  const gpx_handler_desc *handler;
} gpxi_ready;

struct gpx_thunk {
  gpx_thunk_info info;
  uint64_t id;             /* never reused */
  size_t total;            /* thunks in it, itself included */
  size_t depth;            /* of nesting; 0 without a body */
  size_t steps;            /* operations that it queues; SIZE_MAX if that is not a small constant */
  size_t word_count;       /* of its evaluated form (op.h); with a body, the most of any there */
  const uint32_t *word_at; /* where each operand starts in that */
  bool irregular; /* a repeat: checking its first and last rounds does not vouch for the rest */

  _Atomic uint64_t initialized; /* a bit for each device's index */
  _Atomic(gpxi_ready *) ready;
  atomic_size_t references;
  gpxi_pool pool;
};

/* Checks and copies `info`, which may come from anywhere. */
gpx_status gpxi_thunk_create(const gpx_thunk_info *info, gpx_thunk **thunk);

/* Rebuilds the repeats and sequences of `thunk` around what `replace` makes of the others. */
typedef gpx_status gpxi_replace_fn(gpx_thunk *leaf, void *user, gpx_thunk **replacement);
gpx_status gpxi_thunk_rewrite(gpx_thunk *thunk, gpxi_replace_fn *replace, void *user,
                              gpx_thunk **rewritten);

/* Calls `visit` on each thunk but the repeats and sequences, until one fails. */
typedef gpx_status gpxi_visit_fn(gpx_thunk *leaf, void *user);
gpx_status gpxi_thunk_visit(gpx_thunk *thunk, gpxi_visit_fn *visit, void *user);

/* Puts the thunk's label before this thread's detail, unless `status` is GPX_OK. */
gpx_status gpxi_thunk_blame(const gpx_thunk *thunk, gpx_status status);

/* The rules of each kind. Also fills in the operands' implied access and types. */
gpx_status gpxi_thunk_check(const gpx_thunk_info *info, gpx_operand *operands);
const char *gpxi_thunk_kind_name(uint32_t kind);

/* The `steps` of one round of its body. */
size_t gpxi_body_steps(const gpx_thunk *thunk);

static inline bool gpxi_thunk_has_body(const gpx_thunk *thunk) {
  return thunk->info.kind == GPX_THUNK_REPEAT || thunk->info.kind == GPX_THUNK_SEQUENCE;
}

/* Of a kernel, GEMM or call that has been initialised for `device`; otherwise NULL. */
static inline gpxi_ready *gpxi_thunk_ready(const gpx_thunk *thunk, const gpx_device *device) {
  gpxi_ready *ready = atomic_load_explicit(&thunk->ready, memory_order_acquire);
  while (ready && ready->device != device) ready = ready->next;
  return ready;
}

#endif

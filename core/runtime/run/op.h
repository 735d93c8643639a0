/* Operations: thunks with their expressions evaluated. One is a row of words, which holds no
 * address: a kernel's gpx_dims, then a gpxi_place for each slice and one word for each value. */
#ifndef GPX_CORE_RUNTIME_RUN_OP_H
#define GPX_CORE_RUNTIME_RUN_OP_H

#include <string.h>

#include "core/runtime/run/frame.h"

typedef struct gpxi_place {
  uint64_t home, offset, bytes;
  int64_t shape[];
} gpxi_place;

enum { GPXI_PLACE_WORDS = sizeof(gpxi_place) / 8, GPXI_DIMS_WORDS = sizeof(gpx_dims) / 8 };

typedef struct gpxi_op {
  const gpx_thunk *thunk; /* a kernel, GEMM, copy, fill or call */
  const uint64_t *words;
} gpxi_op;

/* A kernel thunk's grid, block and shared bytes with the defaults filled in. Not to be moved. */
typedef struct gpxi_launch_exprs {
  gpx_expr sizes[GPXI_ELEMENTS];
  gpx_expr unroll, one, per_block, less_one, rounded_up, blocks;
} gpxi_launch_exprs;

void gpxi_launch_exprs_init(gpxi_launch_exprs *launch, const gpx_thunk_info *kernel);

/* Evaluates and checks the thunk into frame->words. `empty` says that it has nothing to do. */
gpx_status gpxi_op_evaluate(gpxi_frame *frame, const gpx_thunk *thunk, bool *empty);

/* Queues it on `stream`, by itself. */
gpx_status gpxi_op_queue(const gpxi_frame *frame, gpxi_op op, gpx_stream *stream);

static inline const gpxi_place *gpxi_op_place(gpxi_op op, size_t operand) {
  return (const gpxi_place *)&op.words[op.thunk->word_at[operand]];
}

static inline void *gpxi_place_address(const gpxi_frame *frame, const gpxi_place *place) {
  return (void *)((uintptr_t)frame->homes[place->home] + place->offset);
}

static inline bool gpxi_places_overlap(const gpxi_place *a, const gpxi_place *b) {
  return a->home == b->home && a->bytes && b->bytes && a->offset < b->offset + b->bytes &&
         b->offset < a->offset + a->bytes;
}

static inline gpx_dims gpxi_op_dims(gpxi_op op) {
  gpx_dims dims;
  memcpy(&dims, op.words, sizeof dims);
  return dims;
}

/* An operand as a handler gets it; all zero if it is absent. */
gpx_call_arg gpxi_op_arg(const gpxi_frame *frame, gpxi_op op, size_t operand);

/* A kernel operation's arguments: `values` has the address of each. */
typedef struct gpxi_kernel_args {
  void *values[GPX_MAX_OPERANDS];
  void *pointers[GPX_MAX_OPERANDS]; /* what a slice's value points to */
} gpxi_kernel_args;

void gpxi_op_kernel_args(const gpxi_frame *frame, gpxi_op op, gpxi_kernel_args *args);

#endif

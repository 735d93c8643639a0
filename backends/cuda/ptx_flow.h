/* The basic blocks and loops of a PTX function. */
#ifndef GPX_BACKENDS_CUDA_PTX_FLOW_H
#define GPX_BACKENDS_CUDA_PTX_FLOW_H

#include "backends/cuda/ptx_syntax.h"

#define PTX_NO_BLOCK SIZE_MAX

/* A call or a piece of inline assembly is nested in braces, with registers and labels of its own.
 * It is never split, so its branches are no block's. */
typedef struct ptx_step {
  ptx_statement statement;
  bool is_nested;
} ptx_step;

/* A loop goes by the number of its header, the one block through which it is entered. */
typedef struct ptx_block {
  size_t first, end;    /* its steps, which leave out its label and its branch */
  ptx_statement branch; /* with an empty opcode if it has none */
  size_t target, next;  /* where the branch goes, and where it goes on without that */
  size_t place;         /* in the order */
  size_t loop;          /* the innermost that it is in */
  size_t outer;         /* of a header: the loop around its own */
} ptx_block;

/* Starts as {0}. */
typedef struct ptx_flow {
  ptx_step *steps;
  size_t step_count, step_capacity;
  ptx_block *blocks; /* the first is the entry, and is in no loop */
  size_t block_count, block_capacity;
  /* The blocks that can be reached. Only a branch to a loop's header goes backwards in it. */
  size_t *order, order_count;
} ptx_flow;

/* GPX_ERROR_UNSUPPORTED for an indirect branch, a loop with two ways in, or very many blocks. */
gpx_status ptx_flow_read(ptx_span body, ptx_flow *flow);
void ptx_flow_free(ptx_flow *flow);

bool ptx_loop_contains(const ptx_flow *flow, size_t loop, size_t block);

#endif

/* The ways to compute a GEMM. A strategy is plain data: it can be compared, shown and stored. */
#ifndef GPX_CORE_GEMM_STRATEGY_H
#define GPX_CORE_GEMM_STRATEGY_H

#include "core/gemm/desc.h"

typedef enum gpxi_strategy_kind {
  GPXI_STRATEGY_VENDOR,    /* the vendor's library, with copies and an epilogue around it or not */
  GPXI_STRATEGY_GENERATED, /* one kernel for the exact shape */
  GPXI_STRATEGY_GENERAL,   /* one kernel for any shape and alignment */
  GPXI_STRATEGY_NO_PRODUCT /* alpha or k is 0, or there is no output */
} gpxi_strategy_kind;

enum { GPXI_M, GPXI_N, GPXI_K };

/* The parameters of a generated kernel: see kernels/product.cu. */
typedef struct gpxi_tiling {
  uint32_t tile[2];     /* a thread's rows of A and columns of B */
  uint32_t lanes[3];    /* a block's threads along m, n and k; its warps, with the matrix unit */
  uint32_t batch_lanes; /* products that share a block */
  uint32_t unroll;
  uint32_t stages; /* in shared memory; 0 loads straight into registers */
  uint32_t split;  /* blocks that share a tile, each with a part of k */
  uint32_t matrix_unit;
  uint32_t cluster;  /* 1: those blocks meet in a cluster rather than in the workspace */
  uint32_t prefetch; /* 1: operands are brought to L2 while the kernel before still runs */
} gpxi_tiling;

/* How the operands are packed for the vendor's call, and what finishes its result. All zero is the
 * call alone. */
typedef struct gpxi_packing {
  uint32_t copy[2];      /* A or B goes to aligned memory first */
  uint32_t operand_type; /* and is converted, unless this is 0 */
  uint32_t product_type; /* unless 0, the vendor writes this type to aligned memory instead of D */
  uint32_t pad[3];       /* 1: the copies get zeros up to an aligned m, n or k */
  uint32_t own_epilogue; /* 1: the bias and activation are not the vendor's job */
  uint32_t panel_kib;    /* the most that the product's memory takes; 0 is the default */
} gpxi_packing;

/* The struct has no padding, and what does not apply is zero. Stored files hold its numbers in this
 * order: see docs/formats/tuning.md. */
typedef struct gpxi_strategy {
  uint32_t kind;
  gpxi_tiling tiling;
  gpxi_packing packing;
  char algorithm[GPX_BLAS_ALGORITHM_SIZE]; /* the vendor's; "" is its default */
} gpxi_strategy;

/* Starts as {0}, and remembers a failure. */
typedef struct gpxi_strategies {
  gpxi_strategy *items;
  size_t count, capacity;
  bool failed;
} gpxi_strategies;

bool gpxi_strategy_equal(const gpxi_strategy *a, const gpxi_strategy *b);
bool gpxi_strategies_contain(const gpxi_strategies *list, const gpxi_strategy *strategy);
void gpxi_strategies_add(gpxi_strategies *list, const gpxi_strategy *strategy); /* unless there */

enum { GPXI_STRATEGY_NAME_SIZE = 224 };
void gpxi_strategy_name(const gpxi_strategy *strategy, char name[GPXI_STRATEGY_NAME_SIZE]);

/* What is read may be anything: making a routine checks that it suits the descriptor. */
void gpxi_strategy_write(gpxi_buffer *out, const gpxi_strategy *strategy);
void gpxi_strategy_read(gpxi_reader *in, gpxi_strategy *strategy);

#endif

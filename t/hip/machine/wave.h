/* The state of a running kernel. A wave is AMD's warp, and LDS is its shared memory. */
#ifndef GPX_T_HIP_MACHINE_WAVE_H
#define GPX_T_HIP_MACHINE_WAVE_H

#include "t/hip/machine/machine.h"
#include "t/hip/machine/numbers.h"

/* Places among the scalar registers. The last two are the interpreter's own. */
enum {
  FLAT_SCRATCH = 102,
  VCC = 106,
  TTMP = 108,
  M0 = 124,
  EXEC = 126,
  SCC = 128,
  DISCARDED = 130,
  SCALAR_REGISTERS = 146,
};

/* Places among the vector registers. PERMUTED holds an operand that came from other lanes. */
enum { FIRST_AGPR = 256, PERMUTED = 512, VECTOR_REGISTERS = 514 };

/* Fields of the MODE register: two bits for f32, and then two for f64 and f16. */
enum { MODE_ROUNDING = 0x0f, MODE_SUBNORMALS = 0xf0 };

typedef struct grid {
  const machine_launch *launch;
  struct code *code;
  u32 size[3]; /* in blocks */
  u64 block_count;
  u32 width, waves_per_block;
  u32 shared_bytes, private_bytes; /* for each block, and for each lane */
  u64 barrier_arrivals;            /* at the barrier of the whole grid */
  bool has_dynamic_stack;          /* the compiler could not bound the depth of calls */
  bool traces;
  machine_region regions[8]; /* those that were used last */
  size_t region_count;
  u64 withdrawals; /* the launch's count when those were found */
} grid;

typedef struct block {
  u32 id[3];
  char *lds;
  u32 live_waves;
  u32 barrier_arrivals;
  u64 barriers_passed;
  struct wave *waves;
} block;

typedef enum wave_state { WAVE_RUNS, WAVE_YIELDS, WAVE_WAITS, WAVE_ENDED } wave_state;

typedef struct wave {
  _Alignas(64) u32 v[VECTOR_REGISTERS][MAX_LANES];
  u32 s[SCALAR_REGISTERS];
  u64 pc; /* of the next instruction, from the start of the code object */
  const struct instruction *current;
  wave_state state;
  u64 enabled; /* the lanes that the wave has, less those that a DPP modifier turns off */
  u32 mode;
  u32 indexed;       /* the operands to which s_set_gpr_idx_on has M0 added */
  u64 barrier;       /* how many barriers the block must have passed for this wave to go on */
  u64 grid_arrivals; /* the same for the grid's barrier, or 0 */
  char *private_memory;
  block *block;
  grid *grid;
} wave;

static inline u64 scalar_pair(const wave *w, unsigned first) {
  return w->s[first] | (u64)w->s[first + 1] << 32;
}

static inline u64 active_lanes(const wave *w) { return scalar_pair(w, EXEC) & w->enabled; }

static inline bool has_lane(u64 mask, unsigned lane) { return mask >> lane & 1; }

/* A loop in which `lane` is the number of each set bit of `mask`. */
#define FOR_LANES(lane, mask)                                                                      \
  for (u64 left_ = (mask), lane; left_ && ((lane) = (u64)__builtin_ctzll(left_), true);            \
       left_ &= left_ - 1)

/* Names the kernel, the thread in `lane` and the current instruction, and aborts. */
_Noreturn void wave_stop(const wave *w, u64 lane, const char *format, ...) GPX_PRINTF(3, 4);

#endif

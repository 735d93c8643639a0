/* The decoded instructions of a code object. Every queue's thread may use them. */
#ifndef GPX_T_HIP_MACHINE_CODE_H
#define GPX_T_HIP_MACHINE_CODE_H

#include <stdatomic.h>

#include "t/hip/machine/instruction.h"

typedef struct code {
  u64 words;
  _Atomic(const instruction *) decoded[]; /* for each word at which one has been run */
} code;

code *code_of(const machine_launch *launch);

/* Decodes the instruction that is `offset` bytes into the launch's code object. */
const instruction *code_decode(code *self, const machine_launch *launch, u64 offset);

/* NULL if `offset` is outside the code object. */
static inline const instruction *code_at(code *self, const machine_launch *launch, u64 offset) {
  if (GPXI_UNLIKELY(offset / 4 >= self->words)) return NULL;
  const instruction *in = atomic_load_explicit(&self->decoded[offset / 4], memory_order_acquire);
  return in ? in : code_decode(self, launch, offset);
}

#endif

/* Reads and writes the operands of decoded instructions. */
#ifndef GPX_T_HIP_MACHINE_OPERAND_H
#define GPX_T_HIP_MACHINE_OPERAND_H

#include "t/hip/machine/wave.h"

typedef enum operand_kind { IS_ABSENT, IS_CONSTANT, IN_SCALARS, IN_VECTORS } operand_kind;

/* Some bits of a register. With no bits it stands for the whole. */
typedef struct register_part {
  u8 first, bits;
} register_part;

#define LOW_HALF ((register_part){0, 16})
#define HIGH_HALF ((register_part){16, 16})

typedef struct operand {
  operand_kind kind;
  value_type type;
  u16 reg;
  u8 count; /* of registers */
  register_part part;
  bool sign_extends;    /* the part */
  bool preserves;       /* a result leaves the rest of its register as it was */
  bool widens;          /* it is an f16 that the instruction takes as an f32 */
  bool is_plain;        /* the vector registers can be read in place */
  u32 cleared, flipped; /* the bits of the top word that abs and neg change */
  u64 value;            /* of a constant */
} operand;

/* A value for each lane: its low word, its high word, and its carry. */
typedef struct lanes {
  _Alignas(64) u32 rows[3][MAX_LANES];
} lanes;

/* Where the sign is in a value's top word. */
static inline u32 sign_bit(value_type type) { return type_bits(type) == 16 ? 0x8000 : 0x80000000; }

/* An absent operand is 0. */
static inline u64 read_scalar(const wave *w, const operand *o) {
  if (o->kind != IN_SCALARS) return o->value;
  return o->count > 1 ? scalar_pair(w, o->reg) : w->s[o->reg];
}

static inline void write_scalar(wave *w, const operand *o, u64 value) {
  w->s[o->reg] = (u32)value;
  if (o->count > 1) w->s[o->reg + 1] = (u32)(value >> 32);
}

/* Sets the bits of the wave's lanes in EXEC. */
static inline void write_exec(wave *w, u64 mask) {
  w->s[EXEC] = (u32)mask;
  if (w->grid->width == 64) w->s[EXEC + 1] = (u32)(mask >> 32);
}

static inline bool flushes_subnormals(const wave *w) {
  return (w->mode & MODE_SUBNORMALS) != MODE_SUBNORMALS;
}

void gather_lanes(const wave *w, const operand *o, lanes *values);

/* The first row of the operand's value in every lane, which is in the registers or in `spare`. */
static inline const u32 *read_lanes(const wave *w, const operand *o, lanes *spare) {
  if (o->is_plain && !flushes_subnormals(w)) return w->v[o->reg];
  gather_lanes(w, o, spare);
  return spare->rows[0];
}

/* Writes the active lanes. */
void write_lanes(wave *w, const operand *o, const lanes *values);

/* The active lanes whose word in `row` has any of `bits`. */
u64 lanes_with(const wave *w, const u32 *row, u32 bits);

/* Makes subnormal numbers zero if the wave's mode asks for that, for a source or for a result. */
void apply_subnormal_mode(const wave *w, value_type type, bool is_result, lanes *values);

#endif

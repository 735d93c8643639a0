/* Rows for the vector instructions that compute each lane from the same lane of their sources.
 *
 *   VECTOR(v_mul_f32, f32, f32, f32, none, a * b);
 *
 * gives the mnemonic, the types of the result and of the sources a, b and c, and the result. */
#ifndef GPX_T_HIP_MACHINE_VECTOR_H
#define GPX_T_HIP_MACHINE_VECTOR_H

#include "t/hip/machine/instruction.h"

/* Also decodes the modifiers that negate, scale and clamp, and that select parts of registers. */
bool decode_vector(syntax *s, instruction *in);
/* Only the sources, which start at operand `first`. */
bool decode_vector_sources(syntax *s, instruction *in, size_t first);

/* Computes at least the lanes in `wanted`, and writes no register. */
void compute_lanes(const wave *w, const instruction *in, u64 wanted, lanes *result);

void run_vector(wave *w, const instruction *in);
void run_with_carry(wave *w, const instruction *in);

/* `statements` also see `lane`, and `at`, where this lane's result goes. */
#define LANEWISE(mnemonic, decoder_, handler_, D, A, B, C, statements)                             \
  static void mnemonic(u32 *restrict result, const u32 *as, const u32 *bs, const u32 *cs,          \
                       u32 first_lane) {                                                           \
    for (u32 l = 0; l < 32; l++) {                                                                 \
      __attribute__((unused)) const A a = get_##A(as + l);                                         \
      __attribute__((unused)) const B b = get_##B(bs + l);                                         \
      __attribute__((unused)) const C c = get_##C(cs + l);                                         \
      __attribute__((unused)) const u32 lane = first_lane + l;                                     \
      u32 *at = result + l;                                                                        \
      statements;                                                                                  \
    }                                                                                              \
  }                                                                                                \
  ROW(.name = #mnemonic, .decode = (decoder_), .run = (handler_), .result = TYPE_##D,              \
      .sources = {TYPE_##A, TYPE_##B, TYPE_##C}, .compute = (mnemonic))

#define VECTOR_WITH(decoder_, mnemonic, D, A, B, C, value)                                         \
  LANEWISE(mnemonic, decoder_, run_vector, D, A, B, C, put_##D(at, (D)(value)))

#define VECTOR(mnemonic, D, A, B, C, value) VECTOR_WITH(decode_vector, mnemonic, D, A, B, C, value)

/* The same where the result and one, two or three sources have the one type. */
#define UNARY(mnemonic, T, value) VECTOR(mnemonic, T, T, none, none, value)
#define BINARY(mnemonic, T, value) VECTOR(mnemonic, T, T, T, none, value)
#define TERNARY(mnemonic, T, value) VECTOR(mnemonic, T, T, T, T, value)

/* With a second result: a mask that has a bit for each lane. */
#define CARRYING(mnemonic, D, A, B, C, value, carry)                                               \
  LANEWISE(mnemonic, decode_vector, run_with_carry, D, A, B, C, put_##D(at, (D)(value));           \
           at[2 * MAX_LANES] = (carry))

#endif

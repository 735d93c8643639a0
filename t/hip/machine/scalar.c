/* The scalar unit's integer instructions. */
#include "t/hip/machine/instruction.h"

/* A row gives the types of the result `d` and of the sources `a` and `b`, the result, and the new
 * value of the condition code `scc`. `old` is what the result's register held. */
#define SCALAR(mnemonic, D, A, B, value, condition)                                                \
  static void mnemonic(wave *w, const instruction *in) {                                           \
    __attribute__((unused)) const A a = (A)read_scalar(w, &in->sources[0]);                        \
    __attribute__((unused)) const B b = (B)read_scalar(w, &in->sources[1]);                        \
    __attribute__((unused)) const D old = (D)read_scalar(w, &in->result);                          \
    __attribute__((unused)) const u32 scc = w->s[SCC];                                             \
    const D d = (D)(value);                                                                        \
    w->s[SCC] = (condition);                                                                       \
    if (TYPE_##D != TYPE_none) write_scalar(w, &in->result, (u64)d);                               \
  }                                                                                                \
  PLAIN(mnemonic, mnemonic, D, A, B, none)

/* A name with "k" has a 16-bit constant. */
SCALAR(s_movk_i32, i32, i16, none, a, scc);
SCALAR(s_cmovk_i32, i32, i16, none, scc ? a : old, scc);
SCALAR(s_addk_i32, i32, i16, none, (i64)old + a, d != (i64)old + a);
SCALAR(s_mulk_i32, i32, i16, none, ((i64)old * a), scc);

SCALAR(s_add_u32, u32, u32, u32, a + b, d < a);
SCALAR(s_sub_u32, u32, u32, u32, a - b, a < b);
SCALAR(s_addc_u32, u32, u32, u32, a + b + scc, (u64)a + b + scc != d);
SCALAR(s_subb_u32, u32, u32, u32, a - b - scc, a < (u64)b + scc);
SCALAR(s_add_i32, i32, i32, i32, (i64)a + b, d != (i64)a + b);
SCALAR(s_sub_i32, i32, i32, i32, (i64)a - b, d != (i64)a - b);
SCALAR(s_add_u64, u64, u64, u64, a + b, scc);
SCALAR(s_sub_u64, u64, u64, u64, a - b, scc);
SCALAR(s_lshl1_add_u32, u32, u32, u32, (a << 1) + b, ((u64)a << 1) + b != d);
SCALAR(s_lshl2_add_u32, u32, u32, u32, (a << 2) + b, ((u64)a << 2) + b != d);
SCALAR(s_lshl3_add_u32, u32, u32, u32, (a << 3) + b, ((u64)a << 3) + b != d);
SCALAR(s_lshl4_add_u32, u32, u32, u32, (a << 4) + b, ((u64)a << 4) + b != d);
SCALAR(s_mul_i32, u32, u32, u32, (a * b), scc);
SCALAR(s_mul_u64, u64, u64, u64, (a * b), scc);
SCALAR(s_mul_hi_u32, u32, u32, u32, ((u64)a * b) >> 32, scc);
SCALAR(s_mul_hi_i32, i32, i32, i32, ((i64)a * b) >> 32, scc);
SCALAR(s_min_u32, u32, u32, u32, GPXI_MIN(a, b), a < b);
SCALAR(s_min_i32, i32, i32, i32, GPXI_MIN(a, b), a < b);
SCALAR(s_max_u32, u32, u32, u32, GPXI_MAX(a, b), a > b);
SCALAR(s_max_i32, i32, i32, i32, GPXI_MAX(a, b), a > b);
SCALAR(s_abs_i32, u32, u32, none, (i32)a < 0 ? -a : a, d != 0);
SCALAR(s_absdiff_i32, u32, u32, u32, (i32)(a - b) < 0 ? b - a : a - b, d != 0);

SCALAR(s_sext_i32_i8, i32, u32, none, signed_field(a, 0, 8), scc);
SCALAR(s_sext_i32_i16, i32, u32, none, signed_field(a, 0, 16), scc);
SCALAR(s_pack_ll_b32_b16, u32, u32, u32, (a & 0xffff) | b << 16, scc);
SCALAR(s_pack_lh_b32_b16, u32, u32, u32, (a & 0xffff) | (b & 0xffff0000), scc);
SCALAR(s_pack_hl_b32_b16, u32, u32, u32, a >> 16 | b << 16, scc);
SCALAR(s_pack_hh_b32_b16, u32, u32, u32, a >> 16 | (b & 0xffff0000), scc);
SCALAR(s_flbit_i32, i32, i32, none, a && ~a ? __builtin_clrsb(a) + 1 : -1, scc);
SCALAR(s_flbit_i32_i64, i32, i64, none, a && ~a ? __builtin_clrsbll(a) + 1 : -1, scc);

/* The instructions that come in both widths. */
#define BITWISE(N)                                                                                 \
  SCALAR(s_mov_b##N, u##N, u##N, none, a, scc);                                                    \
  SCALAR(s_cmov_b##N, u##N, u##N, none, scc ? a : old, scc);                                       \
  SCALAR(s_cselect_b##N, u##N, u##N, u##N, scc ? a : b, scc);                                      \
  SCALAR(s_not_b##N, u##N, u##N, none, ~a, d != 0);                                                \
  SCALAR(s_lshl_b##N, u##N, u##N, u32, a << b % (N), d != 0);                                      \
  SCALAR(s_lshr_b##N, u##N, u##N, u32, a >> b % (N), d != 0);                                      \
  SCALAR(s_ashr_i##N, i##N, i##N, u32, a >> b % (N), d != 0);                                      \
  SCALAR(s_bfe_u##N, u##N, u##N, u32, field(a, b % (N), b >> 16 & 127), d != 0);                   \
  SCALAR(s_bfe_i##N, i##N, i##N, u32, signed_field(a, b % (N), b >> 16 & 127), d != 0);            \
  SCALAR(s_bfm_b##N, u##N, u32, u32, field(UINT64_MAX, 0, a % (N)) << b % (N), scc);               \
  SCALAR(s_brev_b##N, u##N, u##N, none, reversed(a) >> (64 - (N)), scc);                           \
  SCALAR(s_bitset0_b##N, u##N, u32, none, old & ~(UINT64_C(1) << a % (N)), scc);                   \
  SCALAR(s_bitset1_b##N, u##N, u32, none, old | UINT64_C(1) << a % (N), scc);                      \
  SCALAR(s_bitcmp0_b##N, none, u##N, u32, ~a >> b % (N)&1, d);                                     \
  SCALAR(s_bitcmp1_b##N, none, u##N, u32, a >> b % (N)&1, d);                                      \
  SCALAR(s_bcnt0_i32_b##N, i32, u##N, none, __builtin_popcountll(~a), d != 0);                     \
  SCALAR(s_bcnt1_i32_b##N, i32, u##N, none, __builtin_popcountll(a), d != 0);                      \
  SCALAR(s_ff0_i32_b##N, i32, u##N, none, ~a ? __builtin_ctzll(~a) : -1, scc);                     \
  SCALAR(s_ff1_i32_b##N, i32, u##N, none, a ? __builtin_ctzll(a) : -1, scc);                       \
  SCALAR(s_flbit_i32_b##N, i32, u##N, none, a ? __builtin_clzll(a) - (64 - (N)) : -1, scc)
BITWISE(32);
BITWISE(64);

/* These combine `a` with EXEC, which is `b`, and store that in EXEC. */
#define ON_EXEC(mnemonic, N, value, kept)                                                          \
  static void mnemonic(wave *w, const instruction *in) {                                           \
    const operand exec = {.kind = IN_SCALARS, .reg = EXEC, .count = (N) / 32};                     \
    const u##N a = (u##N)read_scalar(w, &in->sources[0]), b = (u##N)read_scalar(w, &exec);         \
    const u##N d = (value);                                                                        \
    write_scalar(w, &in->result, kept);                                                            \
    write_scalar(w, &exec, d);                                                                     \
    w->s[SCC] = d != 0;                                                                            \
  }                                                                                                \
  PLAIN(mnemonic, mnemonic, u##N, u##N, none, none)

#define SAVE_EXEC(name, value)                                                                     \
  ON_EXEC(s_##name##_saveexec_b32, 32, value, b);                                                  \
  ON_EXEC(s_##name##_saveexec_b64, 64, value, b)

#define LOGIC(name, value)                                                                         \
  SCALAR(s_##name##_b32, u32, u32, u32, value, d != 0);                                            \
  SCALAR(s_##name##_b64, u64, u64, u64, value, d != 0);                                            \
  SAVE_EXEC(name, value)

LOGIC(and, (a & b));
LOGIC(or, a | b);
LOGIC(xor, a ^ b);
LOGIC(nand, ~(a &b));
LOGIC(nor, ~(a | b));
LOGIC(xnor, ~(a ^ b));
LOGIC(andn2, (a & ~b));
LOGIC(orn2, a | ~b);
SAVE_EXEC(andn1, (~a & b));
SAVE_EXEC(orn1, ~a | b);
ON_EXEC(s_andn1_wrexec_b32, 32, (~a & b), d);
ON_EXEC(s_andn1_wrexec_b64, 64, (~a & b), d);
ON_EXEC(s_andn2_wrexec_b32, 32, (a & ~b), d);
ON_EXEC(s_andn2_wrexec_b64, 64, (a & ~b), d);

/* Vector instructions whose registers each hold several numbers. */
#include <stdio.h>

#include "t/hip/machine/vector.h"

/* v_pk_NAME does v_NAME twice. For each source, op_sel says which element goes into the lower
 * result, and op_sel_hi which goes into the upper one. */

static void select_element(operand *o, bool is_upper) {
  if (type_bits(o->type) == 16) {
    o->part = is_upper ? HIGH_HALF : LOW_HALF;
    return;
  }
  o->count = 1;
  if (o->kind != IS_CONSTANT) o->reg = (u16)(o->reg + is_upper);
  else if (is_upper) o->value = 0;
}

static bool decode_packed(syntax *s, instruction *in) {
  const u32 upper[] = {take_list(s, "op_sel", 1, 0), take_list(s, "op_sel_hi", 1, 7)};
  const u32 negated[] = {take_list(s, "neg_lo", 1, 0), take_list(s, "neg_hi", 1, 0)};
  respell(s->name, "v_pk_", "v_");
  instruction whole = {.operation = find_operation(s->name)};
  if (!whole.operation || whole.operation->run != run_vector || !decode_vector(s, &whole))
    return false;

  in->halves = machine_allocate(2 * sizeof *in->halves);
  for (size_t h = 0; h < 2; h++) {
    instruction *half = &in->halves[h];
    *half = whole;
    half->result.preserves = true;
    select_element(&half->result, h);
    for (size_t i = 0; i < GPXI_COUNT(half->sources) && half->sources[i].kind; i++) {
      half->sources[i].part = (register_part){0};
      select_element(&half->sources[i], upper[h] >> i & 1);
      if (negated[h] >> i & 1) half->sources[i].flipped = sign_bit(half->sources[i].type);
    }
  }
  return true;
}

/* This one takes the lower result from its first source, and the upper from its second. */
static bool decode_packed_move(syntax *s, instruction *in) {
  u32 upper = take_list(s, "op_sel", 1, 0);
  take_flag(s, "op_sel_hi");
  in->halves = machine_allocate(2 * sizeof *in->halves);
  for (size_t h = 0; h < 2; h++) {
    instruction *half = &in->halves[h];
    half->operation = find_operation("v_mov_b32");
    half->result = syntax_operand(s, 0, TYPE_u32);
    half->sources[0] = syntax_operand(s, 1 + h, TYPE_u32);
    select_element(&half->result, h);
    select_element(&half->sources[0], upper >> h & 1);
  }
  return true;
}

ROW(.name = "v_pk_*", .decode = decode_packed, .run = run_halves);
ROW(.name = "v_pk_mov_b32", .decode = decode_packed_move, .run = run_halves);

/* Mixed precision: op_sel_hi says which sources are f16, and op_sel in which half they are. */

static bool decode_mixed(syntax *s, instruction *in) {
  u32 is_f16 = take_list(s, "op_sel_hi", 1, 0), upper = take_list(s, "op_sel", 1, 0);
  in->clamps = take_flag(s, "clamp");
  in->result = syntax_operand(s, 0, in->operation->result);
  in->result.preserves = true;
  if (in->result.type == TYPE_f16) select_element(&in->result, strstr(s->name, "mixhi"));
  for (size_t i = 0; i < GPXI_COUNT(in->sources); i++) {
    operand *o = &in->sources[i];
    *o = syntax_operand(s, 1 + i, is_f16 >> i & 1 ? TYPE_f16 : TYPE_f32);
    o->widens = o->type == TYPE_f16;
    if (o->widens) select_element(o, upper >> i & 1);
  }
  return true;
}

VECTOR_WITH(decode_mixed, v_fma_mix_f32, f32, f32, f32, f32, fmaf(a, b, c));
VECTOR_WITH(decode_mixed, v_fma_mixlo_f16, f16, f32, f32, f32, fmaf(a, b, c));
VECTOR_WITH(decode_mixed, v_fma_mixhi_f16, f16, f32, f32, f32, fmaf(a, b, c));

/* Dot products of floats */

static inline double dot_f16(u32 a, u32 b) {
  return (double)f16_value(a) * f16_value(b) + (double)f16_value(a >> 16) * f16_value(b >> 16);
}

static inline double dot_bf16(u32 a, u32 b) {
  return (double)bf16_value(a) * bf16_value(b) + (double)bf16_value(a >> 16) * bf16_value(b >> 16);
}

static bool decode_float_dot(syntax *s, instruction *in) {
  u32 low = take_list(s, "neg_lo", 1, 0), high = take_list(s, "neg_hi", 1, 0);
  if (!decode_vector(s, in)) return false;
  for (size_t i = 0; i < 2; i++) {
    operand *o = &in->sources[i];
    if (o->part.bits || o->cleared || o->flipped || s->operands[1 + i].is_real) return false;
    o->flipped = (low >> i & 1) << 15 | (high >> i & 1) << 31;
  }
  if (low & 4) in->sources[2].flipped = sign_bit(in->sources[2].type);
  return true;
}

VECTOR_WITH(decode_float_dot, v_dot2_f32_f16, f32, u32, u32, f32, dot_f16(a, b) + c);
VECTOR_WITH(decode_float_dot, v_dot2_f16_f16, f16, u32, u32, f16, dot_f16(a, b) + c);
VECTOR_WITH(decode_float_dot, v_dot2_f32_bf16, f32, u32, u32, f32, dot_bf16(a, b) + c);
VECTOR_WITH(decode_float_dot, v_dot2_bf16_bf16, u16, u32, u32, u16,
            bf16_bits((f32)(dot_bf16(a, b) + bf16_value(c))));

/* Dot products of integers */

static inline i64 element(u32 word, u32 first, u32 bits, bool is_signed) {
  return is_signed ? signed_field(word, first, bits) : (i64)field(word, first, bits);
}

static inline i64 dot(u32 a, u32 b, u32 bits, bool a_is_signed, bool b_is_signed) {
  i64 sum = 0;
  for (u32 first = 0; first < 32; first += bits)
    sum += element(a, first, bits, a_is_signed) * element(b, first, bits, b_is_signed);
  return sum;
}

#define DOT(mnemonic, T, least, most, ...)                                                         \
  VECTOR(mnemonic, T, u32, u32, T, dot(a, b, __VA_ARGS__) + c);                                    \
  VECTOR(clamped_##mnemonic, T, u32, u32, T, clamped(dot(a, b, __VA_ARGS__) + c, least, most))
#define SIGNED_DOT(mnemonic, ...) DOT(mnemonic, i32, INT32_MIN, INT32_MAX, __VA_ARGS__)

DOT(v_dot2_u32_u16, u32, 0, UINT32_MAX, 16, false, false);
DOT(v_dot4_u32_u8, u32, 0, UINT32_MAX, 8, false, false);
DOT(v_dot8_u32_u4, u32, 0, UINT32_MAX, 4, false, false);
SIGNED_DOT(v_dot2_i32_i16, 16, true, true);
SIGNED_DOT(v_dot4_i32_i8, 8, true, true);
SIGNED_DOT(v_dot8_i32_i4, 4, true, true);

/* In the "iu" forms of gfx11, neg_lo says which sources are signed. Each choice has a row. */
SIGNED_DOT(v_dot4_i32_iu8_0, 8, false, false);
SIGNED_DOT(v_dot4_i32_iu8_1, 8, true, false);
SIGNED_DOT(v_dot4_i32_iu8_2, 8, false, true);
SIGNED_DOT(v_dot4_i32_iu8_3, 8, true, true);
SIGNED_DOT(v_dot8_i32_iu4_0, 4, false, false);
SIGNED_DOT(v_dot8_i32_iu4_1, 4, true, false);
SIGNED_DOT(v_dot8_i32_iu4_2, 4, false, true);
SIGNED_DOT(v_dot8_i32_iu4_3, 4, true, true);

static bool decode_dot_of_either_sign(syntax *s, instruction *in) {
  char name[2 * MAX_NAME];
  snprintf(name, sizeof name, "%s_%u", s->name, take_list(s, "neg_lo", 1, 0));
  in->operation = find_operation(name);
  return in->operation && decode_vector(s, in);
}

ROW(.name = "v_dot*_iu*", .decode = decode_dot_of_either_sign, .run = run_vector);

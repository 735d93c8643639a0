/* What the lanewise vector instructions share: their modifiers, and the wave's float modes. */
#include "t/hip/machine/vector.h"

#include <fenv.h>

static double scale_and_clamp(const instruction *in, double x) {
  if (in->scale) x *= in->scale;
  return !in->clamps ? x : x > 1 ? 1 : x > 0 ? x : 0;
}

static void modify_32_results(const instruction *in, u32 *first) {
  value_type type = in->operation->result;
  for (u32 *at = first; at < first + 32; at++) {
    if (type == TYPE_f16) put_f16(at, scale_and_clamp(in, get_f16(at)));
    if (type == TYPE_f32) put_f32(at, (f32)scale_and_clamp(in, get_f32(at)));
    if (type == TYPE_f64) put_f64(at, scale_and_clamp(in, get_f64(at)));
  }
}

static int rounding_direction(const wave *w, const operation *op) {
  static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  if (!type_is_float(op->result)) return FE_TONEAREST;
  bool is_single = op->result == TYPE_f32 && op->sources[0] != TYPE_f64;
  return directions[field(w->mode, is_single ? 0 : 2, 2)];
}

void compute_lanes(const wave *w, const instruction *in, u64 wanted, lanes *result) {
  lanes spare[3];
  const operation *op = in->operation;
  const u32 *a = read_lanes(w, &in->sources[0], &spare[0]);
  const u32 *b = read_lanes(w, &in->sources[1], &spare[1]);
  const u32 *c = read_lanes(w, &in->sources[2], &spare[2]);
  bool is_directed = w->mode & MODE_ROUNDING;
  if (GPXI_UNLIKELY(is_directed)) fesetround(rounding_direction(w, op));
  if ((u32)wanted) op->compute(result->rows[0], a, b, c, 0);
  if (wanted >> 32) op->compute(result->rows[0] + 32, a + 32, b + 32, c + 32, 32);
  if (GPXI_UNLIKELY(is_directed)) fesetround(FE_TONEAREST);
  if (GPXI_UNLIKELY(in->clamps || in->scale)) {
    if ((u32)wanted) modify_32_results(in, result->rows[0]);
    if (wanted >> 32) modify_32_results(in, result->rows[0] + 32);
  }
  if (GPXI_UNLIKELY(flushes_subnormals(w))) apply_subnormal_mode(w, op->result, true, result);
}

void run_vector(wave *w, const instruction *in) {
  lanes result;
  compute_lanes(w, in, active_lanes(w), &result);
  write_lanes(w, &in->result, &result);
}

void run_with_carry(wave *w, const instruction *in) {
  lanes result;
  compute_lanes(w, in, active_lanes(w), &result);
  write_lanes(w, &in->result, &result);
  write_scalar(w, &in->mask_result, lanes_with(w, result.rows[2], 1));
}

void run_halves(wave *w, const instruction *in) {
  lanes results[2];
  for (size_t i = 0; i < 2; i++) compute_lanes(w, &in->halves[i], active_lanes(w), &results[i]);
  for (size_t i = 0; i < 2; i++) write_lanes(w, &in->halves[i].result, &results[i]);
}

/* The SDWA (sub-dword addressing) forms of gfx9 say BYTE_n, WORD_n or DWORD. */
static void take_part(syntax *s, const char *key, operand *o) {
  const char *text = take_text(s, key);
  if (!text) return;
  u8 bits = *text == 'B' ? 8 : *text == 'W' ? 16 : 0;
  o->part = (register_part){bits ? (u8)((text[5] - '0') * bits) : 0, bits};
}

static size_t count_sources(const operation *op) {
  size_t count = 0;
  while (count < GPXI_COUNT(op->sources) && op->sources[count]) count++;
  return count;
}

bool decode_vector_sources(syntax *s, instruction *in, size_t first) {
  const operation *op = in->operation;
  size_t count = count_sources(op);
  for (size_t i = 0; i < count; i++) in->sources[i] = syntax_operand(s, first + i, op->sources[i]);

  /* A third source that is not written is VCC if it is a mask, and otherwise the result. */
  if (count == 3 && s->operand_count == first + 2) {
    const operand vcc = {.kind = IN_SCALARS, .type = TYPE_bit, .reg = VCC, .count = 2};
    in->sources[2] = op->sources[2] == TYPE_bit ? vcc : syntax_operand(s, 0, op->sources[2]);
  } else if (s->operand_count != first + count) {
    return false;
  }
  take_part(s, "src0_sel", &in->sources[0]);
  take_part(s, "src1_sel", &in->sources[1]);
  return true;
}

/* On gfx9 a 16-bit result clears the upper half, but for the instructions that were new there. */
static bool preserves_upper_half(const syntax *s, const operation *op) {
  if (s->processor >= GFX11) return true;
  if (strstr(s->mnemonic, "legacy")) return false;
  return s->operand_count == 4 || gpxi_starts_with(op->name, "v_add_i16") ||
         gpxi_starts_with(op->name, "v_sub_i16");
}

static void decode_result_part(syntax *s, instruction *in) {
  operand *result = &in->result;
  const char *unused = take_text(s, "dst_unused");
  if (unused) {
    take_part(s, "dst_sel", result);
    result->preserves = strcmp(unused, "UNUSED_PRESERVE") == 0;
    result->sign_extends = strcmp(unused, "UNUSED_SEXT") == 0;
  } else if (type_bits(result->type) == 16 && preserves_upper_half(s, in->operation)) {
    if (!result->part.bits) result->part = LOW_HALF;
    result->preserves = true;
  }

  /* op_sel has a bit for each source and then one for the result, which picks the upper half. */
  size_t count = count_sources(in->operation);
  u32 upper = take_list(s, "op_sel", 1, 0);
  for (size_t i = 0; i < count; i++) {
    if (upper >> i & 1) in->sources[i].part = HIGH_HALF;
  }
  if (upper >> count) result->part = HIGH_HALF, result->preserves = true;
}

/* An integer instruction saturates under `clamp`, and has a row of its own for that. */
static bool decode_clamp(syntax *s, instruction *in) {
  const operation *op = in->operation;
  if (!take_flag(s, "clamp")) return true;
  in->clamps = type_is_float(op->result);
  if (in->clamps || type_is_float(op->sources[0])) return true;
  char name[MAX_NAME] = "clamped_";
  strncat(name, op->name, sizeof name - sizeof "clamped_");
  in->operation = find_operation(name);
  return in->operation != NULL;
}

bool decode_vector(syntax *s, instruction *in) {
  bool carries = in->operation->run == run_with_carry;
  if (!decode_clamp(s, in) || !decode_vector_sources(s, in, carries ? 2 : 1)) return false;
  in->result = syntax_operand(s, 0, in->operation->result);
  if (carries) in->mask_result = syntax_operand(s, 1, TYPE_bit);
  in->scale = take_flag(s, "div") ? 0.5f : (f32)take_number(s, "mul", 0);
  decode_result_part(s, in);
  return true;
}

/* gfx12's scalar unit has float instructions, which compute what the vector ones do. */
static void run_scalar_float(wave *w, const instruction *in) {
  lanes result;
  compute_lanes(w, in, 1, &result);
  write_scalar(w, &in->result, result.rows[0][0]);
}

static bool decode_scalar_float(syntax *s, instruction *in) {
  if (!respell(s->name, "v_s_", "v_")) s->name[0] = 'v';
  bool reads_upper_half = respell(s->name, "cvt_hi_", "cvt_");
  in->operation = find_operation(s->name);
  if (!in->operation || in->operation->run != run_vector || !decode_vector(s, in)) return false;
  if (reads_upper_half) in->sources[0].part = HIGH_HALF;
  return true;
}

ROW(.name = "s_*_f16*", .decode = decode_scalar_float, .run = run_scalar_float);
ROW(.name = "s_*_f32*", .decode = decode_scalar_float, .run = run_scalar_float);
ROW(.name = "v_s_*", .decode = decode_scalar_float, .run = run_scalar_float);

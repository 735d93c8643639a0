/* The matrix instructions, D = A B + C for square C and D: MFMA on gfx9 and WMMA from gfx11 on.
 *
 * Lane l holds a run of elements of row l % size of A, and the same run of that column of B. It
 * also holds some rows of that column of C and D. The sums here are rounded once. */
#include <stdio.h>

#include "t/hip/machine/instruction.h"

enum { MOST_ROWS = 32, MOST_TERMS = 32 };

typedef enum element_type { F16, BF16, F32, F64, I8, U8, I32 } element_type;
static const u32 element_bits[] = {16, 16, 32, 64, 8, 8, 32};

/* Packed into an instruction's `variant`. */
typedef struct shape {
  u32 size : 6, terms : 6;
  u32 a : 3, b : 3, d : 3; /* the types of the elements */
  u32 processor : 2;
  u32 is_upper : 1; /* gfx11 keeps a 16-bit result in one half of each register */
} shape;
REINTERPRET(shape_of, shape, u32)
REINTERPRET(shape_bits, u32, shape)

static double read_element(const wave *w, const operand *o, element_type type, u32 lane,
                           u32 index) {
  u32 first = index * element_bits[type];
  u64 bits = o->value;
  if (o->kind == IN_VECTORS) bits = get_u64(&w->v[o->reg + first / 32][lane]) >> first % 32;
  switch (type) {
  case F16: return f16_value((u32)bits);
  case BF16: return bf16_value((u32)bits);
  case F32: return f32_value((u32)bits);
  case F64: return f64_value(bits);
  case I8: return (i8)bits;
  case U8: return (u8)bits;
  default: return (i32)bits;
  }
}

static void write_element(wave *w, const operand *o, element_type type, u32 lane, u32 index,
                          double value) {
  u32 first = index * element_bits[type], *at = &w->v[o->reg + first / 32][lane];
  if (type == F64) put_f64(at, value);
  else if (type == F32) put_f32(at, (f32)value);
  else if (type == I32) *at = (u32)(i64)value;
  else
    *at = (*at & ~(0xffffu << first % 32)) | (type == F16 ? f16_bits(value) : bf16_bits((f32)value))
                                                 << first % 32;
}

/* The row of D that is element `index` in the lanes of group number `group`. */
static u32 row_of(shape form, u32 group, u32 index) {
  if (form.processor == GFX11) return 2 * index + group;
  if (form.processor == GFX12) return 8 * group + index;
  if (form.d == F64) return 4 * index + group;
  return 8 * (index / 4) + 4 * group + index % 4;
}

static void multiply(wave *w, const instruction *in) {
  const shape form = shape_of(in->variant);
  const u32 size = form.size, groups = w->grid->width / size;
  if (form.processor >= GFX11 && groups != 2) wave_stop(w, 0, "WMMA is implemented for 32 lanes");
  /* On gfx11 every group of lanes has a copy of the whole of A and B. */
  const u32 run = form.processor == GFX11 ? form.terms : form.terms / groups;
  double a[MOST_ROWS][MOST_TERMS], b[MOST_ROWS][MOST_TERMS], d[MAX_LANES][MOST_ROWS];
  for (u32 i = 0; i < size; i++) {
    for (u32 k = 0; k < form.terms; k++) {
      a[i][k] = read_element(w, &in->sources[0], form.a, k / run * size + i, k % run);
      b[i][k] = read_element(w, &in->sources[1], form.b, k / run * size + i, k % run);
    }
  }
  const u32 step = form.processor == GFX11 ? 32 / element_bits[form.d] : 1;
  for (u32 l = 0; l < w->grid->width; l++) {
    for (u32 i = 0; i < size / groups; i++) {
      d[l][i] = read_element(w, &in->sources[2], form.d, l, i * step + form.is_upper);
      for (u32 k = 0; k < form.terms; k++)
        d[l][i] = fma(a[row_of(form, l / size, i)][k], b[l % size][k], d[l][i]);
    }
    for (u32 i = 0; i < size / groups; i++)
      write_element(w, &in->result, form.d, l, i * step + form.is_upper, d[l][i]);
  }
}

static bool find_type(const char *name, element_type *type) {
  static const char *const names[] = {"f16", "bf16", "f32", "f64", "i8", "iu8", "i32"};
  for (*type = F16; *type <= I32; ++*type) {
    if (strcmp(name, names[*type]) == 0) return true;
  }
  return false;
}

/* The name is like v_mfma_f32_16x16x16_f16. The forms that multiply several blocks are refused. */
static bool decode_matrix(syntax *s, instruction *in) {
  char result[8], source[16];
  unsigned size, terms;
  element_type a, d;
  respell(s->name, "_1k", "");
  // NOLINTNEXTLINE(cert-err34-c): the numbers are the disassembler's
  if (sscanf(s->name, "v_%*[a-z]_%7[a-z0-9]_%2ux%*ux%2u%15s", result, &size, &terms, source) != 4 ||
      !find_type(result, &d) || !find_type(source + (*source == '_'), &a) || size < 16)
    return false;
  value_type type = d == F64 ? TYPE_f64 : d == F16 ? TYPE_f16 : TYPE_f32;
  in->result = syntax_operand(s, 0, type);
  for (size_t i = 0; i < 3; i++) in->sources[i] = syntax_operand(s, 1 + i, type);
  if (s->processor < GFX11 && in->result.count * 32 * 64 != size * size * element_bits[d])
    return false;

  u32 is_signed = a == U8 ? take_list(s, "neg_lo", 1, 0) : 0;
  bool is_upper = s->processor == GFX11 && element_bits[d] == 16 && take_list(s, "op_sel", 1, 0);
  in->variant =
      shape_bits((shape){size & 63, terms & 63, (is_signed & 1 ? I8 : a) & 7,
                         (is_signed & 2 ? I8 : a) & 7, d & 7, s->processor & 3, is_upper});
  return true;
}

ROW(.name = "v_mfma_*", .decode = decode_matrix, .run = multiply);
ROW(.name = "v_wmma_*", .decode = decode_matrix, .run = multiply);

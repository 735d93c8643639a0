/* The comparisons of both units. Each finds how its sources are related, and asks whether that is
 * one of the relations that its name stands for. */
#include <stdio.h>

#include "t/hip/machine/vector.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8, ANY = 15 };

static const struct {
  const char *name;
  u32 relations;
} conditions[] = {
    {"f", 0},
    {"lt", LESS},
    {"eq", EQUAL},
    {"le", LESS | EQUAL},
    {"gt", GREATER},
    {"lg", LESS | GREATER},
    {"ne", LESS | GREATER},
    {"ge", GREATER | EQUAL},
    {"o", ANY - UNORDERED},
    {"u", UNORDERED},
    {"nge", LESS | UNORDERED},
    {"nlg", EQUAL | UNORDERED},
    {"ngt", ANY - GREATER},
    {"nle", GREATER | UNORDERED},
    {"neq", ANY - EQUAL},
    {"nlt", ANY - LESS},
    {"t", ANY},
    {"tru", ANY},
    {"class", UINT32_MAX},
};

#define RELATION(a, b) ((a) < (b) ? LESS : (a) == (b) ? EQUAL : (a) > (b) ? GREATER : UNORDERED)
#define RELATE(T) VECTOR(relate_##T, u32, T, T, none, RELATION(a, b))
RELATE(u16);
RELATE(i16);
RELATE(f16);
RELATE(u32);
RELATE(i32);
RELATE(f32);
RELATE(u64);
RELATE(i64);
RELATE(f64);

/* v_cmp_class has a bit for each of: the signalling and the quiet NaNs; the infinite, normal,
 * subnormal and zero negative numbers; and the positive ones in the opposite order. */
static inline u32 class_of(u64 x, u32 exponent_bits, u32 fraction_bits) {
  u64 exponent = field(x, fraction_bits, exponent_bits), fraction = field(x, 0, fraction_bits);
  bool is_special = exponent == (1u << exponent_bits) - 1;
  if (is_special && fraction) return 1u << (fraction >> (fraction_bits - 1));
  u32 size = is_special ? 3 : exponent ? 2 : fraction != 0;
  return 1u << (x >> (exponent_bits + fraction_bits) ? 5 - size : 6 + size);
}

VECTOR(classify_f16, u32, b16, u32, none, class_of(a, 5, 10) & b);
VECTOR(classify_f32, u32, u32, u32, none, class_of(a, 8, 23) & b);
VECTOR(classify_f64, u32, u64, u32, none, class_of(a, 11, 52) & b);

/* Reads the condition and the type from a name such as v_cmpx_lt_f32. */
static bool decode_condition(const syntax *s, instruction *in) {
  char condition[8], type[8], name[MAX_NAME];
  if (sscanf(s->name, "%*c_%*[a-z]_%7[a-z]_%7s", condition, type) != 2) return false;
  snprintf(name, sizeof name, "%s_%s", strcmp(condition, "class") ? "relate" : "classify", type);
  in->operation = find_operation(name);
  for (size_t i = 0; i < GPXI_COUNT(conditions); i++) {
    if (strcmp(condition, conditions[i].name) != 0) continue;
    in->variant = conditions[i].relations;
    return in->operation != NULL;
  }
  return false;
}

static u64 compare_lanes(wave *w, const instruction *in) {
  lanes relations;
  compute_lanes(w, in, active_lanes(w), &relations);
  u64 mask = lanes_with(w, relations.rows[0], in->variant);
  if (in->mask_result.kind) write_scalar(w, &in->mask_result, mask);
  return mask;
}

static void run_compare(wave *w, const instruction *in) { compare_lanes(w, in); }
static void run_compare_to_exec(wave *w, const instruction *in) {
  write_exec(w, compare_lanes(w, in));
}

/* From gfx10 on, v_cmpx writes only EXEC. */
static bool decode_vector_compare(syntax *s, instruction *in) {
  bool has_result = s->operand_count == 3;
  if (has_result) in->mask_result = syntax_operand(s, 0, TYPE_bit);
  take_flag(s, "clamp"); /* It only raises exceptions. */
  return decode_condition(s, in) && decode_vector_sources(s, in, has_result);
}

ROW(.name = "v_cmp_*", .decode = decode_vector_compare, .run = run_compare);
ROW(.name = "v_cmpx_*", .decode = decode_vector_compare, .run = run_compare_to_exec);

static void run_scalar_compare(wave *w, const instruction *in) {
  u64 a = read_scalar(w, &in->sources[0]), b = read_scalar(w, &in->sources[1]);
  lanes relations;
  switch (in->sources[0].type) {
  case TYPE_i32: relations.rows[0][0] = RELATION((i32)a, (i32)b); break;
  case TYPE_u32: relations.rows[0][0] = RELATION((u32)a, (u32)b); break;
  case TYPE_u64: relations.rows[0][0] = RELATION(a, b); break;
  default: compute_lanes(w, in, 1, &relations);
  }
  w->s[SCC] = (relations.rows[0][0] & in->variant) != 0;
}

/* s_cmpk has a 16-bit constant. */
static bool decode_scalar_compare(syntax *s, instruction *in) {
  if (!decode_condition(s, in) || !decode_vector_sources(s, in, 0)) return false;
  operand *b = &in->sources[1];
  if (gpxi_starts_with(s->name, "s_cmpk"))
    b->value = b->type == TYPE_i32 ? (u64)(i16)b->value : (u16)b->value;
  return true;
}

ROW(.name = "s_cmp*", .decode = decode_scalar_compare, .run = run_scalar_compare);

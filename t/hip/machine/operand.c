/* The loops here have fixed lengths and no branches, so that the compiler vectorises them. */
#include "t/hip/machine/operand.h"

#define EVERY_LANE(lane) for (u32 lane = 0; (lane) < MAX_LANES; (lane)++)

void apply_subnormal_mode(const wave *w, value_type type, bool is_result, lanes *values) {
  if (!type_is_float(type) || w->mode >> (type == TYPE_f32 ? 4 : 6) >> is_result & 1) return;
  u32 exponent = type == TYPE_f16 ? 0x7c00 : type == TYPE_f32 ? 0x7f800000 : 0x7ff00000;
  u32 *low = values->rows[0], *top = values->rows[type == TYPE_f64];
  EVERY_LANE(l) {
    if (top[l] & exponent) continue;
    u32 sign = top[l] & sign_bit(type);
    low[l] = 0;
    top[l] = sign;
  }
}

static void spread(u64 value, value_type type, lanes *values) {
  u32 low = (u32)value, high = (u32)(value >> 32);
  if (type == TYPE_bit) {
    for (u32 l = 0; l < 32; l++) values->rows[0][l] = low >> l & 1;
    for (u32 l = 0; l < 32; l++) values->rows[0][32 + l] = high >> l & 1;
    return;
  }
  EVERY_LANE(l) values->rows[0][l] = low;
  if (type_bits(type) == 64) EVERY_LANE(l) values->rows[1][l] = high;
}

static void select_part(const operand *o, u32 *row) {
  u32 above = 32u - o->part.first - o->part.bits, below = 32u - o->part.bits;
  if (o->sign_extends) EVERY_LANE(l) row[l] = (u32)((i32)(row[l] << above) >> below);
  else EVERY_LANE(l) row[l] = row[l] << above >> below;
}

void gather_lanes(const wave *w, const operand *o, lanes *values) {
  bool is_wide = type_bits(o->type) == 64;
  u32 *low = values->rows[0], *top = values->rows[is_wide];
  if (o->kind == IN_VECTORS) {
    memcpy(low, w->v[o->reg], sizeof *w->v);
    if (is_wide) memcpy(top, w->v[o->reg + 1], sizeof *w->v);
  } else {
    spread(read_scalar(w, o), o->type, values);
  }
  if (o->part.bits) select_part(o, low);
  u32 kept = ~o->cleared, flipped = o->flipped;
  if (o->cleared || flipped) EVERY_LANE(l) top[l] = (top[l] & kept) ^ flipped;
  if (flushes_subnormals(w)) apply_subnormal_mode(w, o->type, false, values);
  if (o->widens) EVERY_LANE(l) low[l] = f32_bits(f16_value(low[l]));
}

/* These two write 32 lanes. */
static inline void write_words(u32 *restrict to, const u32 *restrict from, u32 active) {
  if (active == UINT32_MAX) memcpy(to, from, 32 * sizeof *to);
  else if (active)
    for (u32 l = 0; l < 32; l++) to[l] ^= (to[l] ^ from[l]) & -(active >> l & 1);
}

static void write_parts(const operand *o, u32 *restrict to, const u32 *restrict from, u32 active) {
  u32 first = o->part.first, spare = 32u - o->part.bits;
  u32 part = (o->sign_extends ? UINT32_MAX : UINT32_MAX >> spare) << first;
  u32 kept = o->preserves ? ~part : 0;
  for (u32 l = 0; l < 32; l++) {
    u32 word = ((u32)((i32)(from[l] << spare) >> spare) << first & part) | (to[l] & kept);
    to[l] ^= (to[l] ^ word) & -(active >> l & 1);
  }
}

void write_lanes(wave *w, const operand *o, const lanes *values) {
  u64 active = active_lanes(w);
  for (u32 first = 0; active; first += 32, active >>= 32) {
    u32 *to = &w->v[o->reg][first];
    if (o->part.bits) write_parts(o, to, &values->rows[0][first], (u32)active);
    else write_words(to, &values->rows[0][first], (u32)active);
    if (o->count > 1) write_words(&w->v[o->reg + 1][first], &values->rows[1][first], (u32)active);
  }
}

u64 lanes_with(const wave *w, const u32 *row, u32 bits) {
  u64 active = active_lanes(w);
  u32 low = 0, high = 0;
  if ((u32)active)
    for (u32 l = 0; l < 32; l++) low |= (u32)((row[l] & bits) != 0) << l;
  if (active >> 32)
    for (u32 l = 0; l < 32; l++) high |= (u32)((row[32 + l] & bits) != 0) << l;
  return (low | (u64)high << 32) & active;
}

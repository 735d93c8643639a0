/* Instructions that move values between lanes, or between registers that are chosen at run time. */
#include "t/hip/machine/vector.h"

/* Single lanes */

static u32 lane_operand(const wave *w, const instruction *in) {
  return (u32)read_scalar(w, &in->sources[1]) % w->grid->width;
}

static void read_first_lane(wave *w, const instruction *in) {
  u64 active = active_lanes(w);
  write_scalar(w, &in->result, w->v[in->sources[0].reg][active ? __builtin_ctzll(active) : 0]);
}

static void read_lane(wave *w, const instruction *in) {
  write_scalar(w, &in->result, w->v[in->sources[0].reg][lane_operand(w, in)]);
}

static void write_lane(wave *w, const instruction *in) {
  w->v[in->result.reg][lane_operand(w, in)] = (u32)read_scalar(w, &in->sources[0]);
}

PLAIN(v_readfirstlane_b32, read_first_lane, u32, u32, none, none);
PLAIN(v_readlane_b32, read_lane, u32, u32, u32, none);
PLAIN(v_writelane_b32, write_lane, u32, u32, u32, none);

/* Permutations through the LDS unit. An inactive lane gives 0. */

static u32 addressed_lane(const wave *w, const instruction *in, u64 lane) {
  return (w->v[in->sources[0].reg][lane] + in->variant) / 4 % w->grid->width;
}

static void pull(wave *w, const instruction *in) {
  lanes result;
  u64 active = active_lanes(w);
  FOR_LANES(l, active) {
    u32 from = addressed_lane(w, in, l);
    result.rows[0][l] = has_lane(active, from) ? w->v[in->sources[1].reg][from] : 0;
  }
  write_lanes(w, &in->result, &result);
}

static void push(wave *w, const instruction *in) {
  lanes result = {0};
  FOR_LANES(l, active_lanes(w)) {
    result.rows[0][addressed_lane(w, in, l)] = w->v[in->sources[1].reg][l];
  }
  write_lanes(w, &in->result, &result);
}

/* The pattern is a permutation of each four lanes, or masks to and, or and xor a lane's number. */
static void swizzle(wave *w, const instruction *in) {
  lanes result;
  u64 active = active_lanes(w), pattern = in->variant;
  FOR_LANES(l, active) {
    u64 from = pattern & 0x8000
                   ? (l & ~3u) | (pattern >> 2 * (l & 3) & 3)
                   : ((l & (pattern | 32)) | field(pattern, 5, 5)) ^ field(pattern, 10, 5);
    result.rows[0][l] = has_lane(active, (u32)from) ? w->v[in->sources[0].reg][from] : 0;
  }
  write_lanes(w, &in->result, &result);
}

static bool decode_lds_permutation(syntax *s, instruction *in) {
  enum { ROTATIONS = 0xc000 };
  take_flag(s, "offset");
  in->variant = s->encoding & 0xffff;
  return decode_plain(s, in) && (in->run != swizzle || in->variant < ROTATIONS);
}

#define THROUGH_LDS(mnemonic, function, B)                                                         \
  ROW(.name = #mnemonic, .decode = decode_lds_permutation, .run = (function), .result = TYPE_u32,  \
      .sources = {TYPE_u32, TYPE_##B})
THROUGH_LDS(ds_bpermute_b32, pull, u32);
THROUGH_LDS(ds_permute_b32, push, u32);
THROUGH_LDS(ds_swizzle_b32, swizzle, none);

/* Permutations within a row of 16 lanes, or with the neighbouring row */

enum { READS_INACTIVE = 1, ZERO_FILLS = 2, OTHER_ROW = 16 };

static void permute_rows(wave *w, const instruction *in) {
  const operand *selector = &in->sources[1];
  u64 selectors = (u32)read_scalar(w, selector) | read_scalar(w, &in->sources[2]) << 32;
  u64 active = active_lanes(w), readable = in->variant & READS_INACTIVE ? UINT64_MAX : active;
  lanes result;
  FOR_LANES(l, active) {
    u64 within = selector->kind == IN_VECTORS ? w->v[selector->reg][l] : selectors >> 4 * (l & 15);
    u32 from = (u32)((l & ~15u) | (within & 15)) ^ (in->variant & OTHER_ROW);
    result.rows[0][l] = has_lane(readable, from)   ? w->v[in->sources[0].reg][from]
                        : in->variant & ZERO_FILLS ? 0
                                                   : w->v[in->result.reg][l];
  }
  write_lanes(w, &in->result, &result);
}

static bool decode_row_permutation(syntax *s, instruction *in) {
  in->variant = take_list(s, "op_sel", 1, 0) | (strstr(s->name, "x16") ? OTHER_ROW : 0);
  decode_plain(s, in);
  return true;
}

static void swap_halves_of_wave(wave *w, const instruction *in) {
  lanes result;
  if (w->grid->width == 32) return;
  for (u32 l = 0; l < MAX_LANES; l++) result.rows[0][l] = w->v[in->sources[0].reg][l ^ 32];
  write_lanes(w, &in->result, &result);
}

ROW(.name = "v_permlane*16_*b32", .decode = decode_row_permutation, .run = permute_rows,
    .result = TYPE_u32, .sources = {TYPE_u32, TYPE_u32, TYPE_u32});
PLAIN(v_permlane64_b32, swap_halves_of_wave, u32, u32, none, none);

/* DPP modifiers. Each control gives the lane that lane `l` reads, or -1. */

#define CONTROL(name, source)                                                                      \
  static int name(int l, int n) {                                                                  \
    __attribute__((unused)) const int row = l & ~15, column = l & 15, amount = n;                  \
    return source;                                                                                 \
  }
CONTROL(quad_perm, (l & ~3) | (amount >> 2 * (l & 3) & 3))
CONTROL(dpp8, (l & ~7) | (amount >> 3 * (l & 7) & 7))
CONTROL(row_shl, column + amount < 16 ? l + amount : -1)
CONTROL(row_shr, column >= amount ? l - amount : -1)
CONTROL(row_ror, row | ((column - amount) & 15))
CONTROL(row_mirror, l ^ 15)
CONTROL(row_half_mirror, l ^ 7)
CONTROL(row_xmask, l ^ amount)
CONTROL(row_share, row | amount)
CONTROL(row_bcast, amount == 15 ? row - 1 : l > 31 ? 31 : -1)
CONTROL(wave_shl, l < 63 ? l + 1 : -1)
CONTROL(wave_shr, l - 1)
CONTROL(wave_rol, (l + 1) & 63)
CONTROL(wave_ror, (l - 1) & 63)

static const struct control {
  const char *name;
  int (*source)(int lane, int amount);
  unsigned list_bits; /* if the amount is a list */
} controls[] = {
    {"quad_perm", quad_perm, 2},
    {"dpp8", dpp8, 3},
    {"row_shl", row_shl, 0},
    {"row_shr", row_shr, 0},
    {"row_ror", row_ror, 0},
    {"row_mirror", row_mirror, 0},
    {"row_half_mirror", row_half_mirror, 0},
    {"row_xmask", row_xmask, 0},
    {"row_share", row_share, 0},
    {"row_newbcast", row_share, 0},
    {"row_bcast", row_bcast, 0},
    {"wave_shl", wave_shl, 0},
    {"wave_shr", wave_shr, 0},
    {"wave_rol", wave_rol, 0},
    {"wave_ror", wave_ror, 0},
};

/* A lane with nothing to read gets 0 under bound_ctrl, and otherwise does not take part. */
static void run_permuted(wave *w, const instruction *in) {
  const permutation *p = in->permutation;
  u64 all = w->enabled, readable = p->reads_inactive ? all : active_lanes(w), written = p->written;
  for (u32 l = 0; l < w->grid->width; l++) {
    bool is_read = p->source[l] >= 0 && has_lane(readable, (u32)p->source[l]);
    for (u32 i = 0; i < in->sources[0].count; i++)
      w->v[PERMUTED + i][l] = is_read ? w->v[p->reg + i][p->source[l]] : 0;
    if (!is_read && !p->zero_fills) written &= ~(UINT64_C(1) << l);
  }
  w->enabled &= written;
  p->run(w, in);
  w->enabled = all;
}

void decode_permutation(syntax *s, instruction *in) {
  if (!in->operation->compute || in->sources[0].kind != IN_VECTORS) return;
  const struct control *control = controls;
  while (!take_flag(s, control->name)) {
    if (++control == controls + GPXI_COUNT(controls)) return;
  }
  int amount = control->list_bits ? (int)take_list(s, control->name, control->list_bits, 0)
                                  : (int)take_number(s, control->name, 0);
  i64 rows = take_number(s, "row_mask", 15), banks = take_number(s, "bank_mask", 15);
  permutation *p = in->permutation = machine_allocate(sizeof *p);
  for (int l = 0; l < MAX_LANES; l++) {
    p->source[l] = (i8)control->source(l, amount);
    p->written |= (u64)(rows >> l / 16 & banks >> l / 4 % 4 & 1) << l;
  }
  p->reads_inactive = take_flag(s, "fi");
  p->zero_fills = take_flag(s, "bound_ctrl") || control->source == dpp8;
  p->reg = in->sources[0].reg;
  p->run = in->run;
  in->sources[0].reg = PERMUTED;
  in->run = run_permuted;
}

/* Registers that are chosen at run time, by adding M0 to an operand's number */

enum { INDEXES_SOURCE = 1, INDEXES_RESULT = 8 };

static void add_index(const wave *w, operand *o, operand_kind kind, u32 index) {
  if (o->kind != kind) return;
  if ((u64)o->reg + o->count + index > (kind == IN_VECTORS ? PERMUTED : VCC))
    wave_stop(w, 0, "the index %u is outside the registers", index);
  o->reg = (u16)(o->reg + index);
}

/* `which` has a bit for each source and then one for the result. */
static instruction with_index(const wave *w, const instruction *in, operand_kind kind, u32 which,
                              u32 index) {
  instruction moved = *in;
  for (size_t i = 0; i < GPXI_COUNT(moved.sources); i++) {
    if (which >> i & 1) add_index(w, &moved.sources[i], kind, index);
  }
  if (which & INDEXES_RESULT) add_index(w, &moved.result, kind, index);
  return moved;
}

void run_indexed(wave *w, const instruction *in) {
  instruction moved =
      with_index(w, in, IN_VECTORS, in->run == run_vector ? w->indexed : 0, w->s[M0] & 0xff);
  moved.run(w, &moved);
}

static void move_relative(wave *w, const instruction *in) {
  instruction moved = with_index(w, in, in->result.kind, in->variant, w->s[M0]);
  in->operation->run(w, &moved);
}

/* The letters after "movrel" say whether the source, the destination or both are indexed. */
static bool decode_relative_move(syntax *s, instruction *in) {
  in->variant = respell(s->name, "movrels_", "mov_")    ? INDEXES_SOURCE
                : respell(s->name, "movreld_", "mov_")  ? INDEXES_RESULT
                : respell(s->name, "movrelsd_", "mov_") ? INDEXES_SOURCE | INDEXES_RESULT
                                                        : 0;
  in->operation = find_operation(s->name);
  return in->operation && in->operation->decode(s, in);
}

static void set_index(wave *w, const instruction *in) {
  w->s[M0] = (w->s[M0] & ~0xffu) | (read_scalar(w, &in->sources[0]) & 0xff);
}

static void set_index_mode(wave *w, const instruction *in) {
  if (in->sources[0].kind) set_index(w, in);
  w->indexed = in->variant;
}

static bool decode_index_mode(syntax *s, instruction *in) {
  in->variant = (u32)field(s->encoding, 8, 4);
  return take_flag(s, "gpr_idx") && decode_plain(s, in);
}

static void swap(wave *w, const instruction *in) {
  u32 *a = w->v[in->result.reg], *b = w->v[in->sources[0].reg];
  FOR_LANES(l, active_lanes(w)) {
    u32 old = a[l];
    a[l] = b[l];
    b[l] = old;
  }
}

ROW(.name = "?_movrel*", .decode = decode_relative_move, .run = move_relative);
ROW(.name = "s_set_gpr_idx_on", .decode = decode_index_mode, .run = set_index_mode,
    .sources = {TYPE_u32});
PLAIN(s_set_gpr_idx_off, set_index_mode, none, none, none, none);
PLAIN(s_set_gpr_idx_idx, set_index, none, u32, none, none);
PLAIN(v_swap_b32, swap, u32, u32, none, none);

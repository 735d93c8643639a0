/* Loads and stores. */
#include "t/hip/machine/memory.h"

#define INLINED static inline __attribute__((always_inline))

/* `bytes` is a constant in each use, so that an access is one move of the host's and is not torn.
 */
INLINED void load_lanes(wave *w, u32 reg, char *const *places, size_t bytes) {
  FOR_LANES(l, active_lanes(w)) {
    u32 words[4] = {0};
    if (places[l]) memcpy(words, places[l], bytes);
    for (size_t i = 0; i < (bytes + 3) / 4; i++) w->v[reg + i][l] = words[i];
  }
}

INLINED void store_lanes(wave *w, const operand *data, char *const *places, size_t bytes) {
  u32 reg = data->reg, shift = data->part.first;
  FOR_LANES(l, active_lanes(w)) {
    u32 words[4];
    for (size_t i = 0; i < (bytes + 3) / 4; i++) words[i] = w->v[reg + i][l] >> shift;
    if (places[l]) memcpy(places[l], words, bytes);
  }
}

#define WITH_CONSTANT_SIZE(bytes, function, ...)                                                   \
  switch (bytes) {                                                                                 \
  case 1: function(__VA_ARGS__, 1); break;                                                         \
  case 2: function(__VA_ARGS__, 2); break;                                                         \
  case 4: function(__VA_ARGS__, 4); break;                                                         \
  case 8: function(__VA_ARGS__, 8); break;                                                         \
  case 12: function(__VA_ARGS__, 12); break;                                                       \
  default: function(__VA_ARGS__, 16);                                                              \
  }

/* Every address is found first, since a result may overwrite the registers that hold them. */
static void load(wave *w, const instruction *in) {
  const memory_access *access = in->access;
  char *places[2][MAX_LANES];
  for (u32 i = 0; i < access->count; i++) locate_lanes(w, access, i, places[i]);
  for (u32 i = 0; i < access->count; i++)
    WITH_CONSTANT_SIZE(access->bytes, load_lanes, w, in->result.reg + i * access->bytes / 4,
                       places[i])
}

/* For bytes and halves that get a sign, or that go into half of a register. */
static void load_part(wave *w, const instruction *in) {
  const memory_access *access = in->access;
  char *places[MAX_LANES];
  lanes result;
  locate_lanes(w, access, 0, places);
  FOR_LANES(l, active_lanes(w)) {
    u16 word = 0;
    if (places[l] && access->bytes == 1) word = (u8)*places[l];
    else if (places[l]) memcpy(&word, places[l], sizeof word);
    result.rows[0][l] = access->is_signed ? (u32)signed_field(word, 0, 8 * access->bytes) : word;
  }
  write_lanes(w, &in->result, &result);
}

static void store(wave *w, const instruction *in) {
  const memory_access *access = in->access;
  for (u32 i = 0; i < access->count; i++) {
    char *places[MAX_LANES];
    locate_lanes(w, access, i, places);
    WITH_CONSTANT_SIZE(access->bytes, store_lanes, w, &in->sources[i], places)
  }
}

/* The scalar unit ignores the low bits of an address that is not aligned. */
static void load_scalars(wave *w, const instruction *in) {
  const memory_access *access = in->access;
  u64 address = read_scalar(w, &access->base) + read_scalar(w, &access->address) +
                (u64)(i64)access->offsets[0];
  address -= address % GPXI_MIN(access->bytes, 4);
  u32 *to = &w->s[in->result.reg];
  const char *from = locate_global(w, access, 0, address);
  *to = 0;
  memcpy(to, from, access->bytes);
  if (access->is_signed) *to = (u32)signed_field(*to, 0, 8 * access->bytes);
}

/* Sets the size from a word of a name, in the spelling of gfx9 or of gfx11. */
static bool decode_size(const char *word, memory_access *access) {
  static const struct {
    const char *names[4];
    u32 bytes;
    bool is_signed;
  } sizes[] = {
      {{"b8", "u8", "byte", "ubyte"}, 1, false},
      {{"i8", "sbyte"}, 1, true},
      {{"b16", "u16", "short", "ushort"}, 2, false},
      {{"i16", "sshort"}, 2, true},
      {{"b32", "dword"}, 4, false},
      {{"b64", "dwordx2"}, 8, false},
      {{"b96", "dwordx3"}, 12, false},
      {{"b128", "dwordx4"}, 16, false},
      {{"b256", "dwordx8"}, 32, false},
      {{"b512", "dwordx16"}, 64, false},
  };
  for (size_t i = 0; i < GPXI_COUNT(sizes); i++) {
    for (size_t j = 0; j < GPXI_COUNT(sizes[i].names) && sizes[i].names[j]; j++) {
      if (strcmp(word, sizes[i].names[j]) != 0) continue;
      access->bytes = sizes[i].bytes;
      access->is_signed = sizes[i].is_signed;
      return true;
    }
  }
  return false;
}

/* Takes each known word out of the name, so that only the size is left. */
static bool decode_transfer(syntax *s, instruction *in) {
  decode_space(s, in);
  memory_access *access = in->access;
  char *name = s->name;
  bool loads = respell(name, "load", "") || respell(name, "read", "");
  if (!loads && !respell(name, "store", "") && !respell(name, "write", "")) return false;
  bool is_strided = respell(name, "_stride64", "") || respell(name, "st64", "");
  if (respell(name, "_2addr", "") || (*name == '2' && respell(name, "2", ""))) access->count = 2;
  bool is_upper = respell(name, "_d16_hi", ""), is_half = is_upper || respell(name, "_d16", "");
  if (*name != '_' || !decode_size(name + 1, access)) return false;
  if (!decode_access(s, in, loads, loads ? 0 : access->count)) return false;

  /* With two addresses, the offsets count elements. */
  for (u32 i = 0; access->count == 2 && i < 2; i++)
    access->offsets[i] *= (i32)access->bytes * (is_strided ? 64 : 1);
  operand *data = loads ? &in->result : &in->sources[0];
  if (is_half) data->part = is_upper ? HIGH_HALF : LOW_HALF;
  data->preserves = s->processor >= GFX11; /* With ECC in its registers, gfx9 clears the rest. */
  access->verb = loads ? "reads" : "writes";
  in->run = !loads ? store : is_half || access->is_signed ? load_part : load;
  return true;
}

static bool decode_scalar_load(syntax *s, instruction *in) {
  memory_access *access = in->access = machine_allocate(sizeof *access);
  in->result = syntax_operand(s, 0, TYPE_u32);
  access->verb = "reads";
  access->base = syntax_operand(s, 1, TYPE_u64);
  access->address = syntax_operand(s, 2, TYPE_u64);
  access->offsets[0] = (i32)take_number(s, "offset", 0);
  static const char *const hints[] = {"glc", "dlc", "th", "scope"};
  for (size_t i = 0; i < GPXI_COUNT(hints); i++) take_flag(s, hints[i]);
  return decode_size(s->name + strlen("s_load_"), access);
}

ROW(.name = "s_load_*", .decode = decode_scalar_load, .run = load_scalars);
ROW(.name = "global_*", .decode = decode_transfer);
ROW(.name = "flat_*", .decode = decode_transfer);
ROW(.name = "scratch_*", .decode = decode_transfer);
ROW(.name = "buffer_*", .decode = decode_transfer);
ROW(.name = "ds_*", .decode = decode_transfer);

/* Atomics. They are the host's own, since other queues and the application may use the memory. */
#include "t/hip/machine/memory.h"

static double real_value(u64 bits, value_type type) {
  return type == TYPE_f32 ? f32_value((u32)bits) : f64_value(bits);
}

static u64 real_bits(double value, value_type type) {
  return type == TYPE_f32 ? f32_bits((f32)value) : f64_bits(value);
}

static bool is_less(u64 a, u64 b, value_type type) {
  return type == TYPE_i32 ? (i32)a < (i32)b : type == TYPE_i64 ? (i64)a < (i64)b : a < b;
}

#define COMBINE(function, value)                                                                   \
  static u64 function(u64 old, u64 data, u64 second, value_type type) {                            \
    (void)old, (void)second, (void)type;                                                           \
    return value;                                                                                  \
  }
#define AS_REALS(value) real_bits(value, type)
#define OLD real_value(old, type)
#define DATA real_value(data, type)
#define PAIRWISE_SUM(T)                                                                            \
  (T##_bits(T##_value((u32)old) + T##_value((u32)data)) |                                          \
   T##_bits(T##_value((u32)old >> 16) + T##_value((u32)data >> 16)) << 16)

COMBINE(swap, data)
COMBINE(swap_if_equal,
        (type_is_float(type) ? OLD == real_value(second, type) : old == second) ? data : old)
COMBINE(add, type_is_float(type) ? AS_REALS(OLD + DATA) : old + data)
COMBINE(add_without_subnormals, f32_bits(flushed(flushed((f32)OLD) + flushed((f32)DATA))))
COMBINE(add_f16_pairs, PAIRWISE_SUM(f16))
COMBINE(add_bf16_pairs, PAIRWISE_SUM(bf16))
COMBINE(subtract, old - data)
COMBINE(subtract_from, data - old)
COMBINE(subtract_or_zero, old >= data ? old - data : 0)
COMBINE(subtract_or_keep, old >= data ? old - data : old)
COMBINE(increment, old >= data ? 0 : old + 1)
COMBINE(decrement, !old || old > data ? data : old - 1)
COMBINE(least, type_is_float(type)        ? AS_REALS(lesser(OLD, DATA))
               : is_less(data, old, type) ? data
                                          : old)
COMBINE(most, type_is_float(type)        ? AS_REALS(greater(OLD, DATA))
              : is_less(old, data, type) ? data
                                         : old)
COMBINE(bits_and, (old & data))
COMBINE(bits_or, old | data)
COMBINE(bits_xor, old ^ data)
COMBINE(mask_and_or, (old & ~data) | second)

static const struct atomic {
  const char *name;
  u64 (*combine)(u64 old, u64 data, u64 second, value_type type);
  size_t data_count;
} atomics[] = {
    {"swap", swap, 1},
    {"wrxchg", swap, 1},
    {"storexchg", swap, 1},
    {"cmpswap", swap_if_equal, 2},
    {"cmpstore", swap_if_equal, 2},
    {"cmpst", swap_if_equal, 2},
    {"add", add, 1},
    {"pk_add_f16", add_f16_pairs, 1},
    {"pk_add_bf16", add_bf16_pairs, 1},
    {"sub", subtract, 1},
    {"rsub", subtract_from, 1},
    {"csub", subtract_or_zero, 1},
    {"sub_clamp", subtract_or_zero, 1},
    {"cond_sub", subtract_or_keep, 1},
    {"inc", increment, 1},
    {"dec", decrement, 1},
    {"min", least, 1},
    {"umin", least, 1},
    {"smin", least, 1},
    {"max", most, 1},
    {"umax", most, 1},
    {"smax", most, 1},
    {"and", bits_and, 1},
    {"or", bits_or, 1},
    {"xor", bits_xor, 1},
    {"mskor", mask_and_or, 2},
};

/* Returns what was there. */
static u64 update(void *place, const instruction *in, u64 data, u64 second) {
  const memory_access *access = in->access;
  for (;;) {
    bool is_wide = access->bytes == 8;
    u64 old = is_wide ? __atomic_load_n((u64 *)place, __ATOMIC_SEQ_CST)
                      : __atomic_load_n((u32 *)place, __ATOMIC_SEQ_CST);
    u64 changed = access->combine(old, data, second, in->sources[0].type);
    if (is_wide ? __sync_bool_compare_and_swap((u64 *)place, old, changed)
                : __sync_bool_compare_and_swap((u32 *)place, (u32)old, (u32)changed))
      return old;
  }
}

static void run_atomic(wave *w, const instruction *in) {
  const u32 bytes = in->access->bytes;
  const u32 *data = w->v[in->sources[0].reg], *second = w->v[in->sources[1].reg];
  char *places[MAX_LANES];
  lanes old;
  locate_lanes(w, in->access, 0, places);
  FOR_LANES(l, active_lanes(w)) {
    if ((uintptr_t)places[l] % bytes) wave_stop(w, l, "an atomic's address is not aligned");
    put_u64(&old.rows[0][l], bytes == 8
                                 ? update(places[l], in, get_u64(data + l), get_u64(second + l))
                                 : update(places[l], in, data[l], second[l]));
  }
  if (in->result.kind) write_lanes(w, &in->result, &old);
}

/* Takes the type off the end of the name. gfx9 has none for integers, or "x2" for 64 bits. */
static value_type decode_type(char *name) {
  static const struct {
    const char *suffix;
    value_type type;
  } types[] = {{"_b32", TYPE_u32}, {"_u32", TYPE_u32}, {"_i32", TYPE_i32},
               {"_f32", TYPE_f32}, {"_b64", TYPE_u64}, {"_u64", TYPE_u64},
               {"_i64", TYPE_i64}, {"_f64", TYPE_f64}, {"_x2", TYPE_u64}};
  value_type type = TYPE_u32;
  for (size_t i = 0; i < GPXI_COUNT(types); i++) {
    if (respell(name, types[i].suffix, "")) type = types[i].type;
  }
  if (gpxi_starts_with(name, "sm")) return type == TYPE_u64 ? TYPE_i64 : TYPE_i32;
  return type;
}

static bool decode_atomic(syntax *s, instruction *in) {
  decode_space(s, in);
  memory_access *access = in->access;
  respell(s->name, "atomic_", "");
  bool has_result = access->space == LDS ? respell(s->name, "_rtn", "")
                                         : s->operand_count == (access->space == FLAT ? 3 : 4);
  value_type type = decode_type(s->name);
  const struct atomic *which = atomics;
  while (strcmp(which->name, s->name) != 0) {
    if (++which == atomics + GPXI_COUNT(atomics)) return false;
  }
  if (!decode_access(s, in, has_result, access->space == LDS ? which->data_count : 1)) return false;
  access->verb = "updates";
  access->bytes = type_bits(type) / 8;
  access->combine = which->combine;
  if (s->processor == GFX90A && access->space != LDS && which->combine == add && type == TYPE_f32)
    access->combine = add_without_subnormals;

  /* Outside LDS the value to compare with follows the data. In gfx9's LDS it comes first. */
  const operand data = in->sources[0];
  if (access->space != LDS && which->data_count == 2)
    in->sources[1].reg = (u16)(data.reg + access->bytes / 4);
  if (strcmp(which->name, "cmpst") == 0) in->sources[0] = in->sources[1], in->sources[1] = data;
  in->sources[0].type = type;
  return true;
}

ROW(.name = "global_atomic_*", .decode = decode_atomic, .run = run_atomic);
ROW(.name = "flat_atomic_*", .decode = decode_atomic, .run = run_atomic);
ROW(.name = "ds_*", .decode = decode_atomic, .run = run_atomic);

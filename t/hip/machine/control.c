/* Branches, calls, barriers, messages and the hardware's registers. */
#include "t/hip/machine/instruction.h"

/* For the instructions that keep all they need in the low 16 bits of their encoding, where it is
 * easier to read than in the text. Register operands are decoded as usual. */
static bool decode_immediate(syntax *s, instruction *in) {
  decode_plain(s, in);
  in->variant = s->encoding & 0xffff;
  s->modifier_count = 0;
  return true;
}

#define IMMEDIATE(mnemonic, function, D, A)                                                        \
  ROW(.name = (mnemonic), .decode = decode_immediate, .run = (function), .result = TYPE_##D,       \
      .sources = {TYPE_##A})

/* Waits, hints and the upkeep of caches */

static void run_nothing(wave *w, const instruction *in) { (void)w, (void)in; }

#define IGNORED(pattern) IMMEDIATE(pattern, run_nothing, none, none)
IGNORED("s_nop");
IGNORED("v_nop");
IGNORED("ds_nop");
IGNORED("s_wait*");
IGNORED("s_delay_alu");
IGNORED("s_clause");
IGNORED("s_setprio");
IGNORED("s_wakeup");
IGNORED("s_version");
IGNORED("s_singleuse_vdst");
IGNORED("s_*prefetch*");
IGNORED("s_*perflevel");
IGNORED("s_ttracedata*");
IGNORED("s_dcache_*");
IGNORED("s_icache_inv");
IGNORED("s_gl1_inv");
IGNORED("buffer_gl*_inv");
IGNORED("buffer_inv*");
IGNORED("buffer_wb*");
IGNORED("global_inv");
IGNORED("global_wb*");
IGNORED("ds_gws_init");

/* Branches and calls */

static void jump(wave *w, const instruction *in) { w->pc += (u64)(4 * (i64)(i16)in->variant); }

#define BRANCH(mnemonic, condition)                                                                \
  static void mnemonic(wave *w, const instruction *in) {                                           \
    if (condition) jump(w, in);                                                                    \
  }                                                                                                \
  IMMEDIATE(#mnemonic, mnemonic, none, none)

BRANCH(s_branch, true);
BRANCH(s_cbranch_scc0, !w->s[SCC]);
BRANCH(s_cbranch_scc1, w->s[SCC]);
BRANCH(s_cbranch_vccz, !(scalar_pair(w, VCC) & w->enabled));
BRANCH(s_cbranch_vccnz, (scalar_pair(w, VCC) & w->enabled));
BRANCH(s_cbranch_execz, !active_lanes(w));
BRANCH(s_cbranch_execnz, active_lanes(w));

static void get_pc(wave *w, const instruction *in) {
  write_scalar(w, &in->result, (u64)w->grid->launch->code + w->pc);
}

static void set_pc(wave *w, const instruction *in) {
  u64 target = read_scalar(w, &in->sources[0]);
  if (in->result.kind) get_pc(w, in);
  w->pc = target - (u64)w->grid->launch->code;
}

static void call(wave *w, const instruction *in) {
  get_pc(w, in);
  jump(w, in);
}

PLAIN(s_getpc_b64, get_pc, u64, none, none, none);
PLAIN(s_setpc_b64, set_pc, none, u64, none, none);
PLAIN(s_swappc_b64, set_pc, u64, u64, none, none);
IMMEDIATE("s_call_b64", call, u64, none);

/* Barriers. A wave that has ended no longer counts. */

static void release_if_all_arrived(block *b) {
  if (b->barrier_arrivals < b->live_waves) return;
  b->barrier_arrivals = 0;
  b->barriers_passed++;
}

static void arrive(wave *w, const instruction *in) {
  (void)in;
  w->barrier = w->block->barriers_passed + 1;
  w->block->barrier_arrivals++;
  release_if_all_arrived(w->block);
}

static void wait_for_block(wave *w, const instruction *in) {
  (void)in;
  w->state = WAVE_WAITS;
}

static void arrive_and_wait(wave *w, const instruction *in) {
  arrive(w, in);
  wait_for_block(w, in);
}

static void end(wave *w, const instruction *in) {
  (void)in;
  w->state = WAVE_ENDED;
  w->block->live_waves--;
  release_if_all_arrived(w->block);
}

/* gfx12 numbers its barriers, and -1 is the block's. */
static bool decode_block_barrier(syntax *s, instruction *in) {
  return decode_plain(s, in) && (i16)in->sources[0].value == -1;
}

/* One wave of each block comes here, and repeats the instruction until all have. */
static void wait_for_grid(wave *w, const instruction *in) {
  grid *g = w->grid;
  if (!g->launch->is_cooperative) wave_stop(w, 0, "a grid barrier needs a cooperative launch");
  if (!w->grid_arrivals)
    w->grid_arrivals = (g->barrier_arrivals++ / g->block_count + 1) * g->block_count;
  if (g->barrier_arrivals >= w->grid_arrivals) {
    w->grid_arrivals = 0;
    return;
  }
  w->pc -= in->bytes;
  w->state = WAVE_YIELDS;
}

static void yield(wave *w, const instruction *in) {
  (void)in;
  w->state = WAVE_YIELDS;
}

IMMEDIATE("s_endpgm", end, none, none);
IMMEDIATE("s_barrier", arrive_and_wait, none, none);
ROW(.name = "s_barrier_signal", .decode = decode_block_barrier, .run = arrive,
    .sources = {TYPE_i16});
ROW(.name = "s_barrier_wait", .decode = decode_block_barrier, .run = wait_for_block,
    .sources = {TYPE_i16});
IMMEDIATE("ds_gws_barrier", wait_for_grid, none, none);
IMMEDIATE("s_sleep*", yield, none, none);

/* Traps, messages and clocks */

static void trap(wave *w, const instruction *in) {
  enum { DEBUG_TRAP = 3 };
  u64 active = active_lanes(w);
  if (in->variant != DEBUG_TRAP)
    wave_stop(w, active ? (u64)__builtin_ctzll(active) : 0, "the kernel trapped");
}

/* The cycles of the 2 GHz that the simulated device reports, and the ticks of its 100 MHz clock. */
static u64 cycles(void) { return gpxi_now_ns() * 2; }
static u64 ticks(void) { return gpxi_now_ns() / 10; }

static void read_cycles(wave *w, const instruction *in) { write_scalar(w, &in->result, cycles()); }
static void read_ticks(wave *w, const instruction *in) { write_scalar(w, &in->result, ticks()); }

static void interrupt(wave *w, const instruction *in) {
  (void)in;
  w->grid->launch->interrupt();
}

static bool decode_message(syntax *s, instruction *in) {
  const char *message = take_text(s, "sendmsg");
  if (!message) return false;
  if (strstr(message, "MSG_INTERRUPT")) in->run = interrupt;
  if (strstr(message, "MSG_DEALLOC_VGPRS")) in->run = run_nothing;
  if (strstr(message, "MSG_RTN_GET_REALTIME")) in->run = read_ticks;
  in->result = syntax_operand(s, 0, TYPE_u64);
  return in->run != NULL;
}

IMMEDIATE("s_trap", trap, none, none);
ROW(.name = "s_sendmsg*", .decode = decode_message);
PLAIN(s_memtime, read_cycles, u64, none, none, none);
PLAIN(s_memrealtime, read_ticks, u64, none, none, none);

/* The hardware's registers. The immediate has the register's number, then the first bit of a field
 * and one less than its length. */

static unsigned first_bit(const instruction *in) { return in->variant >> 6 & 31; }
static unsigned bit_count(const instruction *in) { return (in->variant >> 11) + 1; }

#define READABLE(function, value)                                                                  \
  static void function(wave *w, const instruction *in) {                                           \
    write_scalar(w, &in->result, field((u32)(value), first_bit(in), bit_count(in)));               \
  }
READABLE(get_mode, w->mode)
READABLE(get_apertures, MACHINE_SHARED_APERTURE | MACHINE_PRIVATE_APERTURE >> 16)
READABLE(get_cycles, cycles())
READABLE(get_upper_cycles, cycles() >> 32)
READABLE(get_zero, 0)

static bool decode_get_register(syntax *s, instruction *in) {
  static const struct {
    const char *name;
    handler *run;
  } registers[] = {
      {"_MODE", get_mode},
      {"_SH_MEM_BASES", get_apertures},
      {"_SHADER_CYCLES_HI", get_upper_cycles},
      {"_SHADER_CYCLES", get_cycles},
      {"_HW_ID", get_zero}, /* Every wave runs on the first compute unit. */
      {"_XCC_ID", get_zero},
      {"_TRAPSTS", get_zero},
  };
  const char *name = take_text(s, "hwreg");
  for (size_t i = 0; name && !in->run && i < GPXI_COUNT(registers); i++) {
    if (strstr(name, registers[i].name)) in->run = registers[i].run;
  }
  return in->run && decode_immediate(s, in);
}

static void set_mode_field(wave *w, u64 value, unsigned first, unsigned count) {
  u64 mask = field(UINT64_MAX, 0, count) << first;
  w->mode = (u32)((w->mode & ~mask) | (value << first & mask));
}

static void set_mode(wave *w, const instruction *in) {
  enum { F16_SATURATES = 1 << 23 };
  set_mode_field(w, read_scalar(w, &in->sources[0]), first_bit(in), bit_count(in));
  if (w->mode & F16_SATURATES) wave_stop(w, 0, "the mode FP16_OVFL is not implemented");
}

static void set_rounding(wave *w, const instruction *in) { set_mode_field(w, in->variant, 0, 4); }
static void set_subnormals(wave *w, const instruction *in) { set_mode_field(w, in->variant, 4, 4); }

static bool decode_set_register(syntax *s, instruction *in) {
  const char *name = take_text(s, "hwreg");
  return name && strstr(name, "_MODE") && decode_immediate(s, in);
}

ROW(.name = "s_getreg_b32", .decode = decode_get_register, .result = TYPE_u32);
ROW(.name = "s_setreg_*", .decode = decode_set_register, .run = set_mode, .sources = {TYPE_u32});
IMMEDIATE("s_round_mode", set_rounding, none, none);
IMMEDIATE("s_denorm_mode", set_subnormals, none, none);

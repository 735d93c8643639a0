/* Starts a kernel's waves, and takes turns among them.
 *
 * A block normally runs to its end before the next one starts. When one sleeps or takes long, it
 * may be waiting for a later block, so another is let in, up to what the simulated device holds. */
#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "t/hip/machine/code.h"
#include "t/hip/machine/memory.h"

enum { INSTRUCTIONS_PER_TURN = 4096, RESIDENT_WAVES = 128 };

/* Registers and memory start with these bytes, which make a NaN of every float type. */
enum { JUNK = 0xff };

void wave_stop(const wave *w, u64 lane, const char *format, ...) {
  char reason[256];
  va_list args;
  va_start(args, format);
  vsnprintf(reason, sizeof reason, format, args);
  va_end(args);
  const u32 *id = w->block->id;
  gpxi_print_error("amdsim: %s\n  at `%s`\n  in %s on %s, block (%u, %u, %u), thread %" PRIu64 "\n",
                   reason, w->current->text, w->grid->launch->kernel, w->grid->launch->processor,
                   id[0], id[1], id[2], (u64)(w - w->block->waves) * w->grid->width + lane);
  abort();
}

static const machine_descriptor *descriptor_of(const machine_launch *launch) {
  return (const machine_descriptor *)launch->packet->kernel_object;
}

static u64 entry_of(const machine_launch *launch) {
  const machine_descriptor *kernel = descriptor_of(launch);
  return (u64)((const char *)kernel + kernel->code_offset - launch->code);
}

/* The scalar registers that the descriptor asks for, in the order of LLVM's AMDGPU user guide. */
static void set_scalars(wave *w, u32 index) {
  const machine_launch *launch = w->grid->launch;
  const machine_descriptor *kernel = descriptor_of(launch);
  const struct {
    u32 words;
    u64 value[2];
  } user[] = {{4, {0, (u64)BUFFER_IS_PRIVATE << 32}},
              {2, {(u64)launch->packet}},
              {2, {(u64)launch->queue}},
              {2, {(u64)launch->packet->kernarg_address}},
              {2, {0}}, /* the dispatch's number */
              {2, {0}}, /* the base of flat scratch memory */
              {1, {w->grid->private_bytes}}};
  u32 *next = memset(w->s, JUNK, sizeof w->s);
  for (size_t i = 0; i < GPXI_COUNT(user); i++) {
    if (kernel->properties >> i & 1) next = mempcpy(next, user[i].value, 4 * user[i].words);
  }
  /* Arguments can be loaded ahead, and then the code that would load them is skipped. */
  u32 preloaded = kernel->preload & 127;
  if (preloaded) {
    memcpy(next, (const u32 *)launch->packet->kernarg_address + (kernel->preload >> 7),
           4 * preloaded);
    w->pc += 256;
  }

  const u32 *id = w->block->id;
  next = &w->s[field(kernel->rsrc2, 1, 5)];
  for (u32 axis = 0; axis < 3; axis++) {
    if (field(kernel->rsrc2, 7 + axis, 1)) *next++ = id[axis];
  }
  if (field(kernel->rsrc2, 10, 1)) *next++ = (u32)!index << 31 | w->grid->waves_per_block;
  *next = 0; /* the wave's offset in scratch memory */

  /* gfx12 finds the numbers of the block and the wave here. */
  w->s[TTMP + 7] = id[1] | (field(kernel->rsrc2, 9, 1) ? id[2] << 16 : 0);
  w->s[TTMP + 8] = index << 25;
  w->s[TTMP + 9] = id[0];
  w->s[SCC] = 0;
}

/* v0 has ten bits for each axis that the kernel asks for. */
static void set_thread_ids(wave *w, u32 first, const u32 size[3]) {
  if (size[1] == 1 && size[2] == 1) {
    for (u32 l = 0; l < MAX_LANES; l++) w->v[0][l] = first + l;
    return;
  }
  u32 axes = 1 + (u32)field(descriptor_of(w->grid->launch)->rsrc2, 11, 2);
  u32 x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
  for (u32 l = 0; l < w->grid->width; l++) {
    w->v[0][l] = (u32)field(x | y << 10 | z << 20, 0, 10 * axes);
    if (++x == size[0]) x = 0, y++;
    if (y == size[1]) y = 0, z++;
  }
}

static void start_wave(wave *w, u32 index, const u32 size[3]) {
  const grid *g = w->grid;
  u32 first = index * g->width, threads = size[0] * size[1] * size[2];
  w->state = first < threads ? WAVE_RUNS : WAVE_ENDED;
  if (w->state == WAVE_ENDED) return;
  w->block->live_waves++;
  w->pc = entry_of(g->launch);
  w->mode = (u32)field(descriptor_of(g->launch)->rsrc1, 12, 8);
  w->enabled = field(UINT64_MAX, 0, g->width);
  w->indexed = 0;
  w->barrier = w->grid_arrivals = 0;
  set_scalars(w, index);
  set_thread_ids(w, first, size);
  w->s[EXEC + 1] = 0;
  write_exec(w, field(w->enabled, 0, threads - first));
}

static void start_block(const grid *g, block *b, u64 number) {
  const hsa_kernel_dispatch_packet_t *packet = g->launch->packet;
  const u32 threads[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
  u32 size[] = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z};
  for (size_t axis = 0; axis < 3; number /= g->size[axis++]) {
    b->id[axis] = (u32)(number % g->size[axis]);
    size[axis] = GPXI_MIN(size[axis], threads[axis] - b->id[axis] * size[axis]);
  }
  b->barrier_arrivals = 0;
  b->barriers_passed = 0;
  memset(b->lds, JUNK, g->shared_bytes);
  for (u32 i = 0; i < g->waves_per_block; i++) start_wave(&b->waves[i], i, size);
}

static void create_block(grid *g, block *b) {
  size_t private_bytes = (size_t)g->private_bytes * g->width;
  /* The descriptor counts vector registers in eights. Touching only those keeps a launch cheap. */
  size_t registers = 8 * (field(descriptor_of(g->launch)->rsrc1, 0, 6) + 1);
  b->lds = machine_allocate(g->shared_bytes + 1);
  b->waves = aligned_alloc(_Alignof(wave), g->waves_per_block * sizeof(wave));
  if (!b->waves) abort();
  for (wave *w = b->waves; w < b->waves + g->waves_per_block; w++) {
    memset(w->v, JUNK, registers * sizeof *w->v);
    w->private_memory = memset(machine_allocate(private_bytes + 1), JUNK, private_bytes);
    w->block = b;
    w->grid = g;
  }
}

static void destroy_block(const grid *g, block *b) {
  for (u32 i = 0; i < g->waves_per_block; i++) free(b->waves[i].private_memory);
  free(b->waves);
  free(b->lds);
}

static GPXI_COLD void trace(const wave *w, const instruction *in) {
  const operand *result = in->mask_result.kind ? &in->mask_result : &in->result;
  u64 active = active_lanes(w);
  u32 value = result->kind == IN_VECTORS ? w->v[result->reg][active ? __builtin_ctzll(active) : 0]
                                         : (u32)read_scalar(w, result);
  gpxi_print_error("%u.%td %-72s %08x exec %" PRIx64 "\n", w->block->id[0], w - w->block->waves,
                   in->text, value, active);
}

static void take_turn(wave *w) {
  grid *g = w->grid;
  u64 withdrawals = *g->launch->withdrawals;
  if (withdrawals != g->withdrawals) g->region_count = 0;
  g->withdrawals = withdrawals;
  w->state = WAVE_RUNS;
  for (int left = INSTRUCTIONS_PER_TURN; left && w->state == WAVE_RUNS; left--) {
    const instruction *in = code_at(g->code, g->launch, w->pc);
    if (!in) wave_stop(w, 0, "the kernel jumps out of its code");
    w->current = in;
    w->pc += in->bytes;
    if (GPXI_UNLIKELY(w->indexed)) run_indexed(w, in);
    else in->run(w, in);
    if (GPXI_UNLIKELY(g->traces)) trace(w, in);
  }
}

/* Runs until the block ends, or until one of its waves has slept or used up its turn. */
static void run_block(const grid *g, block *b) {
  for (bool yields = false; b->live_waves && !yields;) {
    for (wave *w = b->waves; w < b->waves + g->waves_per_block; w++) {
      if (w->state == WAVE_ENDED || (w->state == WAVE_WAITS && b->barriers_passed < w->barrier))
        continue;
      take_turn(w);
      yields |= w->state == WAVE_RUNS || w->state == WAVE_YIELDS;
    }
  }
}

static void run_grid(grid *g) {
  u64 most = g->launch->is_cooperative ? g->block_count : RESIDENT_WAVES / g->waves_per_block;
  block *blocks = machine_allocate(most * sizeof *blocks);
  u64 resident = 0, started = 0;
  for (bool unfinished = true; unfinished || started < g->block_count;) {
    if (unfinished && resident < most && started < g->block_count)
      create_block(g, &blocks[resident++]);
    unfinished = false;
    for (block *b = blocks; b < blocks + resident; b++) {
      if (!b->live_waves && started < g->block_count) start_block(g, b, started++);
      run_block(g, b);
      unfinished |= b->live_waves > 0;
    }
  }
  for (u64 i = 0; i < resident; i++) destroy_block(g, &blocks[i]);
  free(blocks);
}

void machine_run(const machine_launch *launch) {
  const hsa_kernel_dispatch_packet_t *packet = launch->packet;
  const machine_descriptor *kernel = descriptor_of(launch);
  grid g = {.launch = launch,
            .code = code_of(launch),
            .size = {(u32)gpxi_ceil_div(packet->grid_size_x, packet->workgroup_size_x),
                     (u32)gpxi_ceil_div(packet->grid_size_y, packet->workgroup_size_y),
                     (u32)gpxi_ceil_div(packet->grid_size_z, packet->workgroup_size_z)},
            .width = field(kernel->properties, 10, 1) ? 32 : 64,
            /* The compiler widens a narrow access to the aligned word around it. */
            .shared_bytes = (u32)gpxi_round_up(packet->group_segment_size, 4),
            .private_bytes = GPXI_MAX(packet->private_segment_size, kernel->private_bytes),
            .has_dynamic_stack = field(kernel->properties, 11, 1),
            .traces = getenv("AMDSIM_TRACE") != NULL};
  g.block_count = (u64)g.size[0] * g.size[1] * g.size[2];
  g.waves_per_block = (u32)gpxi_ceil_div(
      (u64)packet->workgroup_size_x * packet->workgroup_size_y * packet->workgroup_size_z, g.width);
  /* An empty kernel costs nothing, however large its grid. */
  if (!g.block_count || !strcmp(code_at(g.code, launch, entry_of(launch))->text, "s_endpgm"))
    return;
  fesetenv(FE_DFL_ENV); /* The thread inherited the application's. */
  run_grid(&g);
}

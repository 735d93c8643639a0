/* Runs the functions of programs.h on the host and on the simulated GPU, and compares. */
#include <string.h>

#include "t/hip/interpreter/cases.h"

#define FUNCTION static
#include "t/hip/interpreter/programs.h"

#define ENTRY(name) {#name, name},
static const struct {
  const char *name;
  word (*run)(word x, word y);
} programs[] = {PROGRAMS(ENTRY)};

/* Where a block's threads all have the same operands, the compiler uses the scalar unit. */
static const char kernels[] =
    "#define KERNELS(f) extern \"C\" __global__ void varying_##f(word (*rows)[3]) {"
    "  word *row = rows[blockIdx.x * 64 + threadIdx.x]; row[2] = f(row[0], row[1]); }"
    "extern \"C\" __global__ void uniform_##f(word (*rows)[3]) {"
    "  word *row = rows[blockIdx.x]; row[2] = f(row[0], row[1]); }\n"
    "PROGRAMS(KERNELS)\n";

enum { ROWS = 512, UNIFORM_ROWS = 96 };

static word operand(uint64_t *seed) {
  static const uint32_t edges[] = {0,          1,          0x00007fff, 0x00800000, 0x3f800000,
                                   0x7f800000, 0x7ff00000, 0x7fffffff, 0x80000000, 0xffffffff};
  word value = 0;
  for (int half = 0; half < 2; half++) {
    uint64_t random = t_random(seed);
    value = value << 32 | (random % 4 ? random >> 32 : edges[(random >> 8) % GPXI_COUNT(edges)]);
  }
  return value;
}

static void check_program(const t_fixture *t, gpx_module *module, size_t index, bool is_uniform,
                          const char *level) {
  word rows[ROWS][3];
  uint64_t seed = index;
  for (size_t i = 0; i < ROWS; i++) {
    rows[i][0] = operand(&seed);
    rows[i][1] = operand(&seed);
    rows[i][2] = 0;
  }
  void *data = t_upload(t, rows, sizeof rows);
  const char *name = t_format("%s_%s", is_uniform ? "uniform" : "varying", programs[index].name);
  launch_in_blocks(t, module, name, is_uniform ? 64 * UNIFORM_ROWS : ROWS, data);
  memcpy(rows, t_download(t, data, sizeof rows), sizeof rows);
  for (size_t i = 0; i < (is_uniform ? UNIFORM_ROWS : ROWS); i++) {
    if (!CHECKF(rows[i][2] == programs[index].run(rows[i][0], rows[i][1]),
                "%s(%#llx, %#llx) differs at %s", name, rows[i][0], rows[i][1], level))
      return;
  }
}

void programs_agree_with_the_host_at_every_level(const t_fixture *t) {
  static const char *const levels[] = {"hip:-O0", "hip:-O3", "hip:-O1", "hip:-Os"};
  const char *source =
      t_format("#define FUNCTION static __device__\n%s%s",
               t_read_file(t_source_path("t/hip/interpreter/programs.h"), NULL), kernels);
  for (size_t i = 0; i < (t_long() ? GPXI_COUNT(levels) : 3); i++) {
    gpx_module_options options = {.struct_size = sizeof options,
                                  .flags = GPX_COMPILE_NO_CONTRACT,
                                  .options = &levels[i],
                                  .option_count = 1};
    gpx_module *module = t_module_from(source, &options);
    for (size_t index = 0; index < GPXI_COUNT(programs); index++) {
      check_program(t, module, index, false, levels[i]);
      check_program(t, module, index, true, levels[i]);
    }
  }
}

/* What each pass does, and leaves alone, as its dump shows. */
#include <string.h>

#include "core/base/buffer.h"
#include "t/program/support.h"

static char *ir_after(const char *pass, const char *body) {
  return t_ir_after(
      t_format("module k = \"program_ops.cu\"\n"
               "entry e(in x: f32[8,8], in b: f32[8], inout y: f32[8,8], in c: i32) {\n"
               "temp p: f32[8,8]; temp q: f32[8,8]; temp r: f32[8,8]\n%s\n}",
               body),
      pass);
}

typedef struct counted {
  const char *body;
  size_t count;
} counted;

static void check_counts(const char *pass, const char *part, const counted *cases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *ir = ir_after(pass, cases[i].body);
    CHECKF(t_occurrences(ir, part) == cases[i].count, "not %zu of \"%s\" in\n%s", cases[i].count,
           part, ir);
  }
}

static void every_dump_is_a_program(const t_fixture *t) {
  (void)t;
  size_t count = 0;
  for (const char *pass; (pass = gpx_pass_name(count)); count++)
    t_lower(
        t_program(ir_after(pass, "temp overlap_1: f32[1]; gemm p = x, x\n"
                                 "temp late: f32[8,8]; map late = relu(p + b); map q = late + 1\n"
                                 "repeat i < c { map y[i:] = y[:8-i] + q[:1] }")),
        0);
  CHECK_EQ(count, 9);
}

static void dead_work_is_dropped(const t_fixture *t) {
  (void)t;
  static const counted cases[] = {
      {"fill p = 7; map q = p; gemm r = q, q; swap p, r", 0},
      {"fill y = 7; copy y = x", 0},
      {"fill y = 7; copy y[1:] = x[1:]", 1},
      {"fill y = 7; gemm y = x, x beta=c", 1},
      {"fill y = 7; repeat c { copy y = x }", 1},
      {"fill p = 7; repeat c { copy p = x; copy y = p }", 0},
      {"fill p = 0; repeat c { copy y = p; fill p = 7 }", 1},
      {"fill p = 0; repeat c { repeat c { copy p = x }; copy y = p; fill p = 7 }", 1},
      {"repeat c { copy p = x; copy y = p; fill p = 7 }", 0},
      {"fill p = 7; swap p, y", 1},
      {"fill y = 7; call f(out y)", 1},
      {"launch k.f grid(1) block(1) (out p, 7); call f(out q, 7)", 2},
  };
  check_counts("drop-dead-work", " 7", cases, GPXI_COUNT(cases));
  CHECK_CONTAINS(ir_after("drop-dead-work", "repeat c { repeat 2 { fill p = 7 } }"), ") {\n}");
}

static void epilogues_are_folded(const t_fixture *t) {
  (void)t;
  static const counted maps_left[] = {
      {"gemm p = x, x; map y = max(p + b, 0)", 0},
      {"gemm p = x, x; map q = x[2:3] + p; map y = max(0.0, q)", 0},
      {"gemm y = x, x beta=2; map y = gelu(y + b)", 0},
      {"gemm p = x, x; map y = (p + b) / 2 * (tanh(sqrt(2 / M_PI) * (p + b + 0.044715 * pow(p + b, "
       "3))) + 1)",
       0},
      {"gemm p = x, x; map y = 0.5f * p * (1 + tanh(0.7978846f * p * (1 + 0.044715f * p * p)))", 0},
      {"gemm p = x, x; map y = 0.5 * p * (1 + tanh(0.7978 * (p + 0.044715 * p * p * p)))", 1},
      {"gemm p = x, x; map y = 0.5 * (p + b) * (1 + tanh(0.7978845608 * (p + 0.044715 * p * p * "
       "p)))",
       1},
      {"gemm p = x, x; map y = 1 / 2 * p * (1 + tanh(0.7978845608 * (p + 0.044715 * p * p * p)))",
       1},
      {"gemm p = x, x; map y = fmax(p, 0)", 1},
      {"gemm p = x, x; map y = max(p, 1)", 1},
      {"gemm p = x, x; map y = p + b as f32[8,1]", 1},
      {"gemm p = x, x; map y = p + p[0:1]", 1},
      {"gemm p[:4] = x[:4], x; map y[:4] = p[:4] + p[7:]", 1},
      {"gemm p[:4] = x[:4], x; map p[:4] = p[:4] + p[7:]; copy y = p", 1},
      {"gemm p = x, x; map q = relu(p); map y = q + b", 1},
      {"gemm p = x, x; map y = relu(p); call f(in p)", 1},
      {"gemm p = y, x; map y = relu(p)", 1},
      {"copy q = x; repeat c { gemm p = q, x; map q = p + b; map q = relu(q) }; copy y = q", 0},
      {"copy p = x; gemm p = x, x beta=1; map y = relu(p)", 1},
      {"fill p = 0; repeat c { call f(in p); gemm p = x, x; map y = relu(p) }", 1},
      {"gemm p = x, x; gemm y = p, x; map y = relu(y)", 0},
      {"gemm p = x, x; gemm q = x, x; map q = q + b; map y = p + q", 1},
  };
  check_counts("fold-epilogues", "map ", maps_left, GPXI_COUNT(maps_left));
  CHECK_CONTAINS(ir_after("fold-epilogues", maps_left[1].body),
                 "gemm y = x, x bias=x[2:3] activation=relu\n");
}

static void maps_are_fused(const t_fixture *t) {
  (void)t;
  static const counted kernels[] = {
      {"map p = x + b; temp s: f16[8,8]; map s = p * p; map y = s + p + y", 1},
      {"map y[:4] = x[4:]; map y[4:] = y[:4] + 1", 1},
      {"map p = x; map y = p[0:1]", 2},
      {"map y[1:] = x[1:]; map y[:7] = x[:7]", 2},
      {"map p = y[0:1]; map y = p", 2},
      {"map p = x; call f(); map y = p", 2},
      {"map p = x; repeat c { map y = y + p }", 2},
  };
  check_counts("emit-kernels", "# kernel", kernels, GPXI_COUNT(kernels));
  static const counted unstored[] = {
      {"map p = x + 1; map q = p * p; map y = q + p", 2},
      {"map p = x + 1; map y = p * 2; call f(in p)", 0},
      {"map y = x + 1; map y = y * 2", 1},
      {"repeat c { map p = y + 1; map y = p * 2 }", 1},
      {"fill p = 0; repeat c { map p = p + 1; map y = p * 2 }", 0},
  };
  check_counts("fuse-maps", "not stored", unstored, GPXI_COUNT(unstored));
}

static const gpx_thunk_info *thunk_at(const gpx_entry_desc *desc, size_t index) {
  REQUIRE(index < desc->thunk_count);
  return gpx_thunk_get_info(desc->thunks[index]);
}

static void kernels_are_shared_and_unrolled(const t_fixture *t) {
  (void)t;
  const gpx_entry_desc *desc = gpx_entry_get_desc(
      t_entry("module k = \"program_ops.cu\"\n"
              "entry e(inout a: f32[8], inout b: f32[n,3], inout c: u8[5], inout d: f64[6]) {\n"
              "map a = a * 2; map b = b * 0.5; map c = c + 1; map d = d + c[0:1]\n"
              "launch k.f grid(1) block(1) (512, n) }",
              0));
  static const uint32_t unrolls[] = {4, 4, 16, 2};
  for (size_t i = 0; i < GPXI_COUNT(unrolls); i++) {
    CHECK_EQ(thunk_at(desc, i)->unroll, unrolls[i]);
    CHECK(thunk_at(desc, i)->module == thunk_at(desc, 0)->module);
    CHECK_EQ(strcmp(thunk_at(desc, i)->name, thunk_at(desc, 0)->name) == 0, i < 2);
  }
  CHECK_EQ(thunk_at(desc, 4)->operands[0].kind, GPX_OPERAND_LITERAL);
  CHECK_EQ(thunk_at(desc, 4)->operands[1].kind, GPX_OPERAND_VALUE);
}

static void only_unwritten_parts_cost_a_fill(const t_fixture *t) {
  (void)t;
  static const counted fills[] = {
      {"fill p[1:7] = 1; copy y = p", 1},
      {"fill p[1:7] = 1; copy y[2:4] = p[5:7]", 0},
      {"fill p[4:] = 1; fill p[:2] = 2; copy p[1:5] = x[1:5]; copy y = p", 0},
      {"fill p[4:] = 1; fill p[:3] = 2; copy y = p", 1},
      {"fill p[:c] = 1; fill p[c:] = 2; copy y = p", 0},
      {"fill p[:c] = 1; copy y = p", 1},
      {"fill p = 1; copy y[:c] = p[:c]", 0},
      {"repeat c { copy p = x }; copy y = p", 1},
      {"repeat 2 { copy p = x }; copy y = p", 0},
      {"repeat c { copy p = x; call f(in p) }", 0},
      {"repeat i < 8 { copy p[i:i+1] = x[:1]; call f(in p[i:i+1]) }", 0},
      {"repeat i < 7 { copy p[i:i+1] = x[:1]; call f(in p[i+1:i+2]) }", 1},
      {"map p[:4] = x[:4]; map y[4:] = p[4:]", 1},
      {"copy p[1:] = x[1:]; swap p, y", 1},
      {"call f(out p); copy y = p", 0},
      {"call f(out p[1:]); call f(p)", 1},
  };
  check_counts("zero-temporaries", "# first zeroes p", fills, GPXI_COUNT(fills));
}

static void temporaries_share_room(const t_fixture *t) {
  (void)t;
  static const counted rooms[] = {
      {"map p = x + 1; map y = p * p", 0},
      {"copy p = x; copy y[1:] = p[1:]; copy q = x; copy y[2:] = q[2:]", 1},
      {"copy p = x; copy q = p; copy r = q; copy y = r", 2},
      {"repeat c { copy p = x; call f(in p); copy q = x; call f(in q) }", 1},
      {"repeat c { call f(out p); call f(in p); copy q = x; call f(in q) }", 2},
      {"copy p = x; repeat c { call f(in p); copy q = x; call f(in q) }", 2},
      {"repeat c { repeat c { copy p = x }; call f(in p); copy q = x; call f(in q) }", 2},
      {"copy p = x; swap p, y; copy q = x; call f(in q)", 2},
      {"copy p = x; copy q = x; swap p, q; copy r = x; call f(in r); call f(in q)", 3},
  };
  for (size_t i = 0; i < GPXI_COUNT(rooms); i++)
    CHECK_CONTAINS(ir_after("set-entry-point", rooms[i].body),
                   t_format("an arena of %zu bytes\n#   x: 256 bytes", 256 * rooms[i].count));

  const char *text =
      "entry e(inout u: f64[n<=100]) {\ntemp a: f64[n]; temp b: f64[n]; temp c: f64[2*n]\n"
      "copy a = u; copy b = a; copy u = b; fill c = 1; copy u[1:] = c[:n-1]\n}";
  CHECK_CONTAINS(t_ir_after(text, "pack-temporaries"), "temp c: f64[2 * n]  # 1792 bytes at 0");
  CHECK_EQ(gpx_entry_get_desc(t_entry(text, GPX_LOWER_UNOPTIMIZED))->buffers[3].arena_offset, 2048);
}

static void a_long_program_needs_few_kernels(const t_fixture *t) {
  (void)t;
  enum { MAPS = 20000 };
  gpxi_buffer text = {0};
  gpxi_buffer_add_text(&text, "entry e(inout t0: f32[64]) {\n");
  for (int i = 1; i < MAPS; i++)
    gpxi_buffer_printf(&text, "temp t%d: f32[64]; map t%d = t%d + %d\n", i, i, i - 1, i);
  gpxi_buffer_printf(&text, "map t0 = t%d + 1\n}", MAPS - 1);
  const char *ir = t_ir_after(t_defer(gpx_bytes_free, text.data), "set-entry-point");
  CHECK_EQ(t_occurrences(ir, "# kernel map_0,"), MAPS / 32);
  CHECK_EQ(t_occurrences(ir, "# kernel"), MAPS / 32);
  CHECK_CONTAINS(ir, "an arena of 512 bytes");
}

int main(void) {
  static const t_case cases[] = {T_CASE(every_dump_is_a_program),
                                 T_CASE(dead_work_is_dropped),
                                 T_CASE(epilogues_are_folded),
                                 T_CASE(maps_are_fused),
                                 T_CASE(kernels_are_shared_and_unrolled),
                                 T_CASE(only_unwritten_parts_cost_a_fill),
                                 T_CASE(temporaries_share_room),
                                 T_CASE(a_long_program_needs_few_kernels)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}

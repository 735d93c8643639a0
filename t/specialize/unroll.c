/* Variants from PTX drop branches and unroll loops. Random kernels must still do what they did. */
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "backends/cuda/variant.h"
#include "core/base/buffer.h"
#include "t/harness/tap.h"
#include "t/specialize/interpreter.h"
#include "t/specialize/nvcc.h"

enum { REGISTERS = 6, WORDS = 4, BLOCK = 48 };

#define HEADER                                                                                     \
  ".version 8.0\n.target sm_80\n.address_size 64\n"                                                \
  ".visible .entry k(.param .align 8 .b8 arg[16])\n{\n"                                            \
  ".reg .b32 %r<6>;\n.reg .b32 %i<4>;\n.reg .b64 %rd<6>;\n.reg .b64 %at;\n.reg .pred %p<6>;\n"

static gpx_status keep_text(const char *text, void *kept) {
  *(char **)kept = t_format("%s", text);
  return GPX_OK;
}

static char *variant_of(const char *text, const uint32_t argument[WORDS]) {
  gpx_variant_request request = {.struct_size = sizeof request,
                                 .target = "sm_90",
                                 .symbol = "k",
                                 .images = &(gpx_image){text, strlen(text)},
                                 .image_count = 1,
                                 .args =
                                     &(gpx_arg){argument, WORDS * sizeof *argument, GPX_ARG_ANY},
                                 .arg_count = 1,
                                 .block = {BLOCK, 1, 1},
                                 .max_block_threads = BLOCK,
                                 .flags = GPX_VARIANT_SMALL_GRID};
  char *variant = NULL;
  gpx_status status = plugin_images.specialize(&request, keep_text, &variant);
  if (status == GPX_ERROR_UNAVAILABLE) t_skip("%s", gpx_last_error());
  OK(status);
  return variant;
}

static size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  while ((text = strstr(text + 1, part))) count++;
  return count;
}

/* A loop of as many rounds as the argument's first word says, then a store unless that is 3. */
static char *variant_of_loop(const char *start, const char *inside, uint32_t rounds) {
  return variant_of(t_format("%smov.b64 %%at, arg;\nld.param.u32 %%r0, [%%at];\n"
                             "mov.u32 %%r1, %s;\n$top:\n%s\nst.global.u32 [%%rd0], %%r1;\n"
                             "add.s32 %%r1, %%r1, %d;\nmul.lo.s32 %%r2, %%r0, %d;\n"
                             "setp.lt.s32 %%p0, %%r1, %%r2;\n@%%p0 bra $top;\n"
                             "setp.eq.s32 %%p1, %%r0, 3;\n@%%p1 bra $end;\n"
                             "st.global.u64 [%%rd0], %%rd1;\n$end:\nret;\n}\n",
                             HEADER, start, inside, BLOCK, BLOCK),
                    (uint32_t[WORDS]){rounds});
}

static void loops_of_known_length_are_unrolled(const t_fixture *t) {
  (void)t;
  const char *text = variant_of_loop("0", "", 3);
  CHECK(count_of(text, "st.global.u32") == 3 && !strstr(text, "@%p") &&
        !strstr(text, "global.u64"));
  text = variant_of_loop("%tid.x", "", 20);
  CHECK(count_of(text, "st.global.u32") == 20 && !strstr(text, "@%p") &&
        strstr(text, "global.u64"));
  CHECK_EQ(count_of(variant_of_loop("0", "", 100000), "st.global.u32"), 1);
  CHECK_EQ(count_of(variant_of_loop("%r5", "", 3), "st.global.u32"), 1);
  text = variant_of_loop("0", ".pragma \"nounroll\";", 20);
  CHECK(count_of(text, "st.global.u32") == 1 && strstr(text, "nounroll"));
}

static void long_loops_do_several_rounds_for_each_test(const t_fixture *t) {
  (void)t;
  static const uint32_t groups[][2] = {{320, 16}, {343, 7}, {331, 1}};
  for (size_t i = 0; i < GPXI_COUNT(groups); i++) {
    const char *text = variant_of_loop("%tid.x", "", groups[i][0]);
    CHECK_EQ(count_of(text, "st.global.u32"), groups[i][1]);
    CHECK_EQ(count_of(text, "@%p"), 1);
  }
  CHECK_EQ(count_of(variant_of_loop("0", "@%p2 bra $end;", 320), "st.global.u32"), 1);
  CHECK_EQ(count_of(variant_of_loop("0", ".pragma \"nounroll\";", 320), "st.global.u32"), 1);
}

static void flow_that_is_not_understood_is_left_alone(const t_fixture *t) {
  (void)t;
  CHECK_CONTAINS(variant_of_loop("0", "{\n@%p2 bra $end;\n}", 3), "$top:");
  CHECK_CONTAINS(variant_of_loop("0;\n@%p2 bra $middle", "not.b32 %r3, %r3;\n$middle:", 3),
                 "$top:");
  CHECK_CONTAINS(variant_of_loop("0", "$list: .branchtargets $end;\nbrx.idx %r3, $list;", 3),
                 "$top:");
}

static const char *quotient_of(float dividend, float divisor) {
  uint32_t argument[WORDS] = {0, 0, 3};
  memcpy(&argument[0], &dividend, sizeof dividend);
  memcpy(&argument[1], &divisor, sizeof divisor);
  return variant_of(HEADER ".reg .f32 %f<4>;\nld.param.v2.f32 {%f0, %f1}, [arg];\n"
                           "ld.param.u32 %r0, [arg+8];\ncvt.rn.f32.s32 %f2, %r0;\n"
                           "mul.f32 %f1, %f1, %f2;\nsub.rn.f32 %f0, %f0, 0f3F800000;\n"
                           "div.rn.f32 %f3, %f0, %f1;\nst.global.f32 [%rd0], %f3;\nret;\n}\n",
                    argument);
}

/* The kernel computes (dividend - 1) / (3 * divisor). */
static void only_ordinary_quotients_are_folded(const t_fixture *t) {
  (void)t;
  CHECK_CONTAINS(quotient_of(2, 1), "mov.b32 %f3, 0x3eaaaaab;");
  CHECK_CONTAINS(quotient_of(1, -1), "mov.b32 %f3, 0x80000000;");
  const float odd[] = {0, 1e-40F, 1e38F, INFINITY, NAN};
  for (size_t i = 0; i < GPXI_COUNT(odd); i++) CHECK_CONTAINS(quotient_of(2, odd[i]), "div.rn.f32");
  fesetround(FE_TOWARDZERO);
  const char *text = quotient_of(2, 1);
  fesetround(FE_TONEAREST);
  CHECK_CONTAINS(text, "div.rn.f32");
}

typedef struct author {
  gpxi_buffer text;
  uint64_t seed;
  unsigned labels, loop_end; /* the label after the innermost loop, or 0 */
  bool has_long_loop;
} author;

static unsigned pick(author *a, size_t count) { return (unsigned)(t_random(&a->seed) % count); }
#define ONE_OF(a, ...)                                                                             \
  ((const char *[]){__VA_ARGS__})[pick(a, GPXI_COUNT(((const char *[]){__VA_ARGS__})))]
#define SAY(a, ...) gpxi_buffer_printf(&(a)->text, __VA_ARGS__)

static const char *number(author *a) {
  return ONE_OF(a, "0", "1", "2", "3", "7", "8", "47", "48", "255", "-1", "-2", "-48", "1000000",
                "0x3fffffff", "0x7fffffff", "-2147483648");
}

/* `kind` is "r", "rd" or "p". */
static void add_operands(author *a, const char *kind, int count) {
  while (count--) {
    if (*kind != 'p' && !pick(a, 3)) SAY(a, ", %s", number(a));
    else SAY(a, ", %%%s%u", kind, pick(a, REGISTERS));
  }
}

static void add_arithmetic(author *a, bool is_wide) {
  static const struct {
    const char *name, *types;
    int operands;
  } forms[] = {{"mov", "b", 1},    {"not", "b", 1},     {"neg", "s", 1},  {"abs", "s", 1},
               {"add", "s", 2},    {"sub", "s", 2},     {"and", "b", 2},  {"or", "b", 2},
               {"xor", "b", 2},    {"min", "su", 2},    {"max", "su", 2}, {"mul.lo", "s", 2},
               {"mad.lo", "s", 3}, {"mul.hi", "su", 2}, {"div", "su", 2}, {"rem", "su", 2},
               {"shl", "b", 1},    {"shr", "su", 1},    {"selp", "b", 2}};
  const char *kind = is_wide ? "rd" : "r";
  size_t i = pick(a, GPXI_COUNT(forms));
  SAY(a, "%s.%c%d", forms[i].name, forms[i].types[pick(a, strlen(forms[i].types))], 32 << is_wide);
  SAY(a, " %%%s%u", kind, pick(a, REGISTERS));
  add_operands(a, kind, forms[i].operands);
  if (gpxi_starts_with(forms[i].name, "sh")) SAY(a, ", %u", pick(a, 32U << is_wide));
  if (strcmp(forms[i].name, "selp") == 0) add_operands(a, "p", 1);
}

static void add_comparison(author *a, unsigned target) {
  bool is_wide = !pick(a, 4);
  SAY(a, "setp.%s", ONE_OF(a, "eq", "ne", "lt", "le", "gt", "ge"));
  SAY(a, ".%s%d %%p%u", ONE_OF(a, "s", "u"), 32 << is_wide, target);
  add_operands(a, is_wide ? "rd" : "r", 2);
}

static void add_instruction(author *a) {
  unsigned to = pick(a, REGISTERS), choice = pick(a, 16);
  if (!pick(a, 8)) SAY(a, "@%s%%p%u ", to % 2 ? "!" : "", pick(a, REGISTERS));
  switch (choice) {
  case 0: SAY(a, "mov.u32 %%r%u, %s", to, ONE_OF(a, "%tid.x", "%ntid.x", "%ctaid.x")); break;
  case 1: SAY(a, "mov.u32 %%r%u, %%i%u", to, pick(a, 3)); break;
  case 2:
    SAY(a, "ld.param.%s %%r%u, [%%at+%u]", ONE_OF(a, "u32", "s8", "u16"), to, to / 2 * 4);
    break;
  case 3:
    SAY(a, "cvt.%s %%rd%u", ONE_OF(a, "s64.s32", "u64.u32"), to), add_operands(a, "r", 1);
    break;
  case 4:
    SAY(a, "cvt.%s %%r%u", ONE_OF(a, "u32.u64", "s8.s64"), to), add_operands(a, "rd", 1);
    break;
  case 5: SAY(a, "mul.wide.%s32 %%rd%u", ONE_OF(a, "s", "u"), to), add_operands(a, "r", 2); break;
  case 6:
    SAY(a, "%s.pred %%p%u", ONE_OF(a, "and", "or", "xor"), to), add_operands(a, "p", 2);
    break;
  case 7: add_comparison(a, to); break;
  case 8: SAY(a, "st.global.u32 [%%rd0], %%r%u", to); break;
  default: add_arithmetic(a, choice > 13);
  }
  SAY(a, ";\n");
}

static void add_statements(author *a, unsigned loops, unsigned depth);

static void add_branch(author *a, unsigned label) {
  unsigned predicate = pick(a, REGISTERS);
  add_comparison(a, predicate);
  SAY(a, ";\n@%s%%p%u bra $L%u;\n", ONE_OF(a, "", "!"), predicate, label);
}

/* Its count is the low bits of a register, or one that is too large to unroll. Half are entered at
 * the bottom, as clang lays them out. */
static void add_loop(author *a, unsigned loops, unsigned depth) {
  unsigned top = ++a->labels, test = ++a->labels, around = a->loop_end;
  a->loop_end = ++a->labels;
  if (a->has_long_loop || pick(a, 32)) {
    SAY(a, "and.b32 %%i%u, %%r%u, 3;\n", loops, pick(a, REGISTERS));
  } else {
    SAY(a, "mov.b32 %%i%u, %u;\n", loops, 257 + pick(a, 16));
    a->has_long_loop = true;
  }
  if (pick(a, 2)) SAY(a, "bra.uni $L%u;\n", test);
  SAY(a, "$L%u:\n", top);
  add_statements(a, loops + 1, depth + 1);
  SAY(a, "$L%u:\nsub.s32 %%i%u, %%i%u, 1;\nsetp.ge.s32 %%p0, %%i%u, 0;\n@%%p0 bra $L%u;\n$L%u:\n",
      test, loops, loops, loops, top, a->loop_end);
  a->loop_end = around;
}

static void add_statements(author *a, unsigned loops, unsigned depth) {
  for (unsigned count = depth ? 1 + pick(a, 6) : 25; count; count--) {
    unsigned choice = depth < 3 ? pick(a, 14) : 14, label = ++a->labels;
    if (choice == 0) {
      add_loop(a, loops, depth);
    } else if (choice == 1) {
      add_branch(a, label);
      add_statements(a, loops, depth + 1);
      SAY(a, "$L%u:\n", label);
    } else if (choice == 2 && a->loop_end) {
      add_branch(a, a->loop_end);
    } else {
      SAY(a, "%s", choice == 3 ? "{\n" : "");
      add_instruction(a);
      SAY(a, "%s", choice == 3 ? "}\n" : "");
    }
  }
}

static char *random_kernel(uint64_t seed) {
  author a = {.seed = seed};
  SAY(&a, "%smov.b64 %%at, arg;\nadd.s64 %%at, %%at, 4;\n", HEADER);
  for (unsigned i = 0; i < REGISTERS; i++) {
    SAY(&a, "mov.u32 %%r%u, %s;\n", i, i < 3 ? number(&a) : i < 5 ? "%tid.x" : "%ctaid.x");
    SAY(&a, "cvt.s64.s32 %%rd%u, %%r%u;\n", i, i);
  }
  add_statements(&a, 0, 0);
  for (unsigned i = 0; i < REGISTERS; i++)
    SAY(&a,
        "st.global.u64 [%%rd0], %%rd%u;\nst.global.u32 [%%rd0], %%r%u;\n"
        "@%%p%u st.global.u32 [%%rd0], %u;\n",
        i, i, i, i);
  char *text = t_format("%sret;\n}\n", gpxi_buffer_text(&a.text));
  gpxi_buffer_free(&a.text);
  return text;
}

static void random_kernels_compute_the_same(const t_fixture *t) {
  (void)t;
  static const uint32_t places[][2] = {
      {0, 0}, {BLOCK - 1, (1 << 30) / BLOCK - 1}, {7, 1}, {30, 12345}, {1, 2}};
  size_t unrolled = 0;
  for (uint64_t seed = 0; seed < (t_long() ? 20000 : 1000); seed++) {
    uint64_t state = seed;
    const uint32_t argument[WORDS] = {0, (uint32_t)seed % 9, (uint32_t)t_random(&state),
                                      -(uint32_t)seed % 50};
    const char *generic = random_kernel(seed), *variant = variant_of(generic, argument);
    unrolled += count_of(variant, "sub.s32 %i") > count_of(generic, "sub.s32 %i");
    for (size_t i = 0; i < GPXI_COUNT(places); i++) {
      ptx_thread thread = {places[i][0], BLOCK, places[i][1], argument};
      if (!CHECKF(interpret(generic, thread) == interpret(variant, thread),
                  "thread %zu differs:\n%s\n%s", i, generic, variant))
        return;
    }
  }
  CHECK(unrolled > 200);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(loops_of_known_length_are_unrolled),
      T_CASE(long_loops_do_several_rounds_for_each_test),
      T_CASE(flow_that_is_not_understood_is_left_alone),
      T_CASE(only_ordinary_quotients_are_folded),
      T_CASE(random_kernels_compute_the_same),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}

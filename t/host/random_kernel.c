#include "t/host/random_kernel.h"

#include <inttypes.h>

#include "t/harness/tap.h"

enum { FUNCTIONS = 2, MAX_DEPTH = 3, MAX_NAMES = 64 };

/* A masked operation could wait for ever for a lane at a barrier, so no kernel has both. */
typedef enum family { BARRIERS, MASKS, CONVERGENCE, LOCK_STEP, FAMILIES } family;

typedef struct name {
  unsigned number;
  bool is_uniform, is_writable;
} name;

typedef struct writer {
  gpxi_buffer *out;
  uint64_t seed, state;
  family family;
  bool
      diverges; /* whether a test may differ between threads anywhere, or only where that is safe */
  unsigned function, depth, loops, names_made;
  name names[MAX_NAMES];
  size_t name_count;
} writer;

#define PUT(...) gpxi_buffer_printf(w->out, __VA_ARGS__)

static unsigned pick(writer *w, size_t count) { return (unsigned)(t_random(&w->state) % count); }

static unsigned declare(writer *w, bool is_uniform, bool is_writable) {
  name made = {w->names_made++, is_uniform, is_writable};
  if (w->name_count < MAX_NAMES) w->names[w->name_count++] = made;
  return made.number;
}

static void operand(writer *w, bool is_uniform) {
  static const char *const uniform[] = {"blockIdx.x", "blockDim.x", "3u", "10u"};
  static const char *const varying[] = {"threadIdx.x", "threadIdx.y", "rank() / 32", "sum", "sum"};
  const name *n = w->name_count ? &w->names[pick(w, w->name_count)] : NULL;
  if (n && pick(w, 3) && (n->is_uniform || !is_uniform)) PUT("v%u", n->number);
  else if (is_uniform || !pick(w, 4)) PUT("%s", uniform[pick(w, GPXI_COUNT(uniform))]);
  else PUT("%s", varying[pick(w, GPXI_COUNT(varying))]);
}

static void value(writer *w, bool is_uniform) {
  PUT("(");
  operand(w, is_uniform);
  PUT(" %c ", "+-*^"[pick(w, 4)]);
  operand(w, is_uniform);
  PUT(")");
}

static void stop(writer *w) {
  static const char *const calls[FAMILIES][4][2] = {
      [BARRIERS] = {{"pass_round(turn, ", ")"},
                    {"pass_round(turn, ", " * 3)"},
                    {"count_odd(turn, ", ")"},
                    {"__shfl_xor(", ", 5)"}},
      [MASKS] = {{"__shfl_down_sync(ALL, ", ", 3)"},
                 {"__shfl_sync(ALL, sum, ", ")"},
                 {"unsigned(__ballot_sync(ALL, ", " & 2))"},
                 {"__shfl_up_sync(ALL, ", ", 1, 8)"}},
      [CONVERGENCE] = {{"__shfl_up(", ", 2)"},
                       {"unsigned(__ballot(", " & 1))"},
                       {"unsigned(__any(", " % 29 == 0))"},
                       {"count_odd(turn, ", ")"}},
      [LOCK_STEP] = {{"pass_along(", ")"},
                     {"pass_along(", " + 1)"},
                     {"__shfl_xor(", ", 1)"},
                     {"count_odd(turn, ", ")"}}};
  if (w->function && !pick(w, 3)) {
    PUT("f%" PRIu64 "_%u(turn, sum, ", w->seed, pick(w, w->function));
    value(w, false);
    PUT(")");
    return;
  }
  const char *const *call = calls[w->family][pick(w, 4)];
  PUT("%s", call[0]);
  value(w, false);
  PUT("%s", call[1]);
}

static void test(writer *w) {
  value(w, !w->diverges || pick(w, 2));
  PUT(" %% %u %s 1", 2 + pick(w, 5), pick(w, 2) ? "<=" : "!=");
}

static void statements(writer *w, unsigned count);

static void body(writer *w) {
  size_t name_count = w->name_count;
  w->depth++;
  PUT("{\n");
  statements(w, 1 + pick(w, 3));
  PUT("}\n");
  w->depth--;
  w->name_count = name_count;
}

static void loop(writer *w) {
  size_t name_count = w->name_count;
  unsigned counter = w->names_made, form = pick(w, 4);
  if (form == 0) PUT("{ unsigned v%u = 0; do if (++v%u)", counter, counter);
  else if (form == 1) PUT("{ unsigned v%u = 3; while (v%u--)", counter, counter);
  else {
    PUT("{ for (unsigned v%u = 0; v%u < ", counter, counter);
    value(w, !w->diverges || form == 2);
    PUT(" %% 3 + 1; v%u++)", counter);
  }
  declare(w, true, false);
  w->loops++;
  body(w);
  w->loops--;
  if (form == 0) PUT("while (v%u < 2);", counter);
  PUT("}\n");
  w->name_count = name_count;
}

static void declaration(writer *w) {
  unsigned form = pick(w, 6), number = w->names_made;
  if (form == 0) PUT("unsigned a%u[2] = {sum, 7}, &v%u = a%u[1 & ", number, number, number);
  else PUT("%s v%u = ", form == 1 ? "const unsigned" : form == 2 ? "auto" : "unsigned", number);
  if (form > 0 && form != 3 && pick(w, 2)) stop(w);
  else value(w, form == 3);
  PUT("%s;\n", form == 0 ? "]" : "");
  declare(w, form == 3, form == 0 || form > 3);
}

static void assignment(writer *w) {
  const name *n = w->name_count ? &w->names[pick(w, w->name_count)] : NULL;
  bool is_named = n && n->is_writable;
  if (is_named && pick(w, 2)) {
    PUT("stir(v%u);\n", n->number);
    return;
  }
  PUT("{ unsigned got = ");
  stop(w);
  if (is_named) PUT("; v%u += got; }\n", n->number);
  else PUT("; sum = sum * 31 + got; }\n");
}

/* Threads that return are never waited for, so they may always part in that way. */
static void jump(writer *w) {
  bool is_kernel = w->function == FUNCTIONS, returns = !w->loops || !pick(w, 3);
  PUT("if (");
  if (returns && (is_kernel || w->diverges)) PUT("sum %% 7 == 0");
  else test(w);
  if (returns) PUT(") return %s;\n", is_kernel ? "" : "sum + 1");
  else PUT(") %s;\n", pick(w, 2) ? "break" : "continue");
}

static void branch(writer *w) {
  PUT("if (");
  test(w);
  PUT(")");
  body(w);
  if (pick(w, 2)) return;
  PUT("else ");
  body(w);
}

static void accumulation(writer *w) {
  PUT("sum = sum * 17 + ");
  value(w, false);
  PUT(";\n");
}

/* Between two stops, such a branch ends the loop over the threads early. */
static void guarded(writer *w) {
  static const char *const comparisons[] = {"<", "<=", "=="};
  stop(w);
  PUT(";\nif (threadIdx.x %s ", comparisons[pick(w, GPXI_COUNT(comparisons))]);
  value(w, true);
  PUT(" %% 40) ");
  accumulation(w);
  stop(w);
  PUT(";\n");
}

static void statements(writer *w, unsigned count) {
  static void (*const kinds[])(writer *) = {declaration,  declaration, assignment, assignment,
                                            accumulation, guarded,     jump,       branch,
                                            loop,         branch};
  while (count--) kinds[pick(w, GPXI_COUNT(kinds) - (w->depth < MAX_DEPTH ? 0 : 3))](w);
}

void random_kernel_write(uint64_t seed, gpxi_buffer *source) {
  writer state = {source, seed, seed, (family)(seed % FAMILIES), .diverges = seed / FAMILIES % 3};
  writer *w = &state;
  for (w->depth = 1; w->function < FUNCTIONS; w->function++) {
    w->name_count = 0;
    PUT("__device__ unsigned f%" PRIu64 "_%u(unsigned &turn, unsigned sum, unsigned v%u) {\n", seed,
        w->function, declare(w, false, true));
    statements(w, 3);
    PUT("return sum;\n}\n");
  }
  w->name_count = w->depth = 0;
  PUT("KERNEL(random_%" PRIu64 ") {\nBEGIN;\nunsigned turn = 0, &sum = OUT;\n", seed);
  PUT("sum = IN;\nclear_tables(turn);\n");
  statements(w, 6);
  PUT("END;\n}\n");
}

#include "t/specialize/interpreter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"

__extension__ typedef __int128 integer;

enum { NAME_SIZE = 32, MOST_REGISTERS = 64, MOST_STEPS = 1000000 };

typedef struct machine {
  struct {
    char name[NAME_SIZE];
    uint64_t bits;
  } registers[MOST_REGISTERS];
  size_t count;
  const char *argument;
  uint64_t hash;
} machine;

static uint64_t *slot(machine *m, const char *name) {
  for (size_t i = 0; i < m->count; i++)
    if (strcmp(m->registers[i].name, name) == 0) return &m->registers[i].bits;
  REQUIRE(m->count < MOST_REGISTERS);
  snprintf(m->registers[m->count].name, NAME_SIZE, "%s", name);
  return &m->registers[m->count++].bits;
}

/* `type` is such as "s32" or "pred". */
static integer as_type(uint64_t bits, const char *type) {
  int unused = 64 - (*type == 'p' ? 1 : (int)strtol(type + 1, NULL, 10));
  bits <<= unused;
  return *type == 's' ? (integer)((int64_t)bits >> unused) : (integer)(bits >> unused);
}

/* The parameter's name stands for the address 0. */
static uint64_t bits_of(machine *m, const char *operand) {
  return *operand == '%' ? *slot(m, operand) : strtoull(operand, NULL, 0);
}

static bool compare(const char *relation, integer a, integer b) {
  const char *holds = a < b ? "ne lt le" : a > b ? "ne gt ge" : "eq le ge";
  return strstr(holds, relation) != NULL;
}

#define IS(text) (strcmp(name, text) == 0)

static integer compute_low_bits(const char *name, uint64_t a, uint64_t b, uint64_t c) {
  if (IS("mov") || gpxi_starts_with(name, "cvt")) return a;
  if (IS("neg")) return -a;
  if (IS("not")) return ~a;
  if (IS("add")) return a + b;
  if (IS("sub")) return a - b;
  if (IS("and")) return a & b;
  if (IS("or")) return a | b;
  if (IS("xor")) return a ^ b;
  if (IS("shl")) return a << b;
  if (IS("selp")) return c & 1 ? a : b;
  REQUIRE(IS("mul.lo") || IS("mul.wide") || IS("mad.lo"));
  return a * b + (IS("mad.lo") ? c : 0);
}

static integer compute(const char *name, const char *type, integer a, integer b, integer c) {
  __extension__ typedef unsigned __int128 wide;
  int width = (int)strtol(type + 1, NULL, 10);
  if (IS("abs")) return a < 0 ? -a : a;
  if (IS("min")) return a < b ? a : b;
  if (IS("max")) return a > b ? a : b;
  if (IS("shr")) return a >> b;
  if (IS("div")) return b ? a / b : -1;
  if (IS("rem")) return b ? a % b : -1;
  if (IS("mul.hi")) return (integer)((wide)a * (wide)b >> width);
  if (IS("mad.hi")) return (a * b >> width) + c;
  if (gpxi_starts_with(name, "setp.")) return compare(name + strlen("setp."), a, b);
  return compute_low_bits(name, (uint64_t)a, (uint64_t)b, (uint64_t)c);
}

static void execute(machine *m, char words[5][NAME_SIZE]) {
  char *name = words[0], *type = strrchr(name, '.');
  REQUIRE(type);
  *type++ = '\0';
  if (IS("st.global")) {
    m->hash = (m->hash ^ (uint64_t)as_type(bits_of(m, words[2]), type)) * 0x9e3779b97f4a7c15 + 1;
  } else if (IS("ld.param")) {
    uint64_t bits = 0;
    memcpy(&bits, m->argument + bits_of(m, words[2]) + bits_of(m, words[3]),
           strtoul(type + 1, NULL, 10) / 8);
    *slot(m, words[1]) = (uint64_t)as_type(bits, type);
  } else {
    integer in[3];
    for (int i = 0; i < 3; i++) in[i] = as_type(bits_of(m, words[2 + i]), type);
    uint64_t result = (uint64_t)compute(name, type, in[0], in[1], in[2]);
    if (gpxi_starts_with(name, "cvt.")) result = (uint64_t)as_type(result, name + strlen("cvt."));
    *slot(m, words[1]) = result;
  }
}

/* Returns the line to go on at, or NULL at the thread's end. */
static const char *step(machine *m, const char *text, const char *line) {
  const char *next = strchr(line, '\n') + 1;
  char words[5][NAME_SIZE] = {0};
  for (size_t count = 0, length; count < 5 && (line += strspn(line, " ,;[]+")) + 1 < next;
       line += length) {
    length = strcspn(line, " ,;[]+\n");
    snprintf(words[count], NAME_SIZE, "%.*s", (int)length, line);
    if (*line != '@') count++;
    else if ((*slot(m, words[0] + 1 + (line[1] == '!')) & 1) == (line[1] == '!')) return next;
  }
  if (strchr(".{}$", *words[0])) return next;
  if (strcmp(words[0], "ret") == 0) return NULL;
  if (!gpxi_starts_with(words[0], "bra")) return execute(m, words), next;
  char label[NAME_SIZE + 2];
  snprintf(label, sizeof label, "\n%s:", words[1]);
  const char *found = strstr(text, label);
  REQUIRE(found && !strstr(found + 1, label));
  return found + 1;
}

uint64_t interpret(const char *text, ptx_thread thread) {
  machine m = {.argument = thread.argument};
  *slot(&m, "%tid.x") = thread.tid;
  *slot(&m, "%ntid.x") = thread.ntid;
  *slot(&m, "%ctaid.x") = thread.ctaid;
  const char *line = strstr(text, "\n{\n") + 1;
  for (int steps = 0; line; steps++) {
    REQUIRE(steps < MOST_STEPS);
    line = step(&m, text, line);
  }
  return m.hash;
}

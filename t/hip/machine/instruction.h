/* Decoded instructions, and the table that they are decoded by. */
#ifndef GPX_T_HIP_MACHINE_INSTRUCTION_H
#define GPX_T_HIP_MACHINE_INSTRUCTION_H

#include "t/hip/machine/syntax.h"

typedef struct instruction instruction;

typedef void handler(wave *w, const instruction *in);

/* Fills in `in`, whose `operation` and `run` are its row's. False refuses the instruction. */
typedef bool decoder(syntax *s, instruction *in);

/* Computes 32 lanes, of which the first is number `first_lane`. */
typedef void lane_function(u32 *restrict result, const u32 *a, const u32 *b, const u32 *c,
                           u32 first_lane);

/* A row of the table. */
typedef struct operation {
  const char *name; /* or a pattern for fnmatch(), which is tried if no row has the very name */
  decoder *decode;
  handler *run;
  value_type result, sources[3];
  lane_function *compute;
} operation;

typedef enum address_space { GLOBAL, FLAT, LDS, SCRATCH, BUFFER } address_space;

/* What a load, a store or an atomic does. */
typedef struct memory_access {
  address_space space;
  const char *verb;              /* for messages */
  operand address, base, buffer; /* in vectors, in scalars, and a buffer's descriptor */
  u32 bytes;
  u32 count; /* an LDS instruction can have two accesses */
  i32 offsets[2];
  bool is_signed;
  u64 (*combine)(u64 old, u64 data, u64 second, value_type type);
} memory_access;

/* Where the first source comes from under a DPP (data-parallel primitive) modifier. */
typedef struct permutation {
  u16 reg;
  i8 source[MAX_LANES]; /* a lane, or -1 */
  u64 written;          /* the lanes of the chosen rows and banks */
  bool reads_inactive, zero_fills;
  handler *run;
} permutation;

struct instruction {
  handler *run;
  u32 bytes;
  const operation *operation;
  operand result, sources[3];
  operand mask_result; /* of a comparison or a carry */
  u32 variant;         /* whatever else the handler needs to know */
  bool clamps;
  f32 scale;           /* what a float result is multiplied by, or 0 */
  instruction *halves; /* two instructions that are issued as one */
  memory_access *access;
  permutation *permutation;
  const char *text;
};

/* Adds a row to the table. The linker gathers the rows of all files into one array. */
#define ROW(...) ROW_NUMBERED(__COUNTER__, __VA_ARGS__)
#define ROW_NUMBERED(number, ...) ROW_NAMED(number, __VA_ARGS__)
#define ROW_NAMED(number, ...)                                                                     \
  static const operation *const row_##number __attribute__((section("machine_table"), used)) =     \
      &(const operation) {                                                                         \
    __VA_ARGS__                                                                                    \
  }

/* A row whose operands are a result and sources of the given types, with no modifiers. */
#define PLAIN(mnemonic, function, D, A, B, C)                                                      \
  ROW(.name = #mnemonic, .decode = decode_plain, .run = (function), .result = TYPE_##D,            \
      .sources = {TYPE_##A, TYPE_##B, TYPE_##C})
bool decode_plain(syntax *s, instruction *in);

/* The row with this very name, or NULL. */
const operation *find_operation(const char *name);

/* Never fails: what is not in the table becomes an instruction that stops the kernel. */
instruction *decode(processor target, const char *text, u32 encoding, u32 bytes);

/* Zeroed memory. Decoded instructions are kept until the process ends. */
void *machine_allocate(size_t bytes);

/* In vector.c: runs the two `halves`, each of which reads before either writes. */
void run_halves(wave *w, const instruction *in);

/* In lanes.c: applies a DPP modifier, if there is one, to a decoded instruction. */
void decode_permutation(syntax *s, instruction *in);

/* In lanes.c: runs an instruction while s_set_gpr_idx_on is in force. */
void run_indexed(wave *w, const instruction *in);

#endif

/* An instruction as the disassembler writes it: `v_add_f32_e64 v0, -|v1|, 0.5 clamp`. */
#ifndef GPX_T_HIP_MACHINE_SYNTAX_H
#define GPX_T_HIP_MACHINE_SYNTAX_H

#include "t/hip/machine/operand.h"

typedef enum processor { GFX90A, GFX942, GFX11, GFX12 } processor;

/* An operand before its type is known. */
typedef struct written_operand {
  operand plain;
  bool is_negated, is_absolute;
  bool is_literal; /* it follows the instruction, and is not one of the built-in constants */
  bool is_real;
  double real;
} written_operand;

/* `clamp`, `offset:16` or `hwreg(HW_REG_MODE)`. */
typedef struct modifier {
  char key[24], value[64];
  bool is_taken;
} modifier;

enum { MAX_NAME = 64 };

typedef struct syntax {
  processor processor;
  u32 encoding; /* the first word */
  char mnemonic[MAX_NAME];
  char name[MAX_NAME]; /* the mnemonic as the table spells it */
  written_operand operands[6];
  modifier modifiers[12];
  size_t operand_count, modifier_count;
} syntax;

/* Adds `text` to `s`, whose first two fields are set and whose others are zero. */
bool syntax_parse(syntax *s, const char *text);

operand syntax_operand(const syntax *s, size_t index, value_type type);

/* An instruction is refused unless its decoder has taken every modifier, so that none is ignored by
 * accident. The first gives the value, which may be empty, or NULL if there is no such modifier. */
const char *take_text(syntax *s, const char *key);
bool take_flag(syntax *s, const char *key);
i64 take_number(syntax *s, const char *key, i64 otherwise);
/* Packs a list such as [0,1,1] into fields of `bits` bits, the first one lowest. */
u32 take_list(syntax *s, const char *key, unsigned bits, u32 otherwise);

/* Replaces the first `from` in `name`, which has room for MAX_NAME, and says if there was one. */
bool respell(char *name, const char *from, const char *to);

#endif

/* Finds the row of the table for an instruction's text. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "t/hip/machine/instruction.h"

extern const operation *const first_row[] __asm__("__start_machine_table");
extern const operation *const end_of_rows[] __asm__("__stop_machine_table");

/* The table has each instruction once, under its name on gfx9 where it has one. A form that differs
 * only in its encoding, or that adds to its result, shares the row of the general form. */
static const char *const spellings[][2] = {
    {"_e32", ""},
    {"_e64", ""},
    {"_sdwa", ""},
    {"_dpp", ""},
    {"v_dual_", "v_"},
    {"_nc_", "_"},
    {"_num_", "_"},
    {"s_add_co_ci_", "s_addc_"},
    {"s_sub_co_ci_", "s_subb_"},
    {"s_add_co_", "s_add_"},
    {"s_addk_co_", "s_addk_"},
    {"s_sub_co_", "s_sub_"},
    {"v_add_co_ci_", "v_addc_co_"},
    {"v_sub_co_ci_", "v_subb_co_"},
    {"v_subrev_co_ci_", "v_subbrev_co_"},
    {"v_mad_co_", "v_mad_"},
    {"_not0_", "n1_"},
    {"_not1_", "n2_"},
    {"v_clz_i32_u32", "v_ffbh_u32"},
    {"v_ctz_i32_b32", "v_ffbl_b32"},
    {"v_cls_i32", "v_ffbh_i32"},
    {"s_clz_i32_u", "s_flbit_i32_b"},
    {"s_ctz_", "s_ff1_"},
    {"s_cls_", "s_flbit_"},
    {"cvt_pk_rtz", "cvt_pkrtz"},
    {"cvt_pk_norm", "cvt_pknorm"},
    {"cvt_floor", "cvt_flr"},
    {"cvt_nearest", "cvt_rpi"},
    {"dx9_zero", "legacy"},
    {"_legacy_f16", "_f16"},
    {"_legacy_i16", "_i16"},
    {"_legacy_u16", "_u16"},
    {"_fmaak_", "_fma_"},
    {"_fmamk_", "_fma_"},
    {"_fmac_", "_fma_"},
    {"_madak_", "_mad_"},
    {"_madmk_", "_mad_"},
    {"_mac_", "_mad_"},
    {"_dot2acc_", "_dot2_"},
    {"_dot2c_", "_dot2_"},
    {"_dot4c_", "_dot4_"},
    {"_dot8c_", "_dot8_"},
};

void *machine_allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (memory) return memory;
  gpxi_print_error("amdsim: out of memory\n");
  abort();
}

const operation *find_operation(const char *name) {
  for (const operation *const *row = first_row; row < end_of_rows; row++) {
    if (strcmp((*row)->name, name) == 0) return *row;
  }
  return NULL;
}

bool decode_plain(syntax *s, instruction *in) {
  const operation *op = in->operation;
  size_t next = 0;
  if (op->result) in->result = syntax_operand(s, next++, op->result);
  for (size_t i = 0; i < GPXI_COUNT(op->sources) && op->sources[i]; i++)
    in->sources[i] = syntax_operand(s, next++, op->sources[i]);
  return next == s->operand_count;
}

static void mark_plain_sources(instruction *in) {
  for (operand *o = in->sources; o < in->sources + GPXI_COUNT(in->sources); o++)
    o->is_plain = o->kind == IS_ABSENT || (o->kind == IN_VECTORS && !o->part.bits && !o->cleared &&
                                           !o->flipped && !o->widens);
}

/* Takes a copy of the syntax, since a decoder that refuses may have changed it. */
static bool decode_as(const operation *op, syntax s, instruction *in) {
  *in = (instruction){.operation = op, .run = op->run};
  if (!op->decode(&s, in)) return false;
  decode_permutation(&s, in);
  for (size_t i = 0; i < s.modifier_count; i++) {
    if (!s.modifiers[i].is_taken) return false;
  }
  mark_plain_sources(in);
  for (size_t i = 0; in->halves && i < 2; i++) mark_plain_sources(&in->halves[i]);
  return true;
}

static bool decode_single(syntax s, const char *text, instruction *in) {
  if (!syntax_parse(&s, text)) return false;
  for (size_t i = 0; i < GPXI_COUNT(spellings); i++)
    respell(s.name, spellings[i][0], spellings[i][1]);
  const operation *op = find_operation(s.name);
  if (op) return decode_as(op, s, in);
  for (const operation *const *row = first_row; row < end_of_rows; row++) {
    if (strchr((*row)->name, '*') && fnmatch((*row)->name, s.name, 0) == 0 &&
        decode_as(*row, s, in))
      return true;
  }
  return false;
}

/* From gfx11 on, two vector instructions can be issued as one: `FIRST :: SECOND`. */
static bool decode_line(const syntax *blank, const char *text, instruction *in) {
  const char *second = strstr(text, "::");
  if (!second) return decode_single(*blank, text, in);
  char first[128];
  snprintf(first, sizeof first, "%.*s", (int)(second - text), text);
  in->run = run_halves;
  in->halves = machine_allocate(2 * sizeof *in->halves);
  return decode_single(*blank, first, &in->halves[0]) &&
         decode_single(*blank, second + 2, &in->halves[1]);
}

static void run_unknown(wave *w, const instruction *in) {
  (void)in;
  wave_stop(w, 0, "this instruction is not implemented");
}

instruction *decode(processor target, const char *text, u32 encoding, u32 bytes) {
  text += strspn(text, " \t");
  instruction *in = machine_allocate(sizeof *in + strlen(text) + 1);
  if (!decode_line(&(syntax){.processor = target, .encoding = encoding}, text, in))
    in->run = run_unknown;
  in->bytes = bytes;
  in->text = memcpy(in + 1, text, strlen(text) + 1);
  return in;
}

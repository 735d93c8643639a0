/* Single instructions that compilers seldom choose, or whose modifiers matter. The results were
 * worked out by hand from AMD's descriptions of the instruction sets. */
#include <stdlib.h>
#include <string.h>

#include "t/hip/interpreter/cases.h"

enum { MI200 = 1, MI300 = 2, RDNA3 = 4, RDNA4 = 8 };
enum { CDNA = MI200 | MI300, RDNA = RDNA3 | RDNA4, ALL = CDNA | RDNA };

/* %0 is the result, which starts as 0xdddddddd, %1 to %3 are `sources`, and %4 is 100 plus the
 * lane's number. The text may also use v40 to v43 and s40 to s43. */
typedef struct example {
  int processors;
  const char *text;
  uint32_t want, sources[3];
  uint32_t lane; /* whose result is checked */
} example;

#define GIVES(processors, text, want, ...)                                                         \
  { processors, text, want, {__VA_ARGS__}, 0 }
#define IN_LANE(processors, lane, text, want)                                                      \
  { processors, text, want, {0}, lane }
#define UNCHANGED 0xdddddddd
#define MODE(field, value) "s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #field ", 4), " #value "\n"
#define ROUNDING(value, text) MODE(0, value) text "\n" MODE(0, 0)

static const example examples[] = {
    /* Floats, and their modifiers and modes */
    GIVES(ALL, "v_add_f32 %0, -|%1|, 0.5", 0xbfc00000, 0x40000000),
    GIVES(ALL, "v_mul_f32 %0, %1, %1 clamp", 0x3f800000, 0x40000000),
    GIVES(ALL, "v_add_f32 %0, %1, %1 clamp", 0, 0x7fc00000),
    GIVES(ALL, "v_max_f32 %0, %1, %2", 0, 0x80000000, 0),
    GIVES(ALL, "v_min_f32 %0, %1, %2", 0x40000000, 0x7fc00000, 0x40000000),
    GIVES(ALL, "v_fract_f32 %0, %1", 0x3f7fffff, 0x80000001),
    GIVES(ALL, "v_sin_f32 %0, %1", 0xbf800000, 0x3f400000),
    GIVES(ALL, "v_rcp_f32 %0, %1", 0x7f800000, 0x007fffff),
    GIVES(ALL, "v_cvt_i32_f32 %0, %1", 0x7fffffff, 0x4f000000),
    GIVES(ALL, "v_cvt_u32_f32 %0, %1", 0, 0xbf800000),
    GIVES(ALL, ROUNDING(1, "v_add_f32 %0, 1.0, %1"), 0x3f800001, 1),
    GIVES(ALL, ROUNDING(2, "v_sub_f32 %0, -1.0, %1"), 0xbf800001, 1),
    GIVES(ALL, ROUNDING(3, "v_cvt_f32_u32 %0, %1"), 0x4f7fffff, 0xffffffff),
    GIVES(ALL, ROUNDING(1, "v_rndne_f32 %0, %1"), 0x40000000, 0x40200000),
    GIVES(ALL, MODE(4, 12) "v_mul_f32 %0, 0.5, %1\n" MODE(4, 15), 0x80000000, 0x80800000),
    GIVES(RDNA4, "v_minimum_f32 %0, %1, %2", 0x7fc00000, 0x7fc00000, 0x40000000),
    GIVES(RDNA4, "s_mov_b32 s40, 2.0\n s_fmac_f32 s40, s40, 4.0\n v_mov_b32 %0, s40", 0x41200000,
          0),

    /* Halves. gfx9 clears the other half of the result, but for its newer instructions. */
    GIVES(CDNA, "v_add_f16 %0, 1.0, %1", 0x00004200, 0x4000),
    GIVES(RDNA, "v_add_f16 %0, 1.0, %1", 0xdddd4200, 0x4000),
    GIVES(ALL, "v_fma_f16 %0, %1, %1, %2 op_sel:[1,0,0,1]", 0x4700dddd, 0x42004000, 0x3c00),
    GIVES(CDNA, "v_cvt_f16_f32 %0, %1", 0x7c00, 0x477ff000),
    GIVES(CDNA, "v_cvt_f16_f32 %0, %1", 0x0002, 0x33c00000),
    GIVES(CDNA, ROUNDING(12, "v_cvt_f16_f32 %0, %1"), 0xfbff, 0xc9000000),
    GIVES(CDNA, ROUNDING(4, "v_cvt_f16_f32 %0, %1"), 0x0001, 1),
    GIVES(ALL, "v_cvt_pkrtz_f16_f32 %0, %1, %2", 0x7bff3c00, 0x3f801fff, 0x49000000),
    GIVES(ALL, "v_pk_add_f16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", 0xc0004400,
          0x42004000, 0x44003c00),
    GIVES(ALL, "v_pk_add_i16 %0, %1, %2 clamp", 0x80007fff, 0x80017ffe, 0xfff00005),
    GIVES(ALL, "v_mov_b32 %0, %1\n v_pk_mul_lo_u16 %0, %0, %0 op_sel:[1,1] op_sel_hi:[0,0]",
          0x00190009, 0x00030005),
    GIVES(ALL, "v_fma_mix_f32 %0, %1, -%2, %1 op_sel:[1,0,0] op_sel_hi:[1,0,1]", 0xc0a00000,
          0x42003c00, 0x40000000),
    GIVES(ALL, "v_fma_mixhi_f16 %0, %1, %1, %1", 0x4600dddd, 0x40000000),
    GIVES(ALL, "v_dot2_f32_f16 %0, %1, %2, %3", 0x41700000, 0x42004000, 0x44003c00, 0x3f800000),
    GIVES(CDNA,
          "v_mov_b32 v40, 2.0\n v_mov_b32 v41, 4.0\n v_pk_add_f32 v[40:41], v[40:41], v[40:41] "
          "op_sel_hi:[0,0]\n v_add_f32 %0, v40, v41",
          0x41000000, 0),

    /* 8-bit floats */
    GIVES(MI300, "v_cvt_f32_fp8 %0, %1", 0x43700000, 0x7f),
    GIVES(MI300, "v_cvt_f32_bf8_sdwa %0, %1 src0_sel:BYTE_1", 0xbf800000, 0xc000),
    GIVES(MI300, "v_cvt_pk_fp8_f32 %0, %1, %2 op_sel:[0,0,1]", 0x8040dddd, 0x3f800000, 0x44000000),
    GIVES(RDNA4, "v_cvt_f32_fp8 %0, %1", 0x43e00000, 0x7e),
    GIVES(RDNA4, "v_cvt_pk_bf8_f32 %0, %1, %2", 0xdddd7c3c, 0x3f900000, 0x47800000),

    /* Integers */
    GIVES(ALL, "v_perm_b32 %0, %1, %2, %3", 0xff00ff55, 0x88776655, 0x44332211, 0x0d0c0b04),
    GIVES(ALL, "v_bfe_i32 %0, %1, 4, 8", 0xffffff81, 0x1812),
    GIVES(ALL, "v_sad_u8 %0, %1, %2, %3", 271, 0x01ff0005, 0x0300000c, 7),
    GIVES(ALL, "v_lerp_u8 %0, %1, %2, %3", 0x00ff0102, 0x00ff0101, 0x01ff0202, 1),
    GIVES(ALL, "v_mul_hi_i32_i24 %0, %1, %2", 0xffffc000, 0x800000, 0x7fffff),
    GIVES(CDNA, "v_dot4_i32_i8 %0, %1, %2, %3", 3, 0xff020304, 0x0501ff01, 5),
    GIVES(RDNA, "v_dot4_i32_iu8 %0, %1, %2, %3 neg_lo:[1,0,0]", 771, 0xff020304, 0x0501ff01, 5),
    GIVES(CDNA,
          "v_add_u32_sdwa %0, sext(%1), %2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE "
          "src0_sel:BYTE_2 src1_sel:WORD_1",
          0xdddd04dd, 0xff0000, 0x50000),
    GIVES(CDNA, "v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", 0xffff8000, 0x80),
    GIVES(RDNA,
          "v_mov_b32 v40, %1\n v_mov_b32 v41, %2\n v_dual_mov_b32 v40, v41 :: v_dual_mov_b32 v41, "
          "v40\n v_sub_nc_u32 %0, v40, v41",
          4, 5, 9),
    GIVES(ALL,
          "s_mov_b32 s40, 0x7fffffff\n s_add_i32 s40, s40, 1\n s_cselect_b32 s40, 5, 6\n v_mov_b32 "
          "%0, s40",
          5, 0),

    /* Between lanes */
    IN_LANE(ALL, 5, "v_mov_b32_dpp %0, %4 quad_perm:[3,2,1,0]", 106),
    IN_LANE(ALL, 19, "v_mov_b32_dpp %0, %4 row_shr:2", 117),
    IN_LANE(ALL, 17, "v_mov_b32_dpp %0, %4 row_shr:2", UNCHANGED),
    IN_LANE(ALL, 30, "v_mov_b32_dpp %0, %4 row_shl:2 bound_ctrl:1", 0),
    IN_LANE(ALL, 17, "v_mov_b32_dpp %0, %4 row_ror:2", 131),
    IN_LANE(ALL, 18, "v_xor_b32_dpp %0, %4, %4 row_mirror", 129 ^ 118),
    IN_LANE(ALL, 21, "v_mov_b32_dpp %0, %4 row_half_mirror bank_mask:0xd", UNCHANGED),
    IN_LANE(CDNA, 40, "v_mov_b32_dpp %0, %4 row_bcast:31 row_mask:0xc", 131),
    IN_LANE(CDNA, 50, "v_mov_b32_dpp %0, %4 row_bcast:15 row_mask:0xa", 147),
    IN_LANE(CDNA, 32, "v_mov_b32_dpp %0, %4 wave_shr:1", 131),
    IN_LANE(RDNA, 18, "v_mov_b32_dpp %0, %4 row_xmask:6", 120),
    IN_LANE(RDNA, 9, "v_mov_b32_dpp %0, %4 dpp8:[0,7,2,3,4,5,6,1]", 115),
    IN_LANE(RDNA, 9, "s_mov_b32 s40, 0x30\n v_permlanex16_b32 %0, %4, 0, s40", 119),
    IN_LANE(ALL, 20, "ds_swizzle_b32 %0, %4 offset:swizzle(REVERSE,8)", 119),
    IN_LANE(ALL, 20, "ds_swizzle_b32 %0, %4 offset:swizzle(QUAD_PERM,2,0,0,0)", 122),
    IN_LANE(CDNA, 2, "v_lshlrev_b32 v40, 2, %4\n ds_bpermute_b32 %0, v40, %4 offset:4", 139),
    IN_LANE(RDNA, 2, "v_lshlrev_b32 v40, 2, %4\n ds_permute_b32 %0, v40, %4", 130),
};

static int simulated_processor(void) {
  static const char *const names[] = {"gfx90a", "gfx942", "gfx1100", "gfx1201"};
  const char *name = getenv("AMDSIM_PROCESSOR");
  for (size_t i = 0; name && i < GPXI_COUNT(names); i++) {
    if (strcmp(name, names[i]) == 0) return 1 << i;
  }
  t_fatal("a simulated processor", __FILE__, __LINE__);
}

static const char *statement(size_t index) {
  const example *e = &examples[index];
  return t_format(
      "  asm volatile(R\"(%s)\" : \"+&v\"(d = %uu) : \"v\"(%uu), \"v\"(%uu), \"v\"(%uu),"
      " \"v\"(100 + threadIdx.x) : \"scc\", \"v40\", \"v41\", \"v42\", \"v43\","
      " \"s40\", \"s41\", \"s42\", \"s43\");\n"
      "  if (threadIdx.x == %u) out[%zu] = d;\n",
      e->text, UNCHANGED, e->sources[0], e->sources[1], e->sources[2], e->lane, index);
}

void instructions_give_the_documented_results(const t_fixture *t) {
  const int processor = simulated_processor();
  const char *source = "extern \"C\" __global__ void examples(unsigned *out) {\n  unsigned d;\n";
  for (size_t i = 0; i < GPXI_COUNT(examples); i++) {
    if (examples[i].processors & processor) source = t_format("%s%s", source, statement(i));
  }
  const size_t bytes = GPXI_COUNT(examples) * sizeof(uint32_t);
  void *out = t_upload(t, NULL, bytes);
  launch_in_blocks(t, t_module_from(t_format("%s}\n", source), NULL), "examples", 64, out);
  const uint32_t *got = t_download(t, out, bytes);
  for (size_t i = 0; i < GPXI_COUNT(examples); i++) {
    if (examples[i].processors & processor)
      CHECKF(got[i] == examples[i].want, "%s gave %#x, not %#x", examples[i].text, got[i],
             examples[i].want);
  }
}

#include "frontends/cuda/cc/conversions.h"

#include <stdlib.h>
#include <string.h>

/* A call of @llvm.fptosi.sat.i16.f32 has the sign 's', 16 bits, and a float of 32 bits. */
typedef struct conversion {
  char sign;
  unsigned long bits, float_bits;
} conversion;

#define INTRINSIC " @llvm.fpto"
#define OURS " @gpx.fpto"

/* Reads the name that follows INTRINSIC. False for the types that PTX cannot convert at once. */
static bool read_conversion(const char *name, conversion *c) {
  static const char middle[] = "i.sat.i";
  char *end;
  c->sign = *name;
  if (!c->sign || !gpxi_starts_with(name + 1, middle)) return false;
  c->bits = strtoul(name + 1 + strlen(middle), &end, 10);
  if (!gpxi_starts_with(end, ".f")) return false;
  c->float_bits = strtoul(end + strlen(".f"), NULL, 10);
  return c->bits <= 64 && (c->float_bits == 32 || c->float_bits == 64);
}

/* LLVM still folds a constant, which may be the bound of a loop. All else, and NaN, for which it
 * has another result, goes to an instruction that it cannot see into. */
static void define(gpxi_buffer *out, conversion c) {
  unsigned long whole = c.bits > 32 ? 64 : 32;
  const char *x = c.float_bits == 32 ? "float %x" : "double %x";
  gpxi_buffer_printf(out, "define internal i%lu" OURS "%ci.sat.i%lu.f%lu(%s) alwaysinline {\n",
                     c.bits, c.sign, c.bits, c.float_bits, x);
  gpxi_buffer_printf(out,
                     "  %%known = call i1 @llvm.is.constant.f%lu(%s)\n"
                     "  %%number = fcmp ord %s, 0.0\n"
                     "  %%folds = and i1 %%known, %%number\n",
                     c.float_bits, x, x);
  gpxi_buffer_printf(out, "  %%folded = call i%lu" INTRINSIC "%ci.sat.i%lu.f%lu(%s)\n", whole,
                     c.sign, whole, c.float_bits, x);
  gpxi_buffer_printf(out,
                     "  %%converted = call i%lu asm \"cvt.rzi.%c%lu.f%lu $0, $1;\", \"=%c,%c\"(%s) "
                     "nounwind willreturn memory(none)\n",
                     whole, c.sign, whole, c.float_bits, whole == 32 ? 'r' : 'l', *x, x);
  gpxi_buffer_printf(out,
                     "  %%whole = select i1 %%folds, i%lu %%folded, i%lu %%converted\n"
                     "  %%result = %s i%lu %%whole to i%lu\n"
                     "  ret i%lu %%result\n}\n",
                     whole, whole, c.bits < whole ? "trunc" : "bitcast", whole, c.bits, c.bits);
}

/* A user's text is in quotes, so only what comes before the line's first quote is looked at. */
static void copy_line(const char *line, size_t length, gpxi_buffer *out) {
  const char *call = memmem(line, strcspn(line, "\"\n"), INTRINSIC, strlen(INTRINSIC));
  const char *name = call ? call + strlen(INTRINSIC) : "";
  conversion c;
  if (!read_conversion(name, &c)) gpxi_buffer_add(out, line, length);
  else if (gpxi_starts_with(line, "declare ")) define(out, c);
  else
    gpxi_buffer_printf(out, "%.*s" OURS "%.*s", (int)(call - line), line,
                       (int)(line + length - name), name);
}

void cc_define_conversions(const char *ir, gpxi_buffer *out) {
  for (size_t length; *ir; ir += length) {
    length = strcspn(ir, "\n");
    length += ir[length] == '\n';
    copy_line(ir, length, out);
  }
}

#include "frontends/cuda/cc/instructions.h"

#include <stdio.h>
#include <string.h>

#include "core/base/llvm_text.h"
#include "frontends/cuda/cc/system.h"

/* "  %result = opcode type left, %right", and `rest`. The names are without their %. */
typedef struct binary {
  char result[64], opcode[8], type[8], left[64], right[64];
  const char *rest;
} binary;

/* False for a vector, and if the second operand is a number. */
static bool read_binary(const char *line, binary *b) {
  int length = 0;
  sscanf(line, "  %%%63s = %7s %7[i0-9] %63[^, ], %%%63[^, ]%n", b->result, b->opcode, b->type,
         b->left, b->right, &length);
  b->rest = line + length;
  return length && *b->type == 'i' && (!*b->rest || *b->rest == ',');
}

/* Otherwise LLVM would drop a later test of whether the divisor is zero. */
static void add_division(const binary *b, gpxi_buffer *out) {
  const char *r = b->result, *t = b->type;
  gpxi_buffer_printf(out, "  %%gpx.zero.%s = icmp eq %s %%%s, 0\n", r, t, b->right);
  gpxi_buffer_printf(out, "  %%gpx.divisor.%s = select i1 %%gpx.zero.%s, %s 1, %s %%%s\n", r, r, t,
                     t, b->right);
  gpxi_buffer_printf(out, "  %%%s = %s %s %s, %%gpx.divisor.%s%s", r, b->opcode, t, b->left, r,
                     b->rest);
}

/* NVIDIA's instruction takes any count, so only one that LLVM comes to know needs a test. */
static void add_shift(const binary *b, gpxi_buffer *out) {
  const char *r = b->result, *t = b->type, *bits = t + 1;
  gpxi_buffer_printf(out, "  %%gpx.known.%s = call i1 @llvm.is.constant.%s(%s %%%s)\n", r, t, t,
                     b->right);
  gpxi_buffer_printf(out, "  %%gpx.large.%s = icmp uge %s %%%s, %s\n", r, t, b->right, bits);
  gpxi_buffer_printf(out, "  %%gpx.all.%s = and i1 %%gpx.known.%s, %%gpx.large.%s\n", r, r, r);
  gpxi_buffer_printf(out, "  %%gpx.some.%s = %s %s %s, %%%s%s\n", r, b->opcode, t, b->left,
                     b->right, b->rest);
  gpxi_buffer_printf(out, "  %%gpx.sign.%s = icmp slt %s %s, 0\n", r, t,
                     *b->opcode == 'a' ? b->left : "0");
  gpxi_buffer_printf(out, "  %%gpx.fill.%s = sext i1 %%gpx.sign.%s to %s\n", r, r, t);
  gpxi_buffer_printf(out, "  %%%s = select i1 %%gpx.all.%s, %s %%gpx.fill.%s, %s %%gpx.some.%s", r,
                     r, t, r, t, r);
}

/* Whether PTX that is not volatile uses the carry flag, or memory that may change. */
static bool has_hidden_state(const char *text, size_t length) {
  static const char *const carries[] = {".cc", "addc.", "subc.", "madc."};
  for (size_t i = 0; i < GPXI_COUNT(carries); i++)
    if (memmem(text, length, carries[i], strlen(carries[i]))) return true;
  return memchr(text, '[', length) && !memmem(text, length, ".nc.", strlen(".nc."));
}

/* LLVM would merge, move or drop such PTX. The line is like
 * `%1 = call i32 asm "text", "=r,l"(ptr %0) #2, !srcloc !3`, where #2 says that it has no effect.
 */
static bool add_stateful_asm(const char *line, gpxi_buffer *out) {
  const char *text = *gpxi_llvm_operation(line) ? strchr(line, '"') : NULL;
  const char *attributes = text ? strrchr(line, '#') : NULL;
  if (!attributes || attributes < strrchr(line, '"') || text - line < 5 ||
      !gpxi_starts_with(text - 5, " asm \"") ||
      !has_hidden_state(text, 1 + strcspn(text + 1, "\"")))
    return false;
  gpxi_buffer_printf(out, "%.*ssideeffect %.*sconvergent nounwind%s", (int)(text - line), line,
                     (int)(attributes - text), text, attributes + strcspn(attributes, ","));
  return true;
}

static bool add_arithmetic(const char *line, gpxi_buffer *out) {
  binary b;
  if (!*gpxi_llvm_operation(line) || !read_binary(line, &b)) return false;
  if (gpxi_ends_with(b.opcode, "shr") || strcmp(b.opcode, "shl") == 0) add_shift(&b, out);
  else if (gpxi_ends_with(b.opcode, "div") || gpxi_ends_with(b.opcode, "rem"))
    add_division(&b, out);
  else return false;
  return true;
}

gpx_status cc_write_with_instructions(const char *path, gpxi_buffer *ir) {
  GPXI_TRY(gpxi_buffer_status(ir));
  gpxi_llvm_editor editor = {0};
  gpxi_buffer out = {0};
  for (char *rest = ir->data, *line; (line = strsep(&rest, "\n")); gpxi_buffer_add_text(&out, "\n"))
    if (!add_arithmetic(line, &out) && !add_stateful_asm(line, &out))
      gpxi_llvm_add_line(&editor, line, &out);
  gpx_status status = cc_write(path, &out);
  gpxi_buffer_free(&out);
  return status;
}

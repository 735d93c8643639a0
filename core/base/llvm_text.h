/* Edits of LLVM's IR as text, before it is optimised. They make code do what it does under nvcc,
 * where C++ leaves the result open and clang has no option for it. */
#ifndef GPX_CORE_BASE_LLVM_TEXT_H
#define GPX_CORE_BASE_LLVM_TEXT_H

#include "core/base/buffer.h"

/* What is known from the lines before. It starts as {0}. */
typedef struct gpxi_llvm_editor {
  const char *early_return; /* what ends this function if it has no `return`, or NULL */
} gpxi_llvm_editor;

/* Takes the lines in order, each without its newline, and adds the line or its replacement. A
 * function may then end without returning its reference or object, a product may overflow, and any
 * byte but 0 is a true bool. */
void gpxi_llvm_add_line(gpxi_llvm_editor *editor, const char *line, gpxi_buffer *out);

/* What follows "  %name = " in an instruction that has a result; otherwise "". */
const char *gpxi_llvm_operation(const char *line);

#endif

/* The IR as text. */
#ifndef GPX_CORE_PROGRAM_TEXT_PRINT_H
#define GPX_CORE_PROGRAM_TEXT_PRINT_H

#include "core/program/ir/ir.h"

void gpxi_print_node(gpxi_buffer *out, const gpx_node *node);

/* Without indentation, comment or line end. */
void gpxi_print_op(gpxi_buffer *out, const gpxi_ir_op *op);
void gpxi_print_modules(gpxi_buffer *out, const gpx_program *program);

/* What passes have decided goes into comments. */
void gpxi_print_entry(gpxi_buffer *out, const gpxi_ir_entry *entry);

#endif

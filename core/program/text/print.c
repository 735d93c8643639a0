#include "core/program/text/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/program/text/lexer.h"

static const char *const access_words[] = {
    [GPX_ACCESS_READ] = "in", [GPX_ACCESS_WRITE] = "out", [GPX_ACCESS_READ_WRITE] = "inout"};

static void print_within(gpxi_buffer *out, const gpx_node *node, int loosest);

static void print_string(gpxi_buffer *out, const char *text) {
  gpxi_buffer_add_text(out, "\"");
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') gpxi_buffer_printf(out, "\\%c", *text);
    else if ((unsigned char)*text < ' ') gpxi_buffer_printf(out, "\\x%02x", *text);
    else gpxi_buffer_add(out, text, 1);
  }
  gpxi_buffer_add_text(out, "\"");
}

/* `limit_shown` has a flag for each symbol, and is NULL outside of the signature. */
static void print_type(gpxi_buffer *out, gpx_type type, const gpx_node *const *shape, size_t rank,
                       bool *limit_shown) {
  gpxi_buffer_printf(out, "%s[", gpx_type_name(type));
  for (size_t i = 0; i < rank; i++) {
    if (i) gpxi_buffer_add_text(out, ",");
    print_within(out, shape[i], GPXI_PRECEDENCE_SHIFT);
    const gpxi_ir_symbol *symbol = shape[i]->kind == GPXI_NODE_SYMBOL ? shape[i]->symbol : NULL;
    if (!limit_shown || !symbol || !symbol->limit || limit_shown[symbol->id]) continue;
    gpxi_buffer_printf(out, "<=%" PRId64, symbol->limit);
    limit_shown[symbol->id] = true;
  }
  gpxi_buffer_add_text(out, "]");
}

/* `name(a, b)`, up to the first NULL. */
static void print_list(gpxi_buffer *out, const char *name, const gpx_node *const *nodes,
                       size_t count) {
  gpxi_buffer_printf(out, "%s(", name);
  for (size_t i = 0; i < count && nodes[i]; i++) {
    if (i) gpxi_buffer_add_text(out, ", ");
    gpxi_print_node(out, nodes[i]);
  }
  gpxi_buffer_add_text(out, ")");
}

static void print_application(gpxi_buffer *out, const gpx_node *node) {
  const gpxi_operator *function = node->function;
  const gpx_node *const *operands = node->operands;
  if (!function->precedence) {
    print_list(out, function->spelling, operands, node->count);
  } else if (node->count == 1) {
    gpxi_buffer_add_text(out, function->spelling);
    print_within(out, operands[0], GPXI_PRECEDENCE_POSTFIX);
  } else if (node->count == 2) {
    print_within(out, operands[0], function->precedence);
    gpxi_buffer_printf(out, " %s ", function->spelling);
    print_within(out, operands[1], function->precedence + 1);
  } else {
    print_within(out, operands[0], function->precedence + 1);
    gpxi_buffer_add_text(out, " ? ");
    gpxi_print_node(out, operands[1]);
    gpxi_buffer_add_text(out, " : ");
    gpxi_print_node(out, operands[2]);
  }
}

static void print_slice(gpxi_buffer *out, const gpx_node *node) {
  print_within(out, node->operands[0], GPXI_PRECEDENCE_POSTFIX);
  for (size_t i = 1; i <= 2; i++) {
    gpxi_buffer_add_text(out, i == 1 ? "[" : ":");
    if (node->operands[i]) gpxi_print_node(out, node->operands[i]);
  }
  gpxi_buffer_add_text(out, "]");
}

void gpxi_print_node(gpxi_buffer *out, const gpx_node *node) {
  switch (node->kind) {
  case GPXI_NODE_NUMBER: gpxi_number_print(out, node->number); break;
  case GPXI_NODE_SYMBOL: gpxi_buffer_add_text(out, node->symbol->name); break;
  case GPXI_NODE_APPLY: print_application(out, node); break;
  case GPXI_NODE_CAST: print_list(out, gpx_type_name(node->type), node->operands, 1); break;
  case GPXI_NODE_SLICE: print_slice(out, node); break;
  case GPXI_NODE_RESHAPE:
    print_within(out, node->operands[0], GPXI_PRECEDENCE_POSTFIX);
    gpxi_buffer_add_text(out, " as ");
    print_type(out, node->type, node->operands + 1, node->count - 1, NULL);
    break;
  }
}

static int precedence_of(const gpx_node *node) {
  if (node->kind == GPXI_NODE_APPLY && node->function->precedence)
    return node->function->precedence;
  /* A number may have a sign. */
  return node->kind == GPXI_NODE_NUMBER ? GPXI_PRECEDENCE_UNARY : GPXI_PRECEDENCE_POSTFIX;
}

/* In brackets if it binds more loosely than `loosest`. */
static void print_within(gpxi_buffer *out, const gpx_node *node, int loosest) {
  if (precedence_of(node) >= loosest) gpxi_print_node(out, node);
  else print_list(out, "", &node, 1);
}

static void print_after(gpxi_buffer *out, const char *text, const gpx_node *node) {
  if (!node) return;
  gpxi_buffer_add_text(out, text);
  gpxi_print_node(out, node);
}

static void print_gemm(gpxi_buffer *out, const gpxi_ir_op *op) {
  const gpxi_gemm_operands *gemm = op->gemm;
  print_after(out, " ", op->target);
  print_after(out, " = ", gemm->a);
  print_after(out, ", ", gemm->b);
  if (gemm->flags & GPX_GEMM_THUNK_TRANSPOSE_A) gpxi_buffer_add_text(out, " transpose_a");
  if (gemm->flags & GPX_GEMM_THUNK_TRANSPOSE_B) gpxi_buffer_add_text(out, " transpose_b");
  print_after(out, " alpha=", gemm->alpha);
  print_after(out, " beta=", gemm->beta);
  print_after(out, " bias=", gemm->bias);
  if (gemm->flags & GPX_GEMM_THUNK_RELU) gpxi_buffer_add_text(out, " activation=relu");
  if (gemm->flags & GPX_GEMM_THUNK_GELU) gpxi_buffer_add_text(out, " activation=gelu");
}

static void print_args(gpxi_buffer *out, const gpxi_invocation *invocation) {
  gpxi_buffer_add_text(out, "(");
  for (size_t i = 0; i < invocation->arg_count; i++) {
    gpx_op_arg arg = invocation->args[i];
    if (i) gpxi_buffer_add_text(out, ", ");
    if (arg.access) gpxi_buffer_printf(out, "%s ", access_words[arg.access]);
    print_within(out, arg.value, arg.access ? GPXI_PRECEDENCE_POSTFIX : 0);
  }
  gpxi_buffer_add_text(out, ")");
}

static void print_launch(gpxi_buffer *out, const gpxi_invocation *launch) {
  gpxi_buffer_printf(out, " %s.", launch->module->name);
  size_t length = gpxi_kernel_name_length(launch->name);
  if (launch->name[length] || length > GPXI_MAX_NAME_LENGTH) print_string(out, launch->name);
  else gpxi_buffer_add_text(out, launch->name);
  print_list(out, " grid", launch->grid, 3);
  print_list(out, " block", launch->block, 3);
  if (launch->shared_bytes) print_list(out, " shared", &launch->shared_bytes, 1);
  gpxi_buffer_add_text(out, " ");
  print_args(out, launch);
}

static void print_call(gpxi_buffer *out, const gpxi_invocation *call) {
  gpxi_buffer_printf(out, " %s", call->name);
  print_args(out, call);
  for (size_t i = 0; i < call->attribute_count; i++) {
    const gpx_attribute *attribute = &call->attributes[i];
    gpxi_buffer_printf(out, " %s=", attribute->name);
    if (attribute->kind == GPX_ATTRIBUTE_TEXT) print_string(out, attribute->text);
    else if (attribute->kind == GPX_ATTRIBUTE_BOOL)
      gpxi_buffer_add_text(out, attribute->integer ? "true" : "false");
    else if (attribute->kind == GPX_ATTRIBUTE_INTEGER)
      gpxi_number_print(out, gpxi_number_of_integer(attribute->integer));
    else gpxi_number_print(out, (gpxi_number){.type = GPX_F64, .real = attribute->real});
  }
}

static void print_temp(gpxi_buffer *out, const gpxi_ir_symbol *temp) {
  gpxi_buffer_printf(out, " %s: ", temp->name);
  print_type(out, temp->type, temp->shape, temp->rank, NULL);
}

void gpxi_print_op(gpxi_buffer *out, const gpxi_ir_op *op) {
  gpxi_buffer_add_text(out, gpxi_op_keyword(op->kind));
  switch (op->kind) {
  case GPXI_OP_TEMP: print_temp(out, op->target->symbol); break;
  case GPXI_OP_MAP:
  case GPXI_OP_COPY:
  case GPXI_OP_FILL:
  case GPXI_OP_SWAP:
    print_after(out, " ", op->target);
    print_after(out, op->kind == GPXI_OP_SWAP ? ", " : " = ", op->value);
    break;
  case GPXI_OP_GEMM: print_gemm(out, op); break;
  case GPXI_OP_LAUNCH: print_launch(out, op->invocation); break;
  case GPXI_OP_CALL: print_call(out, op->invocation); break;
  case GPXI_OP_REPEAT:
    print_after(out, " ", op->target);
    gpxi_buffer_add_text(out, op->target ? " < " : " ");
    print_within(out, op->value, GPXI_PRECEDENCE_SHIFT);
    gpxi_buffer_add_text(out, " {");
    break;
  case GPXI_OP_END: break;
  }
}

static void print_decisions(gpxi_buffer *out, const gpxi_ir_op *op) {
  if (op->placed)
    gpxi_buffer_printf(out, "  # %" PRIu64 " bytes at %" PRIu64, op->room.bytes, op->room.offset);
  for (const gpxi_zeroing *z = op->zeroes; z; z = z->next)
    gpxi_buffer_printf(out, "  # first zeroes %s", z->temporary->name);
  if (op->kind != GPXI_OP_MAP) return;
  if (op->fused) gpxi_buffer_add_text(out, "  # fused");
  else if (op->launch)
    gpxi_buffer_printf(out, "  # kernel %s, unroll %u", op->launch->kernel, op->launch->unroll);
  if (op->unstored)
    gpxi_buffer_add_text(out, op->fused || op->launch ? ", not stored" : "  # not stored");
}

static void print_signature(gpxi_buffer *out, const gpxi_ir_entry *entry) {
  bool *limit_shown = calloc(entry->symbol_count + 1, sizeof *limit_shown);
  out->failed |= !limit_shown;
  gpxi_buffer_printf(out, "entry %s(", entry->name);
  for (size_t i = 0, shown = 0; i < entry->symbol_count; i++) {
    const gpxi_ir_symbol *symbol = entry->symbols[i];
    if (symbol->kind != GPXI_SYMBOL_ARGUMENT && symbol->kind != GPXI_SYMBOL_SCALAR) continue;
    gpxi_buffer_printf(out, "%s%s %s: ", shown++ ? ", " : "", access_words[symbol->access],
                       symbol->name);
    if (symbol->kind == GPXI_SYMBOL_SCALAR) gpxi_buffer_add_text(out, gpx_type_name(symbol->type));
    else print_type(out, symbol->type, symbol->shape, symbol->rank, limit_shown);
  }
  gpxi_buffer_add_text(out, ") {\n");
  free(limit_shown);
}

void gpxi_print_entry(gpxi_buffer *out, const gpxi_ir_entry *entry) {
  print_signature(out, entry);
  int depth = 1;
  for (const gpxi_ir_op *op = entry->ops; op && op < entry->ops + entry->op_count; op++) {
    if (op->dropped) continue;
    depth -= op->kind == GPXI_OP_END;
    gpxi_buffer_printf(out, "%*s", 2 * depth, "");
    gpxi_print_op(out, op);
    print_decisions(out, op);
    gpxi_buffer_add_text(out, "\n");
    depth += op->kind == GPXI_OP_REPEAT;
  }
  gpxi_buffer_add_text(out, "}\n");
}

void gpxi_print_modules(gpxi_buffer *out, const gpx_program *program) {
  for (size_t i = 0; i < program->module_count; i++) {
    gpxi_buffer_printf(out, "module %s = ", program->modules[i]->name);
    print_string(out, program->modules[i]->path);
    gpxi_buffer_add_text(out, i + 1 < program->module_count ? "\n" : "\n\n");
  }
}

gpx_status gpx_program_print(const gpx_program *program, char **text) {
  GPXI_REQUIRE(text);
  *text = NULL;
  GPXI_REQUIRE(program);
  gpxi_buffer out = {0};
  gpxi_print_modules(&out, program);
  for (size_t i = 0; i < program->entry_count; i++) {
    if (i) gpxi_buffer_add_text(&out, "\n");
    gpxi_print_entry(&out, program->entries[i]);
  }
  if (!out.failed) *text = out.data ? out.data : strdup("");
  else gpxi_buffer_free(&out);
  return *text ? GPX_OK : gpxi_no_memory();
}

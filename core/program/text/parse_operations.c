/* Parsing the operations of an entry. Each function starts after its keyword, which is at `place`.
 */
#include "core/program/text/parser.h"

static gpx_status parse_temp(gpxi_parser *parser) {
  const char *name;
  gpxi_parsed_type type;
  gpxi_location place = parser->lexer.token.place;
  GPXI_TRY(gpxi_parse_name(parser, "the temporary's name", &name));
  GPXI_TRY(gpxi_parse_expect(parser, ":"));
  GPXI_TRY(gpxi_parse_type(parser, &type));
  if (!type.has_shape) return gpxi_parse_unexpected(parser, "`[` and the temporary's shape");
  gpx_build_temp(gpxi_parse_at(parser, place), name, type.type, type.shape, type.rank);
  return parser->builder->status;
}

static gpx_status parse_pair(gpxi_parser *parser, gpxi_location place, const char *separator,
                             gpx_status (*build)(gpx_builder *, const gpx_node *,
                                                 const gpx_node *)) {
  const gpx_node *first, *second;
  GPXI_TRY(gpxi_parse_expression(parser, &first));
  GPXI_TRY(gpxi_parse_expect(parser, separator));
  GPXI_TRY(gpxi_parse_expression(parser, &second));
  return build(gpxi_parse_at(parser, place), first, second);
}

static gpx_status parse_gemm_activation(gpxi_parser *parser, gpx_gemm_op *gemm) {
  GPXI_TRY(gpxi_parse_expect(parser, "="));
  if (gpxi_parse_accept(parser, "relu")) gemm->flags |= GPX_GEMM_THUNK_RELU;
  else if (gpxi_parse_accept(parser, "gelu")) gemm->flags |= GPX_GEMM_THUNK_GELU;
  else return gpxi_parse_unexpected(parser, "relu or gelu");
  return GPX_OK;
}

static gpx_status parse_gemm_option(gpxi_parser *parser, gpx_gemm_op *gemm) {
  gpxi_token name = parser->lexer.token;
  const gpx_node **value = gpxi_token_is(&name, "alpha")  ? &gemm->alpha
                           : gpxi_token_is(&name, "beta") ? &gemm->beta
                           : gpxi_token_is(&name, "bias") ? &gemm->bias
                                                          : NULL;
  uint64_t flags = gpxi_token_is(&name, "transpose_a")   ? GPX_GEMM_THUNK_TRANSPOSE_A
                   : gpxi_token_is(&name, "transpose_b") ? GPX_GEMM_THUNK_TRANSPOSE_B
                   : gpxi_token_is(&name, "activation")  ? GPX_GEMM_THUNK_RELU | GPX_GEMM_THUNK_GELU
                                                         : 0;
  if (!value && !flags)
    return gpxi_parse_unexpected(parser,
                                 "transpose_a, transpose_b, alpha=, beta=, bias= or activation=");
  if (value ? *value != NULL : (gemm->flags & flags) != 0)
    return gpxi_parse_refuse(parser, name.place, "%.*s is given twice", (int)name.length,
                             name.text);
  gpxi_lexer_advance(&parser->lexer);
  if (flags & GPX_GEMM_THUNK_RELU) return parse_gemm_activation(parser, gemm);
  gemm->flags |= flags;
  if (!value) return GPX_OK;
  GPXI_TRY(gpxi_parse_expect(parser, "="));
  return gpxi_parse_expression(parser, value);
}

static gpx_status parse_gemm(gpxi_parser *parser, gpxi_location place) {
  gpx_gemm_op gemm = {.struct_size = sizeof gemm};
  GPXI_TRY(gpxi_parse_expression(parser, &gemm.c));
  GPXI_TRY(gpxi_parse_expect(parser, "="));
  GPXI_TRY(gpxi_parse_expression(parser, &gemm.a));
  GPXI_TRY(gpxi_parse_expect(parser, ","));
  GPXI_TRY(gpxi_parse_expression(parser, &gemm.b));
  while (parser->lexer.token.kind == GPXI_TOKEN_NAME) GPXI_TRY(parse_gemm_option(parser, &gemm));
  return gpx_build_gemm(gpxi_parse_at(parser, place), &gemm);
}

/* `in`, `out` and `inout` are not reserved: they are marks only when a value follows. */
static uint64_t accept_mark(gpxi_parser *parser) {
  gpxi_token next = gpxi_parse_peek(parser);
  if (next.kind == GPXI_TOKEN_NAME ? gpxi_token_is(&next, "as")
                                   : next.kind != GPXI_TOKEN_NUMBER && !gpxi_token_is(&next, "("))
    return 0;
  if (gpxi_parse_accept(parser, "in")) return GPX_ACCESS_READ;
  if (gpxi_parse_accept(parser, "out")) return GPX_ACCESS_WRITE;
  return gpxi_parse_accept(parser, "inout") ? GPX_ACCESS_READ_WRITE : 0;
}

static gpx_status parse_args(gpxi_parser *parser, const gpx_op_arg **args, size_t *count) {
  gpxi_buffer_truncate(&parser->args, 0);
  GPXI_TRY(gpxi_parse_expect(parser, "("));
  for (*count = 0; !gpxi_parse_accept(parser, ")"); ++*count) {
    gpx_op_arg arg = {.access = accept_mark(parser)};
    GPXI_TRY(gpxi_parse_expression(parser, &arg.value));
    gpxi_buffer_add(&parser->args, &arg, sizeof arg);
    if (!gpxi_parse_accept(parser, ",") && !gpxi_token_is(&parser->lexer.token, ")"))
      return gpxi_parse_unexpected(parser, "`,` or `)`");
  }
  *args = (const gpx_op_arg *)parser->args.data;
  return gpxi_buffer_status(&parser->args);
}

/* A launch may go on in the next line: no operation starts as one of its parts does. */
static bool continues_with(gpxi_parser *parser, const char *text) {
  gpxi_lexer before = parser->lexer;
  gpxi_parse_skip_breaks(parser);
  if (gpxi_token_is(&parser->lexer.token, text)) return true;
  parser->lexer = before;
  return false;
}

/* `grid(x, y)` and the like, with up to `most` values. */
static gpx_status parse_axes(gpxi_parser *parser, const char *keyword, const gpx_node **axes,
                             size_t most) {
  continues_with(parser, keyword);
  GPXI_TRY(gpxi_parse_expect(parser, keyword));
  GPXI_TRY(gpxi_parse_expect(parser, "("));
  size_t count = 0;
  do GPXI_TRY(gpxi_parse_expression(parser, &axes[count++]));
  while (count < most && gpxi_parse_accept(parser, ","));
  return gpxi_parse_expect(parser, ")");
}

static gpx_status parse_launch(gpxi_parser *parser, gpxi_location place) {
  const gpxi_token *token = &parser->lexer.token;
  gpx_launch_op launch = {.struct_size = sizeof launch};
  GPXI_TRY(gpxi_parse_name(parser, "MODULE.KERNEL", &launch.module));
  if (!gpxi_parse_accept(parser, "."))
    return gpxi_parse_unexpected(parser, "`.`, as in MODULE.KERNEL");
  if (token->kind == GPXI_TOKEN_NAME) {
    gpxi_lexer_widen_to_kernel_name(&parser->lexer);
    GPXI_TRY(gpxi_parse_name(parser, "the kernel's name", &launch.kernel));
  } else GPXI_TRY(gpxi_parse_string(parser, "the kernel's name", &launch.kernel));
  GPXI_TRY(parse_axes(parser, "grid", launch.grid, 3));
  GPXI_TRY(parse_axes(parser, "block", launch.block, 3));
  if (continues_with(parser, "shared"))
    GPXI_TRY(parse_axes(parser, "shared", &launch.shared_bytes, 1));
  continues_with(parser, "(");
  GPXI_TRY(parse_args(parser, &launch.args, &launch.arg_count));
  return gpx_build_launch(gpxi_parse_at(parser, place), &launch);
}

static gpx_status parse_attribute(gpxi_parser *parser, gpx_attribute *attribute) {
  static const char wanted[] = "a number, a string, true or false";
  const gpxi_token *token = &parser->lexer.token;
  GPXI_TRY(gpxi_parse_name(parser, "an attribute", &attribute->name));
  GPXI_TRY(gpxi_parse_expect(parser, "="));
  if (token->kind == GPXI_TOKEN_STRING) {
    attribute->kind = GPX_ATTRIBUTE_TEXT;
    return gpxi_parse_string(parser, wanted, &attribute->text);
  }
  attribute->kind = GPX_ATTRIBUTE_BOOL;
  attribute->integer = gpxi_parse_accept(parser, "true");
  if (attribute->integer || gpxi_parse_accept(parser, "false")) return GPX_OK;

  gpxi_location place = token->place;
  gpxi_number number;
  GPXI_TRY(gpxi_parse_number(parser, wanted, false, &number));
  if (number.is_u64 && number.integer < 0)
    return gpxi_parse_refuse(parser, place, "an attribute's integer must fit in an i64");
  attribute->kind = gpxi_type_is_real(number.type) ? GPX_ATTRIBUTE_REAL : GPX_ATTRIBUTE_INTEGER;
  attribute->integer = number.integer;
  attribute->real = number.real;
  return GPX_OK;
}

static gpx_status parse_call(gpxi_parser *parser, gpxi_location place) {
  gpx_call_op call = {.struct_size = sizeof call};
  GPXI_TRY(gpxi_parse_name(parser, "the handler's name", &call.handler));
  GPXI_TRY(parse_args(parser, &call.args, &call.arg_count));
  gpxi_buffer_truncate(&parser->attributes, 0);
  for (; parser->lexer.token.kind == GPXI_TOKEN_NAME; call.attribute_count++) {
    gpx_attribute attribute = {0};
    GPXI_TRY(parse_attribute(parser, &attribute));
    gpxi_buffer_add(&parser->attributes, &attribute, sizeof attribute);
  }
  GPXI_TRY(gpxi_buffer_status(&parser->attributes));
  call.attributes = (const gpx_attribute *)parser->attributes.data;
  return gpx_build_call(gpxi_parse_at(parser, place), &call);
}

static gpx_status parse_repeat(gpxi_parser *parser, gpxi_location place) {
  const char *counter = NULL;
  gpxi_token next = gpxi_parse_peek(parser);
  if (gpxi_token_is(&next, "<")) {
    GPXI_TRY(gpxi_parse_name(parser, "the counter's name", &counter));
    gpxi_lexer_advance(&parser->lexer);
  }
  const gpx_node *count;
  GPXI_TRY(gpxi_parse_expression(parser, &count));
  gpxi_parse_skip_breaks(parser);
  GPXI_TRY(gpxi_parse_expect(parser, "{"));
  return gpx_build_repeat(gpxi_parse_at(parser, place), counter, count, NULL);
}

gpx_status gpxi_parse_operation(gpxi_parser *parser) {
  gpxi_location place = parser->lexer.token.place;
  gpxi_op_kind kind = GPXI_OP_TEMP;
  while (kind < GPXI_OP_END && !gpxi_parse_accept(parser, gpxi_op_keyword(kind))) kind++;
  switch (kind) {
  case GPXI_OP_TEMP: return parse_temp(parser);
  case GPXI_OP_MAP: return parse_pair(parser, place, "=", gpx_build_map);
  case GPXI_OP_COPY: return parse_pair(parser, place, "=", gpx_build_copy);
  case GPXI_OP_FILL: return parse_pair(parser, place, "=", gpx_build_fill);
  case GPXI_OP_GEMM: return parse_gemm(parser, place);
  case GPXI_OP_LAUNCH: return parse_launch(parser, place);
  case GPXI_OP_CALL: return parse_call(parser, place);
  case GPXI_OP_SWAP: return parse_pair(parser, place, ",", gpx_build_swap);
  case GPXI_OP_REPEAT: return parse_repeat(parser, place);
  case GPXI_OP_END: break;
  }
  return gpxi_parse_unexpected(parser,
                               "temp, map, gemm, launch, call, copy, fill, swap, repeat or `}`");
}

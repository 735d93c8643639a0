/* Parsing whole programs: modules, entries and their arguments. */
#include "core/base/file.h"
#include "core/program/text/parser.h"

static gpx_status expect_break(gpxi_parser *parser) {
  const gpxi_token *token = &parser->lexer.token;
  if (token->kind == GPXI_TOKEN_BREAK || token->kind == GPXI_TOKEN_END || gpxi_token_is(token, "}"))
    return GPX_OK;
  return gpxi_parse_unexpected(parser, "the end of the line");
}

static gpx_status parse_module(gpxi_parser *parser) {
  gpxi_location place = parser->lexer.token.place;
  const char *name, *path;
  GPXI_TRY(gpxi_parse_name(parser, "the module's name", &name));
  GPXI_TRY(gpxi_parse_expect(parser, "="));
  GPXI_TRY(gpxi_parse_string(parser, "a file's name in double quotes", &path));
  GPXI_TRY(gpxi_program_declare_module(parser->program, name, path, place));
  return expect_break(parser);
}

static gpx_status parse_argument(gpxi_parser *parser) {
  gpx_access access = GPX_ACCESS_READ;
  if (gpxi_parse_accept(parser, "out")) access = GPX_ACCESS_WRITE;
  else if (gpxi_parse_accept(parser, "inout")) access = GPX_ACCESS_READ_WRITE;
  else if (!gpxi_parse_accept(parser, "in"))
    return gpxi_parse_unexpected(parser, "in, out or inout");

  gpxi_location place = parser->lexer.token.place;
  const char *name;
  gpxi_parsed_type type;
  GPXI_TRY(gpxi_parse_name(parser, "the argument's name", &name));
  GPXI_TRY(gpxi_parse_expect(parser, ":"));
  GPXI_TRY(gpxi_parse_type(parser, &type));
  gpx_builder *builder = gpxi_parse_at(parser, place);
  if (type.has_shape) gpx_build_buffer(builder, access, name, type.type, type.shape, type.rank);
  else if (access == GPX_ACCESS_READ) gpx_build_scalar(builder, name, type.type);
  else
    return gpxi_parse_refuse(parser, place, "a scalar can only be `in`: make %s a buffer, %s[1]",
                             name, gpx_type_name(type.type));
  return builder->status;
}

static gpx_status parse_signature(gpxi_parser *parser) {
  GPXI_TRY(gpxi_parse_expect(parser, "("));
  parser->in_signature = true;
  while (!gpxi_parse_accept(parser, ")")) {
    GPXI_TRY(parse_argument(parser));
    if (!gpxi_parse_accept(parser, ",") && !gpxi_token_is(&parser->lexer.token, ")"))
      return gpxi_parse_unexpected(parser, "`,` or `)`");
  }
  parser->in_signature = false;
  return GPX_OK;
}

static gpx_status parse_body(gpxi_parser *parser) {
  gpx_builder *builder = parser->builder;
  gpxi_parse_skip_breaks(parser);
  GPXI_TRY(gpxi_parse_expect(parser, "{"));
  for (;;) {
    gpxi_parse_skip_breaks(parser);
    gpxi_location place = parser->lexer.token.place;
    size_t depth = builder->depth;
    if (parser->lexer.token.kind == GPXI_TOKEN_END)
      return gpxi_parse_refuse(parser, builder->entry->place,
                               "the file ends inside entry %s: a `}` is missing",
                               builder->entry->name);
    if (!gpxi_parse_accept(parser, "}")) GPXI_TRY(gpxi_parse_operation(parser));
    else if (depth) GPXI_TRY(gpx_build_end(gpxi_parse_at(parser, place)));
    else return GPX_OK;
    if (builder->depth == depth) GPXI_TRY(expect_break(parser));
  }
}

static gpx_status parse_entry(gpxi_parser *parser) {
  gpxi_location place = parser->lexer.token.place;
  const char *name;
  GPXI_TRY(gpxi_parse_name(parser, "the entry's name", &name));
  gpx_builder_release(parser->builder);
  parser->builder = NULL;
  GPXI_TRY(gpxi_builder_create(parser->program, name, place, &parser->builder));
  GPXI_TRY(parse_signature(parser));
  GPXI_TRY(parse_body(parser));
  return gpx_builder_finish(parser->builder);
}

static gpx_status parse_declarations(gpxi_parser *parser) {
  for (;;) {
    gpxi_parse_skip_breaks(parser);
    if (parser->lexer.token.kind == GPXI_TOKEN_END) return GPX_OK;
    if (gpxi_parse_accept(parser, "module")) GPXI_TRY(parse_module(parser));
    else if (gpxi_parse_accept(parser, "entry")) GPXI_TRY(parse_entry(parser));
    else return gpxi_parse_unexpected(parser, "`module` or `entry`");
  }
}

gpx_status gpx_program_parse(const char *text, size_t size, const char *path,
                             gpx_program **program) {
  GPXI_REQUIRE(program);
  *program = NULL;
  GPXI_REQUIRE(text);
  const char *name = path ? path : "the program";
  if (size > GPXI_MAX_PROGRAM_BYTES)
    return gpx_fail(GPX_ERROR_LIMIT, "%s is larger than the limit of %d bytes", name,
                    GPXI_MAX_PROGRAM_BYTES);
  GPXI_TRY(gpxi_text_begin(name, &text, &size));

  gpxi_parser parser = {0};
  GPXI_TRY(gpxi_program_create(path, text, size, &parser.program));
  parser.lexer = gpxi_lexer_start(&parser.program->source);
  gpx_status status = parse_declarations(&parser);
  gpx_builder_release(parser.builder);
  gpxi_pool_free(&parser.words);
  gpxi_buffer_free(&parser.args);
  gpxi_buffer_free(&parser.attributes);
  if (status == GPX_OK) *program = parser.program;
  else gpx_program_release(parser.program);
  return status;
}

gpx_status gpx_program_from_file(const char *path, gpx_program **program) {
  GPXI_REQUIRE(program);
  *program = NULL;
  GPXI_REQUIRE(path);
  gpxi_buffer text = {0};
  gpx_status status = gpxi_file_read(path, GPXI_MAX_PROGRAM_BYTES, &text);
  if (status == GPX_ERROR_NOT_FOUND)
    status = gpx_fail(GPX_ERROR_PRECONDITION, "there is no program: %s", gpx_last_error());
  if (status == GPX_OK)
    status = gpx_program_parse(gpxi_buffer_text(&text), text.size, path, program);
  gpxi_buffer_free(&text);
  return status;
}

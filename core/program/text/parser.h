/* What the parser's files share. It descends recursively and calls the builder. */
#ifndef GPX_CORE_PROGRAM_TEXT_PARSER_H
#define GPX_CORE_PROGRAM_TEXT_PARSER_H

#include "core/program/ir/builder.h"
#include "core/program/text/lexer.h"

typedef struct gpxi_parser {
  gpxi_lexer lexer;
  gpx_program *program;
  gpx_builder *builder;         /* inside an entry */
  gpxi_pool words;              /* the names and strings read so far */
  gpxi_buffer args, attributes; /* arrays, for the present launch or call */
  size_t nesting;
  bool in_signature; /* where a new name declares a dimension */
} gpxi_parser;

/* parse_tokens.c */

gpx_status gpxi_parse_refuse(const gpxi_parser *parser, gpxi_location place, const char *format,
                             ...) GPX_PRINTF(3, 4);

/* Refuses the present token: "expected WANTED, not ...". */
gpx_status gpxi_parse_unexpected(const gpxi_parser *parser, const char *wanted);

/* The token after the present one. */
gpxi_token gpxi_parse_peek(const gpxi_parser *parser);

/* These move past the given name or sign; the second refuses anything else. */
bool gpxi_parse_accept(gpxi_parser *parser, const char *text);
gpx_status gpxi_parse_expect(gpxi_parser *parser, const char *text);
void gpxi_parse_skip_breaks(gpxi_parser *parser);

/* `what` is for the message when something else is there. */
gpx_status gpxi_parse_name(gpxi_parser *parser, const char *what, const char **name);
gpx_status gpxi_parse_string(gpxi_parser *parser, const char *what, const char **text);

/* A sign works as in C `in_expression`, and elsewhere as in arithmetic; see number.h. */
gpx_status gpxi_parse_number(gpxi_parser *parser, const char *what, bool in_expression,
                             gpxi_number *number);

/* The builder, set to build at `place`. */
static inline gpx_builder *gpxi_parse_at(gpxi_parser *parser, gpxi_location place) {
  parser->builder->place = place;
  return parser->builder;
}

/* parse_expressions.c */

typedef struct gpxi_parsed_type {
  gpx_type type;
  bool has_shape;
  const gpx_node *shape[GPX_MAX_RANK];
  size_t rank;
} gpxi_parsed_type;

gpx_status gpxi_parse_type(gpxi_parser *parser, gpxi_parsed_type *type);
gpx_status gpxi_parse_expression(gpxi_parser *parser, const gpx_node **node);

/* An expression without binary operators outside of brackets. */
gpx_status gpxi_parse_operand(gpxi_parser *parser, const gpx_node **node);

/* parse_operations.c */

/* One operation of an entry's body, or the head of a repeat. */
gpx_status gpxi_parse_operation(gpxi_parser *parser);

#endif

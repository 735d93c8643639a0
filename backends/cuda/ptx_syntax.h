/* Splits PTX into tokens and top-level items. It knows PTX's shape, not its instructions. */
#ifndef GPX_BACKENDS_CUDA_PTX_SYNTAX_H
#define GPX_BACKENDS_CUDA_PTX_SYNTAX_H

#include <string.h>

#include "core/base/util.h"
#include "gpuplex/module.h"

/* A stretch of the text. As a token: a word such as "ld.param.u32", "%tid.x" or "0f3F800000", a
 * string with its quotes, or one other character. */
typedef struct ptx_span {
  const char *begin, *end;
} ptx_span;

/* For printf's "%.*s". */
#define PTX_SPAN_ARGS(span) (int)ptx_length(span), (span).begin

static inline size_t ptx_length(ptx_span span) { return (size_t)(span.end - span.begin); }
static inline bool ptx_is_empty(ptx_span span) { return span.begin == span.end; }

static inline bool ptx_equal(ptx_span a, ptx_span b) {
  return ptx_length(a) == ptx_length(b) &&
         (ptx_is_empty(a) || memcmp(a.begin, b.begin, ptx_length(a)) == 0);
}

static inline ptx_span ptx_span_of(const char *text) {
  return (ptx_span){text, text + strlen(text)};
}

static inline bool ptx_is(ptx_span token, const char *word) {
  return ptx_equal(token, ptx_span_of(word));
}

bool ptx_starts_with(ptx_span token, const char *prefix);

/* Decimal or hexadecimal digits. */
bool ptx_number(ptx_span token, uint64_t *value);

/* The bytes of a type such as ".f32", or 0. */
uint32_t ptx_type_size(ptx_span type);

/* The last part of an opcode: ".s32". */
ptx_span ptx_type_of(ptx_span opcode);

/* The text of an image, without the NULs that pad it. */
ptx_span ptx_text(gpx_image image);

/* Takes the first token off `text`, skipping comments. Empty at the end. */
ptx_span ptx_next(ptx_span *text);
static inline ptx_span ptx_peek(ptx_span text) { return ptx_next(&text); }

typedef enum ptx_item_kind {
  PTX_DIRECTIVE, /* .version, .file, .section and the like */
  PTX_VARIABLE,
  PTX_FUNCTION,
  PTX_KERNEL
} ptx_item_kind;

/* A variable or a parameter. */
typedef struct ptx_data {
  ptx_span name, space, type; /* space: ".global", ".param" ... */
  uint64_t size;              /* 0 if it is not stated */
  bool is_array, is_pointer, is_managed;
} ptx_data;

typedef struct ptx_item {
  ptx_item_kind kind;
  ptx_span whole;
  ptx_span name;    /* of a directive, its first word */
  ptx_span linkage; /* .visible, .extern, .weak or .common; empty for one that is local */
  ptx_data data;    /* of a variable */
  ptx_span params;  /* inside the parentheses */
  ptx_span tuning;  /* from there to the body: .maxntid and the like */
  ptx_span body;    /* inside the braces, or what follows a variable's or directive's name */
  bool has_body;    /* false for a prototype */
} ptx_item;

/* Takes the first item off `text`, which must still hold a token. False if it is malformed. */
bool ptx_next_item(ptx_span *text, ptx_item *item);

/* Takes one parameter, and its comma, off an item's `params`. */
bool ptx_next_param(ptx_span *params, ptx_data *param);

/* An instruction or declaration, or else a label or brace, which has only `whole`. */
typedef struct ptx_statement {
  ptx_span whole;
  ptx_span guard; /* "@!%p1" */
  ptx_span opcode, operands;
} ptx_statement;

/* Takes the first statement off a function's `body`; false at its end. */
bool ptx_next_statement(ptx_span *body, ptx_statement *statement);

/* Whether `word` has `part`, which starts with a dot, as one of its parts: ".nc" or ".param". If
 * so, `where`, which may be NULL, gets it with any qualifier: ".param::entry". */
bool ptx_has_part(ptx_span word, const char *part, ptx_span *where);

#endif

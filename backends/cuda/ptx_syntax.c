#include "backends/cuda/ptx_syntax.h"

bool ptx_starts_with(ptx_span token, const char *prefix) {
  size_t length = strlen(prefix);
  return ptx_length(token) >= length && memcmp(token.begin, prefix, length) == 0;
}

static unsigned digit_value(char c) {
  if (c >= '0' && c <= '9') return (unsigned)(c - '0');
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

bool ptx_number(ptx_span token, uint64_t *value) {
  unsigned base = ptx_starts_with(token, "0x") ? 16 : 10;
  if (base == 16) token.begin += 2;
  if (base == 10 && ptx_length(token) > 1 && *token.begin == '0') return false; /* octal */
  *value = 0;
  for (const char *c = token.begin; c < token.end; c++)
    if (digit_value(*c) >= base || __builtin_mul_overflow(*value, base, value) ||
        __builtin_add_overflow(*value, digit_value(*c), value))
      return false;
  return !ptx_is_empty(token);
}

uint32_t ptx_type_size(ptx_span type) {
  if (ptx_is(type, ".f16x2") || ptx_is(type, ".bf16x2")) return 4;
  if (ptx_is(type, ".bf16")) return 2;
  if (ptx_is(type, ".texref") || ptx_is(type, ".surfref") || ptx_is(type, ".samplerref")) return 8;
  uint64_t bits;
  if (ptx_length(type) < 3 || type.begin[0] != '.' || !strchr("busf", type.begin[1]) ||
      !ptx_number((ptx_span){type.begin + 2, type.end}, &bits))
    return 0;
  return bits >= 8 && bits <= 128 && !(bits & (bits - 1)) ? (uint32_t)bits / 8 : 0;
}

ptx_span ptx_type_of(ptx_span opcode) {
  const char *dot = memrchr(opcode.begin, '.', ptx_length(opcode));
  return (ptx_span){dot ? dot : opcode.end, opcode.end};
}

ptx_span ptx_text(gpx_image image) {
  ptx_span text = {image.data, (const char *)image.data + image.size};
  while (!ptx_is_empty(text) && text.end[-1] == '\0') text.end--;
  return text;
}

static bool is_word_char(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || c == '%' || c == '.';
}

static const char *past(const char *from, const char *end, const char *mark) {
  const char *found = memmem(from, (size_t)(end - from), mark, strlen(mark));
  return found ? found + strlen(mark) : end;
}

static const char *past_blanks(const char *c, const char *end) {
  while (c < end) {
    bool slash = *c == '/' && end - c > 1;
    if (*c == ' ' || (*c >= '\t' && *c <= '\r')) c++;
    else if (slash && c[1] == '/') c = past(c, end, "\n");
    else if (slash && c[1] == '*') c = past(c + 2, end, "*/");
    else break;
  }
  return c;
}

static const char *past_word(const char *c, const char *end) {
  while (c < end) {
    if (is_word_char(*c)) c++;
    else if (*c == ':' && end - c > 1 && c[1] == ':') c += 2; /* as in ld.param::entry */
    else break;
  }
  return c;
}

static const char *past_string(const char *c, const char *end) {
  for (c++; c < end && *c != '"'; c++)
    if (*c == '\\' && end - c > 1) c++;
  return c < end ? c + 1 : end;
}

ptx_span ptx_next(ptx_span *text) {
  const char *c = past_blanks(text->begin, text->end);
  if (c == text->end) text->begin = c;
  else if (is_word_char(*c)) text->begin = past_word(c, text->end);
  else if (*c == '"') text->begin = past_string(c, text->end);
  else text->begin = c + 1;
  return (ptx_span){c, text->begin};
}

static bool take(ptx_span *text, const char *word) {
  if (!ptx_is(ptx_peek(*text), word)) return false;
  ptx_next(text);
  return true;
}

/* Reads on from just after an opening bracket to the one that closes it. */
static bool take_group(ptx_span *text, char open, char close, ptx_span *inside) {
  inside->begin = text->begin;
  for (size_t depth = 1;;) {
    ptx_span token = ptx_next(text);
    if (ptx_is_empty(token)) return false;
    depth += *token.begin == open;
    depth -= *token.begin == close;
    inside->end = token.begin;
    if (!depth) return true;
  }
}

static bool take_through(ptx_span *text, const char *last, ptx_span *before) {
  before->begin = text->begin;
  for (ptx_span token; !ptx_is_empty(token = ptx_next(text));) {
    before->end = token.begin;
    if (ptx_is(token, last)) return true;
  }
  return false;
}

static bool take_extents(ptx_span *text, ptx_data *data) {
  while (take(text, "[")) {
    uint64_t extent = 0;
    data->is_array = true;
    if (!ptx_is(ptx_peek(*text), "]") && !ptx_number(ptx_next(text), &extent)) return false;
    if (!take(text, "]") || __builtin_mul_overflow(data->size, extent, &data->size)) return false;
  }
  return true;
}

/* ".global .align 4 .b8 table[16]" */
static bool take_data(ptx_span *text, ptx_data *data) {
  *data = (ptx_data){.space = ptx_next(text)};
  uint64_t lanes = 1;
  ptx_span word, inside;
  while (ptx_starts_with(word = ptx_next(text), ".")) {
    if (ptx_type_size(word)) data->type = word;
    if (ptx_starts_with(word, ".ptr")) data->is_pointer = true;
    if (ptx_is(word, ".v2") || ptx_is(word, ".v4")) lanes = (uint64_t)(word.begin[2] - '0');
    if (ptx_length(word) >= 6 && ptx_is((ptx_span){word.end - 6, word.end}, ".align"))
      ptx_next(text);
    if (ptx_is(word, ".attribute")) {
      if (!take(text, "(") || !take_group(text, '(', ')', &inside)) return false;
      data->is_managed = memmem(inside.begin, ptx_length(inside), ".managed", 8) != NULL;
    }
  }
  data->name = word;
  data->is_array = lanes > 1;
  data->size = lanes * ptx_type_size(data->type);
  return data->size && !ptx_is_empty(word) && is_word_char(*word.begin) && take_extents(text, data);
}

bool ptx_next_param(ptx_span *params, ptx_data *param) {
  return take_data(params, param) && (take(params, ",") || ptx_is_empty(ptx_peek(*params)));
}

/* What follows .func or .entry. */
static bool take_function(ptx_span *text, ptx_item *item) {
  ptx_span ignored;
  if (take(text, ".attribute") && !(take(text, "(") && take_group(text, '(', ')', &ignored)))
    return false;
  if (take(text, "(") && !take_group(text, '(', ')', &ignored)) return false;
  item->name = ptx_next(text);
  item->params = (ptx_span){text->begin, text->begin};
  if (take(text, "(") && !take_group(text, '(', ')', &item->params)) return false;
  item->tuning.begin = text->begin;
  for (ptx_span token; !ptx_is_empty(token = ptx_next(text));) {
    item->tuning.end = token.begin;
    if (ptx_is(token, ".pragma") && !take_through(text, ";", &ignored)) return false;
    if (ptx_is(token, ";")) return true;
    item->has_body = ptx_is(token, "{");
    if (item->has_body) return take_group(text, '{', '}', &item->body);
  }
  return false;
}

static bool is_one_of(ptx_span token, const char *const *words) {
  while (*words && !ptx_is(token, *words)) words++;
  return *words != NULL;
}

static bool take_directive(ptx_span *text, ptx_item *item) {
  static const char *const unterminated[] = {".version", ".target", ".address_size",
                                             ".file",    ".loc",    NULL};
  item->name = ptx_next(text);
  if (ptx_is(item->name, ".section"))
    return take_through(text, "{", &item->body) && take_group(text, '{', '}', &item->body);
  if (!is_one_of(item->name, unterminated))
    return ptx_starts_with(item->name, ".") && take_through(text, ";", &item->body);
  item->body.begin = text->begin;
  for (ptx_span token; !ptx_is_empty(token = ptx_peek(*text)) && *token.begin != '.';)
    ptx_next(text);
  item->body.end = text->begin;
  return !ptx_is_empty(item->body);
}

bool ptx_next_item(ptx_span *text, ptx_item *item) {
  static const char *const linkages[] = {".visible", ".extern", ".weak", ".common", NULL};
  static const char *const spaces[] = {".global", ".const", ".shared", ".local", ".tex", NULL};
  *item = (ptx_item){.whole = ptx_peek(*text)};
  item->linkage = (ptx_span){item->whole.begin, item->whole.begin};
  if (is_one_of(item->whole, linkages)) item->linkage = ptx_next(text);

  bool good;
  if (take(text, ".entry")) {
    item->kind = PTX_KERNEL;
    good = take_function(text, item);
  } else if (take(text, ".func")) {
    item->kind = PTX_FUNCTION;
    good = take_function(text, item);
  } else if (is_one_of(ptx_peek(*text), spaces)) {
    item->kind = PTX_VARIABLE;
    good = take_data(text, &item->data) && take_through(text, ";", &item->body);
    item->name = item->data.name;
  } else {
    good = take_directive(text, item);
  }
  item->whole.end = text->begin;
  return good;
}

bool ptx_next_statement(ptx_span *body, ptx_statement *statement) {
  ptx_span token = ptx_next(body), none = {token.begin, token.begin};
  *statement = (ptx_statement){token, none, none, none};
  if (ptx_is_empty(token)) return false;
  if (ptx_is(token, "@")) {
    take(body, "!");
    statement->guard.end = ptx_next(body).end;
    token = ptx_next(body);
  }
  if (!ptx_is(token, "{") && !ptx_is(token, "}") && !take(body, ":")) {
    statement->opcode = token;
    statement->operands = (ptx_span){body->begin, body->begin};
    if (ptx_is(token, ".loc")) body->begin = past(body->begin, body->end, "\n");
    else take_through(body, ";", &statement->operands);
  }
  statement->whole.end = body->begin;
  return true;
}

bool ptx_has_part(ptx_span word, const char *part, ptx_span *where) {
  size_t length = strlen(part);
  for (const char *c = word.begin; c < word.end; c++) {
    if (!ptx_starts_with((ptx_span){c, word.end}, part)) continue;
    const char *end = c + length;
    if (end < word.end && *end != '.' && *end != ':') continue;
    while (end < word.end && *end != '.') end++;
    if (where) *where = (ptx_span){c, end};
    return true;
  }
  return false;
}

#include "backends/host/rewrite/arithmetic.h"

#include <stdlib.h>

#include "backends/host/rewrite/statements.h"

#define INTEGER_WORDS "char short int long signed unsigned"
#define INTEGER_NAMES                                                                              \
  "size_t ptrdiff_t uint ushort ulong uchar int8_t int16_t int32_t int64_t uint8_t uint16_t "      \
  "uint32_t uint64_t"
#define BEFORE_OPERANDS "return case else do"
#define AFTER_PARENTHESES                                                                          \
  "bitand bitor not_eq and_eq or_eq xor_eq volatile throw try requires consteval static asm "      \
  "__asm* __attribute __noinline__ __restrict*"

/* Which operations can be rewritten without changing the overloads that they find. */
typedef struct guards {
  bool divisions, shifts, members, stores;
} guards;

/* The operator's tokens are `first` to `last`. */
static void guard(token_list *tokens, size_t first, size_t last, guards allowed) {
  bool is_compound = token_is_joined(tokens, last + 1, '='),
       divides = token_is_any(tokens, first, "/ %");
  size_t right = last + 1 + is_compound;
  bool is_harmless = token_is_number(tokens, right) &&
                     (divides || (!token_is_any(tokens, right + 1, "+ - * / %") &&
                                  strtoul(token_at(tokens, right)->text, NULL, 0) < 32));
  if (!(divides ? allowed.divisions : allowed.shifts) || is_harmless ||
      token_is_any(tokens, right, "sizeof {"))
    return;
  if (!is_compound)
    token_insert_after(tokens, last, "::__gpx::__guard() %s",
                       tokens_spell(tokens, first, last + 1));
  else if (allowed.members || !token_is_any(tokens, first - 2, ". ->")) {
    token_insert_after(tokens, right - 1, "::__gpx::__guarded(");
    token_insert_after(tokens, expression_end(tokens, right) - 1, ")");
  }
}

/* Whether the `>>` at `at` could close two lists of template arguments. */
static bool may_close_templates(const token_list *tokens, size_t at) {
  enum { LONGEST = 256 };
  size_t open = 0, closed = 0;
  for (size_t steps = 0; open < 2 && steps < LONGEST; steps++) {
    at = token_previous(tokens, at);
    if (token_is_edge(tokens, at) || token_is_any(tokens, at, "; ( [ {")) return false;
    if (token_is(tokens, at, ">") && !token_is_joined(tokens, at + 1, '=')) closed++;
    else if (token_is(tokens, at, "<") && closed) closed--;
    else open += token_is(tokens, at, "<");
  }
  return true;
}

/* The token after the integer type that is spelt from `at`, or 0. */
static size_t skip_integer_type(const token_list *tokens, size_t at) {
  if (token_is(tokens, at, "std") && token_is(tokens, at + 1, "::")) at += 2;
  if (token_is_any(tokens, at, INTEGER_NAMES)) return at + 1;
  size_t end = at;
  while (token_is_any(tokens, end, INTEGER_WORDS)) end++;
  return end == at ? 0 : end;
}

static bool starts_operand(const token_list *tokens, size_t at) {
  return token_is_number(tokens, at) || token_is_any(tokens, at, "( :: ~ !") ||
         (token_at(tokens, at)->name &&
          !token_is_any(tokens, at, "const mutable noexcept constexpr __attribute__ and or xor"));
}

/* Whether the parentheses at `at` could hold a type. */
static bool may_hold_type(const token_list *tokens, size_t at) {
  size_t close = token_at(tokens, at)->partner;
  return token_is_any(tokens, at + 1, "const volatile typename struct " BUILT_IN_TYPES) ||
         token_is_any(tokens, close - 1, "* &") || skip_name(tokens, at + 1) == close;
}

/* Passes over signs, dereferences and casts. Gives 0 at `(x) - y`, which may be either. */
static size_t skip_prefixes(const token_list *tokens, size_t at) {
  for (;;) {
    while (token_is_any(tokens, at, "+ - *")) at++;
    if (!token_is(tokens, at, "(") || !may_hold_type(tokens, at)) return at;
    size_t next = token_next(tokens, at);
    if (token_is_any(tokens, next, "+ - * &")) return 0;
    if (!starts_operand(tokens, next)) return at;
    at = next;
  }
}

/* The token after the operand of a cast, or 0 if that is in doubt. */
static size_t operand_end(const token_list *tokens, size_t at) {
  at = skip_prefixes(tokens, at);
  if (!starts_operand(tokens, at) || token_is_any(tokens, at, "~ ! sizeof new not alignof"))
    return 0;
  if (token_is_any(tokens, at, "static_cast reinterpret_cast const_cast"))
    at = skip_name(tokens, at);
  for (at += token_is(tokens, at, "::");; at++) {
    at = token_next(tokens, at);
    while (token_is_any(tokens, at, "( [")) at = token_next(tokens, at);
    if (!token_is_any(tokens, at, ". -> ::")) break;
    if (!token_at(tokens, at + 1)->name || token_is_any(tokens, at + 1, "template operator"))
      return 0;
  }
  bool is_stepped = token_is_any(tokens, at, "+ -") &&
                    token_is_joined(tokens, at + 1, *token_at(tokens, at)->text);
  bool may_go_on = token_is(tokens, at, "<") ? skip_angles(tokens, at) != 0
                                             : token_is_any(tokens, at, "{ \"* '*");
  return is_stepped || may_go_on ? 0 : at;
}

/* The type is spelt from `type` to `type_end`, and the value from `begin` to `end`. */
static void saturate(token_list *tokens, size_t type, size_t type_end, size_t begin, size_t end) {
  if (end <= begin || token_is(tokens, begin, "{") || token_is(tokens, end, "...")) return;
  if (end == begin + 1 && token_is_number(tokens, begin) &&
      !tokens_find(tokens, begin, end, ".*") && strtod(token_at(tokens, begin)->text, NULL) < 128)
    return;
  token_insert_after(tokens, begin - 1, "::__gpx::__saturated<%s>((",
                     tokens_spell(tokens, type, type_end));
  token_insert_after(tokens, end - 1, "))");
}

/* `int(x)` may also declare `x`, or be the type of a function. */
static bool is_functional_cast(const token_list *tokens, size_t type, size_t open) {
  size_t close = token_at(tokens, open)->partner;
  bool may_be_argument = token_is(tokens, type - 1, "<")
                             ? token_is_any(tokens, close + 1, "> ,")
                             : token_is(tokens, type - 1, ",") && token_is(tokens, close + 1, ">");
  return token_is(tokens, open, "(") && open == type + 1 &&
         !token_is_any(tokens, close - 1, ". * &") &&
         token_is_any(tokens, type - 1, "= + - * / % & | ^ ! ~ ( [ , ? : < > << == != <= return") &&
         !token_is_any(tokens, open + 1, "* & ) const " BUILT_IN_TYPES) &&
         !(may_be_argument && may_hold_type(tokens, open));
}

/* Puts a second cast after the one whose type ends at `close`, which needs no end to the operand.
 */
static void cast_again(token_list *tokens, size_t type, size_t close) {
  token_insert_after(tokens, close, "(::__gpx::__cast_through<%s>)",
                     tokens_spell(tokens, type, close));
}

/* Whether the parentheses around the type at `type` could be a cast's, by what is before them. */
static bool may_start_cast(const token_list *tokens, size_t type) {
  return !token_at(tokens, type - 2)->name || token_is_any(tokens, type - 2, BEFORE_OPERANDS);
}

static void saturate_c_cast(token_list *tokens, size_t type, size_t close) {
  size_t end = operand_end(tokens, close + 1);
  if (end) saturate(tokens, type, close, close + 1, end);
  else if (token_is(tokens, close + 1, "(") &&
           token_is_any(tokens, token_next(tokens, close + 1), "+ - *"))
    cast_again(tokens, type, close);
}

/* A typedef or a template's parameter may be an integer. `(T)x` and `static_cast<T>(x)` are casts
 * whatever T is, while `T(x)` and `(T)(x)` may be calls. */
static void saturate_cast_to_name(token_list *tokens, size_t type) {
  if (token_is_any(tokens, type, BUILT_IN_TYPES)) return;
  if (token_is(tokens, type - 2, "static_cast") && token_is(tokens, type + 1, ">") &&
      token_is(tokens, type + 2, "(")) {
    token_insert_after(tokens, type + 2, "static_cast<::__gpx::__cast_through<%s>>(",
                       tokens_spell(tokens, type, type + 1));
    token_insert_before(tokens, token_at(tokens, type + 2)->partner, ")");
  } else if (token_is(tokens, type - 1, "(") && token_is(tokens, type + 1, ")") &&
             may_start_cast(tokens, type) && token_at(tokens, type + 2)->name &&
             starts_operand(tokens, type + 2) && !token_is_any(tokens, type + 2, AFTER_PARENTHESES))
    cast_again(tokens, type, type + 1);
}

static void saturate_conversion(token_list *tokens, size_t type) {
  size_t after = skip_integer_type(tokens, type), close = token_next(tokens, after + 1) - 1;
  if (!after) saturate_cast_to_name(tokens, type);
  if (!after || token_is_any(tokens, type - 1, ":: . -> " INTEGER_WORDS)) return;
  if (token_is(tokens, type - 1, "(") && token_is(tokens, after, ")")) {
    if (may_start_cast(tokens, type)) saturate_c_cast(tokens, type, after);
  } else if (token_is(tokens, type - 2, "static_cast") && token_is(tokens, after, ">"))
    saturate(tokens, type, after, after + 2, close);
  else if (is_functional_cast(tokens, type, after))
    saturate(tokens, type, after, after + 1, token_at(tokens, after)->partner);
  else
    for (size_t name = after; token_at(tokens, name)->name && token_is(tokens, name + 1, "=");) {
      size_t end = expression_end(tokens, name + 2);
      if (!token_is_any(tokens, end, ", ;") || token_is_any(tokens, type - 1, "< ,")) return;
      saturate(tokens, type, after, name + 2, end);
      if (token_is(tokens, end, ";")) return;
      name = end + 1;
    }
}

/* The arguments of `make_uchar4(r, g, b, a)` and its kin, unless the source overloads the name. */
static void saturate_components(token_list *tokens, size_t at) {
  static const char *const makers[][2] = {
      {"make_char2 make_char3 make_char4", "signed char"},
      {"make_uchar2 make_uchar3 make_uchar4", "unsigned char"},
      {"make_short2 make_short3 make_short4", "short"},
      {"make_ushort2 make_ushort3 make_ushort4", "unsigned short"},
      {"make_int2 make_int3 make_int4", "int"},
      {"make_uint2 make_uint3 make_uint4", "unsigned"}};
  if (!token_is(tokens, at + 1, "(") || token_at(tokens, at)->name->is_user_function) return;
  size_t close = token_at(tokens, at + 1)->partner;
  for (size_t i = 0; i < GPXI_COUNT(makers); i++) {
    if (!token_is_any(tokens, at, makers[i][0]) || tokens_find(tokens, at, close, "< ... {"))
      continue;
    for (size_t before = at + 1, end; before + 1 < close; before = end) {
      end = expression_end(tokens, before + 1);
      token_insert_after(tokens, before, "::__gpx::__saturated<%s>(", makers[i][1]);
      token_insert_before(tokens, end, ")");
    }
  }
}

/* The `=` of a statement such as `*p = x` or `a[i].b = x`, which cannot be a declaration, or 0. */
static size_t plain_assignment(const token_list *tokens, size_t at) {
  while (token_is(tokens, at, "*")) at++;
  bool is_name = token_at(tokens, at)->name;
  if (is_name ? token_is(tokens, at + 1, "(") ||
                    token_is_any(tokens, at, "auto const static return delete throw")
              : !token_is(tokens, at, "("))
    return 0;
  for (at = token_next(tokens, at);;)
    if (token_is_any(tokens, at, "[ (")) at = token_next(tokens, at);
    else if ((token_is_any(tokens, at, ". ->") && token_at(tokens, at + 1)->name) ||
             (token_is(tokens, at, "+") && token_is_joined(tokens, at + 1, '+')))
      at += 2;
    else return token_is(tokens, at, "=") ? at : 0;
}

static void saturate_store(token_list *tokens, const statement *s, guards allowed) {
  size_t equals = allowed.stores ? plain_assignment(tokens, s->begin) : 0;
  if (!equals || token_is(tokens, equals + 1, "{") ||
      (token_is_number(tokens, equals + 1) && equals + 2 == s->end) ||
      (!allowed.members && tokens_find(tokens, s->begin, equals, ". -> (")))
    return;
  token_insert_before(tokens, s->begin, " ::__gpx::__store_to(");
  token_insert_before(tokens, equals, ")");
}

/* The result's type counts only if all of it stands just before the function's name. */
static void saturate_result(token_list *tokens, const declaration *f, const statement *s) {
  size_t type = f->is_lambda ? 0
                             : tokens_find(tokens, f->specifiers, f->name,
                                           "double std " INTEGER_WORDS " " INTEGER_NAMES);
  if (type && skip_integer_type(tokens, type) == f->name && !token_is(tokens, type - 1, "::"))
    saturate(tokens, type, f->name, s->begin + 1, s->end);
}

/* A bit-field that passes through a function would lose its promotion to int. */
static bool has_bit_field(const token_list *tokens, const statement *s) {
  for (size_t at = s->begin; at < s->end; at++)
    if (tokens->items[at].name && tokens->items[at].name->is_bit_field) return true;
  return false;
}

static void define_in(token_list *tokens, const declaration *f, const statement *s,
                      guards allowed) {
  if (token_at(tokens, s->begin)->dropped || has_bit_field(tokens, s) ||
      token_is_any(tokens, s->begin, "using typedef struct class union enum static_assert"))
    return;
  allowed.shifts &= !tokens_find(tokens, s->begin, s->end, "cout cerr clog cin endl");
  if (token_is(tokens, s->begin, "return")) saturate_result(tokens, f, s);
  else if (s->kind == STATEMENT_SIMPLE && !f->is_constexpr) saturate_store(tokens, s, allowed);
  for (size_t at = s->begin; at < s->end; at = next_in_function(tokens, at)) {
    if (tokens->items[at].name) {
      saturate_conversion(tokens, at);
      saturate_components(tokens, at);
    } else if (token_is(tokens, at - 1, "operator")) continue;
    else if (token_is_any(tokens, at, "/ % <<")) guard(tokens, at, at, allowed);
    else if (token_is(tokens, at, ">") && token_is_joined(tokens, at + 1, '>') &&
             !may_close_templates(tokens, at))
      guard(tokens, at, at + 1, allowed);
  }
}

static void note_bit_fields(const token_list *tokens, const declaration *member) {
  if (member->params || token_is_any(tokens, member->specifiers, "struct class union enum")) return;
  for (size_t at = member->specifiers; at < member->end; at = token_next(tokens, at))
    if (tokens->items[at].name && token_is(tokens, at + 1, ":") &&
        !token_is_any(tokens, at, BUILT_IN_TYPES))
      tokens->items[at].name->is_bit_field = true;
}

/* The outline has no classes of functions or of the system's headers. Theirs are found by the look
 * of `type name :` and `, name :`. */
static void note_other_bit_fields(const token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++) {
    const token *t = &tokens->items[at];
    if (t->name && t->origin != FROM_DIALECT && token_is(tokens, at + 1, ":") &&
        token_is(tokens, t->parent, "{") && !token_is_any(tokens, at, BUILT_IN_TYPES) &&
        (token_at(tokens, at - 1)->name || token_is_any(tokens, at - 1, ", >")) &&
        !token_is_any(tokens, at - 1, "case struct class enum"))
      t->name->is_bit_field = true;
  }
}

/* An operator that is a template might take the guard itself, a shift of the user's may have an
 * integer on its left, and a member of a packed struct or an element of a GNU vector takes no
 * reference. */
static guards survey(const outline *source) {
  const token_list *tokens = &source->tokens;
  guards allowed = {
      true, true, !tokens_have_name(tokens, "packed") && !tokens_have_name(tokens, "__packed__"),
      !tokens_have_name(tokens, "vector_size") && !tokens_have_name(tokens, "__vector_size__") &&
          !tokens_have_name(tokens, "ext_vector_type")};
  note_other_bit_fields(tokens);
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (d->is_users && d->is_member) note_bit_fields(tokens, d);
    if (!d->is_users || !token_is(tokens, d->identifier, "operator")) continue;
    bool is_in_namespace = !d->is_member && token_at(tokens, d->begin)->parent;
    if (token_is_any(tokens, d->identifier + 1, "/ %"))
      allowed.divisions &= d->specifiers == d->begin && !is_in_namespace;
    allowed.shifts &= !token_is(tokens, d->identifier + 1, "<<") &&
                      !token_is_joined(tokens, d->identifier + 2, '>');
  }
  return allowed;
}

void arithmetic_define(outline *source) {
  guards allowed = survey(source);
  for (const declaration *f = source->items; f < source->items + source->count; f++)
    for (statement s = statements_of(f);
         f->is_users && f->body && statement_next(&source->tokens, &s);)
      define_in(&source->tokens, f, &s, allowed);
}

/* Decides where each variable of a cut function is, and declares it there. */
#include "backends/host/rewrite/cutter.h"

#define PURE_FUNCTIONS "min max abs __mul24 __umul24"
#define CASTS "static_cast reinterpret_cast const_cast"

local *cut_find_local(cutter *c, size_t at) {
  if (!may_name_local(c->tokens, at)) return NULL;
  for (size_t i = c->local_count; i-- > 0;)
    if (token_at(c->tokens, c->locals[i].v.name)->name == token_at(c->tokens, at)->name)
      return &c->locals[i];
  return NULL;
}

static bool mentions(const token_list *tokens, size_t name, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (tokens->items[at].name == token_at(tokens, name)->name && may_name_local(tokens, at))
      return true;
  return false;
}

/* What an expression's value depends on. Each includes those before it. */
typedef enum dependence { ON_BLOCK, ON_THREAD, ON_ANYTHING } dependence;

/* Whether `&name[index]` is at `at`, which is an address and reads nothing. */
static bool is_element_address(cutter *c, size_t at) {
  const token_list *tokens = c->tokens;
  const local *l = cut_find_local(c, at + 1);
  if (!l || !token_is(tokens, at, "&") || !token_is(tokens, at + 2, "[") ||
      !token_is_any(tokens, at - 1, "= ( ,") || !(l->v.ranks || l->v.is_plain))
    return false;
  size_t end = at + 2;
  for (unsigned rank = 0; rank < GPXI_MAX(l->v.ranks, 1) && token_is(tokens, end, "["); rank++)
    end = token_next(tokens, end);
  return !token_is_any(tokens, end, "[ . -> (");
}

static dependence of_local(const cutter *c, const local *l, size_t at) {
  bool is_value = l->v.is_plain && !l->v.ranks;
  if (l->storage == STORAGE_RECOMPUTED) return ON_THREAD;
  if (l->storage == STORAGE_BLOCK) return l->v.ranks ? ON_BLOCK : ON_ANYTHING;
  if (l->storage != STORAGE_UNIFORM) return ON_ANYTHING;
  return is_value || (token_is(c->tokens, at + 1, ".") &&
                      has_trait(c->tokens, at + 2, IS_PLAIN_MEMBER, IS_OTHER_MEMBER))
             ? ON_BLOCK
             : ON_ANYTHING;
}

/* A class may be named, as long as no value of it is made. */
static bool is_harmless_type(const token_list *tokens, size_t at) {
  return token_is_any(tokens, at + 1, "* ::") || token_is(tokens, at - 2, "sizeof") ||
         (token_is(tokens, at + 1, "const") && token_is(tokens, at + 2, "*"));
}

static dependence of_name(cutter *c, size_t at) {
  const token_list *tokens = c->tokens;
  const local *l = cut_find_local(c, at);
  if (token_is_any(tokens, at, CASTS " sizeof const volatile true false nullptr") ||
      token_is(tokens, at + 1, "::"))
    return ON_BLOCK;
  if (!l && is_plain_type(tokens, at)) return ON_BLOCK;
  if (call_arguments(tokens, at) && (!l || token_is(tokens, at + 1, "(")))
    return !l && token_is_any(tokens, at, PURE_FUNCTIONS) && !token_is(tokens, at - 1, ".") &&
                   !token_at(tokens, at)->name->is_user_function
               ? ON_BLOCK
               : ON_ANYTHING;
  if (token_is(tokens, at - 1, ".")) return ON_BLOCK; /* its object has been looked at */
  if (l) return of_local(c, l, at);
  if (token_is(tokens, at + 1, ".") && token_is_any(tokens, at, "blockIdx blockDim gridDim"))
    return ON_BLOCK;
  if (token_is(tokens, at + 1, "."))
    return token_is(tokens, at, "threadIdx") ? ON_THREAD : ON_ANYTHING;
  for (size_t head = c->f->begin; head < c->f->specifiers; head++)
    if (tokens->items[head].name == tokens->items[at].name && is_plain_type(tokens, head - 1))
      return ON_BLOCK;
  if (has_trait(tokens, at, IS_CONSTANT, IS_OTHER_GLOBAL)) return ON_BLOCK;
  return has_trait(tokens, at, IS_OTHER_TYPE, IS_OTHER_GLOBAL) && is_harmless_type(tokens, at)
             ? ON_BLOCK
             : ON_ANYTHING;
}

/* The block's code may run where no thread would have, so it must not trap. */
static bool is_pure_operator(cutter *c, size_t at) {
  const token_list *tokens = c->tokens;
  const token *t = token_at(tokens, at);
  if (is_increment(tokens, at) || is_assignment(tokens, at)) return false;
  if (token_is_any(tokens, at, "/ %"))
    return token_is_number(tokens, at + 1) || (t->after && t->after[t->marked_after]);
  if (token_is(tokens, at, "*"))
    return token_is_any(tokens, at + 1, ") > const") ||
           (token_is(tokens, at - 1, ")") && token_is_number(tokens, at + 1)) ||
           (token_is(tokens, at - 1, ")") && cut_find_local(c, at - 2)) || is_binary(tokens, at);
  if (token_is(tokens, at, "&"))
    return token_is_joined(tokens, at + 1, '&') ||
           (token_is(tokens, at - 1, "&") && token_is_joined(tokens, at, '&')) ||
           (is_binary(tokens, at) && !token_is_any(tokens, at + 1, ") >"));
  return token_is_any(tokens, at, "+ - ~ ! | ^ < > <= = == != << ? : ( ) , :: . ] '*");
}

static dependence dependence_of(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  dependence most = ON_BLOCK;
  for (size_t at = begin, address_end = 0; at < end; at++) {
    if (tokens->items[at].is_volatile) return ON_ANYTHING;
    if (tokens->items[at].name) {
      dependence own = of_name(c, at);
      most = GPXI_MAX(most, own);
    } else if (is_element_address(c, at)) address_end = at + 2;
    else if (at == address_end && token_is(tokens, at, "[")) address_end = token_next(tokens, at);
    else if (!token_is_number(tokens, at) && !is_pure_operator(c, at)) return ON_ANYTHING;
  }
  return most;
}

bool cut_is_uniform(cutter *c, size_t begin, size_t end) {
  return dependence_of(c, begin, end) == ON_BLOCK;
}

static bool is_mere_value(const cutter *c, const variable *v) {
  return v->is_plain && !v->ranks && !v->is_reference &&
         !(uses_of(c->tokens, v, v->end, c->f->end) & (IS_LENT | ESCAPES));
}

static void add_local(cutter *c, variable v, storage where) {
  if (c->is_checked && where == STORAGE_KEPT && !is_mere_value(c, &v))
    cut_refuse(c, v.name, "the checker must find this variable on a stack");
  if (mentions(c->tokens, v.name, v.name + 1, v.end))
    cut_refuse(c, v.name, "a variable's declaration uses its own name");
  if (c->local_count == MAX_LOCALS) {
    cut_refuse(c, v.name, "it has too many variables");
    c->local_count--;
  }
  c->locals[c->local_count++] = (local){.v = v, .storage = where, .region = c->region_number};
}

static void copy_declaration(cutter *c, text *out, const variable *v) {
  cut_copy(c, out, v->specifiers, v->specifiers_end);
  cut_print(out, " ");
  cut_copy_declarator(c, out, v);
  cut_print(out, ";");
}

static void bind_kept(text *out, token_list *tokens, size_t name) {
  cut_print(out, "__gpx_type_%zu &%s = ::__gpx::__slot<__gpx_type_%zu, %zu>(__gpx_t).__value;",
            name, tokens_spell(tokens, name, name + 1), name, name);
}

static void bind_copy(text *out, token_list *tokens, size_t name) {
  cut_print(out, "__gpx_type_%zu %s = ::__gpx::__copy_in<__gpx_type_%zu, %zu>(__gpx_t);", name,
            tokens_spell(tokens, name, name + 1), name, name);
}

static bool is_declared_again(const local *l, bool for_type) {
  return l->storage == STORAGE_RECOMPUTED || (for_type && l->storage == STORAGE_TEMPORARY);
}

/* Notes the locals that a declaration uses. It cannot be repeated where later ones hide them. */
static void use_locals(cutter *c, const variable *v, bool for_type) {
  for (size_t at = v->specifiers; at < v->end; at++) {
    if (at == v->specifiers_end) at = v->begin;
    local *l = at == v->name ? NULL : cut_find_local(c, at);
    if (l && l->v.name > v->name) cut_refuse(c, l->v.name, "a variable hides one that is needed");
    else if (l) *(for_type ? &l->is_used_by_type : &l->is_used) = true;
  }
}

static bool needs_binding(const cutter *c, const local *l, bool for_type) {
  return for_type ? l->is_used_by_type : l->is_used && l->region != c->region_number;
}

void cut_bind_locals(cutter *c, text *out, bool for_type) {
  size_t call_count = c->call_count;
  c->call_count = 0;
  for (size_t i = c->local_count; i-- > 0;)
    if (needs_binding(c, &c->locals[i], for_type) && is_declared_again(&c->locals[i], for_type))
      use_locals(c, &c->locals[i].v, for_type);
  for (const local *l = c->locals; l < c->locals + c->local_count; l++) {
    if (!needs_binding(c, l, for_type)) continue;
    if (l->storage == STORAGE_KEPT)
      (c->is_checked && !for_type ? bind_copy : bind_kept)(out, c->tokens, l->v.name);
    else if (is_declared_again(l, for_type)) copy_declaration(c, out, &l->v);
    else if (l->storage == STORAGE_TEMPORARY) cut_refuse(c, l->v.name, "it is not understood");
  }
  c->call_count = call_count;
}

void cut_store_locals(const cutter *c, text *out) {
  for (const local *l = c->locals; l < c->locals + c->local_count; l++)
    if (l->storage == STORAGE_KEPT && needs_binding(c, l, false) && !l->v.is_const)
      cut_print(out, "::__gpx::__copy_out<__gpx_type_%zu, %zu>(__gpx_t, %s);", l->v.name, l->v.name,
                tokens_spell(c->tokens, l->v.name, l->v.name + 1));
}

/* A lambda that is never called finds the type that `auto` would have. */
static void declare_deduced_type(cutter *c, const variable *v) {
  text *out = &c->block;
  cut_print(out, "auto __gpx_probe_%zu = [&](long __gpx_t) {", v->name);
  for (size_t i = 0; i < c->local_count; i++) c->locals[i].is_used_by_type = false;
  use_locals(c, v, true);
  cut_bind_locals(c, out, true);
  copy_declaration(c, out, v);
  cut_print(out, "return ::__gpx::__type_is<decltype(%s)>(); };",
            tokens_spell(c->tokens, v->name, v->name + 1));
  cut_print(out, "typedef typename decltype(__gpx_probe_%zu(0))::__type __gpx_type_%zu;", v->name,
            v->name);
}

/* A column has the alignment of up to 16 bytes that its size allows. */
static void copy_without_attributes(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  for (size_t at = begin; at < end;) {
    size_t after = skip_attributes(tokens, at);
    size_t aligned = tokens_find(tokens, at, after, "alignas aligned __aligned__");
    if (aligned &&
        !(token_is_any(tokens, aligned + 2, "2 4 8 16") && token_is(tokens, aligned + 3, ")")))
      cut_refuse(c, at, "a variable that lives across a wait has a large alignment");
    if (after == at && !token_is(tokens, after++, "register")) cut_copy_to_block(c, at, after);
    at = after;
  }
}

static void declare_type(cutter *c, const variable *v) {
  if (v->is_deduced) {
    declare_deduced_type(c, v);
    return;
  }
  cut_print(&c->block, "typedef");
  copy_without_attributes(c, v->specifiers, v->specifiers_end);
  cut_print(&c->block, " ");
  copy_without_attributes(c, v->begin, v->name);
  cut_print(&c->block, "__gpx_type_%zu", v->name);
  copy_without_attributes(c, v->name + 1, v->initializer ? v->initializer : v->end);
  cut_print(&c->block, ";");
}

static void copy_initializer(cutter *c, const variable *v) {
  bool has_equals = token_is(c->tokens, v->initializer, "=");
  if (has_equals) cut_copy_after(c, &c->region, v->initializer);
  else if (!v->ranks) cut_print(&c->region, "__gpx_type_%zu", v->name);
  cut_copy(c, &c->region, v->initializer + has_equals, v->end);
}

static void construct(cutter *c, const variable *v) {
  text *out = &c->region;
  size_t id = v->name;
  bool is_assigned = v->is_plain && !v->ranks;
  if (v->is_reference)
    cut_print(out, "::__gpx::__passed<__gpx_type_%zu, %zu>::__put(__gpx_t,", id, id);
  else if (is_assigned && v->initializer)
    cut_print(out, "::__gpx::__slot<__gpx_type_%zu, %zu>(__gpx_t).__value = (", id, id);
  else if (!v->is_plain || v->initializer)
    cut_print(
        out, "new (::__gpx::__room<__gpx_type_%zu, %zu>(__gpx_t)) ::__gpx::__box<__gpx_type_%zu>%s",
        id, id, id, v->initializer ? "{" : ";");
  if (v->initializer) {
    if (is_assigned && token_is(c->tokens, v->initializer + 1, "{"))
      cut_print(out, "__gpx_type_%zu", id);
    copy_initializer(c, v);
    cut_print(out, "%s;", v->is_reference || is_assigned ? ")" : "}");
  }
  bind_kept(out, c->tokens, id);
}

static bool has_lambda(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (tokens->items[at].opens_function) return true;
  return false;
}

static bool has_shared_marker(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (is_marker(tokens, at, "shared __shared__")) return true;
  return false;
}

/* A declaration in the block's code comes before the open region, and must not change what a name
 * there means. */
static bool may_hoist(const cutter *c, size_t name) {
  return !mentions(c->tokens, name, c->region_begin, name);
}

/* A lambda that copies nothing, and is only ever called, can be made anew in each region. */
static bool is_repeatable_lambda(const token_list *tokens, const variable *v, size_t scope_end) {
  size_t open = v->initializer + 1, close = token_at(tokens, open)->partner;
  if (!token_is(tokens, open, "[") || close != open + 1 + token_is(tokens, open + 1, "&") ||
      !token_at(tokens, token_at(tokens, v->end - 1)->partner)->opens_function ||
      has_shared_marker(tokens, open, v->end))
    return false;
  for (size_t at = v->end; at < scope_end; at++)
    if (mentions(tokens, v->name, at, at + 1) && !token_is(tokens, at + 1, "(")) return false;
  return true;
}

static bool is_in_lambda(const token_list *tokens, size_t name, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at = next_in_function(tokens, at))
    if (tokens->items[at].opens_function && mentions(tokens, name, at, tokens->items[at].partner))
      return true;
  return false;
}

static storage choose_storage(cutter *c, variable *v, size_t boundary, size_t scope_end) {
  const token_list *tokens = c->tokens;
  bool is_simple = (v->is_plain || v->is_deduced) && !v->ranks && !v->is_reference &&
                   !v->is_volatile && token_is(tokens, v->initializer, "=");
  dependence source = is_simple ? dependence_of(c, v->initializer + 1, v->end) : ON_ANYTHING;
  v->is_plain |= source != ON_ANYTHING;
  unsigned uses = uses_of(tokens, v, v->end, scope_end);
  bool is_constant = v->is_const || !(uses & (IS_WRITTEN | ESCAPES));
  if (source == ON_BLOCK && is_constant && may_hoist(c, v->name)) return STORAGE_UNIFORM;
  if (source != ON_ANYTHING && !(uses & ~(unsigned)IS_READ)) return STORAGE_RECOMPUTED;
  if (!boundary) return STORAGE_TEMPORARY;
  if (v->is_deduced && is_repeatable_lambda(tokens, v, scope_end)) return STORAGE_RECOMPUTED;
  bool is_seen_later = mentions(tokens, v->name, boundary, scope_end);
  if (!is_seen_later && v->is_deduced && token_is(tokens, v->initializer + 1, "["))
    return STORAGE_TEMPORARY; /* a copy of such a lambda has no type that could be kept */
  is_seen_later |= is_in_lambda(tokens, v->name, v->end, boundary);
  return !is_seen_later && v->is_plain && !(uses & (IS_LENT | ESCAPES)) ? STORAGE_TEMPORARY
                                                                        : STORAGE_KEPT;
}

static void declare_variable(cutter *c, variable v, size_t boundary, size_t scope_end) {
  const token_list *tokens = c->tokens;
  size_t first = v.initializer ? v.initializer : v.end;
  storage where = choose_storage(c, &v, boundary, scope_end);
  if (where == STORAGE_KEPT && has_lambda(tokens, first, v.end))
    cut_refuse(c, v.name, "a lambda lives across a wait");
  if (where == STORAGE_KEPT && v.is_reference && token_is(tokens, v.name - 2, "&"))
    cut_refuse(c, v.name, "an rvalue reference lives across a wait");
  if (where == STORAGE_KEPT) declare_type(c, &v);
  cut_begin_expression(c, first + token_is(tokens, first, "="), v.end);
  if (where == STORAGE_KEPT) construct(c, &v);
  else copy_declaration(c, where == STORAGE_UNIFORM ? &c->block : &c->region, &v);
  add_local(c, v, where);
  c->call_count = 0;
}

static bool defines_type(const token_list *tokens, size_t at, size_t end) {
  if (token_is_any(tokens, at, "typedef using namespace static_assert")) return true;
  if (token_is(tokens, at, "union") && token_is(tokens, at + 1, "{")) return false; /* variables */
  return token_is_any(tokens, at, "struct class union enum") && token_is(tokens, end - 1, "}") &&
         token_at(tokens, end - 1)->partner <= at + 2;
}

/* Whether a declaration that may be repeated would then take the name for something else. */
static bool is_in_repeated_declaration(const cutter *c, size_t name) {
  for (const local *l = c->locals; l < c->locals + c->local_count; l++)
    if (l->storage == STORAGE_RECOMPUTED && mentions(c->tokens, name, l->v.specifiers, l->v.end))
      return true;
  return false;
}

/* Types, constants and shared memory. */
static void declare_for_block(cutter *c, size_t begin, size_t end, bool is_type) {
  const token_list *tokens = c->tokens;
  bool is_alias = token_is(tokens, begin, "using") && token_is(tokens, begin + 2, "=");
  size_t name = token_is(tokens, begin, "typedef") ? variable_first(tokens, begin).name : begin + 1;
  bool may_hide = is_alias || !token_is_any(tokens, begin, "using static_assert");
  if (is_type && may_hide && token_at(tokens, name)->name &&
      (!may_hoist(c, name) || is_in_repeated_declaration(c, name)))
    cut_refuse(c, name, "a type hides another of the same name");
  if (is_type && !may_hide && token_is(tokens, begin, "using") && c->region.buffer.size)
    cut_refuse(c, begin, "`using` follows other statements");
  cut_copy_to_block(c, begin, end + 1);
  for (variable v = variable_first(tokens, begin); !is_type && v.specifiers;
       v = variable_next(tokens, &v)) {
    if (!v.name || !may_hoist(c, v.name)) cut_refuse(c, v.begin, "a declaration is not understood");
    else add_local(c, v, v.is_const && !v.ranks && v.is_plain ? STORAGE_UNIFORM : STORAGE_BLOCK);
  }
}

/* `end` is the semicolon. */
void cut_declare(cutter *c, size_t begin, size_t end, size_t boundary, size_t scope_end) {
  const token_list *tokens = c->tokens;
  size_t specifiers_end = variable_first(tokens, begin).specifiers_end;
  bool is_type = defines_type(tokens, begin, end);
  if (is_type || tokens_find(tokens, begin, specifiers_end, "constexpr static extern") ||
      has_shared_marker(tokens, begin, specifiers_end)) {
    declare_for_block(c, begin, end, is_type);
    return;
  }
  for (variable v = variable_first(tokens, begin); v.specifiers; v = variable_next(tokens, &v)) {
    if (!v.name || token_is(tokens, v.end, ")") || token_is(tokens, v.initializer + 1, ")") ||
        tokens_find(tokens, begin, specifiers_end, "decltype __decltype"))
      cut_refuse(c, v.begin, "a declaration is not understood");
    else declare_variable(c, v, cut_find_stop(tokens, v.end, end) ? v.end : boundary, scope_end);
  }
}

/* Whether it is a list such as `i++, j += step`, of changes to the locals from `first_counter`. */
static bool steps_uniformly(cutter *c, size_t at, size_t end, size_t first_counter) {
  const token_list *tokens = c->tokens;
  for (size_t next; at < end; at = next + 1) {
    next = expression_end(tokens, at);
    bool is_prefix = is_increment(tokens, at);
    const local *l = cut_find_local(c, is_prefix ? at + 2 : at);
    if (!l || l < c->locals + first_counter) return false;
    size_t value = skip_assignment(tokens, at + 1);
    if (is_prefix || is_increment(tokens, at + 1) ? next != at + 3
                                                  : !value || !cut_is_uniform(c, value, next))
      return false;
  }
  return true;
}

bool cut_declare_counters(cutter *c, size_t open, size_t first, size_t second, size_t loop_end) {
  const token_list *tokens = c->tokens;
  size_t outer_count = c->local_count, close = token_at(tokens, open)->partner;
  bool is_uniform = true;
  for (variable v = variable_first(tokens, open + 1); is_uniform && v.specifiers;
       v = variable_next(tokens, &v)) {
    is_uniform = v.name && (v.is_plain || v.is_deduced) && !v.ranks && !v.is_reference &&
                 token_is(tokens, v.initializer, "=") &&
                 cut_is_uniform(c, v.initializer + 1, v.end);
    if (!is_uniform) break;
    v.is_plain = true;
    unsigned uses = uses_of(tokens, &v, v.end, second) | uses_of(tokens, &v, close, loop_end);
    is_uniform = !(uses & (IS_WRITTEN | ESCAPES));
    add_local(c, v, STORAGE_UNIFORM);
  }
  if (is_uniform && steps_uniformly(c, second + 1, close, outer_count)) {
    cut_copy_to_block(c, open + 1, first + 1);
    return true;
  }
  c->local_count = outer_count;
  return false;
}

/* A twin's caller has filled the column of each parameter. A kernel's is filled here if need be. */
void cut_declare_parameter(cutter *c, variable v, bool is_kept) {
  unsigned uses = uses_of(c->tokens, &v, c->f->body, c->f->end);
  if (!is_kept && (v.is_const || !(uses & (IS_WRITTEN | ESCAPES)))) {
    add_local(c, v, STORAGE_UNIFORM);
    return;
  }
  const char *name = tokens_spell(c->tokens, v.name, v.name + 1);
  if (!is_kept) {
    cut_print(&c->block, "typedef decltype(%s) __gpx_type_%zu;", name, v.name);
    cut_print(&c->region, "::__gpx::__passed<__gpx_type_%zu, %zu>::__put(__gpx_t, %s);", v.name,
              v.name, name);
  }
  add_local(c, v, STORAGE_KEPT);
}

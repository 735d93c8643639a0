/* Takes out of a cut function's expressions the calls that stop, and the stores that lanes must
 * make in lock step. */
#include "backends/host/rewrite/cutter.h"
#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/volatiles.h"

/* dialect/cut*.h has the cut form of each. */
#define BUILT_INS                                                                                  \
  "__syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __syncwarp __activemask "  \
  "__shfl __shfl_up __shfl_down __shfl_xor __shfl_sync __shfl_up_sync __shfl_down_sync "           \
  "__shfl_xor_sync __ballot __any __all __ballot_sync __any_sync __all_sync "                      \
  "__reduce_add_sync __reduce_min_sync __reduce_max_sync __reduce_and_sync __reduce_or_sync "      \
  "__reduce_xor_sync"
#define GROUP_MEMBERS "sync shfl shfl_up shfl_down shfl_xor ballot any all Sum Reduce"
#define GROUP_FUNCTIONS "sync synchronize reduce"
#define BEFORE_OPERANDS "return else do"

bool cut_is_built_in(const token_list *tokens, size_t at) {
  const name_facts *name = token_at(tokens, at)->name;
  if (name->is_user_function || name->is_function_parameter || token_is(tokens, at - 1, "->"))
    return false;
  if (token_is(tokens, at - 1, ".")) return token_is_any(tokens, at, GROUP_MEMBERS);
  if (token_is(tokens, at + 1, "<")) return token_is(tokens, at, "tiled_partition");
  return token_is_any(tokens, at, BUILT_INS) ||
         (token_is_any(tokens, at, GROUP_FUNCTIONS) && !token_is(tokens, at + 2, ")"));
}

bool cut_is_cub_operator(const token_list *tokens, size_t at) {
  return token_is_any(tokens, at, "Sum Max Min") && !token_at(tokens, at)->name->is_user_function;
}

/* A tile of a size that is chosen at run time needs no other thread. */
static bool stops(const token_list *tokens, size_t at) {
  return (effects_of_call(tokens, at) & STOPS) &&
         !(cut_is_cub_operator(tokens, at) && !token_is_any(tokens, at - 1, ". -> template")) &&
         !(token_is(tokens, at, "tiled_partition") && token_is(tokens, at + 1, "(") &&
           !token_at(tokens, at)->name->is_user_function);
}

size_t cut_find_stop(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (stops(tokens, at) || tokens->items[at].is_volatile) return at;
  return 0;
}

/* The start of `a.b[i]::f`, or of `g().f`, whose last name is at `at`. 0 if it is less simple. */
static size_t call_begin(const token_list *tokens, size_t at) {
  for (at -= token_is(tokens, at - 1, "template"); token_is_any(tokens, at - 1, ". ::");) {
    size_t owner = at - 2;
    while (token_is_any(tokens, owner, "] )")) owner = token_previous(tokens, owner);
    if (token_is(tokens, owner, ">") && callee_of(tokens, owner + 1))
      owner = callee_of(tokens, owner + 1);
    if (token_at(tokens, owner)->name && !token_is_any(tokens, owner, BEFORE_OPERANDS " if"))
      at = owner;
    else
      return token_is(tokens, at - 1, "::") && owner == at - 2 && !token_is(tokens, owner, ">")
                 ? at - 1
                 : 0;
  }
  bool follows_name =
      token_at(tokens, at - 1)->name && !token_is_any(tokens, at - 1, BEFORE_OPERANDS);
  return follows_name || token_is(tokens, at - 1, "->") ? 0 : at;
}

/* The parenthesis after a name and its template arguments. `a < b && c > (d)` has none. */
static size_t certain_arguments(const token_list *tokens, size_t name) {
  size_t open = token_is_any(tokens, name, BEFORE_OPERANDS) ? 0 : call_arguments(tokens, name);
  for (size_t at = name; at < open; at = token_next(tokens, at))
    if (token_is_any(tokens, at, "? and or") || is_doubled(tokens, at, "& |")) return 0;
  return open;
}

/* Whether what is at `at` is evaluated whenever the expression from `begin` is, and may come first.
 */
static bool may_go_first(const token_list *tokens, size_t begin, size_t at) {
  for (;;) {
    size_t open = token_at(tokens, at)->parent, first = GPXI_MAX(begin, open + 1);
    bool is_call = open >= begin && certain_arguments(tokens, callee_of(tokens, open)) == open;
    bool may = true;
    for (size_t before = first; before < at;) {
      if (token_is(tokens, before, ",")) may = is_call;
      may &= !token_is_any(tokens, before, "? and or") && !is_doubled(tokens, before, "& |");
      size_t arguments = certain_arguments(tokens, before);
      before = arguments ? arguments : token_next(tokens, before);
    }
    if (!may) return false;
    if (open < begin) return true;
    if (token_is_any(tokens, open - 1, "sizeof decltype __typeof__ noexcept")) return false;
    at = open;
  }
}

static void spell_callee(cutter *c, text *out, const hoisted_call *call, bool is_ours) {
  token_list *tokens = c->tokens;
  size_t name = call->name;
  if (!is_ours) cut_copy(c, out, call->begin, name);
  const char *spelt = token_is(tokens, name, "synchronize") && is_ours
                          ? "sync"
                          : tokens_spell(tokens, name, name + 1);
  if (token_at(tokens, name)->name->is_function_parameter)
    cut_print(out, "::__gpx::__twin_of<decltype(+%s), %s>::__pass", spelt, spelt);
  else if (!is_ours) cut_print(out, "__gpx_cut_%s", spelt);
  else if (*spelt == '_') cut_print(out, "::__gpx::__cut_%s", spelt + 2);
  else cut_print(out, "::__gpx::__cut_group_%s", spelt);
}

void cut_spell_call(cutter *c, text *out, const hoisted_call *call) {
  token_list *tokens = c->tokens;
  size_t name = call->name, open = name ? call_arguments(tokens, name) : 0;
  if (!name) {
    cut_print(out, "::__gpx::__cut_value(__gpx_t,");
    size_t count = c->call_count;
    c->call_count = (size_t)(call - c->calls);
    cut_copy(c, out, call->begin, call->close + 1);
    c->call_count = count;
    cut_print(out, ")");
    return;
  }
  bool is_ours = cut_is_built_in(tokens, name);
  bool is_member = is_ours && token_is(tokens, name - 1, ".");
  spell_callee(c, out, call, is_ours);
  cut_copy(c, out, name + 1, open);
  cut_print(out, "(__gpx_t%s", is_member ? "," : "");
  if (is_member) cut_copy(c, out, call->begin, name - 1);
  if (open + 1 < call->close) cut_print(out, ",");
  cut_copy_after(c, out, open);
  cut_copy(c, out, open + 1, call->close);
  cut_print(out, ")");
}

/* Lanes that have forked need to know which of them is further behind. */
static void mark_site(cutter *c) {
  if (c->f->effects & CONVERGES) cut_print(&c->block, "::__gpx::__at(%u);", ++c->sites);
}

static void step(cutter *c, size_t next) {
  cut_end_region(c, next);
  cut_print(&c->block, "::__gpx::__cut_step(%u);", ++c->sites);
}

/* The next call would overwrite the result of the last, which is therefore moved first. */
static void hoist(cutter *c, hoisted_call call, size_t expression) {
  if (c->call_count == MAX_CALLS) {
    cut_refuse(c, call.begin, "a statement waits too often");
    return;
  }
  if (c->call_count) {
    hoisted_call *last = &c->calls[c->call_count - 1];
    cut_print(&c->region, "::__gpx::__keep_result<decltype(");
    cut_spell_call(c, &c->region, last);
    last->column = last->close;
    cut_print(&c->region, "), %zu>(__gpx_t);", last->column);
  }
  c->calls[c->call_count] = call;
  cut_spell_call(c, &c->region, &c->calls[c->call_count]);
  cut_print(&c->region, ";");
  c->call_count++;
  cut_end_region(c, expression);
  if (!call.name) return;
  mark_site(c);
  cut_print(&c->block, "::__gpx::__run_callee();");
}

static bool is_hoisted(const cutter *c, size_t at) {
  for (const hoisted_call *call = c->calls; call < c->calls + c->call_count; call++)
    if (call->begin <= at && at <= call->close) return true;
  return false;
}

/* Whether the call could change what is read at `at`, or let another thread change it. */
static bool may_be_changed(cutter *c, size_t at, const hoisted_call *call) {
  const token_list *tokens = c->tokens;
  const local *l = cut_find_local(c, at);
  if (token_is(tokens, at, "->")) return true;
  if (token_is(tokens, at, "*"))
    return !is_binary(tokens, at) && !is_hoisted(c, at - 1) && at + 1 != call->begin &&
           !token_is_number(tokens, at + 1) && !token_is_any(tokens, at + 1, ") >");
  if (token_is(tokens, at, "[")) {
    l = cut_find_local(c, at - 1);
    return !l || l->storage != STORAGE_UNIFORM || !token_is(tokens, l->v.specifiers, "const");
  }
  if (l && l->storage != STORAGE_BLOCK)
    return l->v.is_reference || (uses_of(tokens, &l->v, call->name, call->close) & ESCAPES);
  if (l) return !l->v.ranks;
  if (call_arguments(tokens, at))
    return token_at(tokens, call_arguments(tokens, at))->partner < call->begin &&
           has_trait(tokens, at, IS_FUNCTION | TAKES_ARGUMENTS, IS_DIALECT_FUNCTION);
  return may_name_local(tokens, at) && has_trait(tokens, at, IS_OTHER_GLOBAL, 0) &&
         !token_is_any(tokens, at, "threadIdx blockIdx blockDim gridDim");
}

/* nvcc evaluates `a[i] + f(a)` from the left, but an assignment from the right. */
static bool follows_read(cutter *c, size_t begin, const hoisted_call *call) {
  const token_list *tokens = c->tokens;
  if (cut_is_built_in(tokens, call->name) && !token_is_any(tokens, call->name, "__syncthreads*"))
    return false;
  bool has_read = false;
  for (size_t at = begin; at < call->begin; at++) {
    size_t parent = tokens->items[at].parent;
    if (is_assignment(tokens, at) &&
        (parent < begin || tokens->items[parent].partner > call->close))
      has_read = false;
    else if (!is_hoisted(c, at)) has_read |= may_be_changed(c, at, call);
  }
  return has_read;
}

/* A call ends after those in its arguments, so going by their ends takes the innermost first. */
static void hoist_calls(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  for (size_t close = begin; close < end && !c->refusal; close++) {
    size_t open = tokens->items[close].partner;
    if (!token_is(tokens, close, ")") || open > close) continue;
    size_t name = callee_of(tokens, open);
    if (name < begin || !stops(tokens, name)) continue;
    size_t first = call_begin(tokens, name);
    const token *t = token_at(tokens, first);
    hoisted_call call = {first, name, close, 0};
    if (first < begin || (t->before && t->before[t->marked_before]))
      cut_refuse(c, name, "a call that waits is not understood");
    else if (!may_go_first(tokens, begin, first))
      cut_refuse(c, name, "a call that waits comes after `?`, `&&`, `||` or a comma");
    else if (follows_read(c, begin, &call))
      cut_refuse(c, name, "a call that waits follows a read of memory in the same expression");
    else hoist(c, call, begin);
  }
}

/* The `=` of the one store that may be to volatile memory, or 0. */
static size_t find_volatile_store(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  size_t store = 0, target = begin;
  for (size_t at = begin; at < end; at++) {
    bool is_outermost = tokens->items[at].parent < begin;
    bool is_store = is_assignment(tokens, at) && has_volatile(tokens, target, at);
    if (is_increment(tokens, at) || (is_outermost && token_is(tokens, at, ",")) ||
        (is_assignment(tokens, at) && !is_outermost) ||
        (is_store && (store || !may_go_first(tokens, begin, at))))
      cut_refuse(c, at, "a statement that uses volatile memory has several effects");
    if (is_store) store = at;
    if (is_assignment(tokens, at)) target = at + 1;
  }
  return store;
}

/* In `v[i] += v[i - 1]`, every lane loads before any stores. */
static void begin_volatile(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  size_t store = find_volatile_store(c, begin, end);
  step(c, begin);
  hoist_calls(c, begin, end);
  if (!store || !(has_volatile(tokens, store + 1, end) || tokens_find(tokens, store + 1, end, "[")))
    return;
  if (token_at(tokens, store)->after &&
      token_at(tokens, store)->after[token_at(tokens, store)->marked_after])
    cut_refuse(c, store, "a volatile store divides or shifts");
  hoist(c, (hoisted_call){store + 1, 0, end - 1, 0}, begin);
  step(c, begin);
}

bool cut_begin_expression(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  c->call_count = 0;
  if (!cut_find_stop(tokens, begin, end)) return true;
  for (size_t at = begin; at < end; at++)
    if (tokens->items[at].opens_function ||
        (token_is(tokens, at, "{") && token_is(tokens, at - 1, "(")))
      cut_refuse(c, at, "a statement that waits has a lambda or statements within it");
  if (token_is(tokens, begin, "__syncthreads") && end == begin + 3 &&
      cut_is_built_in(tokens, begin)) {
    cut_end_region(c, end);
    if (c->is_checked) cut_print(&c->block, "::__gpx_check_barrier();");
    else cut_print(&c->block, "if (__gpx_may_part) ::__gpx::__cut_barrier();");
    return false;
  }
  c->may_part = true;
  if (has_volatile(tokens, begin, end)) begin_volatile(c, begin, end);
  else hoist_calls(c, begin, end);
  const hoisted_call *last = &c->calls[c->call_count ? c->call_count - 1 : 0];
  return !c->call_count || last->begin != begin || last->close + 1 != end;
}

void cut_finish_expression(cutter *c, size_t begin, size_t end) {
  c->call_count = 0;
  if (has_volatile(c->tokens, begin, end) && find_volatile_store(c, begin, end)) step(c, end);
}

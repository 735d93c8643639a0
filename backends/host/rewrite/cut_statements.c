/* Cuts a function's statements. A branch or a loop with a stop in it goes into the block's own
 * code. If its test may differ between threads, those that fail it sleep until its end. The number
 * for which they sleep is that of its keyword, and for `continue` one that no token has. */
#include "backends/host/rewrite/cutter.h"
#include "backends/host/rewrite/effects.h"

static size_t simple_end(const token_list *tokens, size_t at) {
  while (!token_is_edge(tokens, at) && !token_is_any(tokens, at, "; ) }"))
    at = token_next(tokens, at);
  return at;
}

static size_t head_of(const token_list *tokens, size_t keyword) {
  return keyword + 1 + token_is(tokens, keyword + 1, "constexpr");
}

/* Passes over the attributes of a statement that is no declaration. */
static size_t skip_hints(const token_list *tokens, size_t at) {
  size_t after = skip_attributes(tokens, at);
  return token_is_any(tokens, after, "{ if for while do switch") ? after : at;
}

/* The token after the statement at `at`. */
static size_t skip_statement(cutter *c, size_t at, unsigned depth) {
  const token_list *tokens = c->tokens;
  if (depth == MAX_NESTING) cut_refuse(c, at, "its statements are nested too deeply");
  while (!c->refusal) {
    at = skip_hints(tokens, at);
    if (token_is(tokens, at, "{")) return token_next(tokens, at);
    if (token_is_any(tokens, at, "for while switch")) at = token_next(tokens, at + 1);
    else if (token_is(tokens, at, "case")) at = expression_end(tokens, at + 1) + 1;
    else if (token_at(tokens, at)->name && token_is(tokens, at + 1, ":")) at += 2;
    else if (token_is(tokens, at, "do"))
      return token_next(tokens, skip_statement(c, at + 1, depth + 1) + 1) + 1;
    else if (!token_is(tokens, at, "if")) return simple_end(tokens, at) + 1;
    else {
      at = skip_statement(c, token_next(tokens, head_of(tokens, at)), depth + 1);
      if (!token_is(tokens, at++, "else")) return at - 1;
    }
  }
  return c->f->end;
}

static size_t statement_end(cutter *c, size_t at) {
  size_t end = skip_statement(c, at, 0);
  return GPXI_MIN(end, c->f->end);
}

static void leave(cutter *c, long number) {
  if (!c->is_last_region) cut_print(&c->region, "::__gpx::__asleep[__gpx_t] = %ld;", number);
  c->region_sleeps |= !c->is_last_region;
  c->may_part |= number > 0;
  cut_print(&c->region, "goto __gpx_next_%zu;", c->region_number);
}

/* `end` is its semicolon. A twin's result has the type `__gpx_result`, unless that is `void`. */
static void copy_return(cutter *c, size_t at, size_t end) {
  const declaration *f = c->f;
  bool has_result = !f->is_kernel && !token_is(c->tokens, f->name - 1, "void");
  bool is_list = token_is(c->tokens, at + 1, "{");
  cut_print(&c->region, "{ %s",
            !has_result ? ""
            : is_list   ? "__gpx_result::__give(__gpx_t,"
                        : "__gpx_result::__give(__gpx_t, (");
  cut_copy_after(c, &c->region, at);
  cut_copy(c, &c->region, at + 1, end);
  cut_print(&c->region, "%s;", !has_result ? "" : is_list ? ")" : "))");
  c->returns_early |= !c->is_last_region;
  leave(c, f->is_kernel ? -1 : (long)f->body);
  cut_print(&c->region, "}");
}

static void copy_jump(cutter *c, size_t at) {
  bool breaks = token_is(c->tokens, at, "break");
  *(breaks ? &c->loop.breaks : &c->loop.continues) = true;
  cut_print(&c->region, "{");
  leave(c, (long)(breaks ? c->loop.on_break : c->loop.on_continue));
  cut_print(&c->region, "}");
}

/* Statements that do not stop stay as they are, but for the jumps that lead out of them. */
static void copy_statements(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  size_t copied = begin, loop_end = 0, switch_end = 0;
  for (size_t at = begin; at < end && !c->refusal; at = next_in_function(tokens, at)) {
    if (!tokens->items[at].name || tokens->items[at].dropped) continue;
    if (at >= loop_end && token_is_any(tokens, at, "for while do")) loop_end = statement_end(c, at);
    if (at >= switch_end && token_is(tokens, at, "switch")) switch_end = statement_end(c, at);
    bool jumps_out = at >= loop_end && (token_is(tokens, at, "continue") ||
                                        (token_is(tokens, at, "break") && at >= switch_end));
    if (!jumps_out && !token_is(tokens, at, "return")) continue;
    cut_copy(c, &c->region, copied, at);
    size_t semicolon = simple_end(tokens, at);
    if (jumps_out) copy_jump(c, at);
    else copy_return(c, at, semicolon);
    at = semicolon;
    copied = semicolon + 1;
  }
  cut_copy(c, &c->region, copied, end);
}

/* The same for statements whose variables, if they declare any, no others use. */
static void copy_scope(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  bool is_first = !c->region.buffer.size;
  cut_print(&c->region, "{");
  copy_statements(c, begin, end);
  cut_print(&c->region, "}");
  if (is_first && token_is(tokens, begin, "if") && token_is(tokens, begin + 1, "(") &&
      statement_end(c, token_next(tokens, begin + 1)) == end)
    cut_note_guard(c, begin + 1);
}

static void cut_expression(cutter *c, size_t begin, size_t end) {
  if (cut_begin_expression(c, begin, end)) {
    cut_copy(c, &c->region, begin, end);
    if (begin < end) cut_print(&c->region, ";");
  }
  cut_finish_expression(c, begin, end);
}

/* Sends the threads that fail the test to sleep. */
static void cut_test(cutter *c, size_t begin, size_t end, size_t number) {
  const token_list *tokens = c->tokens;
  if (simple_end(tokens, begin) < end ||
      (starts_declaration(tokens, begin) && tokens_find(tokens, begin, end, "= {")))
    cut_refuse(c, begin, "the test of a branch or a loop that waits declares a variable");
  cut_begin_expression(c, begin, end);
  cut_print(&c->region, "::__gpx::__asleep[__gpx_t] = (");
  cut_copy(c, &c->region, begin, end);
  cut_print(&c->region, ") ? 0 : %zu;", number);
  c->region_sleeps = c->may_part = true;
  cut_finish_expression(c, begin, end);
  cut_end_region(c, end);
}

static void cut_scope(cutter *c, size_t begin, size_t end);

/* A statement under a head, which is a scope with or without braces. */
static void cut_substatement(cutter *c, size_t begin, size_t end) {
  begin = skip_hints(c->tokens, begin);
  bool has_braces = token_is(c->tokens, begin, "{");
  cut_scope(c, begin + has_braces, end - has_braces);
}

static void cut_branch(cutter *c, size_t at, size_t end) {
  const token_list *tokens = c->tokens;
  size_t open = head_of(tokens, at), first = token_next(tokens, open);
  size_t middle = statement_end(c, first);
  bool is_uniform = open != at + 1 || cut_is_uniform(c, open + 1, first - 1);
  if (is_uniform) {
    cut_end_region(c, first);
    cut_copy_to_block(c, at, first);
  } else {
    cut_test(c, open + 1, first - 1, at);
    cut_print(&c->block, "if (::__gpx::__span_count)");
  }
  cut_substatement(c, first, middle);
  if (middle < end) {
    if (is_uniform) cut_print(&c->block, "else");
    else cut_print(&c->block, "::__gpx::__regroup(%zu, %zu); if (::__gpx::__span_count)", at, at);
    cut_substatement(c, middle + 1, end);
  }
  if (!is_uniform) cut_print(&c->block, "::__gpx::__regroup(%zu, 0);", at);
}

/* Each part runs from its first token up to but not including its end, and may be empty. */
typedef struct loop_parts {
  size_t test, test_end, body, body_end, step, step_end;
  bool tests_last, steps_uniformly;
} loop_parts;

static void cut_loop_test(cutter *c, const loop_parts *loop) {
  if (cut_is_uniform(c, loop->test, loop->test_end)) {
    cut_print(&c->block, "if (!(%s", loop->test < loop->test_end ? "" : "true");
    cut_copy_to_block(c, loop->test, loop->test_end);
    cut_print(&c->block, ")) break;");
  } else {
    cut_test(c, loop->test, loop->test_end, c->loop.on_break);
    c->loop.breaks = true;
  }
  cut_print(&c->block, "if (!::__gpx::__span_count) break;");
}

/* `at` is its keyword. The region before it has ended. */
static void cut_loop(cutter *c, size_t at, const loop_parts *loop) {
  jumps outer = c->loop;
  c->loop = (jumps){.on_break = at, .on_continue = at + c->tokens->count};
  c->may_part |= token_at(c->tokens, at)->naps;
  bool has_place = c->f->effects & CONVERGES;
  cut_print(&c->block, "{");
  if (has_place)
    cut_print(&c->block, "::__gpx::__place __gpx_loop{(::__gpx::__at(%u), 0)};", ++c->sites);
  cut_print(&c->block, "for (unsigned __gpx_rounds = 0;;) {");
  if (has_place) cut_print(&c->block, "::__gpx::__next_iteration();");
  if (token_at(c->tokens, at)->naps) cut_print(&c->block, "::__gpx::__cut_spin(__gpx_rounds);");
  if (!loop->tests_last) cut_loop_test(c, loop);
  cut_substatement(c, loop->body, loop->body_end);
  if (c->loop.continues) cut_print(&c->block, "::__gpx::__regroup(%zu, 0);", c->loop.on_continue);
  if (loop->steps_uniformly) cut_copy_to_block(c, loop->step, loop->step_end);
  else cut_expression(c, loop->step, loop->step_end);
  cut_print(&c->block, ";");
  cut_end_region(c, loop->test);
  if (loop->tests_last) cut_loop_test(c, loop);
  cut_print(&c->block, "}}");
  if (c->loop.breaks) cut_print(&c->block, "::__gpx::__regroup(%zu, 0);", c->loop.on_break);
  c->loop = outer;
}

static void cut_for(cutter *c, size_t at, size_t end) {
  const token_list *tokens = c->tokens;
  size_t open = at + 1, close = token_at(tokens, open)->partner, local_count = c->local_count;
  size_t first = simple_end(tokens, open + 1), second = simple_end(tokens, first + 1);
  if (first >= close || second >= close) {
    cut_refuse(c, at, "a loop over a range waits");
    return;
  }
  loop_parts loop = {first + 1, second, close + 1, end, second + 1, close, false, false};
  cut_print(&c->block, "{");
  if (!is_declaration_statement(tokens, open + 1)) cut_expression(c, open + 1, first);
  else {
    loop.steps_uniformly = cut_declare_counters(c, open, first, second, end);
    if (!loop.steps_uniformly) cut_declare(c, open + 1, first, first, end);
  }
  cut_end_region(c, first);
  cut_loop(c, at, &loop);
  cut_print(&c->block, "}");
  c->local_count = local_count;
}

static void cut_while(cutter *c, size_t at, size_t end) {
  const token_list *tokens = c->tokens;
  bool tests_last = token_is(tokens, at, "do");
  size_t keyword = tests_last ? statement_end(c, at + 1) : at;
  size_t close = token_at(tokens, keyword + 1)->partner;
  loop_parts loop = {.test = keyword + 2,
                     .test_end = close,
                     .body = tests_last ? at + 1 : close + 1,
                     .body_end = tests_last ? keyword : end,
                     .tests_last = tests_last};
  cut_loop(c, at, &loop);
}

static void cut_stopping_statement(cutter *c, size_t at, size_t end) {
  const token_list *tokens = c->tokens;
  if (token_is_any(tokens, at, "{ for while do")) cut_end_region(c, at);
  if (token_is(tokens, at, "{")) cut_substatement(c, at, end);
  else if (token_is(tokens, at, "if")) cut_branch(c, at, end);
  else if (token_is(tokens, at, "for")) cut_for(c, at, end);
  else if (token_is_any(tokens, at, "while do")) cut_while(c, at, end);
  else if (token_is(tokens, at, "switch") || token_is(tokens, at + 1, ":"))
    cut_refuse(c, at, "it waits in a switch, or at a label");
  else if (!token_is(tokens, at, "return")) cut_expression(c, at, end - 1);
  else {
    bool is_left = cut_begin_expression(c, at + 1, end - 1);
    c->is_last_region = c->nesting == 1 && end == c->f->end;
    copy_return(c, at, is_left || c->call_count ? end - 1 : at + 1);
    c->call_count = 0;
  }
}

/* The start of the first statement from `at` that stops, or 0. */
static size_t find_boundary(cutter *c, size_t at, size_t end) {
  size_t stop = cut_find_stop(c->tokens, at, end);
  for (size_t next; stop; at = next)
    if ((next = statement_end(c, at)) > stop) return at;
  return 0;
}

static bool declares(const token_list *tokens, size_t at) {
  return !token_is_any(tokens, at, "if for while do switch break continue asm __asm*") &&
         (token_is_any(tokens, at, "namespace static_assert") ||
          is_declaration_statement(tokens, at));
}

static void cut_scope(cutter *c, size_t begin, size_t end) {
  const token_list *tokens = c->tokens;
  size_t local_count = c->local_count, at = begin;
  if (++c->nesting > MAX_NESTING) cut_refuse(c, at, "its statements are nested too deeply");
  c->region_begin = begin;
  cut_print(&c->block, "{");
  for (size_t boundary; !c->refusal && (boundary = find_boundary(c, at, end));)
    for (size_t next; at <= boundary && !c->refusal; at = next) {
      next = statement_end(c, at);
      at = skip_hints(tokens, at);
      if (declares(tokens, at))
        cut_declare(c, at, next - 1, next > boundary ? find_boundary(c, next, end) : boundary, end);
      else if (next > boundary) cut_stopping_statement(c, at, next);
      else if (token_is(tokens, at, "if")) copy_scope(c, at, next);
      else copy_statements(c, at, next);
    }
  c->is_last_region = c->nesting == 1;
  if (at < end) copy_scope(c, at, end);
  cut_end_region(c, end);
  cut_print(&c->block, "}");
  c->local_count = local_count;
  c->nesting--;
}

/* Where threads cannot part, the barriers need no code, and the compiler is spared that of forking.
 * That is known only at the end. */
void cut_body(cutter *c) {
  const declaration *f = c->f;
  gpxi_buffer *out = &c->block.buffer;
  gpxi_buffer_add_text(out, "constexpr bool __gpx_may_part = 1;");
  size_t digit = out->size - strlen("1;");
  cut_end_region(c, f->body);
  if (f->effects & CONVERGES) cut_print(&c->block, "::__gpx::__place __gpx_place{0};");
  cut_scope(c, f->body + 1, f->end);
  if (f->is_kernel && !c->may_part && !out->failed) out->data[digit] = '0';
  if (c->returns_early && !f->is_kernel)
    cut_print(&c->block, "::__gpx::__regroup(%zu, 0);", f->body);
}

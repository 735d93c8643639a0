/* The generator's views and expressions. */
#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"
#include "t/program/generator.h"

size_t t_choose(t_generator *g, size_t count) { return t_random(&g->state.random) % count; }

void t_emit(t_generator *g, const char *format, ...) {
  if (g->mute) return;
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);
  gpxi_buffer_add_text(&g->text, text ? text : "?");
  free(text);
}

size_t t_choose_source(t_generator *g, gpx_type type) {
  size_t buffer = t_choose(g, 2) ? g->state.latest : t_choose(g, T_BUFFER_COUNT);
  while (!g->state.readable[buffer] || (type && g->buffers[buffer].type != type))
    buffer = t_choose(g, T_BUFFER_COUNT);
  return buffer;
}

static void emit_flat(t_generator *g, size_t buffer) {
  t_emit(g, "b%zu as %s[n*%zu]", buffer, gpx_type_name(g->buffers[buffer].type), g->columns);
}

t_view t_emit_view(t_generator *g, size_t buffer, t_form form) {
  size_t shift = t_choose(g, 4) ? 1 : t_choose(g, 3), columns = g->columns;
  if (form == T_MOST_FLAT) {
    emit_flat(g, buffer);
    t_emit(g, "[%zu:%zu*n-%zu]", shift, columns, 2 - shift);
    return (t_view){buffer, shift, 1, g->rows * columns - 2};
  }
  t_emit(g, "b%zu", buffer);
  if (form == T_WHOLE) return (t_view){buffer, 0, g->rows, columns};
  if (form == T_MOST_ROWS) {
    t_emit(g, "[%zu:n-%zu]", shift, 2 - shift);
    return (t_view){buffer, shift * columns, g->rows - 2, columns};
  }
  size_t kind = t_choose(g, g->depth ? 3 : 2);
  if (kind == 0) t_emit(g, "[%zu:%zu]", 2 * shift, 2 * shift + 3);
  else if (kind == 1) t_emit(g, "[n-3:]");
  else t_emit(g, "[t%zu:t%zu+3]", g->depth, g->depth);
  size_t first = kind == 0 ? 2 * shift : kind == 1 ? g->rows - 3 : g->counter;
  return (t_view){buffer, first * columns, 3, columns};
}

static t_view emit_broadcast(t_generator *g, size_t buffer, t_form form, const t_view *to) {
  static const char *const heights[] = {"n", "n-2", "3"};
  size_t kind = form == T_MOST_FLAT ? 0 : t_choose(g, 3), at = t_choose(g, 3);
  if (kind == 1) {
    t_emit(g, "b%zu[%zu:%zu]", buffer, at, at + 1);
    return (t_view){buffer, at * g->columns, 1, g->columns};
  }
  emit_flat(g, buffer);
  if (kind == 0) t_emit(g, "[%zu:%zu]", at, at + 1);
  else
    t_emit(g, "[%zu:%zu+%s] as %s[%s,1]", at, at, heights[form],
           gpx_type_name(g->buffers[buffer].type), heights[form]);
  return (t_view){buffer, at, kind == 0 ? 1 : to->rows, 1};
}

/* One map while it is generated. Each expression has a value for every element of `to`. */
typedef struct map {
  t_generator *g;
  t_form form;
  t_view to;
  size_t count;
} map;

static t_number *filled(const map *m, gpx_type type, long double value) {
  t_number *values = malloc(m->count * sizeof *values);
  if (!values) abort();
  for (size_t i = 0; i < m->count; i++) values[i] = (t_number){type, value};
  return values;
}

static t_number *emit_buffer(const map *m) {
  t_generator *g = m->g;
  size_t buffer = t_choose_source(g, GPX_TYPE_NONE);
  t_view view =
      t_choose(g, 5) ? t_emit_view(g, buffer, m->form) : emit_broadcast(g, buffer, m->form, &m->to);
  t_number *values = filled(m, g->buffers[buffer].type, 0);
  for (size_t i = 0; !g->skipped && i < m->count; i++) {
    size_t row = i / m->to.columns % view.rows, column = i % m->to.columns % view.columns;
    values[i].value = g->buffers[buffer].values[view.offset + row * view.columns + column];
  }
  return values;
}

/* A literal without a suffix takes the type of a float `beside` it. */
static t_number *emit_scalar(const map *m, gpx_type beside, bool must_be_integer) {
  t_generator *g = m->g;
  int digit = (int)t_choose(g, 10) - 3;
  size_t kind = t_choose(g, must_be_integer ? 3 : 6);
  if (kind == 0) t_emit(g, "%s", g->depth ? t_format("t%zu", g->depth) : "n");
  if (kind == 0) return filled(m, GPX_I64, g->depth ? g->counter : g->rows);
  if (kind == 3) t_emit(g, "gain");
  if (kind == 3) return filled(m, GPX_F32, g->gain);
  t_emit(g, "%d%s", digit, kind < 3 ? "" : kind == 4 ? ".1f" : ".1");
  if (kind < 3) return filled(m, GPX_I32, digit);
  t_number literal = {GPX_F64, (digit * 10 + (digit < 0 ? -1 : 1)) / 10.0};
  bool narrow = kind == 4 || t_common_type(beside, beside) == GPX_F32;
  return filled(m, narrow ? GPX_F32 : GPX_F64,
                t_convert(literal, narrow ? GPX_F32 : GPX_F64).value);
}

static gpx_type choose_type(t_generator *g, bool (*test)(uint32_t type)) {
  return t_nth_type(test, t_random(&g->state.random));
}

static t_number *emit_expression(const map *m, size_t depth);

static t_number *emit_as(const map *m, size_t depth, gpx_type type) {
  t_emit(m->g, "%s(", gpx_type_name(type));
  t_number *values = emit_expression(m, depth);
  t_emit(m->g, ")");
  for (size_t i = 0; i < m->count; i++) values[i] = t_convert(values[i], type);
  return values;
}

static t_number *emit_operand(const map *m, size_t depth, bool must_be_integer) {
  return must_be_integer ? emit_as(m, depth, choose_type(m->g, gpxi_type_is_integer))
                         : emit_expression(m, depth);
}

static t_number *emit_binary(const map *m, size_t depth) {
  static const char *const ops[] = {"+",  "+",  "+",  "-",  "-", "*", "*", "/", "max", "min", "<",
                                    "<=", "==", "!=", "&&", "%", "&", "|", "^", "<<",  ">>"};
  t_generator *g = m->g;
  const char *op = ops[t_choose(g, t_choose(g, 2) ? 10 : GPXI_COUNT(ops))];
  bool is_named = *op == 'm', integers = strstr("% & | ^ << >>", op) && strcmp(op, "<") != 0;
  t_emit(g, "%s(", is_named ? op : "");
  t_number *left = emit_operand(m, depth, integers);
  t_emit(g, " %s ", is_named ? "," : op);
  t_number *right =
      t_choose(g, 3) ? emit_operand(m, depth, integers) : emit_scalar(m, left->type, integers);
  t_emit(g, ")");
  for (size_t i = 0; i < m->count; i++) left[i] = t_binary(op, left[i], right[i]);
  free(right);
  return left;
}

static t_number *emit_unary(const map *m, size_t depth) {
  static const char *const ops[] = {"-", "abs", "relu", "floor", "sqrt", "!", "~"};
  const char *op = ops[t_choose(m->g, GPXI_COUNT(ops))];
  t_emit(m->g, "%s(", op);
  t_number *values = emit_operand(m, depth, *op == '~');
  t_emit(m->g, ")");
  for (size_t i = 0; i < m->count; i++) values[i] = t_unary(op, values[i]);
  return values;
}

static t_number *emit_selection(const map *m, size_t depth) {
  t_number *parts[4];
  for (size_t i = 0; i < 4; i++) {
    t_emit(m->g, "%s", (const char *[]){"(", " < ", " ? ", " : "}[i]);
    parts[i] = emit_expression(m, i == 2 ? depth : 0);
  }
  t_emit(m->g, ")");
  gpx_type type = t_common_type(parts[2]->type, parts[3]->type);
  for (size_t i = 0; i < m->count; i++)
    parts[0][i] =
        t_convert(parts[t_binary("<", parts[0][i], parts[1][i]).value != 0 ? 2 : 3][i], type);
  for (size_t i = 1; i < 4; i++) free(parts[i]);
  return parts[0];
}

static t_number *emit_expression(const map *m, size_t depth) {
  size_t kind = depth ? t_choose(m->g, 10) : 0;
  if (kind < 2) return emit_buffer(m);
  if (kind == 2) return emit_unary(m, depth - 1);
  if (kind == 3) return emit_as(m, depth - 1, choose_type(m->g, gpxi_type_is_real));
  return kind == 4 ? emit_selection(m, depth - 1) : emit_binary(m, depth - 1);
}

void t_emit_map(t_generator *g, size_t target, t_form form) {
  t_emit(g, "map ");
  map m = {.g = g, .form = form, .to = t_emit_view(g, target, form)};
  m.count = m.to.rows * m.to.columns;
  t_emit(g, " = ");
  t_number *values = emit_expression(&m, 1 + t_choose(g, 2));
  t_array *to = &g->buffers[target];
  for (size_t i = 0; !g->skipped && i < m.count; i++)
    to->values[m.to.offset + i] = t_convert(values[i], to->type).value;
  free(values);
}

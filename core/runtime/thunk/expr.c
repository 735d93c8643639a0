#include "core/runtime/thunk/expr.h"

#include <inttypes.h>

#include "gpuplex/thunk.h"

/* An operator binds tighter the higher its level; at level 0 it is written as a function. */
static const struct {
  const char *text;
  int level;
} operators[] = {
    [GPX_EXPR_ADD] = {"+", 7},          [GPX_EXPR_SUBTRACT] = {"-", 7},
    [GPX_EXPR_MULTIPLY] = {"*", 8},     [GPX_EXPR_DIVIDE] = {"/", 8},
    [GPX_EXPR_REMAINDER] = {"%", 8},    [GPX_EXPR_MIN] = {"min", 0},
    [GPX_EXPR_MAX] = {"max", 0},        [GPX_EXPR_SHIFT_LEFT] = {"<<", 6},
    [GPX_EXPR_SHIFT_RIGHT] = {">>", 6}, [GPX_EXPR_AND] = {"&", 3},
    [GPX_EXPR_OR] = {"|", 1},           [GPX_EXPR_XOR] = {"^", 2},
    [GPX_EXPR_EQUAL] = {"==", 4},       [GPX_EXPR_LESS] = {"<", 5},
    [GPX_EXPR_LESS_EQUAL] = {"<=", 5},
};

static gpx_status check_node(const gpx_expr *expr, size_t variable_count, size_t *nodes) {
  if (++*nodes > GPX_MAX_EXPR_NODES)
    return gpx_fail(GPX_ERROR_LIMIT, "an expression has more than %d nodes", GPX_MAX_EXPR_NODES);
  if (!expr || expr->op == GPX_EXPR_NONE)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "an operator in an expression lacks an operand");
  if (expr->op >= GPXI_COUNT(operators))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%" PRIu64 " is not a gpx_expr_op", expr->op);
  if (expr->op == GPX_EXPR_VARIABLE && (uint64_t)expr->value >= variable_count)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "an expression uses variable %" PRId64 ", but an index must be below %zu",
                    expr->value, variable_count);
  if (expr->op <= GPX_EXPR_VARIABLE) return GPX_OK;
  GPXI_TRY(check_node(expr->left, variable_count, nodes));
  return check_node(expr->right, variable_count, nodes);
}

static gpx_status check(const gpx_expr *expr, size_t variable_count) {
  size_t nodes = 0;
  return expr->op == GPX_EXPR_NONE ? GPX_OK : check_node(expr, variable_count, &nodes);
}

static gpx_status move_operands(gpxi_pool *pool, gpx_expr *expr) {
  if (expr->op <= GPX_EXPR_VARIABLE) {
    *expr = (gpx_expr){.op = expr->op, .value = expr->op ? expr->value : 0};
    return GPX_OK;
  }
  gpx_expr *pair = gpxi_pool_copy(pool, (gpx_expr[]){*expr->left, *expr->right}, 2, sizeof *pair);
  if (!pair) return GPX_ERROR_OUT_OF_MEMORY;
  *expr = (gpx_expr){.op = expr->op, .left = &pair[0], .right = &pair[1]};
  GPXI_TRY(move_operands(pool, &pair[0]));
  return move_operands(pool, &pair[1]);
}

gpx_status gpxi_expr_keep(gpxi_pool *pool, gpx_expr *expr) {
  GPXI_TRY(check(expr, GPX_MAX_VARIABLES));
  return move_operands(pool, expr);
}

gpx_status gpxi_exprs_keep(gpxi_pool *pool, const gpx_expr **exprs, size_t count) {
  gpx_expr *kept = gpxi_pool_copy(pool, *exprs, count, sizeof *kept);
  if (!kept) return GPX_ERROR_OUT_OF_MEMORY;
  *exprs = kept;
  for (size_t i = 0; i < count; i++) GPXI_TRY(gpxi_expr_keep(pool, &kept[i]));
  return GPX_OK;
}

/* False where C leaves the result undefined. */
static bool apply(uint64_t op, int64_t a, int64_t b, int64_t *value) {
  bool divisible = b != 0 && !(a == INT64_MIN && b == -1);
  bool shiftable = b >= 0 && b <= 62;
  switch (op) {
  case GPX_EXPR_ADD: return !__builtin_add_overflow(a, b, value);
  case GPX_EXPR_SUBTRACT: return !__builtin_sub_overflow(a, b, value);
  case GPX_EXPR_MULTIPLY: return !__builtin_mul_overflow(a, b, value);
  case GPX_EXPR_DIVIDE: *value = divisible ? a / b : 0; return divisible;
  case GPX_EXPR_REMAINDER: *value = divisible ? a % b : 0; return divisible;
  case GPX_EXPR_SHIFT_LEFT: return shiftable && !__builtin_mul_overflow(a, INT64_C(1) << b, value);
  case GPX_EXPR_SHIFT_RIGHT: *value = shiftable ? a >> b : 0; return shiftable;
  case GPX_EXPR_MIN: *value = GPXI_MIN(a, b); return true;
  case GPX_EXPR_MAX: *value = GPXI_MAX(a, b); return true;
  case GPX_EXPR_AND: *value = a & b; return true;
  case GPX_EXPR_OR: *value = a | b; return true;
  case GPX_EXPR_XOR: *value = a ^ b; return true;
  case GPX_EXPR_EQUAL: *value = a == b; return true;
  case GPX_EXPR_LESS: *value = a < b; return true;
  default: *value = a <= b; return true;
  }
}

gpx_status gpxi_expr_combine(const gpx_expr *expr, const int64_t *variables, int64_t *value) {
  int64_t a = 0, b = 0;
  *value = 0;
  GPXI_TRY(gpxi_expr_value(expr->left, variables, 0, &a));
  GPXI_TRY(gpxi_expr_value(expr->right, variables, 0, &b));
  if (apply(expr->op, a, b, value)) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%" PRId64 " %s %" PRId64 " has no 64-bit value", a,
                  operators[expr->op].text, b);
}

bool gpxi_expr_any(const gpx_expr *expr, gpxi_variable_test *test, void *user) {
  if (expr->op > GPX_EXPR_VARIABLE)
    return gpxi_expr_any(expr->left, test, user) || gpxi_expr_any(expr->right, test, user);
  return expr->op == GPX_EXPR_VARIABLE && test((uint32_t)expr->value, user);
}

bool gpxi_expr_is_constant(const gpx_expr *expr) {
  if (expr->op <= GPX_EXPR_VARIABLE) return expr->op != GPX_EXPR_VARIABLE;
  return gpxi_expr_is_constant(expr->left) && gpxi_expr_is_constant(expr->right);
}

typedef struct printer {
  gpxi_buffer *out;
  const char *const *names;
  size_t name_count;
} printer;

/* In parentheses if it binds less tightly than `outer`. */
static void print(const printer *p, const gpx_expr *expr, int outer) {
  if (expr->op <= GPX_EXPR_VARIABLE) {
    bool variable = expr->op == GPX_EXPR_VARIABLE;
    size_t index = (size_t)expr->value;
    if (variable && index < p->name_count && p->names[index])
      gpxi_buffer_add_text(p->out, p->names[index]);
    else gpxi_buffer_printf(p->out, "%s%" PRId64, variable ? "v" : "", expr->op ? expr->value : 0);
    return;
  }
  const char *text = operators[expr->op].text;
  int level = operators[expr->op].level;
  bool enclosed = !level || level < outer;
  if (enclosed) gpxi_buffer_printf(p->out, "%s(", level ? "" : text);
  print(p, expr->left, level);
  if (level) gpxi_buffer_printf(p->out, " %s ", text);
  else gpxi_buffer_add_text(p->out, ", ");
  print(p, expr->right, level ? level + 1 : 0);
  if (enclosed) gpxi_buffer_add_text(p->out, ")");
}

void gpxi_expr_print(gpxi_buffer *out, const gpx_expr *expr, const char *const *names,
                     size_t name_count) {
  print(&(printer){out, names, names ? name_count : 0}, expr, 0);
}

gpx_status gpx_expr_evaluate(const gpx_expr *expr, const int64_t *variables, size_t variable_count,
                             int64_t *value) {
  GPXI_REQUIRE(expr);
  GPXI_REQUIRE(value);
  static const int64_t none[1];
  GPXI_TRY(check(expr, variables ? variable_count : 0));
  return gpxi_expr_value(expr, variables ? variables : none, 0, value);
}

gpx_status gpx_expr_print(const gpx_expr *expr, const char *const *names, size_t name_count,
                          char **text) {
  GPXI_REQUIRE(text);
  *text = NULL;
  GPXI_REQUIRE(expr);
  GPXI_TRY(check(expr, GPX_MAX_VARIABLES));
  gpxi_buffer out = {0};
  gpxi_expr_print(&out, expr, names, name_count);
  return gpxi_text_hand_over(&out, text);
}

gpx_status gpxi_text_hand_over(gpxi_buffer *buffer, char **text) {
  gpxi_buffer_add(buffer, "", 0);
  gpx_status status = gpxi_buffer_status(buffer);
  if (status == GPX_OK) *text = buffer->data;
  else gpxi_buffer_free(buffer);
  return status;
}

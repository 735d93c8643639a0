/* Expressions that the library has checked and owns. */
#ifndef GPX_CORE_RUNTIME_THUNK_EXPR_H
#define GPX_CORE_RUNTIME_THUNK_EXPR_H

#include "core/base/buffer.h"
#include "core/base/pool.h"
#include "gpuplex/expr.h"

/* Checks the caller's expression at `expr`, and moves its inner nodes into `pool`. */
gpx_status gpxi_expr_keep(gpxi_pool *pool, gpx_expr *expr);

/* The same for an array, which is moved too. */
gpx_status gpxi_exprs_keep(gpxi_pool *pool, const gpx_expr **exprs, size_t count);

gpx_status gpxi_expr_combine(const gpx_expr *expr, const int64_t *variables, int64_t *value);

/* `variables` holds all that it uses. An absent expression is `fallback`. */
static inline gpx_status gpxi_expr_value(const gpx_expr *expr, const int64_t *variables,
                                         int64_t fallback, int64_t *value) {
  if (expr->op > GPX_EXPR_VARIABLE) return gpxi_expr_combine(expr, variables, value);
  *value = expr->op == GPX_EXPR_CONSTANT   ? expr->value
           : expr->op == GPX_EXPR_VARIABLE ? variables[expr->value]
                                           : fallback;
  return GPX_OK;
}

/* Whether `test` holds for any variable in it. */
typedef bool gpxi_variable_test(uint32_t variable, void *user);
bool gpxi_expr_any(const gpx_expr *expr, gpxi_variable_test *test, void *user);
bool gpxi_expr_is_constant(const gpx_expr *expr);

void gpxi_expr_print(gpxi_buffer *out, const gpx_expr *expr, const char *const *names,
                     size_t name_count);

/* Gives the buffer's text to a caller of the public API, or frees it if it has failed. */
gpx_status gpxi_text_hand_over(gpxi_buffer *buffer, char **text);

#endif

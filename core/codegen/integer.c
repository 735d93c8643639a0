#include "core/codegen/integer.h"

#include <string.h>

enum { MAX_TERMS = 8 }; /* a longer sum becomes an atom, which bounds the work of each step */

__extension__ typedef __int128 wide;

/* A sum, and also its key among the known integers: the zero sets it apart from an atom's. */
typedef struct linear {
  uint64_t zero;
  int64_t constant;
  gpxi_term terms[MAX_TERMS];
  size_t count;
} linear;

static const gpxi_integer after_failure = {.expr = GPX_CONSTANT(0)};

static int64_t clamp(wide value) {
  return (int64_t)GPXI_MIN(GPXI_MAX(value, INT64_MIN), INT64_MAX);
}

void gpxi_algebra_free(gpxi_algebra *algebra) {
  gpxi_map_clear(&algebra->known, NULL);
  gpxi_pool_free(&algebra->pool);
}

static void *keep(gpxi_algebra *algebra, const void *items, size_t count, size_t size) {
  void *kept = gpxi_pool_copy(&algebra->pool, items, count, size);
  algebra->failed |= !kept;
  return kept;
}

static const gpxi_integer *remember(gpxi_algebra *algebra, const void *key, size_t key_size,
                                    gpxi_integer pattern, bool is_atom) {
  pattern.id = algebra->known.count;
  gpxi_integer *integer = keep(algebra, &pattern, 1, sizeof pattern);
  if (integer && is_atom) {
    integer->terms = keep(algebra, &(gpxi_term){1, integer}, 1, sizeof(gpxi_term));
    integer->term_count = 1;
  }
  if (!algebra->failed && gpxi_map_put(&algebra->known, key, key_size, integer) == GPX_OK)
    return integer;
  algebra->failed = true;
  return &after_failure;
}

static const gpxi_integer *atom(gpxi_algebra *algebra, gpx_expr expr, int64_t low, int64_t high) {
  const gpxi_integer *known = gpxi_map_get(&algebra->known, &expr, sizeof expr);
  if (known) return known;
  return remember(algebra, &expr, sizeof expr,
                  (gpxi_integer){.expr = expr, .low = low, .high = high}, true);
}

const gpxi_integer *gpxi_integer_variable(gpxi_algebra *algebra, uint32_t index, int64_t low,
                                          int64_t high) {
  return atom(algebra, (gpx_expr)GPX_VARIABLE(index), low, high);
}

static gpx_expr join(gpxi_algebra *algebra, gpx_expr_op op, gpx_expr left, gpx_expr right) {
  const gpx_expr *kept = keep(algebra, (gpx_expr[]){left, right}, 2, sizeof left);
  return kept ? (gpx_expr){.op = op, .left = &kept[0], .right = &kept[1]} : after_failure.expr;
}

/* Adds factor * atom to `sum`, as a person would write it. A NULL `of` stands for 1. */
static gpx_expr append(gpxi_algebra *algebra, gpx_expr sum, int64_t factor,
                       const gpxi_integer *of) {
  bool subtract = sum.op != GPX_EXPR_NONE && factor < 0 && factor != INT64_MIN;
  gpx_expr term = GPX_CONSTANT(subtract ? -factor : factor);
  if (of) term = term.value == 1 ? of->expr : join(algebra, GPX_EXPR_MULTIPLY, term, of->expr);
  if (sum.op == GPX_EXPR_NONE) return term;
  return join(algebra, subtract ? GPX_EXPR_SUBTRACT : GPX_EXPR_ADD, sum, term);
}

static const gpxi_integer *of_linear(gpxi_algebra *algebra, const linear *sum) {
  if (sum->count == 1 && sum->constant == 0 && sum->terms[0].factor == 1) return sum->terms[0].atom;
  size_t key_size = offsetof(linear, terms) + sum->count * sizeof(gpxi_term);
  const gpxi_integer *known = gpxi_map_get(&algebra->known, sum, key_size);
  if (known) return known;

  gpxi_integer pattern = {.constant = sum->constant, .term_count = sum->count};
  pattern.terms = keep(algebra, sum->terms, sum->count, sizeof(gpxi_term));
  wide low = sum->constant, high = sum->constant;
  for (const gpxi_term *term = sum->terms; term < sum->terms + sum->count; term++) {
    /* A run refuses a product that overflows, so each may be clamped. */
    int64_t from = clamp((wide)term->factor * term->atom->low);
    int64_t to = clamp((wide)term->factor * term->atom->high);
    low += GPXI_MIN(from, to);
    high += GPXI_MAX(from, to);
    pattern.expr = append(algebra, pattern.expr, term->factor, term->atom);
  }
  if (sum->constant || !sum->count)
    pattern.expr = append(algebra, pattern.expr, sum->constant, NULL);
  pattern.low = clamp(low);
  pattern.high = clamp(high);
  return remember(algebra, sum, key_size, pattern, false);
}

const gpxi_integer *gpxi_integer_constant(gpxi_algebra *algebra, int64_t value) {
  return of_linear(algebra, &(linear){.constant = value});
}

static bool fits(wide value) { return value == clamp(value); }

/* left + scale * right, or NULL if that overflows or has too many terms. */
static const gpxi_integer *add_scaled(gpxi_algebra *algebra, const gpxi_integer *left,
                                      int64_t scale, const gpxi_integer *right) {
  wide constant = left->constant + (wide)scale * right->constant;
  if (!fits(constant)) return NULL;
  linear sum = {.constant = (int64_t)constant};
  for (size_t i = 0, j = 0; i < left->term_count || j < right->term_count;) {
    bool in_left = i < left->term_count, in_right = j < right->term_count;
    const gpxi_integer *next = in_left ? left->terms[i].atom : right->terms[j].atom;
    if (in_right && right->terms[j].atom->id < next->id) next = right->terms[j].atom;
    wide factor = in_left && left->terms[i].atom == next ? left->terms[i++].factor : 0;
    if (in_right && right->terms[j].atom == next) factor += (wide)scale * right->terms[j++].factor;
    if (factor == 0) continue;
    if (!fits(factor) || sum.count == MAX_TERMS) return NULL;
    sum.terms[sum.count++] = (gpxi_term){(int64_t)factor, next};
  }
  return of_linear(algebra, &sum);
}

static const gpxi_integer *scaled(gpxi_algebra *algebra, int64_t scale, const gpxi_integer *value) {
  return add_scaled(algebra, &after_failure, scale, value);
}

/* NULL unless every part is a multiple of the positive `divisor`. */
static const gpxi_integer *divided_exactly(gpxi_algebra *algebra, const gpxi_integer *value,
                                           int64_t divisor) {
  if (value->constant % divisor) return NULL;
  linear quotient = {.constant = value->constant / divisor, .count = value->term_count};
  for (size_t i = 0; i < value->term_count; i++) {
    if (value->terms[i].factor % divisor) return NULL;
    quotient.terms[i] = (gpxi_term){value->terms[i].factor / divisor, value->terms[i].atom};
  }
  return of_linear(algebra, &quotient);
}

static wide apply_monotonic(gpx_expr_op op, wide left, wide right) {
  switch (op) {
  case GPX_EXPR_ADD: return left + right;
  case GPX_EXPR_SUBTRACT: return left - right;
  case GPX_EXPR_MULTIPLY: return left * right;
  case GPX_EXPR_DIVIDE: return left / right;
  case GPX_EXPR_MIN: return GPXI_MIN(left, right);
  case GPX_EXPR_MAX: return GPXI_MAX(left, right);
  case GPX_EXPR_SHIFT_LEFT: return left * ((wide)1 << right);
  default: return left >> right;
  }
}

static const gpxi_integer *opaque(gpxi_algebra *algebra, gpx_expr_op op, const gpxi_integer *left,
                                  const gpxi_integer *right) {
  gpx_expr expr = {.op = op, .left = &left->expr, .right = &right->expr};
  bool is_shift = op == GPX_EXPR_SHIFT_LEFT || op == GPX_EXPR_SHIFT_RIGHT;
  if (op == GPX_EXPR_EQUAL || op == GPX_EXPR_LESS || op == GPX_EXPR_LESS_EQUAL)
    return atom(algebra, expr, 0, 1);
  if (op == GPX_EXPR_REMAINDER && left->low >= 0 && right->low > 0)
    return atom(algebra, expr, 0, GPXI_MIN(left->high, right->high - 1));
  if (op == GPX_EXPR_REMAINDER || op == GPX_EXPR_AND || op == GPX_EXPR_OR || op == GPX_EXPR_XOR ||
      (op == GPX_EXPR_DIVIDE && right->low <= 0) ||
      (is_shift && (right->low < 0 || right->high > 62)))
    return atom(algebra, expr, INT64_MIN, INT64_MAX);

  /* The rest take their extremes at the corners. */
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (int corner = 0; corner < 4; corner++) {
    int64_t value = clamp(apply_monotonic(op, corner & 1 ? left->high : left->low,
                                          corner & 2 ? right->high : right->low));
    low = GPXI_MIN(low, value);
    high = GPXI_MAX(high, value);
  }
  return atom(algebra, expr, low, high);
}

/* Moves constant factors to the outside and orders the rest, so that 2n * m is m * 2n. */
static const gpxi_integer *multiplied(gpxi_algebra *algebra, const gpxi_integer *left,
                                      const gpxi_integer *right) {
  if (!left->term_count) return scaled(algebra, left->constant, right);
  if (!right->term_count) return scaled(algebra, right->constant, left);
  gpxi_term first = left->term_count == 1 && !left->constant ? *left->terms : (gpxi_term){1, left};
  gpxi_term second =
      right->term_count == 1 && !right->constant ? *right->terms : (gpxi_term){1, right};
  wide factor = (wide)first.factor * second.factor;
  if (!fits(factor)) return NULL;
  bool ordered = first.atom->id <= second.atom->id;
  return scaled(algebra, (int64_t)factor,
                opaque(algebra, GPX_EXPR_MULTIPLY, ordered ? first.atom : second.atom,
                       ordered ? second.atom : first.atom));
}

static const gpxi_integer *simplified(gpxi_algebra *algebra, gpx_expr_op op,
                                      const gpxi_integer *left, const gpxi_integer *right) {
  if (op == GPX_EXPR_ADD) return add_scaled(algebra, left, 1, right);
  if (op == GPX_EXPR_SUBTRACT) return add_scaled(algebra, left, -1, right);
  if (op == GPX_EXPR_MULTIPLY) return multiplied(algebra, left, right);
  if (right->term_count) return NULL;
  if (!left->term_count) {
    int64_t value;
    gpx_expr expr = {.op = op, .left = &left->expr, .right = &right->expr};
    bool defined = gpx_expr_evaluate(&expr, NULL, 0, &value) == GPX_OK;
    return defined ? gpxi_integer_constant(algebra, value) : NULL;
  }
  return op == GPX_EXPR_DIVIDE && right->constant > 0
             ? divided_exactly(algebra, left, right->constant)
             : NULL;
}

const gpxi_integer *gpxi_integer_combine(gpxi_algebra *algebra, gpx_expr_op op,
                                         const gpxi_integer *left, const gpxi_integer *right) {
  const gpxi_integer *result = simplified(algebra, op, left, right);
  return result ? result : opaque(algebra, op, left, right);
}

const gpxi_integer *gpxi_integer_product(gpxi_algebra *algebra, const gpxi_integer *const *factors,
                                         size_t count) {
  const gpxi_integer *product = count ? factors[0] : gpxi_integer_constant(algebra, 1);
  for (size_t i = 1; i < count; i++)
    product = gpxi_integer_combine(algebra, GPX_EXPR_MULTIPLY, product, factors[i]);
  return product;
}

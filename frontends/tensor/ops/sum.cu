// Kahan's summation. `excess` starts as zero, and holds what rounding has added to `total`. A total
// that is not finite has none.
template <typename T> GPX_INLINE T finite_or_zero(T x) {
  if constexpr (is_complex<T>) return {finite_or_zero(x.re), finite_or_zero(x.im)};
  else return op_isfinite(x) ? x : T();
}

template <typename T> GPX_INLINE void add_compensated(T &total, T &excess, T x) {
  const T before = total, term = op_subtract(x, excess), after = op_add(before, term);
  excess = finite_or_zero(op_subtract(op_subtract(after, before), term));
  total = after;
}

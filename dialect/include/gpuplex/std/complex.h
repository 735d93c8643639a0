// The contents of <complex>. See config.h. Multiplication and division treat infinities as C's
// Annex G asks; the other functions are for finite numbers.

#ifdef __GPX_CUDA_STD
template <class _Tp> constexpr size_t __complex_alignment = 2 * sizeof(_Tp);
#else
template <class _Tp> constexpr size_t __complex_alignment = alignof(_Tp);
#endif

template <class _Tp> class alignas(__complex_alignment<_Tp>) complex {
  _Tp __re, __im;

public:
  typedef _Tp value_type;
  __GPX_CONSTEXPR complex(const _Tp &__x = _Tp(), const _Tp &__y = _Tp()) : __re(__x), __im(__y) {}
  template <class _Up, enable_if_t<(sizeof(_Up) <= sizeof(_Tp)), int> = 0>
  __GPX_CONSTEXPR complex(const complex<_Up> &__z) : __re(__z.real()), __im(__z.imag()) {}
  template <class _Up, enable_if_t<(sizeof(_Up) > sizeof(_Tp)), int> = 0>
  __GPX_CONSTEXPR explicit complex(const complex<_Up> &__z)
      : __re(_Tp(__z.real())), __im(_Tp(__z.imag())) {}

  __GPX_CONSTEXPR _Tp real() const { return __re; }
  __GPX_CONSTEXPR _Tp imag() const { return __im; }
  __GPX_CONSTEXPR void real(_Tp __x) { __re = __x; }
  __GPX_CONSTEXPR void imag(_Tp __y) { __im = __y; }

  __GPX_CONSTEXPR complex &operator=(const _Tp &__x) { return *this = complex(__x); }
  template <class _Up> __GPX_CONSTEXPR complex &operator=(const complex<_Up> &__z) {
    return *this = complex(__z);
  }
#define __GPX_ASSIGN(assignment, op)                                                               \
  __GPX_CONSTEXPR complex &operator assignment(const _Tp &__x) { return *this = *this op __x; }    \
  template <class _Up> __GPX_CONSTEXPR complex &operator assignment(const complex<_Up> &__z) {     \
    return *this = *this op complex(__z);                                                          \
  }
  __GPX_ASSIGN(+=, +)
  __GPX_ASSIGN(-=, -)
  __GPX_ASSIGN(*=, *)
  __GPX_ASSIGN(/=, /)
#undef __GPX_ASSIGN
};

// Parameters: `__z` and `__w` are complex, and `__x` is real.
#define __GPX_Z const complex<_Tp> &__z
#define __GPX_W const complex<_Tp> &__w
#define __GPX_X const _Tp &__x
#define __GPX_EXACT(Result, signature, ...)                                                        \
  template <class _Tp> __GPX_CONSTEXPR Result signature { return __VA_ARGS__; }
#define __GPX_FORMULA(Result, signature, ...)                                                      \
  template <class _Tp> __GPX_HOST_DEVICE Result signature { return __VA_ARGS__; }

__GPX_EXACT(_Tp, real(__GPX_Z), __z.real())
__GPX_EXACT(_Tp, imag(__GPX_Z), __z.imag())
__GPX_EXACT(_Tp, norm(__GPX_Z), __z.real() * __z.real() + __z.imag() * __z.imag())
__GPX_EXACT(complex<_Tp>, conj(__GPX_Z), {__z.real(), -__z.imag()})
__GPX_EXACT(complex<_Tp>, operator+(__GPX_Z), __z)
__GPX_EXACT(complex<_Tp>, operator-(__GPX_Z), {-__z.real(), -__z.imag()})
__GPX_EXACT(complex<_Tp>, operator+(__GPX_Z, __GPX_W),
            {__z.real() + __w.real(), __z.imag() + __w.imag()})
__GPX_EXACT(complex<_Tp>, operator-(__GPX_Z, __GPX_W),
            {__z.real() - __w.real(), __z.imag() - __w.imag()})
__GPX_EXACT(complex<_Tp>, operator+(__GPX_Z, __GPX_X), {__z.real() + __x, __z.imag()})
__GPX_EXACT(complex<_Tp>, operator+(__GPX_X, __GPX_Z), __z + __x)
__GPX_EXACT(complex<_Tp>, operator-(__GPX_Z, __GPX_X), {__z.real() - __x, __z.imag()})
__GPX_EXACT(complex<_Tp>, operator-(__GPX_X, __GPX_Z), -__z + __x)
__GPX_EXACT(complex<_Tp>, operator*(__GPX_Z, __GPX_X), {__z.real() * __x, __z.imag() * __x})
__GPX_EXACT(complex<_Tp>, operator*(__GPX_X, __GPX_Z), __z *__x)
__GPX_EXACT(complex<_Tp>, operator/(__GPX_Z, __GPX_X), {__z.real() / __x, __z.imag() / __x})
__GPX_EXACT(complex<_Tp>, operator/(__GPX_X, __GPX_Z), complex<_Tp>(__x) / __z)
__GPX_EXACT(bool, operator==(__GPX_Z, __GPX_W),
            __z.real() == __w.real() && __z.imag() == __w.imag())
__GPX_EXACT(bool, operator==(__GPX_Z, __GPX_X), __z == complex<_Tp>(__x))
__GPX_EXACT(bool, operator==(__GPX_X, __GPX_Z), __z == complex<_Tp>(__x))
__GPX_EXACT(bool, operator!=(__GPX_Z, __GPX_W), !(__z == __w))
__GPX_EXACT(bool, operator!=(__GPX_Z, __GPX_X), !(__z == __x))
__GPX_EXACT(bool, operator!=(__GPX_X, __GPX_Z), !(__z == __x))

__GPX_EXACT(bool, __undefined(__GPX_Z), __z.real() != __z.real() && __z.imag() != __z.imag())
__GPX_FORMULA(bool, __infinite(__GPX_Z), ::isinf(__z.real()) || ::isinf(__z.imag()))
__GPX_EXACT(complex<_Tp>, __product(__GPX_Z, __GPX_W),
            {__z.real() * __w.real() - __z.imag() * __w.imag(),
             __z.real() * __w.imag() + __z.imag() * __w.real()})
__GPX_EXACT(complex<_Tp>, __times_i(__GPX_Z), {-__z.imag(), __z.real()})
__GPX_EXACT(complex<_Tp>, __over_i(__GPX_Z), {__z.imag(), -__z.real()})

// A finite number in the direction of an infinite one. Any other keeps its parts, but for NaNs.
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> __direction(__GPX_Z) {
  _Tp __parts[] = {__z.real(), __z.imag()};
  for (_Tp &__part : __parts)
    if (std::__infinite(__z) || __part != __part)
      __part = ::copysign(_Tp(::isinf(__part) ? 1 : 0), __part);
  return {__parts[0], __parts[1]};
}

template <class _Tp, enable_if_t<!is_floating_point_v<_Tp>, int> = 0>
__GPX_CONSTEXPR complex<_Tp> operator*(__GPX_Z, __GPX_W) {
  return std::__product(__z, __w);
}
template <class _Tp, enable_if_t<is_floating_point_v<_Tp>, int> = 0>
__GPX_CONSTEXPR complex<_Tp> operator*(__GPX_Z, __GPX_W) {
  complex<_Tp> __result = std::__product(__z, __w);
  if (std::__undefined(__result) && (std::__infinite(__z) || std::__infinite(__w)))
    return std::__product(std::__direction(__z), std::__direction(__w)) *
           numeric_limits<_Tp>::infinity();
  return __result;
}

template <class _Tp, enable_if_t<!is_floating_point_v<_Tp>, int> = 0>
__GPX_CONSTEXPR complex<_Tp> operator/(__GPX_Z, __GPX_W) {
  return std::__product(__z, std::conj(__w)) / std::norm(__w);
}

// The divisor is scaled by a power of two, so that its norm neither overflows nor underflows.
template <class _Tp, enable_if_t<is_floating_point_v<_Tp>, int> = 0>
__GPX_HOST_DEVICE complex<_Tp> operator/(__GPX_Z, __GPX_W) {
  const _Tp __infinity = numeric_limits<_Tp>::infinity();
  _Tp __larger = ::fmax(::fabs(__w.real()), ::fabs(__w.imag()));
  int __shift = __larger > 0 && __larger < __infinity ? -::ilogb(__larger) : 0;
  complex<_Tp> __scaled(::scalbn(__w.real(), __shift), ::scalbn(__w.imag(), __shift));
  complex<_Tp> __result = std::__product(__z, std::conj(__scaled)) / std::norm(__scaled);
  if (!std::__undefined(__result))
    return {::scalbn(__result.real(), __shift), ::scalbn(__result.imag(), __shift)};
  if (__w == _Tp(0)) return __z * ::copysign(__infinity, __w.real());
  if (std::__infinite(__z) == std::__infinite(__w)) return __result;
  if (std::__infinite(__z))
    return std::__product(std::__direction(__z), std::conj(__scaled)) * __infinity;
  return std::__product(__z, std::conj(std::__direction(__w))) * _Tp(0);
}

__GPX_FORMULA(_Tp, abs(__GPX_Z), ::hypot(__z.real(), __z.imag()))
__GPX_FORMULA(_Tp, arg(__GPX_Z), ::atan2(__z.imag(), __z.real()))
__GPX_FORMULA(complex<_Tp>, polar(__GPX_X, const _Tp &__angle = _Tp()),
              {__x * ::cos(__angle), __angle == 0 ? __angle : __x * ::sin(__angle)})
__GPX_FORMULA(complex<_Tp>, proj(__GPX_Z),
              std::__infinite(__z)
                  ? complex<_Tp>(numeric_limits<_Tp>::infinity(), ::copysign(_Tp(0), __z.imag()))
                  : __z)
__GPX_FORMULA(complex<_Tp>, exp(__GPX_Z), std::polar(::exp(__z.real()), __z.imag()))
__GPX_FORMULA(complex<_Tp>, log(__GPX_Z), {::log(std::abs(__z)), std::arg(__z)})
__GPX_FORMULA(complex<_Tp>, log10(__GPX_Z), std::log(__z) / _Tp(2.302585092994045684))
__GPX_FORMULA(complex<_Tp>, sinh(__GPX_Z),
              {::sinh(__z.real()) * ::cos(__z.imag()), ::cosh(__z.real()) * ::sin(__z.imag())})
__GPX_FORMULA(complex<_Tp>, cosh(__GPX_Z),
              {::cosh(__z.real()) * ::cos(__z.imag()), ::sinh(__z.real()) * ::sin(__z.imag())})

template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> tanh(__GPX_Z) {
  _Tp __sine = ::sin(__z.imag()), __cosine = ::cos(__z.imag());
  if (::fabs(__z.real()) > 20) // the formula below would divide one infinity by another
    return {::copysign(_Tp(1), __z.real()), 4 * __sine * __cosine * ::exp(-2 * ::fabs(__z.real()))};
  _Tp __rise = ::sinh(__z.real());
  return complex<_Tp>(__rise * ::cosh(__z.real()), __sine * __cosine) /
         (__rise * __rise + __cosine * __cosine);
}

// The larger part comes from a sum, and the smaller from a division, so that nothing cancels.
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> sqrt(__GPX_Z) {
  if (__z == _Tp(0)) return {0, __z.imag()};
  if (::isinf(__z.imag())) return {::fabs(__z.imag()), __z.imag()};
  _Tp __scale = ::fmax(::fabs(__z.real()), ::fabs(__z.imag())) > 1 ? _Tp(0.25) : _Tp(4);
  _Tp __sum = ::fabs(__z.real() * __scale) + std::abs(__z * __scale);
  _Tp __larger = ::sqrt(__sum / 2) * (__scale > 1 ? _Tp(0.5) : _Tp(2));
  _Tp __smaller = ::fabs(__z.imag()) / (2 * __larger);
  if (__z.real() < 0) return {__smaller, ::copysign(__larger, __z.imag())};
  return {__larger, ::copysign(__smaller, __z.imag())};
}

// Kahan's formulas, from "Branch cuts for complex elementary functions".
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> asin(__GPX_Z) {
  complex<_Tp> __below = std::sqrt(_Tp(1) - __z), __above = std::sqrt(_Tp(1) + __z);
  return {::atan2(__z.real(), std::__product(__below, __above).real()),
          ::asinh(std::__product(std::conj(__below), __above).imag())};
}
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> acos(__GPX_Z) {
  complex<_Tp> __below = std::sqrt(_Tp(1) - __z), __above = std::sqrt(_Tp(1) + __z);
  return {2 * ::atan2(__below.real(), __above.real()),
          ::asinh(std::__product(std::conj(__above), __below).imag())};
}
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> acosh(__GPX_Z) {
  complex<_Tp> __below = std::sqrt(__z - _Tp(1)), __above = std::sqrt(__z + _Tp(1));
  return {::asinh(std::__product(std::conj(__below), __above).real()),
          2 * ::atan2(__below.imag(), __above.real())};
}
template <class _Tp> __GPX_HOST_DEVICE complex<_Tp> atanh(__GPX_Z) {
  _Tp __x = ::fabs(__z.real()), __y = __z.imag();
  return {::copysign(::log1p(4 * __x / ((1 - __x) * (1 - __x) + __y * __y)) / 4, __z.real()),
          ::atan2(2 * __y, (1 - __x) * (1 + __x) - __y * __y) / 2};
}

__GPX_FORMULA(complex<_Tp>, sin(__GPX_Z), std::__over_i(std::sinh(std::__times_i(__z))))
__GPX_FORMULA(complex<_Tp>, cos(__GPX_Z), std::cosh(std::__times_i(__z)))
__GPX_FORMULA(complex<_Tp>, tan(__GPX_Z), std::__over_i(std::tanh(std::__times_i(__z))))
__GPX_FORMULA(complex<_Tp>, asinh(__GPX_Z), std::__times_i(std::asin(std::__over_i(__z))))
__GPX_FORMULA(complex<_Tp>, atan(__GPX_Z), std::__over_i(std::atanh(std::__times_i(__z))))

// An integer promotes the result to double, as it does for real numbers.
template <class _Tp, class _Up>
using __promoted =
    complex<enable_if_t<is_arithmetic_v<_Up>,
                        common_type_t<_Tp, conditional_t<is_integral_v<_Up>, double, _Up>>>>;
__GPX_FORMULA(complex<_Tp>, pow(__GPX_Z, __GPX_W),
              __z == _Tp(0) && __w.real() > 0 ? complex<_Tp>() : std::exp(__w * std::log(__z)))
template <class _Tp, class _Up>
__GPX_HOST_DEVICE __promoted<_Tp, _Up> pow(__GPX_Z, const _Up &__x) {
  return std::pow(__promoted<_Tp, _Up>(__z), __promoted<_Tp, _Up>(__x));
}
template <class _Tp, class _Up>
__GPX_HOST_DEVICE __promoted<_Tp, _Up> pow(const _Up &__x, __GPX_Z) {
  return std::pow(__promoted<_Tp, _Up>(__x), __promoted<_Tp, _Up>(__z));
}

#undef __GPX_Z
#undef __GPX_W
#undef __GPX_X
#undef __GPX_EXACT
#undef __GPX_FORMULA

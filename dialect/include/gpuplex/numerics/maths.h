/* The C library's maths with C++'s float overloads, and what CUDA and HIP add to it. */
#define GPX_IF_FLOAT_(Result)                                                                      \
  template <class T>                                                                               \
  __GPX_INLINE typename __gpx::__only_if<__gpx::__same<T, float>::__value, Result>::__type

/* Each list is shared with <cmath>. */
// clang-format off
#define GPX_LIBM_UNARY_(X)                                                                         \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) \
  X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb)      \
  X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define GPX_LIBM_BINARY_(X)                                                                        \
  X(atan2) X(copysign) X(fdim) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
// clang-format on

/* `params` is in terms of T, which stands for double and for float. */
#define GPX_LIBM_(name, Result, params, args)                                                      \
  namespace __gpx {                                                                                \
  template <class T> using name##_type = Result params;                                            \
  }                                                                                                \
  extern "C" __gpx::name##_type<double> name;                                                      \
  extern "C" __gpx::name##_type<float> name##f;                                                    \
  GPX_IF_FLOAT_(Result) name params { return name##f args; }
#define GPX_UNARY_(name)                                                                           \
  extern "C" double name(double) noexcept;                                                         \
  extern "C" float name##f(float) noexcept;                                                        \
  GPX_IF_FLOAT_(T) name(T x) { return name##f(x); }
#define GPX_BINARY_(name)                                                                          \
  extern "C" double name(double, double) noexcept;                                                 \
  extern "C" float name##f(float, float) noexcept;                                                 \
  GPX_IF_FLOAT_(T) name(T x, T y) { return name##f(x, y); }

#ifdef GPX_BACKEND_HIP
#undef GPX_LIBM_
#undef GPX_UNARY_
#undef GPX_BINARY_
#define GPX_OCML_(name, T, Result, params, args, function)                                         \
  extern "C" __device__ Result function params;                                                    \
  __GPX_BUILTIN Result name params { return function args; }
#define GPX_UNARY_(name)                                                                           \
  GPX_OCML_(name, double, double, (double x), (x), __ocml_##name##_f64)                            \
  GPX_OCML_(name##f, float, float, (float x), (x), __ocml_##name##_f32)                            \
  GPX_IF_FLOAT_(T) name(T x) { return name##f(x); }
#define GPX_BINARY_(name)                                                                          \
  GPX_OCML_(name, double, double, (double x, double y), (x, y), __ocml_##name##_f64)               \
  GPX_OCML_(name##f, float, float, (float x, float y), (x, y), __ocml_##name##_f32)                \
  GPX_IF_FLOAT_(T) name(T x, T y) { return name##f(x, y); }
#define GPX_LIBM_(...)
#define GPX_PRIVATE_(T) __attribute__((address_space(5))) T *
#define GPX_OTHERS_(T, f, bits)                                                                    \
  GPX_OCML_(ilogb##f, T, int, (T x), (x), __ocml_ilogb_##bits)                                     \
  GPX_OCML_(ldexp##f, T, T, (T x, int n), (x, n), __ocml_ldexp_##bits)                             \
  extern "C" __device__ T __ocml_frexp_##bits(T, GPX_PRIVATE_(int));                               \
  extern "C" __device__ T __ocml_remquo_##bits(T, T, GPX_PRIVATE_(int));                           \
  __GPX_BUILTIN T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                      \
  __GPX_BUILTIN T frexp##f(T x, int *n) {                                                          \
    int found;                                                                                     \
    x = __ocml_frexp_##bits(x, (GPX_PRIVATE_(int)) & found);                                       \
    return *n = found, x;                                                                          \
  }                                                                                                \
  __GPX_BUILTIN T remquo##f(T x, T y, int *n) {                                                    \
    int found;                                                                                     \
    x = __ocml_remquo_##bits(x, y, (GPX_PRIVATE_(int)) & found);                                   \
    return *n = found, x;                                                                          \
  }                                                                                                \
  __GPX_BUILTIN long long llrint##f(T x) { return (long long)rint(x); }                            \
  __GPX_BUILTIN long long llround##f(T x) { return (long long)round(x); }                          \
  __GPX_BUILTIN long lrint##f(T x) { return long(rint(x)); }                                       \
  __GPX_BUILTIN long lround##f(T x) { return long(round(x)); }                                     \
  __GPX_BUILTIN T modf##f(T x, T *whole) {                                                         \
    *whole = trunc(x);                                                                             \
    return copysign(__builtin_isinf(x) ? T(0) : x - *whole, x);                                    \
  }                                                                                                \
  __GPX_BUILTIN T scalbn##f(T x, int n) { return ldexp##f(x, n); }                                 \
  __GPX_BUILTIN T scalbln##f(T x, long n) { return ldexp##f(x, int(n)); }                          \
  __GPX_BUILTIN void sincos##f(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }      \
  __GPX_BUILTIN T nan##f(const char *) { return __builtin_nanf(""); }
#endif

// ROCm 5 takes the processor's square root, which may be wrong in the last place.
#if defined GPX_BACKEND_HIP && HIP_VERSION_MAJOR < 6 && !defined __GPX_FAST_MATH
extern "C" __device__ double __ocml_sqrt_f64(double);
__GPX_INLINE float sqrtf(float x) { return float(__gpx::rounded(__ocml_sqrt_f64(x))); }
#endif

GPX_LIBM_UNARY_(GPX_UNARY_)
GPX_LIBM_BINARY_(GPX_BINARY_)
GPX_UNARY_(exp10)
GPX_LIBM_(fma, T, (T x, T y, T z), (x, y, z))
GPX_LIBM_(frexp, T, (T x, int *exponent), (x, exponent))
GPX_LIBM_(ilogb, int, (T x), (x))
GPX_LIBM_(ldexp, T, (T x, int exponent), (x, exponent))
GPX_LIBM_(llrint, long long, (T x), (x))
GPX_LIBM_(llround, long long, (T x), (x))
GPX_LIBM_(lrint, long, (T x), (x))
GPX_LIBM_(lround, long, (T x), (x))
GPX_LIBM_(modf, T, (T x, T *whole), (x, whole))
GPX_LIBM_(remquo, T, (T x, T y, int *quotient), (x, y, quotient))
GPX_LIBM_(scalbln, T, (T x, long exponent), (x, exponent))
GPX_LIBM_(scalbn, T, (T x, int exponent), (x, exponent))
GPX_LIBM_(sincos, void, (T x, T *sine, T *cosine), (x, sine, cosine))
#ifdef GPX_BACKEND_HIP
GPX_OTHERS_(double, , f64)
GPX_OTHERS_(float, f, f32)
GPX_IF_FLOAT_(T) fma(T x, T y, T z) { return fmaf(x, y, z); }
GPX_IF_FLOAT_(T) ldexp(T x, int n) { return ldexpf(x, n); }
GPX_IF_FLOAT_(T) frexp(T x, int *n) { return frexpf(x, n); }
GPX_IF_FLOAT_(T) modf(T x, T *whole) { return modff(x, whole); }
GPX_IF_FLOAT_(void) sincos(T x, T *sine, T *cosine) { sincosf(x, sine, cosine); }
#endif
GPX_IF_FLOAT_(T) pow(T x, int n) { return powf(x, float(n)); }
#undef GPX_BINARY_
#undef GPX_UNARY_
#undef GPX_LIBM_

#ifdef GPX_BACKEND_HIP
__GPX_BUILTIN int abs(int x) { return x < 0 ? -x : x; }
__GPX_BUILTIN long labs(long x) { return x < 0 ? -x : x; }
__GPX_BUILTIN long long llabs(long long x) { return x < 0 ? -x : x; }
#else
extern "C" {
double nan(const char *) noexcept;
float nanf(const char *) noexcept;
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}

/* Users' code often has variables called y0 or j1: only the names that end in f are declared. */
extern "C" float j0f(float), j1f(float), jnf(int, float), y0f(float), y1f(float), ynf(int, float);
#endif

__GPX_BUILTIN long abs(long x) { return labs(x); }
__GPX_BUILTIN long long abs(long long x) { return llabs(x); }
__GPX_BUILTIN float abs(float x) { return fabsf(x); }
__GPX_BUILTIN double abs(double x) { return fabs(x); }

#define GPX_CLASSIFY_(name)                                                                        \
  __GPX_BUILTIN bool name(double x) { return __builtin_##name(x); }                                \
  GPX_IF_FLOAT_(bool) name(T x) { return __builtin_##name(x); }
GPX_CLASSIFY_(isnan)
GPX_CLASSIFY_(isinf)
GPX_CLASSIFY_(isfinite)
GPX_CLASSIFY_(isnormal)
GPX_CLASSIFY_(signbit)
#undef GPX_CLASSIFY_

/* The C library's are calls, which stop vectorisation. A NaN loses, and -0 is less than +0. */
#define GPX_EXTREME_(name, Real, Bits, beats, merge)                                               \
  __GPX_BUILTIN Real name(Real a, Real b) {                                                        \
    using __gpx::__bit_cast;                                                                       \
    Real tie = __bit_cast<Real>(Bits(__bit_cast<Bits>(a) merge __bit_cast<Bits>(b)));              \
    Real best = ((b beats a) | (a != a)) ? b : a;                                                  \
    return a == b ? tie : best;                                                                    \
  }
GPX_EXTREME_(fminf, float, unsigned, <, |)
GPX_EXTREME_(fmaxf, float, unsigned, >, &)
GPX_EXTREME_(fmin, double, __gpx::__u64, <, |)
GPX_EXTREME_(fmax, double, __gpx::__u64, >, &)
GPX_IF_FLOAT_(T) fmin(T a, T b) { return fminf(a, b); }
GPX_IF_FLOAT_(T) fmax(T a, T b) { return fmaxf(a, b); }
#undef GPX_EXTREME_

namespace __gpx {

template <class T> __GPX_INLINE auto least(T a, T b) -> decltype(T(a % b)) { return b < a ? b : a; }
template <class T> __GPX_INLINE auto most(T a, T b) -> decltype(T(a % b)) { return b > a ? b : a; }
__GPX_BUILTIN float least(float a, float b) { return fminf(a, b); }
__GPX_BUILTIN float most(float a, float b) { return fmaxf(a, b); }
__GPX_BUILTIN double least(double a, double b) { return fmin(a, b); }
__GPX_BUILTIN double most(double a, double b) { return fmax(a, b); }

template <class T> struct is_plain {
  enum { value = !__is_class(T) };
};
template <class T> using number = typename __only_if<is_plain<T>::value, T>::__type;

constexpr double pi = 3.14159265358979323846, root_2 = 1.41421356237309504880,
                 root_pi = 1.77245385090551602730;

/* sin(pi * x + quarters * pi / 2), exact at the multiples of 1/2. */
template <class = void> __GPX_DEVICE double sine_of_turns(double x, int quarters) {
  if (!isfinite(x)) return x - x;
  double reduced = fmod(x, 2.0), halves = rint(2 * reduced), angle = pi * (reduced - halves / 2);
  int quadrant = (int(halves) + quarters) & 3;
  double size = quadrant & 1 ? cos(angle) : sin(angle);
  return size == 0 ? copysign(0.0, quarters ? 1.0 : x) : quadrant & 2 ? -size : size;
}

/* Past 25, erfc underflows and its asymptotic series is exact to a double's precision. */
template <class = void> __GPX_DEVICE double scaled_erfc(double x) {
  double square = x * x;
  if (x < -27) return __builtin_inf();
  if (!(x > 25)) return exp(square) * (1 + fma(x, x, -square)) * erfc(x);
  double sum = 1;
  for (int term = 15; term > 0; term -= 2) sum = 1 - sum * term / (2 * square);
  return sum / x / root_pi;
}

/* The x with erf(x) = y and erfc(x) = tail = 1 - y, for y >= 0, by Newton's method on whichever
 * of the two is known more precisely. */
template <class = void> __GPX_DEVICE double inverse_erf(double y, double tail) {
  if (!(tail > 0)) return tail == 0 ? __builtin_inf() : __builtin_nan("");
  double x = y < 0.5 ? y * root_pi / 2 : sqrt(-log(tail));
  for (int step = 0; step < 7; step++) {
    double scaled = scaled_erfc(x);
    x += root_pi / 2 *
         (y < 0.5 ? (y - erf(x)) * exp(x * x) : (log(scaled) - x * x - log(tail)) * scaled);
  }
  return x;
}

} // namespace __gpx

#define GPX_MIN_MAX_(name, pick)                                                                   \
  template <class A, class B> __GPX_INLINE auto name(A a, B b)->__gpx::number<decltype(a + b)> {   \
    return __gpx::pick(decltype(a + b)(a), decltype(a + b)(b));                                    \
  }                                                                                                \
  __GPX_BUILTIN unsigned u##name(unsigned a, unsigned b) { return name(a, b); }                    \
  __GPX_BUILTIN long long ll##name(long long a, long long b) { return name(a, b); }                \
  __GPX_BUILTIN __gpx::__u64 ull##name(__gpx::__u64 a, __gpx::__u64 b) { return name(a, b); }
GPX_MIN_MAX_(min, least)
GPX_MIN_MAX_(max, most)
#undef GPX_MIN_MAX_

#define GPX_EXTRA_(name, value)                                                                    \
  __GPX_BUILTIN double name(double x) { return value; }                                            \
  __GPX_BUILTIN float name##f(float x) { return float(name(double(x))); }                          \
  GPX_IF_FLOAT_(T) name(T x) { return name##f(x); }
GPX_EXTRA_(rcbrt, 1 / cbrt(x))
GPX_EXTRA_(sinpi, __gpx::sine_of_turns(x, 0))
GPX_EXTRA_(cospi, __gpx::sine_of_turns(x, 1))
GPX_EXTRA_(erfcx, __gpx::scaled_erfc(x))
GPX_EXTRA_(erfinv, copysign(__gpx::inverse_erf(fabs(x), 1 - fabs(x)), x))
GPX_EXTRA_(erfcinv, x > 1 ? -__gpx::inverse_erf(x - 1, 2 - x) : __gpx::inverse_erf(1 - x, x))
GPX_EXTRA_(normcdf, erfc(-x / __gpx::root_2) / 2)
GPX_EXTRA_(normcdfinv, -__gpx::root_2 *erfcinv(2 * x))
#undef GPX_EXTRA_

#define GPX_EXTRAS_(Real, f)                                                                       \
  __GPX_BUILTIN Real rsqrt##f(Real x) { return 1 / sqrt(x); }                                      \
  __GPX_BUILTIN Real rhypot##f(Real x, Real y) { return 1 / hypot(x, y); }                         \
  __GPX_BUILTIN Real norm3d##f(Real x, Real y, Real z) { return hypot(hypot(x, y), z); }           \
  __GPX_BUILTIN Real rnorm3d##f(Real x, Real y, Real z) { return 1 / norm3d##f(x, y, z); }         \
  __GPX_BUILTIN Real norm4d##f(Real x, Real y, Real z, Real w) {                                   \
    return hypot(hypot(x, y), hypot(z, w));                                                        \
  }                                                                                                \
  __GPX_BUILTIN Real rnorm4d##f(Real x, Real y, Real z, Real w) {                                  \
    return 1 / norm4d##f(x, y, z, w);                                                              \
  }                                                                                                \
  __GPX_BUILTIN void sincospi##f(Real x, Real *sine, Real *cosine) {                               \
    *sine = sinpi(x);                                                                              \
    *cosine = cospi(x);                                                                            \
  }
GPX_EXTRAS_(double, )
GPX_EXTRAS_(float, f)
GPX_IF_FLOAT_(T) rsqrt(T x) { return rsqrtf(x); }
#undef GPX_EXTRAS_

/* A GPU's quick approximations are at full precision here. */
#define GPX_QUICK_(name)                                                                           \
  __GPX_BUILTIN float __##name(float x) { return name(x); }
GPX_QUICK_(cosf)
GPX_QUICK_(exp10f)
GPX_QUICK_(expf)
GPX_QUICK_(log10f)
GPX_QUICK_(log2f)
GPX_QUICK_(logf)
GPX_QUICK_(sinf)
GPX_QUICK_(tanf)
GPX_QUICK_(tanhf)
#undef GPX_QUICK_
__GPX_BUILTIN float __powf(float x, float y) { return powf(x, y); }
__GPX_BUILTIN void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__GPX_BUILTIN float __fdividef(float x, float y) { return x / y; }
__GPX_BUILTIN float fdividef(float x, float y) { return x / y; }
__GPX_BUILTIN float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

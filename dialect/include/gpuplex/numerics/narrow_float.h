/* One 16-bit type GPX_ONE_ and its pair GPX_TWO_, for fp16.h and for bf16.h. GPX_NAME_ puts "half"
 * or "bfloat16" into a name. Arithmetic is done in float, which has enough bits that rounding
 * twice does no harm. */
#include <gpuplex/numerics/narrow_bits.h>

#define GPX_FORMAT_ __gpx::GPX_NAME_(, _format)
#define GPX_ONE_RAW_ GPX_JOIN_(, GPX_ONE_, _raw)
#define GPX_TWO_RAW_ GPX_JOIN_(, GPX_TWO_, _raw)

struct GPX_ONE_RAW_ {
  unsigned short x;
};
struct alignas(4) GPX_TWO_RAW_ {
  unsigned short x, y;
};

struct GPX_ONE_ {
  unsigned short bits;

  GPX_ONE_() = default;
  __GPX_INLINE constexpr GPX_ONE_(GPX_ONE_RAW_ raw) : bits(raw.x) {}
  template <class T, class = __gpx::number<T>>
  __GPX_INLINE GPX_ONE_(T value) : bits(GPX_FORMAT_::narrow(__gpx::odd_float(+value))) {}
  template <class T, class = decltype(T::bits), class = void>
  __GPX_INLINE explicit GPX_ONE_(T other) : GPX_ONE_(float(other)) {}
  __GPX_INLINE operator float() const { return GPX_FORMAT_::widen(bits); }
  __GPX_INLINE operator GPX_ONE_RAW_() const { return {bits}; }
};

struct alignas(4) GPX_TWO_ {
  GPX_ONE_ x, y;

  GPX_TWO_() = default;
  __GPX_INLINE constexpr GPX_TWO_(GPX_ONE_ low, GPX_ONE_ high) : x(low), y(high) {}
  __GPX_INLINE GPX_TWO_(GPX_TWO_RAW_ raw) : x(GPX_ONE_RAW_{raw.x}), y(GPX_ONE_RAW_{raw.y}) {}
  __GPX_INLINE operator GPX_TWO_RAW_() const { return {x.bits, y.bits}; }
};

#define GPX_CONVERSION_(name, To, From, ...)                                                       \
  __GPX_BUILTIN To name(From a) { return __VA_ARGS__; }
#define GPX_NARROWING_(word, From, mode)                                                           \
  GPX_CONVERSION_(GPX_NAME_(__##word##2, _##mode), GPX_ONE_, From,                                 \
                  GPX_ONE_RAW_{__gpx::narrow<GPX_FORMAT_>(__gpx::odd_float(a), __gpx::mode)})
#define GPX_WITH_INTEGER_(word, Int, mode)                                                         \
  GPX_NARROWING_(word, Int, mode)                                                                  \
  GPX_CONVERSION_(GPX_NAME_(__, 2##word##_##mode), Int, GPX_ONE_,                                  \
                  __gpx::to_integer<Int>(float(a), __gpx::mode))
#define GPX_IN_MODE_(mode)                                                                         \
  GPX_NARROWING_(float, float, mode)                                                               \
  GPX_WITH_INTEGER_(short, short, mode)                                                            \
  GPX_WITH_INTEGER_(ushort, unsigned short, mode)                                                  \
  GPX_WITH_INTEGER_(int, int, mode)                                                                \
  GPX_WITH_INTEGER_(uint, unsigned, mode)                                                          \
  GPX_WITH_INTEGER_(ll, long long, mode)                                                           \
  GPX_WITH_INTEGER_(ull, __gpx::__u64, mode)
GPX_IN_MODE_(rn)
GPX_IN_MODE_(rz)
GPX_IN_MODE_(ru)
GPX_IN_MODE_(rd)
GPX_CONVERSION_(GPX_NAME_(__float2, ), GPX_ONE_, float, a)
GPX_CONVERSION_(GPX_NAME_(__double2, ), GPX_ONE_, double, a)
GPX_CONVERSION_(GPX_NAME_(__, 2float), float, GPX_ONE_, a)
GPX_CONVERSION_(GPX_NAME_(__, _as_short), short, GPX_ONE_, short(a.bits))
GPX_CONVERSION_(GPX_NAME_(__, _as_ushort), unsigned short, GPX_ONE_, a.bits)
GPX_CONVERSION_(GPX_NAME_(__short_as_, ), GPX_ONE_, short, __gpx::__bit_cast<GPX_ONE_>(a))
GPX_CONVERSION_(GPX_NAME_(__ushort_as_, ), GPX_ONE_, unsigned short, GPX_ONE_RAW_{a})
GPX_CONVERSION_(GPX_NAME_(__float2, 2_rn), GPX_TWO_, float, {a, a})
GPX_CONVERSION_(GPX_NAME_(__float22, 2_rn), GPX_TWO_, float2, {a.x, a.y})
GPX_CONVERSION_(GPX_NAME_(__, 22float2), float2, GPX_TWO_, {a.x, a.y})
GPX_CONVERSION_(GPX_JOIN_(GPX_NAME_(__, 2), GPX_NAME_(, 2), ), GPX_TWO_, GPX_ONE_, {a, a})
GPX_CONVERSION_(GPX_NAME_(__low2, ), GPX_ONE_, GPX_TWO_, a.x)
GPX_CONVERSION_(GPX_NAME_(__high2, ), GPX_ONE_, GPX_TWO_, a.y)
GPX_CONVERSION_(GPX_NAME_(__low2, 2), GPX_TWO_, GPX_TWO_, {a.x, a.x})
GPX_CONVERSION_(GPX_NAME_(__high2, 2), GPX_TWO_, GPX_TWO_, {a.y, a.y})
GPX_CONVERSION_(__low2float, float, GPX_TWO_, a.x)
GPX_CONVERSION_(__high2float, float, GPX_TWO_, a.y)
GPX_CONVERSION_(__lowhigh2highlow, GPX_TWO_, GPX_TWO_, {a.y, a.x})

#define GPX_OF_TWO_(name, To, From, ...)                                                           \
  __GPX_BUILTIN To name(From a, From b) { return __VA_ARGS__; }
GPX_OF_TWO_(GPX_NAME_(make_, 2), GPX_TWO_, GPX_ONE_, {a, b})
GPX_OF_TWO_(GPX_NAME_(__halves2, 2), GPX_TWO_, GPX_ONE_, {a, b})
GPX_OF_TWO_(GPX_NAME_(__floats2, 2_rn), GPX_TWO_, float, {a, b})
GPX_OF_TWO_(GPX_NAME_(__lows2, 2), GPX_TWO_, GPX_TWO_, {a.x, b.x})
GPX_OF_TWO_(GPX_NAME_(__highs2, 2), GPX_TWO_, GPX_TWO_, {a.y, b.y})

/* Each defines a function of one value, in terms of floats, and the same on each of a pair. */
#define GPX_UNARY_(one, two, value)                                                                \
  __GPX_BUILTIN GPX_ONE_ one(GPX_ONE_ narrow_a) {                                                  \
    float a = narrow_a;                                                                            \
    return value;                                                                                  \
  }                                                                                                \
  GPX_CONVERSION_(two, GPX_TWO_, GPX_TWO_, {one(a.x), one(a.y)})
#define GPX_BINARY_(Result, one, two, value)                                                       \
  __GPX_BUILTIN Result one(GPX_ONE_ narrow_a, GPX_ONE_ narrow_b) {                                 \
    float a = narrow_a, b = narrow_b;                                                              \
    return value;                                                                                  \
  }                                                                                                \
  GPX_OF_TWO_(two, GPX_TWO_, GPX_TWO_, {one(a.x, b.x), one(a.y, b.y)})
#define GPX_FUSED_(suffix, finish)                                                                 \
  __GPX_BUILTIN GPX_ONE_ __hfma##suffix(GPX_ONE_ a, GPX_ONE_ b, GPX_ONE_ c) {                      \
    float sum = __gpx::odd_float(__gpx::odd_fma(float(a), float(b), float(c)));                    \
    return finish;                                                                                 \
  }                                                                                                \
  __GPX_BUILTIN GPX_TWO_ __hfma2##suffix(GPX_TWO_ a, GPX_TWO_ b, GPX_TWO_ c) {                     \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                         \
  }
#define GPX_OPERATOR_(op, one, two)                                                                \
  GPX_BINARY_(GPX_ONE_, one, two, a op b)                                                          \
  GPX_BINARY_(GPX_ONE_, one##_rn, two##_rn, a op b)                                                \
  GPX_BINARY_(GPX_ONE_, one##_sat, two##_sat, __saturatef(a op b))                                 \
  GPX_OF_TWO_(operator op, GPX_ONE_, GPX_ONE_, one(a, b))                                          \
  GPX_OF_TWO_(operator op, GPX_TWO_, GPX_TWO_, two(a, b))                                          \
  __GPX_BUILTIN GPX_ONE_ &operator op##=(GPX_ONE_ &a, GPX_ONE_ b) { return a = one(a, b); }        \
  __GPX_BUILTIN GPX_TWO_ &operator op##=(GPX_TWO_ &a, GPX_TWO_ b) { return a = two(a, b); }
#define GPX_TEST_(word, value)                                                                     \
  GPX_BINARY_(bool, __h##word, __h##word##2, value)                                                \
  GPX_OF_TWO_(__hb##word##2, bool, GPX_TWO_, __h##word(a.x, b.x) && __h##word(a.y, b.y))
#define GPX_COMPARISON_(op, word)                                                                  \
  GPX_TEST_(word, a op b &&a == a && b == b)                                                       \
  GPX_TEST_(word##u, a op b || a != a || b != b)                                                   \
  GPX_OF_TWO_(operator op, bool, GPX_TWO_, a.x op b.x &&a.y op b.y)
#define GPX_MATHS_(word) GPX_UNARY_(h##word, h2##word, word##f(a))

GPX_OPERATOR_(+, __hadd, __hadd2)
GPX_OPERATOR_(-, __hsub, __hsub2)
GPX_OPERATOR_(*, __hmul, __hmul2)
GPX_OPERATOR_(/, __hdiv, __h2div)
GPX_FUSED_(, sum)
GPX_FUSED_(_sat, __saturatef(sum))
GPX_FUSED_(_relu, sum <= 0 ? 0.0f : sum)
GPX_COMPARISON_(==, eq)
GPX_COMPARISON_(!=, ne)
GPX_COMPARISON_(<, lt)
GPX_COMPARISON_(<=, le)
GPX_COMPARISON_(>, gt)
GPX_COMPARISON_(>=, ge)
GPX_BINARY_(GPX_ONE_, __hmin, __hmin2, fminf(a, b))
GPX_BINARY_(GPX_ONE_, __hmax, __hmax2, fmaxf(a, b))
GPX_BINARY_(GPX_ONE_, __hmin_nan, __hmin2_nan, a == a && b == b ? fminf(a, b) : a + b)
GPX_BINARY_(GPX_ONE_, __hmax_nan, __hmax2_nan, a == a && b == b ? fmaxf(a, b) : a + b)
GPX_UNARY_(__hneg, __hneg2, -a)
GPX_UNARY_(__habs, __habs2, fabsf(a))
GPX_UNARY_(hrcp, h2rcp, 1 / a)
GPX_MATHS_(ceil)
GPX_MATHS_(cos)
GPX_MATHS_(exp)
GPX_MATHS_(exp10)
GPX_MATHS_(exp2)
GPX_MATHS_(floor)
GPX_MATHS_(log)
GPX_MATHS_(log10)
GPX_MATHS_(log2)
GPX_MATHS_(rint)
GPX_MATHS_(rsqrt)
GPX_MATHS_(sin)
GPX_MATHS_(sqrt)
GPX_MATHS_(tanh)
GPX_MATHS_(trunc)
GPX_CONVERSION_(__hisnan, bool, GPX_ONE_, isnan(float(a)))
GPX_CONVERSION_(__hisnan2, GPX_TWO_, GPX_TWO_, {__hisnan(a.x), __hisnan(a.y)})
GPX_CONVERSION_(__hisinf, int, GPX_ONE_, isinf(float(a)) ? (float(a) < 0 ? -1 : 1) : 0)
GPX_CONVERSION_(operator+, GPX_ONE_, GPX_ONE_, a)
GPX_CONVERSION_(operator+, GPX_TWO_, GPX_TWO_, a)
GPX_CONVERSION_(operator-, GPX_ONE_, GPX_ONE_, __hneg(a))
GPX_CONVERSION_(operator-, GPX_TWO_, GPX_TWO_, __hneg2(a))
__GPX_BUILTIN GPX_ONE_ &operator++(GPX_ONE_ &a) { return a += 1; }
__GPX_BUILTIN GPX_ONE_ &operator--(GPX_ONE_ &a) { return a -= 1; }

#define GPX_EXCHANGE_(T, name, Operand, source)                                                    \
  __GPX_BUILTIN T name##_sync(__gpx::__mask_argument mask, T a, Operand n, int width = warpSize) { \
    return __gpx::__shuffle(__gpx::__masked(mask), a, __gpx::source(n, width));                    \
  }
#define GPX_SHARING_(T)                                                                            \
  GPX_EXCHANGE_(T, __shfl, int, __lane_at)                                                         \
  GPX_EXCHANGE_(T, __shfl_up, unsigned, __lane_up)                                                 \
  GPX_EXCHANGE_(T, __shfl_down, unsigned, __lane_down)                                             \
  GPX_EXCHANGE_(T, __shfl_xor, int, __lane_xor)                                                    \
  __GPX_BUILTIN T atomicAdd(T *address, T a) {                                                     \
    return __gpx::__fetch_update<__gpx::__scope_device>(address, [a](T old) { return old + a; });  \
  }
GPX_SHARING_(GPX_ONE_)
GPX_SHARING_(GPX_TWO_)

#undef GPX_SHARING_
#undef GPX_EXCHANGE_
#undef GPX_MATHS_
#undef GPX_COMPARISON_
#undef GPX_TEST_
#undef GPX_OPERATOR_
#undef GPX_FUSED_
#undef GPX_BINARY_
#undef GPX_UNARY_
#undef GPX_OF_TWO_
#undef GPX_IN_MODE_
#undef GPX_WITH_INTEGER_
#undef GPX_NARROWING_
#undef GPX_CONVERSION_
#undef GPX_TWO_RAW_
#undef GPX_ONE_RAW_
#undef GPX_FORMAT_
#undef GPX_NAME_
#undef GPX_TWO_
#undef GPX_ONE_

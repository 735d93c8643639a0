/* Integer intrinsics, bit casts, conversions, and arithmetic that is never contracted. */
#define GPX_LOAD_(name, qualifier)                                                                 \
  template <class T> __GPX_INLINE T name(const T *address) {                                       \
    qualifier;                                                                                     \
    return *address;                                                                               \
  }
GPX_LOAD_(__ldg, )
GPX_LOAD_(__ldca, )
GPX_LOAD_(__ldcs, )
GPX_LOAD_(__ldlu, )
GPX_LOAD_(__ldcg, __threadfence_block())
GPX_LOAD_(__ldcv, __threadfence_block())
#undef GPX_LOAD_

#define GPX_STORE_(name)                                                                           \
  template <class T> __GPX_INLINE void name(T *address, __gpx::__exactly<T> value) {               \
    *address = value;                                                                              \
  }
GPX_STORE_(__stwb)
GPX_STORE_(__stcg)
GPX_STORE_(__stcs)
GPX_STORE_(__stwt)
#undef GPX_STORE_

__GPX_BUILTIN int __popc(unsigned x) { return __builtin_popcount(x); }
__GPX_BUILTIN int __popcll(__gpx::__u64 x) { return __builtin_popcountll(x); }
__GPX_BUILTIN int __clz(int x) { return x ? __builtin_clz(unsigned(x)) : 32; }
__GPX_BUILTIN int __clzll(long long x) { return x ? __builtin_clzll(__gpx::__u64(x)) : 64; }
__GPX_BUILTIN int __ffs(int x) { return __builtin_ffs(x); }
__GPX_BUILTIN int __ffsll(long long x) { return __builtin_ffsll(x); }

__GPX_BUILTIN unsigned __brev(unsigned x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  return __builtin_bswap32((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}
__GPX_BUILTIN __gpx::__u64 __brevll(__gpx::__u64 x) {
  return __gpx::__u64(__brev(unsigned(x))) << 32 | __brev(unsigned(x >> 32));
}
__GPX_BUILTIN unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  __gpx::__u64 bytes = __gpx::__u64(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++)
    result |= unsigned(bytes >> (selector >> 4 * i & 7) * 8 & 255) << 8 * i;
  return result;
}

__GPX_BUILTIN unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return unsigned((__gpx::__u64(high) << 32 | low) << (shift < 32 ? shift : 32) >> 32);
}
__GPX_BUILTIN unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return unsigned((__gpx::__u64(high) << 32 | low) >> (shift < 32 ? shift : 32));
}
__GPX_BUILTIN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
__GPX_BUILTIN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

__GPX_BUILTIN int __mulhi(int a, int b) { return int(static_cast<long long>(a) * b >> 32); }
__GPX_BUILTIN unsigned __umulhi(unsigned a, unsigned b) {
  return unsigned(__gpx::__u64(a) * b >> 32);
}
__GPX_BUILTIN long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(__int128_t(a) * b >> 64);
}
__GPX_BUILTIN __gpx::__u64 __umul64hi(__gpx::__u64 a, __gpx::__u64 b) {
  return __gpx::__u64(__uint128_t(a) * b >> 64);
}
__GPX_BUILTIN int __mul24(int a, int b) {
  return int(unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8));
}
__GPX_BUILTIN unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__GPX_BUILTIN int __hadd(int a, int b) { return int((static_cast<long long>(a) + b) >> 1); }
__GPX_BUILTIN int __rhadd(int a, int b) { return int((static_cast<long long>(a) + b + 1) >> 1); }
__GPX_BUILTIN unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__GPX_BUILTIN unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__GPX_BUILTIN unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return sum + (a < b ? b - a : a - b);
}
__GPX_BUILTIN unsigned __sad(int a, int b, unsigned sum) {
  return __usad(unsigned(a) ^ 1u << 31, unsigned(b) ^ 1u << 31, sum);
}
__GPX_BUILTIN int __dp4a(char4 a, char4 b, int sum) {
  return int(unsigned(sum) + unsigned(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w));
}
__GPX_BUILTIN unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return sum + unsigned(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}
__GPX_BUILTIN int __dp4a(int a, int b, int sum) {
  return __dp4a(__gpx::__bit_cast<char4>(a), __gpx::__bit_cast<char4>(b), sum);
}
__GPX_BUILTIN unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return __dp4a(__gpx::__bit_cast<uchar4>(a), __gpx::__bit_cast<uchar4>(b), sum);
}

#define GPX_BIT_CAST_(name, To, From)                                                              \
  __GPX_BUILTIN To name(From x) { return __gpx::__bit_cast<To>(x); }
GPX_BIT_CAST_(__float_as_int, int, float)
GPX_BIT_CAST_(__float_as_uint, unsigned, float)
GPX_BIT_CAST_(__int_as_float, float, int)
GPX_BIT_CAST_(__uint_as_float, float, unsigned)
GPX_BIT_CAST_(__double_as_longlong, long long, double)
GPX_BIT_CAST_(__longlong_as_double, double, long long)
#undef GPX_BIT_CAST_

__GPX_BUILTIN int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
__GPX_BUILTIN int __double2loint(double x) { return int(__double_as_longlong(x)); }
__GPX_BUILTIN double __hiloint2double(int high, int low) {
  return __gpx::__bit_cast<double>(__gpx::__u64(unsigned(high)) << 32 | unsigned(low));
}

#ifdef GPX_BACKEND_HIP
extern "C" __device__ float __ocml_nextafter_f32(float, float);
extern "C" __device__ double __ocml_nextafter_f64(double, double);
#define __GPX_NEXT(name, bits) __ocml_nextafter_##bits
#else
#define __GPX_NEXT(name, bits) __builtin_##name
#endif

namespace __gpx {

enum rounding { rn, rz, ru, rd };

/* Saturates, and gives 0 for NaN. */
template <class Int> __GPX_INLINE Int to_integer(double x, rounding mode) {
  const bool is_signed = Int(-1) < Int(0);
  const Int most = Int(~__u64(0) >> (64 - 8 * sizeof(Int) + is_signed)), least = Int(~most);
  x = mode == rn   ? __builtin_rint(x)
      : mode == ru ? __builtin_ceil(x)
      : mode == rd ? __builtin_floor(x)
                   : x;
  return x >= double(most) ? most : x > double(least) ? Int(x) : x == x ? least : Int(0);
}

__GPX_BUILTIN float next_toward(float x, float goal) {
  return __GPX_NEXT(nextafterf, f32)(x, goal);
}
__GPX_BUILTIN double next_toward(double x, double goal) {
  return __GPX_NEXT(nextafter, f64)(x, goal);
}

/* Rounds an exact value, given the nearest one and the sign of their difference. */
template <class Real, class Error>
__GPX_INLINE Real redirect(Real near, Error error, rounding mode) {
  const Real infinity = __builtin_inff();
  if (error > 0 && (mode == ru || (mode == rz && near < 0))) return next_toward(near, infinity);
  if (error < 0 && (mode == rd || (mode == rz && near > 0))) return next_toward(near, -infinity);
  return near;
}
template <class Real, class Int> __GPX_INLINE Real to_real(Int x, rounding mode) {
  const Real near = Real(x),
             past_most = 2 * Real(1ull << (8 * sizeof(Int) - 1 - (Int(-1) < Int(0))));
  return redirect(near, near == past_most ? -1 : (x > Int(near)) - (x < Int(near)), mode);
}
template <class Real> __GPX_INLINE Real to_real(double x, rounding mode) {
  return redirect(Real(x), x - double(Real(x)), mode);
}

/* Hides where a value came from, so that its operation is not fused with the next. */
template <class Real> __GPX_INLINE Real rounded(Real x) {
#if defined GPX_BACKEND_HIP
  __asm__("" : "+v"(x));
#elif defined __x86_64__
  __asm__("" : "+x"(x));
#elif defined __aarch64__
  __asm__("" : "+w"(x));
#else
  __asm__("" : "+m"(x));
#endif
  return x;
}

} // namespace __gpx

#define GPX_CONVERSION_IN_MODE_(name, To, From, convert, mode)                                     \
  __GPX_BUILTIN To name##_##mode(From x) { return __gpx::convert<To>(x, __gpx::mode); }
#define GPX_CONVERSION_(name, To, From, convert)                                                   \
  GPX_CONVERSION_IN_MODE_(name, To, From, convert, rn)                                             \
  GPX_CONVERSION_IN_MODE_(name, To, From, convert, rz)                                             \
  GPX_CONVERSION_IN_MODE_(name, To, From, convert, ru)                                             \
  GPX_CONVERSION_IN_MODE_(name, To, From, convert, rd)
#define GPX_CONVERSIONS_(word, Int)                                                                \
  GPX_CONVERSION_(__float2##word, Int, float, to_integer)                                          \
  GPX_CONVERSION_(__double2##word, Int, double, to_integer)                                        \
  GPX_CONVERSION_(__##word##2float, float, Int, to_real)                                           \
  GPX_CONVERSION_(__##word##2double, double, Int, to_real)
GPX_CONVERSIONS_(int, int)
GPX_CONVERSIONS_(uint, unsigned)
GPX_CONVERSIONS_(ll, long long)
GPX_CONVERSIONS_(ull, __gpx::__u64)
GPX_CONVERSION_(__double2float, float, double, to_real)
#undef GPX_CONVERSIONS_
#undef GPX_CONVERSION_
#undef GPX_CONVERSION_IN_MODE_

#define GPX_ROUNDED_(letter, Real, suffix)                                                         \
  __GPX_BUILTIN Real __##letter##add_rn(Real a, Real b) {                                          \
    return __gpx::rounded(a) + __gpx::rounded(b);                                                  \
  }                                                                                                \
  __GPX_BUILTIN Real __##letter##sub_rn(Real a, Real b) { return __##letter##add_rn(a, -b); }      \
  __GPX_BUILTIN Real __##letter##mul_rn(Real a, Real b) { return __gpx::rounded(a * b); }          \
  __GPX_BUILTIN Real __##letter##div_rn(Real a, Real b) { return a / b; }                          \
  __GPX_BUILTIN Real __##letter##rcp_rn(Real x) { return 1 / x; }                                  \
  __GPX_BUILTIN Real __##letter##sqrt_rn(Real x) { return __builtin_sqrt##suffix(x); }             \
  __GPX_BUILTIN Real __fma##suffix##_rn(Real a, Real b, Real c) {                                  \
    return __builtin_fma##suffix(a, b, c);                                                         \
  }
GPX_ROUNDED_(f, float, f)
GPX_ROUNDED_(d, double, )
#undef GPX_ROUNDED_

__GPX_BUILTIN float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }

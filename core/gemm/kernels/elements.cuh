/* Element types, their arithmetic, and vectors of them. */
#include "params.h"

#define INLINE __device__ __forceinline__
#define ALL_LANES (~(gpx_lane_mask)0)

/* All that only NVIDIA GPUs have is under PTX_ARCH. Other backends define __CUDA_ARCH__ too. */
#if defined(GPX_BACKEND_CUDA) && defined(__CUDA_ARCH__)
#define PTX_ARCH __CUDA_ARCH__
#else
#define PTX_ARCH 0
#endif

#if !PTX_ARCH && defined(GEMM_USES_F16)
#include <cuda_fp16.h>
#endif

namespace gemm {

struct f16 {
  unsigned short bits;
};
struct bf16 {
  unsigned short bits;
};
template <typename R> struct alignas(2 * sizeof(R)) complex { R real, imag; };
typedef float f32;
typedef double f64;
typedef signed char i8;
typedef int i32;
typedef complex<float> cf32;
typedef complex<double> cf64;

template <typename T> __host__ __device__ constexpr T least(T a, T b) { return a < b ? a : b; }
template <typename T> __host__ __device__ constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }

/* The largest power of two that divides `count` and is at most `limit`, itself a power of two. */
__host__ __device__ constexpr int even_part(int count, int limit) {
  return least(count & -count, limit);
}

/* widen() gives the value of an element in a type that has arithmetic. */
template <typename T> INLINE T widen(T x) { return x; }
INLINE int widen(i8 x) { return x; }
INLINE float widen(bf16 x) { return __uint_as_float((unsigned)x.bits << 16); }

/* narrow() rounds such a value to the nearest element. */
template <typename T, typename V> INLINE void narrow(T &to, V x) { to = (T)x; }

INLINE void narrow(bf16 &to, float x) {
#if PTX_ARCH >= 800
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(to.bits) : "f"(x));
#else
  unsigned bits = __float_as_uint(x);
  to.bits = (unsigned short)(x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

#if PTX_ARCH
INLINE float widen(f16 x) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(x.bits));
  return value;
}
INLINE void narrow(f16 &to, float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(x)); }
#elif defined(GEMM_USES_F16)
INLINE float widen(f16 x) { return __half2float(__ushort_as_half(x.bits)); }
INLINE void narrow(f16 &to, float x) { to.bits = __half_as_ushort(__float2half(x)); }
#endif

/* Integers wrap around, as they do in the vendors' libraries. */
template <typename T> INLINE T add(T a, T b) { return a + b; }
INLINE int add(int a, int b) { return (int)((unsigned)a + (unsigned)b); }
template <typename R> INLINE complex<R> add(complex<R> a, complex<R> b) {
  return {a.real + b.real, a.imag + b.imag};
}

template <typename T> INLINE T multiply_add(T a, T b, T c) { return a * b + c; }
INLINE int multiply_add(int a, int b, int c) { return add((int)((unsigned)a * (unsigned)b), c); }
template <typename R> INLINE complex<R> multiply_add(complex<R> a, complex<R> b, complex<R> c) {
  return {a.real * b.real + c.real - a.imag * b.imag, a.real * b.imag + c.imag + a.imag * b.real};
}

/* factor * x + y for alpha and beta. A complex factor of 1 only adds: multiplying by its imaginary
 * 0 would make a NaN of an infinite part of x. */
template <typename T> INLINE T scale_add(T factor, T x, T y) { return multiply_add(factor, x, y); }
template <typename R> INLINE complex<R> scale_add(complex<R> factor, complex<R> x, complex<R> y) {
  return factor.real == 1 && factor.imag == 0 ? add(x, y) : multiply_add(factor, x, y);
}

template <typename T> INLINE T conjugate_if(bool, T x) { return x; }
template <typename R> INLINE complex<R> conjugate_if(bool wanted, complex<R> x) {
  return {x.real, wanted ? -x.imag : x.imag};
}

template <typename T> INLINE void set_scalar(T &to, const double (&from)[2]) { to = (T)from[0]; }
template <typename R> INLINE void set_scalar(complex<R> &to, const double (&from)[2]) {
  to = {(R)from[0], (R)from[1]};
}

INLINE float hyperbolic_tangent(float x) { return tanhf(x); }
INLINE double hyperbolic_tangent(double x) { return tanh(x); }

template <typename T> INLINE T activate(int activation, T x) {
  if (activation == GEMM_RELU) return x < 0 ? 0 : x;
  if (activation != GEMM_GELU) return x;
  T inner = (T)0.79788456080286535588 * (x + (T)0.044715 * x * x * x);
  return (T)0.5 * x * (1 + hyperbolic_tangent(inner));
}
INLINE int activate(int activation, int x) { return activation == GEMM_RELU && x < 0 ? 0 : x; }
template <typename R> INLINE complex<R> activate(int, complex<R> x) { return x; }

/* N elements that move in one access. */
template <typename T, int N, bool IN_WORDS = (sizeof(T) < 4 && sizeof(T) * N >= 4)>
struct alignas(sizeof(T) * N) vector {
  T items[N];
  INLINE T get(int i) const { return items[i]; }
  INLINE void set(int i, T x) { items[i] = x; }
};

template <typename T> INLINE unsigned bits_of(T x) { return x.bits; }
INLINE unsigned bits_of(i8 x) { return (unsigned char)x; }
template <typename T> INLINE void set_bits(T &to, unsigned bits) { to.bits = (unsigned short)bits; }
INLINE void set_bits(i8 &to, unsigned bits) { to = (i8)bits; }

/* Small elements stay packed in registers until they are used. */
template <typename T, int N> struct alignas(sizeof(T) * N) vector<T, N, true> {
  static constexpr int PER_WORD = 4 / sizeof(T), BITS = 8 * sizeof(T);
  unsigned words[N / PER_WORD];

  INLINE T get(int i) const {
    T x;
    set_bits(x, words[i / PER_WORD] >> (i % PER_WORD * BITS));
    return x;
  }
  /* The vector was zero, and each element is set once. */
  INLINE void set(int i, T x) { words[i / PER_WORD] |= bits_of(x) << (i % PER_WORD * BITS); }
};

/* One matrix of a batch. */
template <typename T>
INLINE T *matrix_of(const void *operand, bool pointers, long long batch, long long stride) {
  return pointers ? ((T *const *)operand)[batch] : (T *)operand + batch * stride;
}

/* Until this returns, the kernel before this one may still be running: touch no memory. */
INLINE void wait_for_earlier_kernel() {
#if PTX_ARCH >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Only kernels that call wait_for_earlier_kernel() are ever started early. */
INLINE void let_next_kernel_start() {
#if PTX_ARCH >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

} // namespace gemm

// Marsaglia's XORWOW generator ("Xorshift RNGs", 2003), seeded as cuRAND seeds it.
//
// Its five words advance by a linear map T over GF(2), beside a counter. If P is T's characteristic
// polynomial, T^n is r(T) for r = x^n mod P, so any jump costs 160 steps once r is known (Haramoto
// and others, "Efficient jump ahead for F2-linear random number generators", 2008).
#pragma once

#include <gpuplex/numerics/rounding.h>

// The layout is cuRAND's, so that states can be shared with code that uses NVIDIA's header.
struct curandStateXORWOW {
  unsigned __counter, __words[5];
  int __spare_kind, __spare_double_kind;
  float __spare;
  double __spare_double;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;

namespace __gpx {

constexpr unsigned __xorwow_increment = 362437;

__GPX_HD_BUILTIN void __xorshift(unsigned (&__words)[5]) {
  const unsigned __oldest = __words[0] ^ __words[0] >> 2, __newest = __words[4];
  for (int __i = 0; __i < 4; __i++) __words[__i] = __words[__i + 1];
  __words[4] = __newest ^ __newest << 4 ^ __oldest ^ __oldest << 1;
}

// The coefficients of x^0 to x^63, x^64 to x^127 and x^128 to x^159.
struct __polynomial {
  __u64 __low, __middle, __high;

  // Multiplies by x without reducing, and gives the coefficient that reaches x^160.
  __GPX_HD_INLINE __u64 __shift() {
    const __u64 __carry = __high >> 31;
    __high = (__high << 1 | __middle >> 63) & 0xffffffff;
    __middle = __middle << 1 | __low >> 63;
    __low <<= 1;
    return __carry;
  }
  __GPX_HD_INLINE void __add_if(__u64 __bit, const __polynomial &__other) {
    __low ^= __other.__low & (0 - __bit);
    __middle ^= __other.__middle & (0 - __bit);
    __high ^= __other.__high & (0 - __bit);
  }
};

// The product modulo P. The Berlekamp-Massey algorithm finds P from any bit of the words' sequence.
template <class = void> __GPX_HOST_DEVICE __polynomial __times(__polynomial __a, __polynomial __b) {
  const __polynomial __rest_of_p = {0x0861003000060001, 0x0f3c003500062121, 0x00000f0e};
  __polynomial __product = {0, 0, 0};
  for (int __degree = 0; __degree < 160; __degree++) {
    __product.__add_if(__product.__shift(), __rest_of_p);
    __product.__add_if(__b.__shift(), __a);
  }
  return __product;
}

// Advances the words __count times by the number of steps that __stride stands for.
template <class = void>
__GPX_HOST_DEVICE void __jump(unsigned (&__words)[5], __polynomial __stride, __u64 __count) {
  if (!__count) return;
  __polynomial __power = __stride;
  for (int __bit = 62 - __leading_zeros(__count); __bit >= 0; __bit--) {
    __power = __times(__power, __power);
    if (__count >> __bit & 1) __power = __times(__power, __stride);
  }
  unsigned __sum[5] = {};
  for (int __degree = 0; __degree < 160; __degree++) {
    const unsigned __mask = 0 - unsigned(__power.__shift());
    __xorshift(__sum);
    for (int __i = 0; __i < 5; __i++) __sum[__i] ^= __words[__i] & __mask;
  }
  for (int __i = 0; __i < 5; __i++) __words[__i] = __sum[__i];
}

} // namespace __gpx

__GPX_HD_BUILTIN unsigned curand(curandStateXORWOW *__state) {
  __gpx::__xorshift(__state->__words);
  __state->__counter += __gpx::__xorwow_increment;
  return __state->__words[4] + __state->__counter;
}

// A short way is quicker on foot.
__GPX_HD_BUILTIN void skipahead(unsigned long long __count, curandStateXORWOW *__state) {
  __state->__counter += __gpx::__xorwow_increment * unsigned(__count);
  if (__count > 4096) __gpx::__jump(__state->__words, {2, 0, 0}, __count);
  else
    while (__count--) __gpx::__xorshift(__state->__words);
}

// Subsequences are 2^67 steps apart, which leaves the counter as it is. The stride is x^(2^67) mod
// P.
__GPX_HD_BUILTIN void skipahead_sequence(unsigned long long __count, curandStateXORWOW *__state) {
  __gpx::__jump(__state->__words, {0x77bbc24826294934, 0x930052d41a87dad0, 0x947e6dd2}, __count);
}

// The two halves of the seed are scrambled, and mixed into Marsaglia's initial values.
__GPX_HD_BUILTIN void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                  unsigned long long __offset, curandStateXORWOW *__state) {
  const unsigned __low = (unsigned(__seed) ^ 0xaad26b49u) * 1099087573u;
  const unsigned __high = (unsigned(__seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
  *__state = {6615241 + __low + __high,
              {123456789 + __low, 362436069 ^ __low, 521288629 + __high, 88675123 ^ __high,
               5783321 + __low},
              0,
              0,
              0,
              0};
  skipahead_sequence(__subsequence, __state);
  skipahead(__offset, __state);
}

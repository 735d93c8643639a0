/* Conversions between float and the two 16-bit formats, without branches so that they vectorise. */
#pragma once

namespace __gpx {

struct half_format {
  static __GPX_INLINE float widen(unsigned bits) {
    unsigned size = (bits & 0x7fff) << 13;
    /* Multiplying a subnormal float is slow, so those are made by subtraction. */
    unsigned small = __float_as_uint(__uint_as_float(size + (113u << 23)) - 6.103515625e-05f);
    unsigned large = size + (size >= 31u << 23 ? 224u << 23 : 112u << 23);
    return __uint_as_float((size < 1u << 23 ? small : large) | (bits & 0x8000) << 16);
  }

  static __GPX_INLINE unsigned short narrow(float x) {
    unsigned size = __float_as_uint(x) & 0x7fffffff, sign = __float_as_uint(x) >> 16 & 0x8000;
    /* Beside 0.5 a float's last place is a subnormal half's, so the addition does the rounding. */
    unsigned small = __float_as_uint(__uint_as_float(size) + 0.5f) - (126u << 23);
    unsigned normal = (size - (112u << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    unsigned finite = size < 113u << 23 ? small : normal < 0x7c00 ? normal : 0x7c00;
    return static_cast<unsigned short>(size > 0x7f800000 ? 0x7fff : sign | finite);
  }
};

struct bfloat16_format {
  static __GPX_INLINE float widen(unsigned bits) { return __uint_as_float(bits << 16); }

  static __GPX_INLINE unsigned short narrow(float x) {
    unsigned bits = __float_as_uint(x), nearest = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return static_cast<unsigned short>((bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : nearest);
  }
};

/* An inexact result becomes the neighbour whose last bit is set. Rounding that to fewer bits gives
 * what rounding the exact result would. */
template <class Real, class Bits, class Error> __GPX_INLINE Real to_odd(Real near, Error error) {
  Bits bits = __bit_cast<Bits>(near);
  bool inexact = error < 0 || error > 0, too_large = (error < 0) != signbit(near);
  return __bit_cast<Real>(inexact ? Bits((bits - too_large) | 1) : bits);
}

__GPX_BUILTIN float odd_float(float x) { return x; }
__GPX_BUILTIN float odd_float(double x) { return to_odd<float, unsigned>(float(x), x - float(x)); }
template <class Int> __GPX_INLINE float odd_float(Int x) {
  if (sizeof x <= 4) return odd_float(double(x));
  /* Both halves are exact as doubles, and so is the error. */
  double high = double(__u64(x) >> 32) * 4294967296.0, low = double(unsigned(x));
  if (x < Int(0)) high -= 18446744073709551616.0;
  return to_odd<float, unsigned>(float(x), (high - float(x)) + low);
}

/* For operands that came from 16 bits, whose product is exact. */
__GPX_BUILTIN double odd_fma(double a, double b, double c) {
  double product = a * b, sum = product + c, part = sum - product;
  return to_odd<double, __u64>(sum, (product - (sum - part)) + (c - part));
}

template <class Format> __GPX_INLINE unsigned short narrow(float x, rounding mode) {
  unsigned short bits = Format::narrow(x);
  float excess = fabsf(Format::widen(bits)) - fabsf(x);
  bool outward = mode == (signbit(x) ? rd : ru);
  if (mode == rn) return bits;
  return static_cast<unsigned short>(outward ? bits + (excess < 0) : bits - (excess > 0));
}

} // namespace __gpx

#define GPX_PASTE_(a, b, c) a##b##c
#define GPX_JOIN_(a, b, c) GPX_PASTE_(a, b, c)

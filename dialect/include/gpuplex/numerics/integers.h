// The integer intrinsics.
#pragma once

__GPX_BUILTIN int __popc(unsigned __x) { return __builtin_popcount(__x); }
__GPX_BUILTIN int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__GPX_BUILTIN int __clz(int __x) { return __x ? __builtin_clz(unsigned(__x)) : 32; }
__GPX_BUILTIN int __clzll(long long __x) { return __x ? __builtin_clzll(__gpx::__u64(__x)) : 64; }
__GPX_BUILTIN int __ffs(int __x) { return __builtin_ffs(__x); }
__GPX_BUILTIN int __ffsll(long long __x) { return __builtin_ffsll(__x); }

// The position of the n-th set bit, counting from bit __base upwards or, for a negative n,
// downwards.
__GPX_BUILTIN unsigned __fns(unsigned __mask, unsigned __base, int __n) {
  if (__n == 0) return __mask >> __base % 32 & 1 ? __base : ~0u;
  const int __step = __n > 0 ? 1 : -1;
  for (; __base < 32; __base += unsigned(__step))
    if (__mask >> __base & 1 && (__n -= __step) == 0) return __base;
  return ~0u;
}

__GPX_BUILTIN unsigned short __nv_bswap16(unsigned short __x) { return __builtin_bswap16(__x); }
__GPX_BUILTIN unsigned __nv_bswap32(unsigned __x) { return __builtin_bswap32(__x); }
__GPX_BUILTIN unsigned long long __nv_bswap64(unsigned long long __x) {
  return __builtin_bswap64(__x);
}

__GPX_BUILTIN unsigned __brev(unsigned __x) {
#ifdef __clang__
  return __builtin_bitreverse32(__x);
#else
  __x = (__x & 0x55555555u) << 1 | (__x >> 1 & 0x55555555u);
  __x = (__x & 0x33333333u) << 2 | (__x >> 2 & 0x33333333u);
  return __builtin_bswap32((__x & 0x0f0f0f0fu) << 4 | (__x >> 4 & 0x0f0f0f0fu));
#endif
}
__GPX_BUILTIN unsigned long long __brevll(unsigned long long __x) {
  return __gpx::__u64(__brev(unsigned(__x))) << 32 | __brev(unsigned(__x >> 32));
}

// AMD's instruction takes a byte for each of the selector's nibbles.
__GPX_BUILTIN unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __selector) {
  unsigned __result = 0;
#if defined GPX_BACKEND_CUDA
  return unsigned(__nvvm_prmt(int(__low), int(__high), int(__selector & 0x7777))) | __result;
#elif defined GPX_BACKEND_HIP
  for (int __i = 0; __i < 4; __i++) __result |= (__selector >> 4 * __i & 7) << 8 * __i;
  return __builtin_amdgcn_perm(__high, __low, __result);
#else
  const __gpx::__u64 __bytes = __gpx::__u64(__high) << 32 | __low;
  for (int __i = 0; __i < 4; __i++)
    __result |= unsigned(__bytes >> (__selector >> 4 * __i & 7) * 8 & 255) << 8 * __i;
  return __result;
#endif
}

__GPX_BUILTIN unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __shift) {
  return unsigned((__gpx::__u64(__high) << 32 | __low) << (__shift < 32 ? __shift : 32) >> 32);
}
__GPX_BUILTIN unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __shift) {
  return unsigned((__gpx::__u64(__high) << 32 | __low) >> (__shift < 32 ? __shift : 32));
}
__GPX_BUILTIN unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __shift) {
  return __funnelshift_lc(__low, __high, __shift % 32);
}
__GPX_BUILTIN unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __shift) {
  return __funnelshift_rc(__low, __high, __shift % 32);
}

__GPX_BUILTIN int __mulhi(int __a, int __b) { return int(__gpx::__i64(__a) * __b >> 32); }
__GPX_BUILTIN unsigned __umulhi(unsigned __a, unsigned __b) {
  return unsigned(__gpx::__u64(__a) * __b >> 32);
}
__GPX_BUILTIN long long __mul64hi(long long __a, long long __b) {
  return __gpx::__i64(__int128_t(__a) * __b >> 64);
}
__GPX_BUILTIN unsigned long long __umul64hi(unsigned long long __a, unsigned long long __b) {
  return __gpx::__u64(__uint128_t(__a) * __b >> 64);
}
__GPX_BUILTIN int __mul24(int __a, int __b) {
  return int(unsigned(int(unsigned(__a) << 8) >> 8) * unsigned(int(unsigned(__b) << 8) >> 8));
}
__GPX_BUILTIN unsigned __umul24(unsigned __a, unsigned __b) {
  return (__a & 0xffffff) * (__b & 0xffffff);
}

// Means that cannot overflow, rounded down and up.
__GPX_BUILTIN int __hadd(int __a, int __b) { return (__a & __b) + ((__a ^ __b) >> 1); }
__GPX_BUILTIN int __rhadd(int __a, int __b) { return (__a | __b) - ((__a ^ __b) >> 1); }
__GPX_BUILTIN unsigned __uhadd(unsigned __a, unsigned __b) { return (__a & __b) + (__a ^ __b) / 2; }
__GPX_BUILTIN unsigned __urhadd(unsigned __a, unsigned __b) {
  return (__a | __b) - (__a ^ __b) / 2;
}

__GPX_BUILTIN unsigned __usad(unsigned __a, unsigned __b, unsigned __sum) {
  return __sum + (__a < __b ? __b - __a : __a - __b);
}
__GPX_BUILTIN unsigned __sad(int __a, int __b, unsigned __sum) {
  return __usad(unsigned(__a) ^ 1u << 31, unsigned(__b) ^ 1u << 31, __sum);
}

namespace __gpx {

// The dot product of four bytes with four. ROCm's library picks the processor's instruction for it.
#ifdef GPX_BACKEND_HIP
template <class _Byte> using __four = _Byte __attribute__((__ext_vector_type__(4)));
__GPX_DEVICE int __ockl_dot4(__four<char>, __four<char>, int, bool) __asm__("__ockl_sdot4");
__GPX_DEVICE unsigned __ockl_dot4(__four<__u8>, __four<__u8>, unsigned,
                                  bool) __asm__("__ockl_udot4");

__GPX_BUILTIN int __dot4(char4 __a, char4 __b, int __sum) {
  return __ockl_dot4(__bit_cast<__four<char>>(__a), __bit_cast<__four<char>>(__b), __sum, false);
}
__GPX_BUILTIN unsigned __dot4(uchar4 __a, uchar4 __b, unsigned __sum) {
  return __ockl_dot4(__bit_cast<__four<__u8>>(__a), __bit_cast<__four<__u8>>(__b), __sum, false);
}
#elif defined GPX_BACKEND_CUDA && __GPX_ARCH >= 610
#define __GPX_DOT(Int, Four, types)                                                                \
  __GPX_BUILTIN Int __dot4(Four __a, Four __b, Int __sum) {                                        \
    asm("dp4a" types " %0, %1, %2, %0;"                                                            \
        : "+r"(__sum)                                                                              \
        : "r"(__bit_cast<Int>(__a)), "r"(__bit_cast<Int>(__b)));                                   \
    return __sum;                                                                                  \
  }
__GPX_DOT(int, char4, ".s32.s32")
__GPX_DOT(unsigned, uchar4, ".u32.u32")
#undef __GPX_DOT
#else
template <class _Four, class _Int> __GPX_INLINE _Int __dot4(_Four __a, _Four __b, _Int __sum) {
  return _Int(unsigned(__sum) +
              unsigned(__a.x * __b.x + __a.y * __b.y + __a.z * __b.z + __a.w * __b.w));
}
#endif

} // namespace __gpx

#define __GPX_DOT(name, Int, First, Second, value)                                                 \
  __GPX_BUILTIN Int name(First __a, Second __b, Int __sum) { return Int(value); }                  \
  __GPX_BUILTIN Int name(Int __a, Int __b, Int __sum) {                                            \
    return name(__builtin_bit_cast(First, __a), __builtin_bit_cast(Second, __b), __sum);           \
  }
#define __GPX_DOTS(Int, Two, Four)                                                                 \
  __GPX_DOT(__dp4a, Int, Four, Four, __gpx::__dot4(__a, __b, __sum))                               \
  __GPX_DOT(__dp2a_lo, Int, Two, Four, unsigned(__sum) + unsigned(__a.x * __b.x + __a.y * __b.y))  \
  __GPX_DOT(__dp2a_hi, Int, Two, Four, unsigned(__sum) + unsigned(__a.x * __b.z + __a.y * __b.w))
__GPX_DOTS(int, short2, char4)
__GPX_DOTS(unsigned, ushort2, uchar4)
#undef __GPX_DOTS
#undef __GPX_DOT

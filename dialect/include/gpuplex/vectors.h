// Vector types, which have the names, sizes and alignments that NVIDIA's have, and so mangle and
// lay out alike on every backend. As in CUDA they have no operators.
#pragma once

#define __GPX_VECTOR4(name, T, bytes)                                                              \
  struct alignas(bytes) name {                                                                     \
    T x, y, z, w;                                                                                  \
  };                                                                                               \
  __GPX_HD_BUILTIN constexpr name make_##name(T __x, T __y, T __z, T __w) {                        \
    return {__x, __y, __z, __w};                                                                   \
  }

#define __GPX_VECTORS(name, T)                                                                     \
  struct name##1 {                                                                                 \
    T x;                                                                                           \
  };                                                                                               \
  struct alignas(2 * sizeof(T)) name##2 {                                                          \
    T x, y;                                                                                        \
  };                                                                                               \
  struct name##3 {                                                                                 \
    T x, y, z;                                                                                     \
  };                                                                                               \
  __GPX_HD_BUILTIN constexpr name##1 make_##name##1(T __x) { return {__x}; }                       \
  __GPX_HD_BUILTIN constexpr name##2 make_##name##2(T __x, T __y) { return {__x, __y}; }           \
  __GPX_HD_BUILTIN constexpr name##3 make_##name##3(T __x, T __y, T __z) {                         \
    return {__x, __y, __z};                                                                        \
  }                                                                                                \
  __GPX_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

__GPX_VECTORS(char, signed char)
__GPX_VECTORS(uchar, unsigned char)
__GPX_VECTORS(short, short)
__GPX_VECTORS(ushort, unsigned short)
__GPX_VECTORS(int, int)
__GPX_VECTORS(uint, unsigned)
__GPX_VECTORS(long, long)
__GPX_VECTORS(ulong, unsigned long)
__GPX_VECTORS(longlong, long long)
__GPX_VECTORS(ulonglong, unsigned long long)
__GPX_VECTORS(float, float)
__GPX_VECTORS(double, double)

// CUDA 13 spells out the alignment of four 8-byte elements.
#define __GPX_ALIGNED_VECTORS(name, T)                                                             \
  __GPX_VECTOR4(name##_16a, T, 16) __GPX_VECTOR4(name##_32a, T, 32)
__GPX_ALIGNED_VECTORS(long4, long)
__GPX_ALIGNED_VECTORS(ulong4, unsigned long)
__GPX_ALIGNED_VECTORS(longlong4, long long)
__GPX_ALIGNED_VECTORS(ulonglong4, unsigned long long)
__GPX_ALIGNED_VECTORS(double4, double)
#undef __GPX_ALIGNED_VECTORS
#undef __GPX_VECTORS
#undef __GPX_VECTOR4

struct dim3 {
  unsigned x, y, z;
  __GPX_HD_INLINE constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __GPX_HD_INLINE constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __GPX_HD_INLINE constexpr operator uint3() const { return {x, y, z}; }
};

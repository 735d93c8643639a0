/* float4, dim3 and their kin, for C and C++. */
#pragma once

#ifdef __cplusplus
#include <gpuplex/config.h>
#include <gpuplex/vectors.h>
#else
#include <stddef.h>

// clang-format off
#define __GPX_VECTORS(name, T)                                                                     \
  typedef struct name##1 { T x; } name##1;                                                         \
  typedef struct __attribute__((__aligned__(2 * sizeof(T)))) name##2 { T x, y; } name##2;          \
  typedef struct name##3 { T x, y, z; } name##3;                                                   \
  typedef struct __attribute__((__aligned__(sizeof(T) < 4 ? 4 * sizeof(T) : 16))) name##4 {        \
    T x, y, z, w;                                                                                  \
  } name##4;
// clang-format on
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
#undef __GPX_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
} dim3;

#ifndef __host__
#define __host__
#define __device__
#endif
#endif

// <stdint.h>, as on 64-bit Linux.
#pragma once

#include <gpuplex/c/signed_integers.h>

typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef unsigned uint32_t, uint_least32_t;
typedef unsigned __GPX_INT64 uint64_t, uint_least64_t, uint_fast64_t, uintptr_t, uintmax_t;
typedef signed char int_least8_t, int_fast8_t;
typedef short int_least16_t;
typedef int int_least32_t;
typedef __GPX_INT64 int_least64_t, int_fast64_t, intptr_t, intmax_t;

#ifdef __GPX_TOOLKIT_INTEGERS
typedef uint16_t uint_fast16_t;
typedef uint32_t uint_fast32_t;
typedef int16_t int_fast16_t;
typedef int32_t int_fast32_t;
#else
typedef unsigned long uint_fast16_t, uint_fast32_t;
typedef long int_fast16_t, int_fast32_t;
#endif

#define __GPX_USING_BOTH(name)                                                                     \
  using ::name;                                                                                    \
  using ::u##name;
namespace std {
__GPX_USING_BOTH(int8_t)
__GPX_USING_BOTH(int16_t)
__GPX_USING_BOTH(int32_t)
__GPX_USING_BOTH(int64_t)
__GPX_USING_BOTH(int_least8_t)
__GPX_USING_BOTH(int_least16_t)
__GPX_USING_BOTH(int_least32_t)
__GPX_USING_BOTH(int_least64_t)
__GPX_USING_BOTH(int_fast8_t)
__GPX_USING_BOTH(int_fast16_t)
__GPX_USING_BOTH(int_fast32_t)
__GPX_USING_BOTH(int_fast64_t)
__GPX_USING_BOTH(intptr_t)
__GPX_USING_BOTH(intmax_t)
} // namespace std
#undef __GPX_USING_BOTH

#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INTPTR_MIN LONG_MIN
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define INTMAX_MIN LONG_MIN
#define INTMAX_MAX LONG_MAX
#define UINTMAX_MAX ULONG_MAX
#define PTRDIFF_MIN LONG_MIN
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX

#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define INTMAX_C(value) value##L
#define UINTMAX_C(value) value##UL

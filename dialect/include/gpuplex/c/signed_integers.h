// The fixed-width integers that <stdlib.h> brings with it on Linux. The unsigned ones are not
// among them, and sources define those in ways of their own.
#pragma once

// backends/cuda/remedies.c says when the toolkit's choice has to be followed.
#ifdef __GPX_TOOLKIT_INTEGERS
#define __GPX_INT64 long long
#else
#define __GPX_INT64 long
#endif

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef __GPX_INT64 int64_t;
typedef long ssize_t;
typedef unsigned char u_int8_t, u_char;
typedef unsigned short u_int16_t, u_short;
typedef unsigned u_int32_t, u_int;
typedef unsigned long u_int64_t, u_long;

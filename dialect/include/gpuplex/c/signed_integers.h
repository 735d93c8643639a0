// The fixed-width integers that <stdlib.h> brings with it on Linux. The unsigned ones are not
// among them, and sources define those in ways of their own.
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef long ssize_t;
typedef unsigned char u_int8_t, u_char;
typedef unsigned short u_int16_t, u_short;
typedef unsigned u_int32_t, u_int;
typedef unsigned long u_int64_t, u_long;

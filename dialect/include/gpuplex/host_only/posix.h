// Stands for the headers of the operating system and of the C library that only host code can use.
#pragma once

#include <gpuplex/c/stdlib.h>

typedef long ssize_t, off_t;
typedef int pid_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long, u_int64_t;

__GPX_REFUSED(sleep, "use __nanosleep()")
__GPX_REFUSED(usleep, "use __nanosleep()")

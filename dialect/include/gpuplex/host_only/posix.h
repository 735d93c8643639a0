// Stands for the headers of the operating system and of the C library that only host code can use.
#pragma once

#include <gpuplex/c/stdlib.h>

typedef long off_t;
typedef int pid_t;

__GPX_REFUSED(sleep, "use __nanosleep()")
__GPX_REFUSED(usleep, "use __nanosleep()")

// <stddef.h>, <stdio.h>, <stdlib.h> and <string.h>. Under nvcc a kernel can call only those of
// their functions that the prelude has.
#pragma once

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define EOF (-1)
#ifndef RAND_MAX
#define RAND_MAX 2147483647
#endif

namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

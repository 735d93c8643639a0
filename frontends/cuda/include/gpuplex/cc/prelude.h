// Comes before a CUDA or HIP source in each of gpuplex-cc's passes: the dialect, then the part of
// the system's library that nvcc includes unasked, then the runtime API.
//
// The order matters. The dialect's maths functions are overloads for the device, and <cmath> brings
// into std only those that were declared before it.
#pragma once
#pragma clang system_header

#include <gpuplex/prelude.h>

#include <gpuplex/cc/device_library.h>

// The special functions of C++17 would be a third of a small file's compile time, so only a source
// that fails to compile without them gets them. Many rely on the headers that come with them.
#if __cplusplus >= 201703L && !defined __GPX_IMPLICIT_HEADERS
#define _GLIBCXX_BITS_SPECFUN_H
#include <bits/stl_algobase.h>
#include <limits>
#include <type_traits>
#endif

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// nvcc has this only by way of other headers, so a source may rely on it or do without.
#ifndef __GPX_NO_STDINT
#include <stdint.h>
#endif

#include <new>
#include <utility>

#include <cuda_runtime.h>
#include <gpuplex/ordered_atomics.h>
#include <gpuplex/runtime_types.h>

#include <gpuplex/cc/launches.h>

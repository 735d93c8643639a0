// What nvcc's own includes give to every source, beyond the prelude. Parsing it takes time and its
// names may be a source's own, so only a source that fails to compile without it gets it unasked.
#pragma once

#include <gpuplex/c/stdlib.h>
#include <gpuplex/ordered_atomics.h>
#include <gpuplex/runtime.h>
#include <gpuplex/runtime_types.h>

#include <cmath>
#include <gpuplex/std/implicit.h>

#ifdef GPX_BACKEND_HIP
#include <gpuplex/loose_alignas.h>
#endif

// The words of GNU C++ and of older C++ that nvcc knows.
#define typeof __typeof__
#ifdef __GPX_NVRTC
#define register
#define __asm asm
#define __asm__ asm
#define __alignof alignof
#define __const const
#define __const__ const
#define __extension__
#define __signed signed
#define __signed__ signed
#define __volatile volatile
#define __volatile__ volatile
#define __typeof __typeof__
#define __typeof__(...) ::std::remove_reference_t<decltype(__VA_ARGS__)>
#define __INT_MAX__ INT_MAX
#define __FLT_MAX__ FLT_MAX
#define __FLT_MIN__ FLT_MIN
#define __DBL_MAX__ DBL_MAX
#define __DBL_MIN__ DBL_MIN
#endif

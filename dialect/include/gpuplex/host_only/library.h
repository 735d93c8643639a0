// Stands for the headers of the C++ library that only host code can use. Kernel files include them
// for their host code, and come to rely on what they bring with them.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <gpuplex/std/implicit.h>

// What else they bring depends on the release, and may clash with a source's own names. So only a
// source that fails to compile without these gets them.
#ifdef __GPX_IMPLICIT_HEADERS
#include <cstdint>
#if __cplusplus >= 201402L
#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#endif
#endif

// A class that declarations may mention, and that a kernel cannot make.
#define __GPX_HOST_CLASS(space, name, advice)                                                      \
  struct name {                                                                                    \
    template <class... _Args> __GPX_DEVICE name(const _Args &...) {                                \
      static_assert(sizeof...(_Args) + 1 == 0,                                                     \
                    "a kernel cannot use " #space "::" #name ": " advice);                         \
    }                                                                                              \
  };

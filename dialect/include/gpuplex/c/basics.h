// The part of the C library that a kernel has without an include, as under nvcc. The backend
// supplies printf, malloc, free, memcpy, memset and assert.
#pragma once

#include <gpuplex/c/limits.h>

#ifndef uint
typedef unsigned uint;
#endif
#ifndef ushort
typedef unsigned short ushort;
#endif
#ifndef ulong
typedef unsigned long ulong;
#endif

#ifndef NULL
#define NULL __null
#endif

#ifdef __GPX_NVRTC
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#else
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

#if __GPX_DEFINE_BUILTINS
typedef long clock_t;

__GPX_HD_INLINE void *operator new(size_t, void *__place) noexcept { return __place; }
__GPX_HD_INLINE void *operator new[](size_t, void *__place) noexcept { return __place; }
__GPX_HD_INLINE void operator delete(void *, void *) noexcept {}
__GPX_HD_INLINE void operator delete[](void *, void *) noexcept {}

// A module does not need the C++ library.
#define __GPX_HEAP(form)                                                                           \
  __GPX_DEVICE inline void *operator new form(size_t __bytes) { return malloc(__bytes); }          \
  __GPX_DEVICE inline void operator delete form(void *__memory) noexcept { free(__memory); }       \
  __GPX_DEVICE inline void operator delete form(void *__memory, size_t) noexcept { free(__memory); }
__GPX_HEAP()
__GPX_HEAP([])
#undef __GPX_HEAP

#include <gpuplex/c/assert.h>
#endif

namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
} // namespace std

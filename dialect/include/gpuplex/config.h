// What every other header of the dialect builds on: qualifiers, and a few helpers for templates.
// The compiler's command line names the backend and gives __GPX_LANES, the warp's width in this
// module, and __GPX_DEVICE_LANES, its width on the device.
#pragma once

// NVRTC has CUDA's types and functions built in. Everywhere else the dialect defines them.
#ifdef __CUDACC_RTC__
#define __GPX_NVRTC 1
#define __GPX_DEFINE_BUILTINS 0
#else
#define __GPX_DEFINE_BUILTINS 1
#endif

// Host code that includes a header of ours, outside any pass over a CUDA source, has no backend.
#ifndef __GPX_LANES
#define __GPX_CC 1
#define __GPX_HOST_ONLY 1
#define __GPX_LANES 32
#define __GPX_DEVICE_LANES 32
#define __GPX_ARCH 800
#endif

#if defined __GPX_CC
#include <gpuplex/cc/qualifiers.h>
#elif defined GPX_BACKEND_HIP
#include <gpuplex/hip/qualifiers.h>
#elif defined GPX_BACKEND_HOST
#include <gpuplex/host/qualifiers.h>
#endif

#ifdef __GPX_NVRTC
#define __GPX_ARCH __CUDA_ARCH__
#endif

// gpuplex-cc defines __GPX_CC in each of its passes. The pass over host code, which has no backend,
// may use whatever is plain C++: the device passes refuse what is not meant for the host.
#if defined GPX_BACKEND_HOST && !defined __GPX_CC
#define __GPX_DEVICE
#define __GPX_HOST_DEVICE
#elif defined __GPX_HOST_PASS
#define __GPX_DEVICE __host__ __device__
#define __GPX_HOST_DEVICE __host__ __device__
#else
#define __GPX_DEVICE __device__
#define __GPX_HOST_DEVICE __host__ __device__
#endif

#ifdef __GPX_NVRTC
#define __GPX_ALWAYS_INLINE __forceinline__
#define __GPX_NOINLINE __noinline__
#elif defined __clang__
// Debuggers and profilers then give the code to the user's line that calls it.
#define __GPX_ALWAYS_INLINE inline __attribute__((__always_inline__, __nodebug__))
#else
#define __GPX_ALWAYS_INLINE inline __attribute__((__always_inline__))
#endif

#define __GPX_INLINE __GPX_DEVICE __GPX_ALWAYS_INLINE
#define __GPX_HD_INLINE __GPX_HOST_DEVICE __GPX_ALWAYS_INLINE

// One of CUDA's functions. As a template it gives way to a user's own function of the same
// signature, and with concrete parameters it still beats a user's template, as it does under nvcc.
#define __GPX_BUILTIN template <class = void> __GPX_INLINE
#define __GPX_HD_BUILTIN template <class = void> __GPX_HD_INLINE

// One that the C library has too. In a whole program the host's side is the library's own.
#ifdef __GPX_CC
#define __GPX_LIBC_BUILTIN template <class = void> __device__ __GPX_ALWAYS_INLINE
#else
#define __GPX_LIBC_BUILTIN __GPX_HD_BUILTIN
#endif

// The NVIDIA GPU's own instructions, which NVRTC has as functions and clang has not.
#if defined GPX_BACKEND_CUDA && !defined __GPX_NVRTC
#define __GPX_CLANG_PTX 1
#endif

// Declares a function so that a call of it fails to compile, with the advice.
#define __GPX_REFUSED(name, advice)                                                                \
  template <class... _Args> __GPX_DEVICE int name(_Args...) {                                      \
    static_assert(sizeof...(_Args) + 1 == 0, "gpuplex has no " #name "(): " advice);               \
    return 0;                                                                                      \
  }

#if __GPX_DEFINE_BUILTINS
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif

namespace __gpx {

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned __u32;
typedef unsigned long long __u64;
typedef long long __i64;

#if __GPX_LANES == 64
typedef __u64 __lane_mask;
#else
typedef __u32 __lane_mask;
#endif

// The threads that an atomic operation or a fence concerns.
enum __scope { __scope_block, __scope_device, __scope_system };

template <bool _Condition, class _Tp = void> struct __only_if {};
template <class _Tp> struct __only_if<true, _Tp> { typedef _Tp __type; };

template <class _Ap, class _Bp> struct __same { static constexpr bool __value = false; };
template <class _Ap> struct __same<_Ap, _Ap> { static constexpr bool __value = true; };

// Keeps a parameter out of template argument deduction.
template <class _Tp> using __exactly = typename __only_if<true, _Tp>::__type;

template <size_t _Bytes> struct __unsigned_of_size;
template <> struct __unsigned_of_size<1> { typedef __u8 __type; };
template <> struct __unsigned_of_size<2> { typedef __u16 __type; };
template <> struct __unsigned_of_size<4> { typedef __u32 __type; };
template <> struct __unsigned_of_size<8> { typedef __u64 __type; };

// The unsigned integer that is as large as _Tp.
template <class _Tp> using __bits_of = typename __unsigned_of_size<sizeof(_Tp)>::__type;

__GPX_HD_BUILTIN void __copy_bytes(void *__to, const void *__from, size_t __size) {
#ifdef __GPX_NVRTC
  memcpy(__to, __from, __size);
#else
  __builtin_memcpy(__to, __from, __size);
#endif
}

template <class _To, class _From> __GPX_HD_INLINE _To __bit_cast(const _From &__from) {
  static_assert(sizeof(_To) == sizeof(_From), "sizes differ");
#ifdef __GPX_NVRTC
  _To __to;
  __copy_bytes(&__to, &__from, sizeof __to);
  return __to;
#else
  return __builtin_bit_cast(_To, __from);
#endif
}

} // namespace __gpx

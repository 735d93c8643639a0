// threadIdx and its kin under clang, given __GPX_READ_threadIdx(axis, number) and so on.
#pragma once

// An index has no storage: each of its members is read from the hardware. Two of the words that say
// so have no reserved spelling.
#pragma push_macro("property")
#pragma push_macro("get")
#undef property
#undef get
#define __GPX_INDEX(name, read)                                                                    \
  struct __gpx_##name {                                                                            \
    __declspec(property(get = __x)) unsigned x;                                                    \
    __declspec(property(get = __y)) unsigned y;                                                    \
    __declspec(property(get = __z)) unsigned z;                                                    \
    static __GPX_INLINE unsigned __x() { return unsigned(read(x, 0)); }                            \
    static __GPX_INLINE unsigned __y() { return unsigned(read(y, 1)); }                            \
    static __GPX_INLINE unsigned __z() { return unsigned(read(z, 2)); }                            \
    __GPX_INLINE operator uint3() const { return {__x(), __y(), __z()}; }                          \
    __GPX_INLINE operator dim3() const { return {__x(), __y(), __z()}; }                           \
  };                                                                                               \
  static constexpr __gpx_##name name = {};
__GPX_INDEX(threadIdx, __GPX_READ_threadIdx)
__GPX_INDEX(blockIdx, __GPX_READ_blockIdx)
__GPX_INDEX(blockDim, __GPX_READ_blockDim)
__GPX_INDEX(gridDim, __GPX_READ_gridDim)
#undef __GPX_INDEX
#pragma pop_macro("get")
#pragma pop_macro("property")

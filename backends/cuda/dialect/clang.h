// Those primitives for which NVRTC has built-in functions, over clang's and PTX, for gpuplex-cc.
// primitives.h includes this, and has the others.
#pragma once

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) noexcept;
__device__ void free(void *) noexcept;
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);

// The table of an abstract class points here.
__device__ __attribute__((__weak__)) void __cxa_pure_virtual() { __builtin_trap(); }
}

__GPX_BUILTIN void *memcpy(void *__to, const void *__from, size_t __bytes) {
  return __builtin_memcpy(__to, __from, __bytes);
}
__GPX_BUILTIN void *memset(void *__to, int __byte, size_t __bytes) {
  return __builtin_memset(__to, __byte, __bytes);
}
template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void abort() {
  __builtin_trap();
}

#define __GPX_READ_threadIdx(axis, number) __nvvm_read_ptx_sreg_tid_##axis()
#define __GPX_READ_blockIdx(axis, number) __nvvm_read_ptx_sreg_ctaid_##axis()
#define __GPX_READ_blockDim(axis, number) __nvvm_read_ptx_sreg_ntid_##axis()
#define __GPX_READ_gridDim(axis, number) __nvvm_read_ptx_sreg_nctaid_##axis()
#include <gpuplex/indices.h>

namespace __gpx {

__GPX_BUILTIN __among __converged() { return {__nvvm_activemask()}; }

__GPX_BUILTIN __u32 __shuffle_word(__among __lanes, __GPX_MAYBE_UNSET __u32 __word,
                                   unsigned __source) {
  return __u32(__nvvm_shfl_sync_idx_i32(__lanes.__mask, int(__word), int(__source), 31));
}
__GPX_BUILTIN __lane_mask __ballot_of(__among __lanes, bool __vote) {
  return __nvvm_vote_ballot_sync(__lanes.__mask, __vote);
}
__GPX_BUILTIN void __sync_lanes(__among __lanes) { __nvvm_bar_warp_sync(__lanes.__mask); }

// Each of CUDA's shuffles is one instruction for each word. Its last operand has the bits that tell
// the segments apart, and the lane at which a segment ends.
#define __GPX_SHUFFLE(name, mode, end)                                                             \
  template <class _Tp>                                                                             \
  __GPX_INLINE _Tp name(__u32 __mask, __GPX_MAYBE_UNSET _Tp __value, int __operand, int __width) { \
    struct {                                                                                       \
      int __at[sizeof(_Tp) / 4];                                                                   \
    } __words = __builtin_bit_cast(decltype(__words), __value);                                    \
    for (int &__word : __words.__at)                                                               \
      __word =                                                                                     \
          __nvvm_shfl_sync_##mode##_i32(__mask, __word, __operand, (32 - __width) << 8 | end);     \
    return __bit_cast<_Tp>(__words);                                                               \
  }
__GPX_SHUFFLE(__native__lane_at, idx, 31)
__GPX_SHUFFLE(__native__lane_up, up, 0)
__GPX_SHUFFLE(__native__lane_down, down, 31)
__GPX_SHUFFLE(__native__lane_xor, bfly, 31)
#undef __GPX_SHUFFLE

__GPX_BUILTIN void __sync_block() { __nvvm_bar_sync(0); }
__GPX_BUILTIN unsigned __sync_block_count(bool __vote) {
  return unsigned(__nvvm_bar0_popc(__vote));
}

template <__scope _Scope> __GPX_INLINE void __fence() {
  if (_Scope == __scope_block) __nvvm_membar_cta();
  else if (_Scope == __scope_device) __nvvm_membar_gl();
  else __nvvm_membar_sys();
}

// The compiler's own atomic operations have the device's scope, and know shared from global memory.
// The system's scope needs PTX, which has it from sm_60.
#define __GPX_SYSTEM(instruction, kind)                                                            \
  asm volatile("atom.sys." instruction " %0, [%1], %0;" : "+" kind(__v) : "l"(__p) : "memory")
#define __GPX_FETCH(name, builtin, operation, if_signed, if_unsigned)                              \
  template <__scope _Scope, class _Tp> __GPX_INLINE _Tp name(_Tp *__p, __exactly<_Tp> __v) {       \
    constexpr bool __has_signs = _Tp(-1) < _Tp(1);                                                 \
    if constexpr (_Scope != __scope_system || __GPX_ARCH < 600)                                    \
      __v = builtin(__p, __v, __ATOMIC_RELAXED);                                                   \
    else if constexpr (__same<_Tp, float>::__value) __GPX_SYSTEM(operation "f32", "f");            \
    else if constexpr (__same<_Tp, double>::__value) __GPX_SYSTEM(operation "f64", "d");           \
    else if constexpr (sizeof __v == 4 && __has_signs)                                             \
      __GPX_SYSTEM(operation if_signed "32", "r");                                                 \
    else if constexpr (sizeof __v == 4) __GPX_SYSTEM(operation if_unsigned "32", "r");             \
    else if constexpr (__has_signs) __GPX_SYSTEM(operation if_signed "64", "l");                   \
    else __GPX_SYSTEM(operation if_unsigned "64", "l");                                            \
    return __v;                                                                                    \
  }
__GPX_FETCH(__fetch_add, __atomic_fetch_add, "add.", "u", "u")
__GPX_FETCH(__fetch_and, __atomic_fetch_and, "and.", "b", "b")
__GPX_FETCH(__fetch_or, __atomic_fetch_or, "or.", "b", "b")
__GPX_FETCH(__fetch_xor, __atomic_fetch_xor, "xor.", "b", "b")
__GPX_FETCH(__fetch_exchange, __atomic_exchange_n, "exch.", "b", "b")
__GPX_FETCH(__fetch_min, __atomic_fetch_min, "min.", "s", "u")
__GPX_FETCH(__fetch_max, __atomic_fetch_max, "max.", "s", "u")
#undef __GPX_FETCH
#undef __GPX_SYSTEM

template <__scope _Scope, class _Tp>
__GPX_INLINE typename __only_if<sizeof(_Tp) >= 4, _Tp>::__type
__compare_swap(_Tp *__p, __exactly<_Tp> __expected, __exactly<_Tp> __v) {
  if constexpr (_Scope != __scope_system || __GPX_ARCH < 600)
    __atomic_compare_exchange_n(__p, &__expected, __v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  else if constexpr (sizeof __v == 4)
    asm volatile("atom.sys.cas.b32 %0, [%1], %0, %2;"
                 : "+r"(__expected)
                 : "l"(__p), "r"(__v)
                 : "memory");
  else
    asm volatile("atom.sys.cas.b64 %0, [%1], %0, %2;"
                 : "+l"(__expected)
                 : "l"(__p), "l"(__v)
                 : "memory");
  return __expected;
}

__GPX_BUILTIN long long __ticks() { return __nvvm_read_ptx_sreg_clock64(); }

template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void __stop_kernel() {
  __builtin_trap();
}

// __ldg(), in the widest pieces that the type's alignment allows.
__GPX_BUILTIN __u8 __load_piece(const __u8 *__p) { return __nvvm_ldg_uc(__p); }
__GPX_BUILTIN __u16 __load_piece(const __u16 *__p) { return __nvvm_ldg_us(__p); }
__GPX_BUILTIN __u32 __load_piece(const __u32 *__p) { return __nvvm_ldg_ui(__p); }
__GPX_BUILTIN __u64 __load_piece(const __u64 *__p) { return __nvvm_ldg_ull(__p); }
typedef __u32 __four_words __attribute__((__ext_vector_type__(4)));
__GPX_BUILTIN __four_words __load_piece(const __four_words *__p) { return __nvvm_ldg_ui4(__p); }
template <> struct __unsigned_of_size<16> { typedef __four_words __type; };

} // namespace __gpx

// Address spaces, for inline PTX.
#define __GPX_SPACE(name, number)                                                                  \
  __GPX_BUILTIN size_t __cvta_generic_to_##name(const void *__p) {                                 \
    return size_t((const __attribute__((__address_space__(number))) void *)__p);                   \
  }                                                                                                \
  __GPX_BUILTIN void *__cvta_##name##_to_generic(size_t __address) {                               \
    return (void *)(__attribute__((__address_space__(number))) void *)__address;                   \
  }
__GPX_SPACE(global, 1)
__GPX_SPACE(shared, 3)
__GPX_SPACE(constant, 4)
__GPX_SPACE(local, 5)
#undef __GPX_SPACE
__GPX_BUILTIN unsigned __isGlobal(const void *__p) { return __nvvm_isspacep_global(__p); }
__GPX_BUILTIN unsigned __isShared(const void *__p) { return __nvvm_isspacep_shared(__p); }
__GPX_BUILTIN unsigned __isConstant(const void *__p) { return __nvvm_isspacep_const(__p); }
__GPX_BUILTIN unsigned __isLocal(const void *__p) { return __nvvm_isspacep_local(__p); }

// The dialect's primitives on AMD GPUs, over clang's builtins and the device library ockl. None of
// HIP's headers takes part. dialect/README.md says what each one does.
#pragma once

extern "C" {
__device__ __attribute__((__const__)) size_t __ockl_get_num_groups(unsigned);
__device__ __attribute__((__convergent__)) int __ockl_wgred_add_i32(int);
__device__ __attribute__((__convergent__)) void __ockl_grid_sync();
__device__ __attribute__((__const__)) int __ockl_grid_is_valid();
__device__ __gpx::__u64 __ockl_dm_alloc(__gpx::__u64);
__device__ void __ockl_dm_dealloc(__gpx::__u64);
__device__ __gpx::__u64 __ockl_fprintf_stderr_begin();
__device__ __gpx::__u64 __ockl_fprintf_append_string_n(__gpx::__u64, const char *, __gpx::__u64,
                                                       unsigned);
__device__ int printf(const char *, ...);

// The table of an abstract class points here.
__device__ __attribute__((__weak__)) void __cxa_pure_virtual() { __builtin_trap(); }
}

__GPX_BUILTIN void *malloc(size_t __bytes) {
  return reinterpret_cast<void *>(__ockl_dm_alloc(__bytes));
}
__GPX_BUILTIN void free(void *__memory) { __ockl_dm_dealloc(reinterpret_cast<size_t>(__memory)); }
__GPX_LIBC_BUILTIN void *memcpy(void *__to, const void *__from, size_t __bytes) {
  return __builtin_memcpy(__to, __from, __bytes);
}
__GPX_LIBC_BUILTIN void *memset(void *__to, int __byte, size_t __bytes) {
  return __builtin_memset(__to, __byte, __bytes);
}

// The core reports a kernel's warp width from this: see GPX_WARPS_OF_32_SYMBOL.
#if __GPX_LANES != __GPX_DEVICE_LANES
__device__ __attribute__((__used__)) char __gpx_warps_of_32 = 1;
#endif

#define __GPX_READ_threadIdx(axis, number) __builtin_amdgcn_workitem_id_##axis()
#define __GPX_READ_blockIdx(axis, number) __builtin_amdgcn_workgroup_id_##axis()
#define __GPX_READ_blockDim(axis, number) __builtin_amdgcn_workgroup_size_##axis()
#define __GPX_READ_gridDim(axis, number) __ockl_get_num_groups(number)
#include <gpuplex/indices.h>

namespace __gpx {

__GPX_BUILTIN unsigned __rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// The hardware's wave is one warp, or two warps of 32 lanes that run in step.
__GPX_BUILTIN unsigned __lane_in_wave() {
  const unsigned __low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return __GPX_DEVICE_LANES == 64 ? __builtin_amdgcn_mbcnt_hi(~0u, __low) : __low;
}
__GPX_BUILTIN unsigned __lane() { return __lane_in_wave() % __GPX_LANES; }
__GPX_BUILTIN unsigned __warp_in_wave() {
  return __GPX_LANES == __GPX_DEVICE_LANES ? 0 : __lane_in_wave() & 32;
}

__GPX_BUILTIN __u64 __ballot_of_wave(bool __vote) {
#if !__has_builtin(__builtin_amdgcn_ballot_w64) && !__has_builtin(__builtin_amdgcn_ballot_w32)
  enum { __not_equal = 33 };
  return __builtin_amdgcn_uicmp(__vote, 0, __not_equal);
#elif __GPX_DEVICE_LANES == 64
  return __builtin_amdgcn_ballot_w64(__vote);
#else
  return __builtin_amdgcn_ballot_w32(__vote);
#endif
}

struct __among {
  __lane_mask __mask;
};
__GPX_BUILTIN __among __exactly_lanes(__lane_mask __mask) { return {__mask}; }
__GPX_BUILTIN __among __converged() { return {~__lane_mask(0)}; }

// CUDA's full mask means every lane at either width. But a match or a ballot may give the lower 32
// of 64 lanes the same bits, and then no upper lane passes them, as each is in its own mask.
__GPX_BUILTIN __among __masked(__u64 __mask) {
  if (__GPX_LANES == 32) return {__lane_mask(__mask)};
  const bool __is_full = __mask == 0xffffffff;
  const bool __upper_lanes_pass_it = __ballot_of_wave(__is_full) >> 32 != 0;
  return {__lane_mask(__is_full && __upper_lanes_pass_it ? ~0ull : __mask)};
}

__GPX_BUILTIN __u32 __shuffle_word(__among, __GPX_MAYBE_UNSET __u32 __word, unsigned __source) {
  return __u32(__builtin_amdgcn_ds_bpermute(int((__warp_in_wave() + __source) * 4), int(__word)));
}
__GPX_BUILTIN __lane_mask __ballot_of(__among __lanes, bool __vote) {
  return __lane_mask(__ballot_of_wave(__vote) >> __warp_in_wave()) & __lanes.__mask;
}

// Lanes run in step, so only memory needs ordering.
__GPX_BUILTIN void __sync_lanes(__among) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__GPX_BUILTIN void __sync_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// ockl's reduction has no barrier in a block of one wave.
__GPX_BUILTIN unsigned __sync_block_count(bool __vote) {
  __sync_block();
  return unsigned(__ockl_wgred_add_i32(__vote));
}

__GPX_BUILTIN void __sync_grid() { __ockl_grid_sync(); }
__GPX_BUILTIN bool __grid_is_cooperative() { return __ockl_grid_is_valid(); }

template <__scope _Scope> __GPX_INLINE void __fence() {
  if (_Scope == __scope_block) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if (_Scope == __scope_device) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

#define __GPX_SCOPE                                                                                \
  (_Scope == __scope_block    ? __HIP_MEMORY_SCOPE_WORKGROUP                                       \
   : _Scope == __scope_device ? __HIP_MEMORY_SCOPE_AGENT                                           \
                              : __HIP_MEMORY_SCOPE_SYSTEM)
#define __GPX_FETCH(name, builtin)                                                                 \
  template <__scope _Scope, class _Tp> __GPX_INLINE _Tp name(_Tp *__p, __exactly<_Tp> __v) {       \
    return builtin(__p, __v, __ATOMIC_RELAXED, __GPX_SCOPE);                                       \
  }
__GPX_FETCH(__fetch_add, __hip_atomic_fetch_add)
__GPX_FETCH(__fetch_and, __hip_atomic_fetch_and)
__GPX_FETCH(__fetch_or, __hip_atomic_fetch_or)
__GPX_FETCH(__fetch_xor, __hip_atomic_fetch_xor)
__GPX_FETCH(__fetch_min, __hip_atomic_fetch_min)
__GPX_FETCH(__fetch_max, __hip_atomic_fetch_max)
__GPX_FETCH(__fetch_exchange, __hip_atomic_exchange)
#undef __GPX_FETCH

template <__scope _Scope, class _Tp>
__GPX_INLINE _Tp __compare_swap(_Tp *__p, __exactly<_Tp> __expected, __exactly<_Tp> __v) {
  __hip_atomic_compare_exchange_strong(__p, &__expected, __v, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __GPX_SCOPE);
  return __expected;
}
template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __load_relaxed(const _Tp *__p) {
  return __hip_atomic_load(const_cast<_Tp *>(__p), __ATOMIC_RELAXED, __GPX_SCOPE);
}
template <__scope _Scope, class _Tp>
__GPX_INLINE void __store_relaxed(_Tp *__p, __exactly<_Tp> __v) {
  __hip_atomic_store(__p, __v, __ATOMIC_RELAXED, __GPX_SCOPE);
}
#undef __GPX_SCOPE

// One nap lasts 64 cycles, which is about 32 ns. As on NVIDIA, a sleep is at most a millisecond.
__GPX_BUILTIN void __nap() { __builtin_amdgcn_s_sleep(1); }
__GPX_BUILTIN void __sleep(unsigned __nanoseconds) {
  for (unsigned __naps = (__nanoseconds < 1000000 ? __nanoseconds : 1000000) / 32 + 1; __naps--;)
    __nap();
}

// The cycle counter of RDNA2 and RDNA3 wraps after 20 bits. RDNA3 has no wider one, so there the
// 100 MHz clock is scaled to a typical 2.5 GHz.
__GPX_BUILTIN long long __ticks() {
#if defined(__GFX11__)
  long long __time;
  asm volatile("s_sendmsg_rtn_b64 %0, sendmsg(MSG_RTN_GET_REALTIME)\n s_waitcnt lgkmcnt(0)"
               : "=s"(__time));
  return 25 * __time;
#elif defined(__GFX10__) || defined(__gfx1030__) || defined(__gfx1031__)
  return static_cast<long long>(__builtin_amdgcn_s_memtime());
#else
  return static_cast<long long>(__builtin_readcyclecounter());
#endif
}

template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void __stop_kernel() {
  __builtin_trap();
}

template <class = void>
__attribute__((__noreturn__, __cold__)) __GPX_DEVICE void __fault(const char *__what) {
  __u64 __size = 1;
  while (__what[__size - 1]) __size++;
  __u64 __message = __ockl_fprintf_stderr_begin();
  __message = __ockl_fprintf_append_string_n(__message, "%s\n", sizeof "%s\n", 0);
  __ockl_fprintf_append_string_n(__message, __what, __size, 1);
  __builtin_trap();
}

} // namespace __gpx

template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void abort() {
  __builtin_trap();
}

// The dialect's primitives for host code, which has to parse kernels but never runs them. So these
// are only declared. dialect/README.md says what each one does.
#pragma once

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;

#ifdef __GPX_HOST_PASS
extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) noexcept;
__device__ void free(void *) noexcept;
__device__ void *memcpy(void *, const void *, size_t) noexcept;
__device__ void *memset(void *, int, size_t) noexcept;
__attribute__((__noreturn__)) __device__ void abort() noexcept;
}

// Only the cuda target has these. The others say what to use instead.
__device__ size_t __cvta_generic_to_global(const void *), __cvta_generic_to_shared(const void *),
    __cvta_generic_to_constant(const void *), __cvta_generic_to_local(const void *);
__device__ void *__cvta_global_to_generic(size_t), *__cvta_shared_to_generic(size_t),
    *__cvta_constant_to_generic(size_t), *__cvta_local_to_generic(size_t);
__device__ unsigned __isGlobal(const void *), __isShared(const void *), __isConstant(const void *),
    __isLocal(const void *);
#endif

namespace __gpx {

struct __among {
  __lane_mask __mask;
};
__GPX_DEVICE unsigned __lane(), __rank_in_block(), __sync_block_count(bool);
__GPX_DEVICE __among __exactly_lanes(__lane_mask), __masked(__u64), __converged();
__GPX_DEVICE __u32 __shuffle_word(__among, __u32, unsigned);
__GPX_DEVICE __lane_mask __ballot_of(__among, bool);
__GPX_DEVICE void __sync_lanes(__among), __sync_block(), __sync_grid(), __nap(), __sleep(unsigned);
__GPX_DEVICE bool __grid_is_cooperative();
__GPX_DEVICE long long __ticks();
__attribute__((__noreturn__)) __GPX_DEVICE void __stop_kernel(), __fault(const char *);

template <__scope> __GPX_DEVICE void __fence();
template <__scope, class _Tp> __GPX_DEVICE _Tp __load_relaxed(const _Tp *);
template <__scope, class _Tp> __GPX_DEVICE void __store_relaxed(_Tp *, __exactly<_Tp>);
template <__scope, class _Tp>
__GPX_DEVICE _Tp __compare_swap(_Tp *, __exactly<_Tp>, __exactly<_Tp>);
#define __GPX_FETCH(name)                                                                          \
  template <__scope, class _Tp> __GPX_DEVICE _Tp name(_Tp *, __exactly<_Tp>);
__GPX_FETCH(__fetch_add)
__GPX_FETCH(__fetch_and)
__GPX_FETCH(__fetch_or)
__GPX_FETCH(__fetch_xor)
__GPX_FETCH(__fetch_min)
__GPX_FETCH(__fetch_max)
__GPX_FETCH(__fetch_exchange)
#undef __GPX_FETCH

} // namespace __gpx

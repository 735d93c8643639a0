// Barriers, fences, sleeping and stopping, over the backend's primitives.
#pragma once

#if __GPX_DEFINE_BUILTINS

static constexpr int warpSize = __GPX_LANES;

__GPX_BUILTIN void __syncthreads() { __gpx::__sync_block(); }
__GPX_BUILTIN int __syncthreads_count(int __vote) {
  return int(__gpx::__sync_block_count(__vote != 0));
}
__GPX_BUILTIN int __syncthreads_and(int __vote) { return __syncthreads_count(!__vote) == 0; }
__GPX_BUILTIN int __syncthreads_or(int __vote) { return __syncthreads_count(__vote) != 0; }

__GPX_BUILTIN void __threadfence_block() { __gpx::__fence<__gpx::__scope_block>(); }
__GPX_BUILTIN void __threadfence() { __gpx::__fence<__gpx::__scope_device>(); }
__GPX_BUILTIN void __threadfence_system() { __gpx::__fence<__gpx::__scope_system>(); }

template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void __trap() {
  __gpx::__stop_kernel();
}

__GPX_BUILTIN long long clock64() { return __gpx::__ticks(); }
__GPX_LIBC_BUILTIN long clock() { return long(__gpx::__ticks()); }

#endif

#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 700
__GPX_BUILTIN void __nanosleep(unsigned __nanoseconds) { __gpx::__sleep(__nanoseconds); }
#endif

// A thread's indices, and how it stops. A block runs on one thread of the processor, so its state
// and its shared memory are thread_local. The addresses of these variables never escape, which
// lets the compiler keep them in registers throughout a sweep.
#pragma once

static thread_local uint3 threadIdx __asm__("gpx.threadIdx");
static thread_local uint3 blockIdx __asm__("gpx.blockIdx");
static thread_local dim3 blockDim __asm__("gpx.blockDim");
static thread_local dim3 gridDim __asm__("gpx.gridDim");

// Assigning the whole would take its address.
#define __GPX_SET(index, a, b, c) (index.x = (a), index.y = (b), index.z = (c))

namespace __gpx {

struct __place;

// The alignment keeps a module's variables out of the little static TLS that other libraries need,
// and keeps the sanitizers from mistaking their block for an old glibc's.
static thread_local gpx_host_work *__work __asm__("gpx.work") __attribute__((__aligned__(256)));
static thread_local __place *__innermost __asm__("gpx.innermost");
static thread_local const char *__stack_limit __asm__("gpx.stack_limit");
static thread_local int __global_x __asm__("gpx.global_x"); // see rewrite/global_index.h
static thread_local bool __sweeping __asm__("gpx.sweeping");
// A sweep offers a whole block to a kernel that may have been cut, which then takes it: see cut.h.
static thread_local bool __offers_block __asm__("gpx.offers_block");
static thread_local bool __took_block __asm__("gpx.took_block");
#ifdef __GPX_CC
// Each `extern __shared__` array of a whole program is a reference with this symbol.
static thread_local void *__dynamic_start __asm__("gpx.dynamic_shared");
#endif

__GPX_BUILTIN unsigned __rank_in_block() {
  return (__GPX_STATE(threadIdx.z) * __GPX_STATE(blockDim.y) + __GPX_STATE(threadIdx.y)) *
             __GPX_STATE(blockDim.x) +
         __GPX_STATE(threadIdx.x);
}

__GPX_BUILTIN void __enter_thread(unsigned __x, unsigned __y, unsigned __z) {
  __GPX_SET(threadIdx, __x, __y, __z);
  __global_x = static_cast<int>(blockIdx.x * blockDim.x + __x);
}

__GPX_BUILTIN void __end_sweep() {
  __sweeping = false;
  __work->__had_whole_block = __took_block;
  __work->__block_index[0] = blockIdx.x;
  __work->__thread_index[0] = threadIdx.x;
  __work->__thread_index[1] = threadIdx.y;
  __work->__thread_index[2] = threadIdx.z;
}

// Lets the block's other threads run, until the plugin has done what the request asks.
#ifdef __GPX_CHECK
__GPX_BUILTIN void __stop_for(unsigned __reason, __u64 __value) {
  const unsigned __x = __GPX_STATE(threadIdx.x), __y = __GPX_STATE(threadIdx.y);
  const unsigned __z = __GPX_STATE(threadIdx.z);
  __place *const __here = __GPX_STATE(__innermost);
  __gpx_check_stop(__reason, __value);
  __set_unwatched(threadIdx.x, __x);
  __set_unwatched(threadIdx.y, __y);
  __set_unwatched(threadIdx.z, __z);
  __set_unwatched(__innermost, __here);
}
#else
__GPX_BUILTIN void __stop_for(unsigned __reason, __u64 __value) {
  if (__sweeping) __end_sweep();
  const unsigned __x = threadIdx.x, __y = threadIdx.y, __z = threadIdx.z;
  __place *const __here = __innermost;
  __work->__request->__reason = __reason;
  __work->__request->__value = __value;
  __work->__yield(__work->__fiber);
  __enter_thread(__x, __y, __z);
  __innermost = __here;
}
#endif

template <class = void>
__attribute__((__noreturn__, __noinline__, __cold__)) void __fault(const char *__what) {
  __work->__request->__fault = __what;
  __stop_for(GPX_HOST_FAULT, 0);
  __builtin_unreachable();
}

// The plugin starts each function that may be recursive with this.
__GPX_BUILTIN void __check_stack() {
  if (static_cast<const char *>(__builtin_frame_address(0)) < __stack_limit)
    __fault("its stack overflowed: recurse less deeply");
}

__GPX_BUILTIN void __nap() {
  __GPX_TELL_CHECKER(spin());
  __stop_for(GPX_HOST_NAP, 16);
}

// The plugin puts this in each loop that may wait for another thread.
template <bool _IsLikelyWait> __GPX_INLINE void __spin(unsigned &__rounds) {
  if (__builtin_expect(++__rounds % (_IsLikelyWait ? 16 : 256) == 0, false))
    __stop_for(GPX_HOST_NAP, _IsLikelyWait ? 16 : 4);
}

// The plugin binds each `extern __shared__` array to this.
struct __dynamic_shared {
  template <class _Tp> __GPX_INLINE operator _Tp &() const {
    return *static_cast<_Tp *>(__work->__dynamic_shared);
  }
};

} // namespace __gpx

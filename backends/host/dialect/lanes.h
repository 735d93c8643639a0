// The primitives for warps.
#pragma once

namespace __gpx {

// Where a thread is in one call or loop: see rewrite/convergence.h.
struct __place {
  __place *__outer;
  unsigned __iteration = 0, __site = 0;

  __GPX_INLINE explicit __place(int) : __outer(__innermost) { __innermost = this; }
  __GPX_INLINE ~__place() { __innermost = __outer; }
  __GPX_INLINE operator int() const { return 0; } // a loop's is declared in a `switch`
};

__GPX_BOOKKEEPING void __at(unsigned __site) { __innermost->__site = __site; }
__GPX_BOOKKEEPING void __next_iteration() {
  __innermost->__iteration++;
  __at(0);
}

template <class = void>
__GPX_UNWATCHED void __describe_place(gpx_host_request *__request, const __place *__p) {
  unsigned __depth = 0;
  for (const __place *__q = __p; __q; __q = __q->__outer) __depth++;
  for (; __depth > GPX_HOST_MAX_DEPTH; __depth--) __p = __p->__outer;
  __request->__depth = __depth;
  for (; __p; __p = __p->__outer)
    __request->__path[--__depth] = __u64(__p->__iteration) << 32 | __p->__site;
}

// Waits until no lane of the warp is further behind.
__GPX_BOOKKEEPING void __step(unsigned __site) {
  __at(__site);
  __describe_place(__work->__request, __innermost);
  __stop_for(GPX_HOST_WAIT_STEP, 0);
}

// The same between the loads that yield a value and its store.
template <class _Tp> __GPX_INLINE __if_scalar<_Tp> __step_with(unsigned __site, _Tp __value) {
  __step(__site);
  return __value;
}
template <class _Tp> __GPX_INLINE __if_class<_Tp> __step_with(unsigned __site, _Tp &&__value) {
  __step(__site);
  return static_cast<_Tp &&>(__value);
}

__GPX_BUILTIN unsigned __lane() { return __rank_in_block() % __GPX_LANES; }

// Whom an operation is among: exactly the lanes of a mask, or those that have converged.
struct __among {
  bool __have_converged;
  __lane_mask __mask;
};
__GPX_BUILTIN __among __exactly_lanes(__lane_mask __mask) { return {false, __mask}; }
__GPX_BUILTIN __among __converged() { return {true, 0}; }
__GPX_BUILTIN __among __masked(__u64 __mask) {
  return {__GPX_LANES == 64 && __mask == 0xffffffffu, __lane_mask(__mask)};
}

// Returns the lanes that took part. Their values are in __work->__lane_values until the next stop.
__GPX_BOOKKEEPING __lane_mask __exchange_with(__among __lanes, __u64 __value) {
  if (__lanes.__have_converged) __describe_place(__work->__request, __innermost);
  else __work->__request->__mask = __lanes.__mask;
  __stop_for(__lanes.__have_converged ? GPX_HOST_WAIT_CONVERGED : GPX_HOST_WAIT_LANES, __value);
  return __lane_mask(__work->__request->__mask);
}

__GPX_BUILTIN void __sync_lanes(__among __lanes) {
  __GPX_TELL_CHECKER(wait(GPX_HOST_CHECK_SYNC_LANES));
  __exchange_with(__lanes, 0);
}

__GPX_BUILTIN __u32 __shuffle_word(__among __lanes, __u32 __word, unsigned __source) {
  __GPX_TELL_CHECKER(wait(__source));
  const bool __is_present = __exchange_with(__lanes, __word) >> __source & 1;
  return __is_present ? __u32(__GPX_STATE(__GPX_STATE(__work)->__lane_values[__source])) : 0;
}

template <class = void> __GPX_UNWATCHED __lane_mask __lanes_that_voted() {
  __lane_mask __votes = 0;
  for (unsigned __i = 0; __i < __GPX_LANES; __i++)
    __votes |= __lane_mask(__work->__lane_values[__i] == 1) << __i;
  return __votes;
}
__GPX_BUILTIN __lane_mask __ballot_of(__among __lanes, bool __vote) {
  __GPX_TELL_CHECKER(wait(GPX_HOST_CHECK_VOTE));
  const __lane_mask __present = __exchange_with(__lanes, __vote);
  return __present & __lanes_that_voted();
}

} // namespace __gpx

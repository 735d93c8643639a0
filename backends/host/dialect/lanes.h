/* The primitives for warps. */
#pragma once

namespace gpx_host {

/* Without a mask, an operation is among the lanes that a GPU would run together. To find them, the
 * plugin gives each function and loop that leads to one a `place`, and numbers the calls. */
struct place {
  place *outer;
  unsigned iteration = 0, site = 0;

  static __GPX_INLINE void at(unsigned site) {
    if (innermost) innermost->site = site;
  }
  static __GPX_INLINE void next_iteration() { innermost->iteration++; }

  __GPX_INLINE place() : outer(innermost) { innermost = this; }
  __GPX_INLINE explicit place(unsigned loop) : outer(innermost) {
    at(loop);
    innermost = this;
  }
  __GPX_INLINE ~place() { innermost = outer; }
  __GPX_INLINE operator int() const { return 0; } /* a loop's is declared in a `switch` */
};

template <class = void> void describe_place(gpx_host_request *request, const place *p) {
  unsigned depth = 0;
  for (const place *q = p; q; q = q->outer) depth++;
  for (; depth > GPX_HOST_MAX_DEPTH; depth--) p = p->outer;
  request->depth = depth;
  for (; p; p = p->outer) request->path[--depth] = u64(p->iteration) << 32 | p->site;
}

} // namespace gpx_host

namespace __gpx {

/* The plugin schedules warps of the device's width, each of which may hold two of the module's. */
__GPX_BUILTIN unsigned __lane() { return gpx_host::rank_in_block() % __GPX_LANES; }
__GPX_BUILTIN unsigned __warp_in_wave() {
  return gpx_host::rank_in_block() % __GPX_DEVICE_LANES - __lane();
}

/* Whom an operation is among: exactly the lanes of a mask, or those that have converged. */
struct __among {
  bool __have_converged;
  __lane_mask __mask;
};
__GPX_BUILTIN __among __exactly_lanes(__lane_mask __mask) { return {false, __mask}; }
__GPX_BUILTIN __among __converged() { return {true, 0}; }
__GPX_BUILTIN __among __masked(__u64 __mask) {
  return {__GPX_LANES == 64 && __mask == 0xffffffffu, __lane_mask(__mask)};
}

/* Returns the lanes that took part. Their values are in work->lane_values until the next stop. */
__GPX_BUILTIN __lane_mask __exchange_with(__among __lanes, __u64 __value) {
  using gpx_host::work;
  if (__lanes.__have_converged) gpx_host::describe_place(work->request, gpx_host::innermost);
  else work->request->mask = __u64(__lanes.__mask) << __warp_in_wave();
  gpx_host::stop(__lanes.__have_converged ? GPX_HOST_WAIT_CONVERGED : GPX_HOST_WAIT_LANES, __value);
  return __lane_mask(work->request->mask >> __warp_in_wave());
}

__GPX_BUILTIN void __sync_lanes(__among __lanes) { __exchange_with(__lanes, 0); }

__GPX_BUILTIN __u32 __shuffle_word(__among __lanes, __u32 __word, unsigned __source) {
  const bool __is_present = __exchange_with(__lanes, __word) >> __source & 1;
  return __is_present ? __u32(gpx_host::work->lane_values[__warp_in_wave() + __source]) : 0;
}

template <class = void> __lane_mask __lanes_that_voted(unsigned __first) {
  __lane_mask __votes = 0;
  for (unsigned __i = 0; __i < __GPX_LANES; __i++)
    __votes |= __lane_mask(gpx_host::work->lane_values[__first + __i] == 1) << __i;
  return __votes;
}
__GPX_BUILTIN __lane_mask __ballot_of(__among __lanes, bool __vote) {
  const __lane_mask __present = __exchange_with(__lanes, __vote);
  return __present & __lanes_that_voted(__warp_in_wave());
}

} // namespace __gpx

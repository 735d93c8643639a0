// What a kernel needs once it has been cut into loops over its threads: see rewrite/cut.h.
//
// Such code runs a whole block at once. A thread is awake, or asleep until the end of some branch,
// loop or function, and each loop covers the threads that are awake. If a barrier or a warp's
// operation needs a thread that is asleep, the block forks: each thread gets its own copy of the
// stack, goes on in the same code by itself, and stops as it would in a kernel that was not cut.
#pragma once

__GPX_BEGIN_UNQUALIFIED

namespace __gpx {

// The kernel's other body follows a call of this, so that the compiler spends little time on it.
template <class = void> __attribute__((__noinline__, __cold__)) void __rarely() { __asm__(""); }

// Threads that are awake and next to one another in a row. Thread `x` has the rank `__row + x`.
struct __span {
  int __begin, __end, __row;
  unsigned __y, __z;
};

// The padding keeps the columns from all falling into the same sets of the cache.
enum { __has_returned = -1, __column_size = GPX_HOST_MAX_BLOCK_THREADS + 16 };

// For each thread: 0, __has_returned, or the number of the construct that will wake it.
static thread_local int __asleep[__column_size] __asm__("gpx.asleep")
    __attribute__((__aligned__(64)));
static thread_local __span __spans[GPX_HOST_MAX_BLOCK_THREADS] __asm__("gpx.spans");
static thread_local int __span_count __asm__("gpx.span_count");
// The ranks of the threads that this stack runs: all of them, or one after a fork.
static thread_local int __first_rank __asm__("gpx.first_rank");
static thread_local int __end_rank __asm__("gpx.end_rank");
static thread_local bool __all_awake __asm__("gpx.all_awake");
static thread_local bool __some_will_wake __asm__("gpx.some_will_wake");
// The function that the threads have just passed their arguments to.
static thread_local void (*__callee)() __asm__("gpx.callee");

template <class = void> __GPX_UNWATCHED __attribute__((__noinline__)) void __find_spans() {
  const int __width = int(blockDim.x), __end = __end_rank;
  int __count = 0, __rank = __first_rank;
  const unsigned __rows_before = __rank ? unsigned(__rank) / blockDim.x : 0;
  unsigned __y = __rows_before, __z = 0;
  for (int __row = int(__rows_before) * __width; __rank < __end; __row += __width, __y++) {
    for (; __y >= blockDim.y; __y -= blockDim.y) __z++;
    for (const int __limit = __row + __width < __end ? __row + __width : __end; __rank < __limit;) {
      const int __begin = __rank;
      if (__all_awake) __rank = __limit;
      while (__rank < __limit && !__asleep[__rank]) __rank++;
      if (__rank > __begin) __spans[__count++] = {__begin - __row, __rank - __row, __row, __y, __z};
      while (__rank < __limit && __asleep[__rank]) __rank++;
    }
  }
  __span_count = __count;
}

// Wakes the threads that wait for `__wake`, sends those that were awake to wait for `__sleep`, and
// takes note of any that a loop has sent to sleep. Either number may be 0.
template <class = void>
__GPX_UNWATCHED __attribute__((__noinline__)) void __regroup(int __wake, int __sleep) {
  int __any_asleep = 0, __highest = 0;
  for (int __rank = __first_rank, __end = __end_rank; __rank < __end; __rank++) {
    const int __old = __asleep[__rank];
    const int __new = __old == 0 ? __sleep : __old == __wake ? 0 : __old;
    __asleep[__rank] = __new;
    __any_asleep |= __new;
    __highest = __new > __highest ? __new : __highest;
  }
  __some_will_wake = __highest > 0;
  if (__all_awake && !__any_asleep) return;
  __all_awake = !__any_asleep;
  __find_spans();
}

// The spans of a sweep's last block still hold if it ended with every thread awake.
__GPX_BOOKKEEPING void __take_block() {
  if (__took_block && __all_awake) return;
  __took_block = true;
  __first_rank = 0;
  __end_rank = int(blockDim.x * blockDim.y * blockDim.z);
  __builtin_memset(__asleep, 0, sizeof *__asleep * unsigned(__end_rank));
  __all_awake = true;
  __some_will_wake = false;
  __find_spans();
}

// No threadIdx.x from the limit on is less than the bound, or equal to it if that is included.
enum { __no_limit = GPX_HOST_MAX_BLOCK_THREADS };
template <bool _IsInclusive, class _Tp> __GPX_INLINE int __limit_of(_Tp __bound) {
  if (!(__bound >= 0 && __bound < __no_limit)) return __no_limit;
  return int(__bound) + (_IsInclusive || !__category<_Tp>::__integer);
}

// The remainders change no value. They show the compiler that no index is negative or wraps around.
__GPX_BUILTIN __span __enter_span(int __index, int __limit = __no_limit) {
  __span __s = {__GPX_STATE(__spans[__index].__begin), __GPX_STATE(__spans[__index].__end),
                __GPX_STATE(__spans[__index].__row), __GPX_STATE(__spans[__index].__y),
                __GPX_STATE(__spans[__index].__z)};
  __s.__begin = int(unsigned(__s.__begin) % GPX_HOST_MAX_BLOCK_THREADS);
  __s.__end = int(__extent(unsigned(__s.__end)));
  if (__s.__end > __limit) __s.__end = __limit;
  __GPX_SET_STATE(threadIdx.y, __s.__y % GPX_HOST_MAX_BLOCK_THREADS);
  __GPX_SET_STATE(threadIdx.z, __s.__z % GPX_HOST_MAX_BLOCK_THREADS);
  return __s;
}

// Returns the thread's rank.
__GPX_BUILTIN long __enter_rank(int __row, int __x) {
  __GPX_SET_STATE(threadIdx.x, unsigned(__x));
#ifdef __GPX_CHECK
  __gpx_check_thread(unsigned(__row + __x));
#else
  __global_x = int(blockIdx.x * blockDim.x % (1u << 31)) + __x;
#endif
  return long(__row) + __x;
}

// After a fork, other threads use the variables above whenever this one has stopped.
template <class = void> __attribute__((__noinline__, __cold__)) void __go_on_alone(int __rank) {
  __first_rank = __rank;
  __end_rank = __rank + 1;
  __all_awake = !__asleep[__rank];
  __find_spans();
  if (__span_count) __enter_rank(__enter_span(0).__row, __spans[0].__begin);
}

// Forks unless the block has done so. Gives the rank of this stack's thread, or -1 if it is asleep.
template <class = void> __attribute__((__noinline__, __cold__)) int __fork() {
  if (__took_block) {
    __took_block = false;
    __stop_for(GPX_HOST_FORK, 0);
    __go_on_alone(int(__work->__request->__value));
  }
  return __span_count ? __first_rank : -1;
}

// Does for one thread what a kernel that was not cut would do.
template <class _Stop> __GPX_INLINE void __alone(_Stop __stop) {
  const int __rank = __fork();
  if (__rank < 0) return;
  __stop(__rank);
  __go_on_alone(__rank);
}

// A variable that each thread keeps from one loop to the next is an element of an array, which is
// called its column.

template <class _Tp> struct __without_const { typedef _Tp __type; };
template <class _Tp> struct __without_const<const _Tp> { typedef _Tp __type; };

// Code reads local arrays as vectors, and counts on the alignment that a stack gives them.
template <class _Tp> struct __box {
  alignas(_Tp) alignas(sizeof(_Tp) > 8   ? 16
                       : sizeof(_Tp) > 4 ? 8
                                         : 1) typename __without_const<_Tp>::__type __value;
  static __GPX_INLINE void *operator new(size_t, void *__where) { return __where; }
};
template <class _Tp> struct __box<_Tp &> {
  _Tp &__value;
  static __GPX_INLINE void *operator new(size_t, void *__where) { return __where; }
};

template <class _Box, bool = __is_trivially_constructible(_Box)> struct __cell {
  typedef _Box __type;
};
template <class _Box> struct __cell<_Box, false> {
  struct __type {
    alignas(_Box) unsigned char __bytes[sizeof(_Box)];
  };
};

// A column of large variables would make the module's thread-local storage huge.
template <class = void>
__attribute__((__noinline__, __cold__)) void __borrow_column(void **__cells, size_t __cell_size,
                                                             size_t __alignment) {
  __work->__lend_column(__work, __cells, __cell_size, __alignment);
  if (!*__cells) __fault("there is no memory for its local variables");
}

namespace { // so that the compiler knows where each column is, and that no other file uses it
template <class _Tp, int _Column, bool = (sizeof(__box<_Tp>) > 1024)> struct __column;
template <class _Tp, int _Column> struct __column<_Tp, _Column, false> {
  static __GPX_INLINE __box<_Tp> &__at(long __rank) {
    static thread_local typename __cell<__box<_Tp>>::__type __cells[__column_size]
        __attribute__((__aligned__(alignof(__box<_Tp>) > 64 ? alignof(__box<_Tp>) : 64)));
    return reinterpret_cast<__box<_Tp> &>(__cells[__rank]);
  }
};
template <class _Tp, int _Column> struct __column<_Tp, _Column, true> {
  static __GPX_INLINE __box<_Tp> &__at(long __rank) {
    static thread_local void *__cells;
    if (!__cells) __borrow_column(&__cells, sizeof(__box<_Tp>), alignof(__box<_Tp>));
    return static_cast<__box<_Tp> *>(__cells)[__rank];
  }
};
} // namespace

template <class _Tp, int _Column> static __GPX_INLINE __box<_Tp> &__slot(long __rank) {
  static_assert(__is_trivially_constructible(__box<_Tp>, __box<_Tp>),
                "a variable that lives across a wait has a destructor, or its own way to be moved");
  return __column<_Tp, _Column>::__at(__rank);
}

// A checked region works on a copy, since each use of the column would call a hook.
template <class _Tp, int _Column> __GPX_UNWATCHED _Tp __copy_in(long __rank) {
  return ::__gpx::__slot<_Tp, _Column>(__rank).__value;
}
template <class _Tp, int _Column> __GPX_UNWATCHED void __copy_out(long __rank, _Tp __value) {
  ::__gpx::__slot<_Tp, _Column>(__rank).__value = __value;
}

template <class _Tp> struct __is_borrowed { static constexpr bool __value = false; };
template <class _Tp> struct __is_borrowed<const _Tp &> { static constexpr bool __value = true; };

// Where to construct a variable. A temporary that a constant reference is bound to would not last.
template <class _Tp, int _Column> __GPX_INLINE void *__room(long __rank) {
  static_assert(!__is_borrowed<_Tp>::__value,
                "a reference that lives across a wait is hidden in a type");
  return &::__gpx::__slot<_Tp, _Column>(__rank);
}

// Initialises a parameter or a reference. Only such a temporary, or a constant, is on the stack.
template <class _Tp, int _Column> struct __passed {
  static __GPX_INLINE void __put(long __rank, _Tp __from) {
    new (&::__gpx::__slot<_Tp, _Column>(__rank)) __box<_Tp>{__from};
  }
};
template <class _Tp, int _Column> struct __passed<const _Tp &, _Column> {
  static_assert(!__is_polymorphic(_Tp), "a copy might be only a part of the object");
  static __GPX_INLINE void __put(long __rank, const _Tp &__from) {
    const void *__where = __builtin_addressof(__from);
    if (__where >= __stack_limit && __where < __work->__dynamic_shared)
      __where = __builtin_memcpy(static_cast<void *>(&::__gpx::__slot<_Tp, _Column>(__rank)),
                                 __where, sizeof(_Tp));
    new (&::__gpx::__slot<const _Tp &, _Column>(__rank))
        __box<const _Tp &>{*static_cast<const _Tp *>(__where)};
  }
};

template <class _Tp> struct __type_is { typedef _Tp __type; };

// A call takes three steps. Each thread passes its arguments to a function that returns one of
// these, __run_callee() does the work for all of them, and each takes its result from column 0.
template <class _Tp> struct __returns {
  typedef typename __without_const<_Tp>::__type __type;
  static __GPX_INLINE void __give(long __rank, __type __result) {
    __passed<__type, 0>::__put(__rank, __result);
  }
  template <int _Column> static __GPX_INLINE __type __take(long __rank) {
    return ::__gpx::__slot<__type, _Column>(__rank).__value;
  }
  template <int _Column> static __GPX_INLINE void __move_to(long __rank) {
    __passed<__type, _Column>::__put(__rank, __take<0>(__rank));
  }
};
template <> struct __returns<void> {
  typedef void __type;
  template <int> static __GPX_INLINE void __take(long) {}
  template <int> static __GPX_INLINE void __move_to(long) {}
};

template <class _Call, int _Column> __GPX_INLINE typename _Call::__type __result_of(long __rank) {
  return _Call::template __take<_Column>(__rank);
}
// Saves a result from the next call of the same statement.
template <class _Call, int _Column> __GPX_INLINE void __keep_result(long __rank) {
  _Call::template __move_to<_Column>(__rank);
}

// Specialised for each function that stops and is given to a template.
template <class _Pointer, _Pointer> struct __twin_of;

__GPX_BUILTIN void __run_callee() {
  if (__span_count) __callee();
}

template <class _Visit> __GPX_INLINE void __for_each_awake(_Visit __visit) {
  for (int __index = 0; __index < __span_count; __index++) {
    const __span __s = __spans[__index];
    for (long __rank = __s.__row + __s.__begin; __rank < __s.__row + __s.__end; __rank++)
      __visit(__rank);
  }
}

// The same for code of the user's, which may read threadIdx.
template <class _Visit> __GPX_INLINE void __for_each_thread(_Visit __visit) {
  for (int __index = 0; __index < __span_count; __index++) {
    const __span __s = __enter_span(__index);
    for (int __x = __s.__begin; __x < __s.__end; __x++) __visit(__enter_rank(__s.__row, __x));
  }
}

// A call whose arguments are all that it needs, such as the value of a volatile store.
__GPX_BUILTIN void __no_more() {}
template <class _Tp> __GPX_INLINE __returns<_Tp> __cut_value(long __rank, _Tp __value) {
  __returns<_Tp>::__give(__rank, __value);
  __callee = __no_more<>;
  return {};
}

// The end of a loop keeps the threads in lock step, until they fork.
template <class = void> __attribute__((__noinline__, __cold__)) void __step_alone(unsigned __site) {
  __alone([__site](int) { __step(__site); });
}
__GPX_BUILTIN void __cut_step(unsigned __site) {
  if (!__took_block) __step_alone(__site);
}

// The end of a loop is also a barrier, if it covered every thread that has not returned.
__GPX_BUILTIN bool __block_is_here() { return __took_block && !__some_will_wake; }

template <class = void> __attribute__((__noinline__, __cold__)) void __barrier_alone() {
  __alone([](int) { __sync_block(); });
}
__GPX_BUILTIN void __cut_barrier() {
  if (!__block_is_here() && __span_count) __barrier_alone();
}

__GPX_BUILTIN void __stop_whole_block(unsigned __reason) {
  __work->__request->__reason = __reason;
  __work->__yield(__work->__fiber);
}

template <class = void> void __cut_grid_barrier() {
  if (__block_is_here() && __grid_is_cooperative()) __stop_whole_block(GPX_HOST_WHOLE_BLOCK_WAITS);
  else __alone([](int) { __sync_grid(); });
}

// A loop that goes on for long may be waiting for a thread that is asleep, or for another block.
template <class = void> __attribute__((__noinline__, __cold__)) void __cut_nap() {
  if (__block_is_here()) __stop_whole_block(GPX_HOST_WHOLE_BLOCK_NAPS);
  else __alone([](int) { __nap(); });
}
__GPX_BUILTIN void __cut_spin(unsigned &__rounds) {
  if (++__rounds % (__took_block ? 256 : 16) == 0 && __span_count) __cut_nap();
}

// Columns of the dialect's own have negative numbers.
enum {
  __value_column = -1,
  __source_column = -2,
  __mask_column = -3,
  __converged_column = -4,
  __total_column = -5,
  __op_column = -6,
  __object_column = -7
};

enum __tally { __tally_count, __tally_none, __tally_some };
template <__tally _Tally> void __count_votes() {
  int __count = 0;
  if (__block_is_here())
    __for_each_awake([&](long __rank) { __count += __slot<int, __value_column>(__rank).__value; });
  else
    __alone([&](int __rank) {
      __count = int(__sync_block_count(__slot<int, __value_column>(__rank).__value));
    });
  if (_Tally != __tally_count) __count = (__count != 0) == (_Tally == __tally_some);
  __for_each_awake([=](long __rank) { __returns<int>::__give(__rank, __count); });
}
template <__tally _Tally> __GPX_INLINE __returns<int> __vote_in_block(long __rank, bool __vote) {
  __slot<int, __value_column>(__rank).__value = __vote;
  __callee = __count_votes<_Tally>;
  return {};
}

// CUDA's function NAME becomes __cut_NAME, without its own leading underscores.
__GPX_BUILTIN __returns<int> __cut_syncthreads_count(long __rank, int __vote) {
  return __vote_in_block<__tally_count>(__rank, __vote);
}
__GPX_BUILTIN __returns<int> __cut_syncthreads_and(long __rank, int __vote) {
  return __vote_in_block<__tally_none>(__rank, !__vote);
}
__GPX_BUILTIN __returns<int> __cut_syncthreads_or(long __rank, int __vote) {
  return __vote_in_block<__tally_some>(__rank, __vote);
}

} // namespace __gpx

__GPX_END_UNQUALIFIED

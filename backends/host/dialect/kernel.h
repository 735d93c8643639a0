// The entry points that the plugin asks for, after each kernel's definition.
#pragma once

namespace __gpx {

template <size_t...> struct __indices {};
template <size_t _Count, size_t... _Is>
struct __count_to : __count_to<_Count - 1, _Count - 1, _Is...> {};
template <size_t... _Is> struct __count_to<0, _Is...> { typedef __indices<_Is...> __type; };

constexpr unsigned __max_block_threads(__u64 __threads = GPX_HOST_MAX_BLOCK_THREADS, __u64 = 0,
                                       __u64 = 0) {
  return static_cast<unsigned>(__threads);
}

template <class = void> __GPX_UNWATCHED void __prepare(gpx_host_work *__w) {
  __work = __w;
  __stack_limit = __w->__stack_limit;
#ifdef __GPX_CC
  __dynamic_start = __w->__dynamic_shared;
#endif
  __GPX_SET(gridDim, __w->__grid[0], __w->__grid[1], __w->__grid[2]);
  __GPX_SET(blockDim, __w->__block[0], __w->__block[1], __w->__block[2]);
}

__GPX_BUILTIN void __enter_block(const gpx_host_work *__w, bool __in_sweep) {
  __innermost = nullptr;
  __sweeping = __in_sweep;
  __offers_block = __took_block = false;
  __GPX_SET(blockIdx, __w->__block_index[0], __w->__block_index[1], __w->__block_index[2]);
}

// False if there is none in the block.
__GPX_BUILTIN bool __enter_next_thread() {
  const bool __ends_row = threadIdx.x + 1 == blockDim.x;
  const bool __ends_slice = __ends_row && threadIdx.y + 1 == blockDim.y;
  __enter_thread(__ends_row ? 0 : threadIdx.x + 1, __ends_slice ? 0 : threadIdx.y + __ends_row,
                 threadIdx.z + __ends_slice);
  return threadIdx.z < blockDim.z;
}

constexpr unsigned __extent(unsigned __size) {
  return (__size - 1) % GPX_HOST_MAX_BLOCK_THREADS + 1;
}

template <class _Indices, class... _Params> struct __signature;
template <size_t... _Is, class... _Params> struct __signature<__indices<_Is...>, _Params...> {
  typedef void (*__function)(_Params...);
  typedef void (*__entry)(gpx_host_work *);

  // Laid out as gpx_host_entries.
  struct __entries {
    __function __kernel_itself;
    __entry __prepare_entry, __thread_entry, __sweep_entry;
    __u64 __param_count;
    unsigned __lanes, __sweep_is_short;
    gpx_host_param __params[sizeof...(_Params) + 1];
  };

  template <__function _Kernel> __GPX_UNWATCHED static void __one_thread(gpx_host_work *__w) {
#ifdef __GPX_CHECK // g++ would check the alignment in what it inlines
    __innermost = nullptr;
    __GPX_SET(blockIdx, __w->__block_index[0], __w->__block_index[1], __w->__block_index[2]);
    __GPX_SET(threadIdx, __w->__thread_index[0], __w->__thread_index[1], __w->__thread_index[2]);
#else
    __enter_block(__w, false);
    __enter_thread(__w->__thread_index[0], __w->__thread_index[1], __w->__thread_index[2]);
#endif
    __function __hidden = _Kernel; // inlining it would only add to the time to compile
    __asm__("" : "+r"(__hidden));
    __hidden(*static_cast<_Params *>(__w->__args[_Is])...);
  }

  // The remainders change no value. They show the compiler that each loop runs and that no index
  // wraps around, without which it would not vectorise.
  template <__function _Kernel, bool _IsShort>
  static __GPX_INLINE void __sweep_with(gpx_host_work *__w, _Params... __args) {
    __enter_block(__w, true);
    const int __width = int(__extent(__w->__block[0]));
    const unsigned __height = __extent(__w->__block[1]), __depth = __extent(__w->__block[2]);
    const unsigned __end = __w->__sweep_end;
    blockDim.x = unsigned(__width);
    for (unsigned __block = __w->__block_index[0]; __block < __end; __block++) {
      blockIdx.x = __block;
      const int __first = _IsShort ? int(__block * unsigned(__width) % (1u << 31)) : 0;
      for (unsigned __z = 0; __z < __depth; __z++)
        for (unsigned __y = 0; __y < __height; __y++)
          for (int __x = __first; __x < __first + __width; __x++) {
            __GPX_SET(threadIdx, unsigned(__x - __first), __y, __z);
            __global_x = _IsShort ? __x : int(__block * unsigned(__width) + unsigned(__x));
            _Kernel(__args...);
            if (!__sweeping) return;
          }
    }
  }

  template <__function _Kernel, bool _IsShort>
  __attribute__((__flatten__)) static void __sweep(gpx_host_work *__w) {
    __sweep_with<_Kernel, _IsShort>(__w, *static_cast<_Params *>(__w->__args[_Is])...);
  }

  // A kernel that has been cut runs its whole block when a sweep calls it. One that has not runs
  // a thread, and soon stops.
  template <__function _Kernel> static void __block_sweep(gpx_host_work *__w) {
    __enter_block(__w, true);
    __offers_block = true;
    __function __hidden = _Kernel;
    __asm__("" : "+r"(__hidden));
    for (const unsigned __end = __w->__sweep_end; blockIdx.x < __end; blockIdx.x++) {
      __enter_thread(0, 0, 0);
      do {
        __hidden(*static_cast<_Params *>(__w->__args[_Is])...);
        if (!__sweeping) return;
      } while (!__took_block && __enter_next_thread());
    }
  }

#ifdef __GPX_CHECK
  // The same for one block of a checked kernel, whether that stops or not.
  template <__function _Kernel> __GPX_UNWATCHED static void __checked_sweep(gpx_host_work *__w) {
    __innermost = nullptr;
    __offers_block = true;
    __took_block = false;
    __GPX_SET(blockIdx, __w->__block_index[0], __w->__block_index[1], __w->__block_index[2]);
    __function __hidden = _Kernel;
    __asm__("" : "+r"(__hidden));
    for (unsigned __z = 0, __rank = 0; __z < __w->__block[2]; __z++)
      for (unsigned __y = 0; __y < __w->__block[1]; __y++)
        for (unsigned __x = 0; __x < __w->__block[0]; __x++) {
          if (__took_block || !__gpx_check_thread(__rank++)) return;
          __GPX_SET(threadIdx, __x, __y, __z);
          __hidden(*static_cast<_Params *>(__w->__args[_Is])...);
        }
  }
  template <__function _Kernel> static constexpr __entries __with_checked_sweep() {
    return __without_sweep<_Kernel>(__checked_sweep<_Kernel>);
  }
#endif

  template <__function _Kernel>
  static constexpr __entries __without_sweep(__entry __its_sweep = nullptr,
                                             bool __is_short = false) {
    return {_Kernel,
            __prepare<>,
            __one_thread<_Kernel>,
            __its_sweep,
            sizeof...(_Params),
            __GPX_LANES,
            __is_short,
            {{sizeof(_Params), __kind_of<_Params>::__value, alignof(_Params)}...}};
  }
  template <__function _Kernel> static constexpr __entries __with_sweep() {
    return __without_sweep<_Kernel>(__sweep<_Kernel, false>);
  }
  template <__function _Kernel> static constexpr __entries __with_short_sweep() {
    return __without_sweep<_Kernel>(__sweep<_Kernel, true>, true);
  }
  template <__function _Kernel> static constexpr __entries __with_block_sweep() {
    return __without_sweep<_Kernel>(__block_sweep<_Kernel>);
  }
  template <__function _Kernel> static constexpr __entries __with_short_block_sweep() {
    return __without_sweep<_Kernel>(__block_sweep<_Kernel>, true);
  }
};

template <class... _Params>
__signature<typename __count_to<sizeof...(_Params)>::__type, _Params...>
__signature_of(void (*)(_Params...));

} // namespace __gpx

#undef __GPX_SET

// cub::BlockReduce in a kernel that has been cut: see cut.h. Its member NAME becomes
// __cut_group_NAME, and combines the items in the same order.
#pragma once

__GPX_BEGIN_UNQUALIFIED

namespace __gpx {

template <class _Block> struct __block_reduction {};
template <class _Tp, int _Xs, cub::BlockReduceAlgorithm _How, int _Ys, int _Zs, int _Unused>
struct __block_reduction<cub::BlockReduce<_Tp, _Xs, _How, _Ys, _Zs, _Unused>> {
  typedef cub::BlockReduce<_Tp, _Xs, _How, _Ys, _Zs, _Unused> _Block;
  typedef _Tp _Item;
  enum { __threads = _Xs * _Ys * _Zs };

  template <class _Op>
  static __GPX_INLINE __returns<_Tp> __offer(long __rank, const _Block &__block, _Tp __item,
                                             _Op __op, int __valid) {
    __passed<_Block, __object_column>::__put(__rank, __block);
    __passed<_Op, __op_column>::__put(__rank, __op);
    __slot<int, __source_column>(__rank).__value = __valid < __threads ? __valid : __threads;
    __returns<_Tp>::__give(__rank, __item);
    __callee = __run<_Op>;
    return {};
  }

private:
  static __GPX_INLINE _Tp &__total(long __rank) { return ::__gpx::__slot<_Tp, 0>(__rank).__value; }
  static __GPX_INLINE int __valid_of(long __rank) {
    return __slot<int, __source_column>(__rank).__value;
  }
  template <class _Op> static __GPX_INLINE void __add(long __rank, long __other) {
    if (__other < __valid_of(__rank))
      __total(__rank) =
          _Tp(::__gpx::__slot<_Op, __op_column>(__rank).__value(__total(__rank), __total(__other)));
  }

  // Where threads are missing, the library's own code says what happens.
  template <class _Op> static void __run() {
    if (!__took_block || !__all_awake || blockDim.x != _Xs || blockDim.y != _Ys ||
        blockDim.z != _Zs)
      return ::__gpx::__alone([](int __rank) {
        _Block &__block = ::__gpx::__slot<_Block, __object_column>(__rank).__value;
        const _Op &__op = ::__gpx::__slot<_Op, __op_column>(__rank).__value;
        __returns<_Tp>::__give(__rank, __block.Reduce(__total(__rank), __op, __valid_of(__rank)));
      });
    for (long __distance = 1; __distance < __GPX_LANES; __distance *= 2)
      ::__gpx::__for_each_thread([=](long __rank) {
        if (__rank % __GPX_LANES + __distance < __GPX_LANES)
          __add<_Op>(__rank, __rank + __distance);
      });
    __enter_thread(0, 0, 0);
    for (long __warp = __GPX_LANES; __warp < __threads; __warp += __GPX_LANES)
      __add<_Op>(0, __warp);
  }
};

template <class _Block> using __item_of = typename __block_reduction<_Block>::_Item;

template <class _Block, class _Op>
__GPX_INLINE __returns<__item_of<_Block>>
__cut_group_Reduce(long __rank, const _Block &__block, __item_of<_Block> __item, _Op __op,
                   int __valid = GPX_HOST_MAX_BLOCK_THREADS) {
  return __block_reduction<_Block>::__offer(__rank, __block, __item, __op, __valid);
}
template <class _Block, int _Items, class _Op>
__GPX_INLINE __returns<__item_of<_Block>> __cut_group_Reduce(long __rank, const _Block &__block,
                                                             __item_of<_Block> (&__items)[_Items],
                                                             _Op __op) {
  return ::__gpx::__cut_group_Reduce(__rank, __block,
                                     __item_of<_Block>(cub::ThreadReduce(__items, __op)), __op);
}

template <class _Block>
__GPX_INLINE __returns<__item_of<_Block>>
__cut_group_Sum(long __rank, const _Block &__block, __item_of<_Block> __item,
                int __valid = GPX_HOST_MAX_BLOCK_THREADS) {
  return ::__gpx::__cut_group_Reduce(__rank, __block, __item, cuda::std::plus<>(), __valid);
}
template <class _Block, int _Items>
__GPX_INLINE __returns<__item_of<_Block>> __cut_group_Sum(long __rank, const _Block &__block,
                                                          __item_of<_Block> (&__items)[_Items]) {
  return ::__gpx::__cut_group_Reduce(__rank, __block, __items, cuda::std::plus<>());
}

} // namespace __gpx

__GPX_END_UNQUALIFIED

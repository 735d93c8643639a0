// nvcuda::wmma's fragments. Each lane holds the elements that it holds on NVIDIA's GPUs of compute
// capability 8.0 and 9.0, in the same order. In a warp of 64 lanes, both halves hold the same.
//
// The 32 lanes form 8 quads. A quad holds one row in every 8 of an operand, counting B's columns as
// rows, and its four lanes take turns along the inner dimension, 32 bits at a time.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gpuplex/collective.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

// How a type of element is stored, how many share one stored value, and how products are summed.
template <class _Stored, class _Sum, int _Packed = 1> struct __stored_as {
  typedef _Stored __storage;
  typedef _Sum __sum;
  static constexpr int __packed = _Packed;
};
template <class _Tp> struct __element;
template <> struct __element<__half> : __stored_as<__half, float> {};
template <> struct __element<__nv_bfloat16> : __stored_as<__nv_bfloat16, float> {};
template <> struct __element<precision::tf32> : __stored_as<float, float> {};
template <> struct __element<double> : __stored_as<double, double> {};
template <> struct __element<signed char> : __stored_as<signed char, int> {};
template <> struct __element<unsigned char> : __stored_as<unsigned char, int> {};
template <> struct __element<experimental::precision::u4> : __stored_as<unsigned, int, 8> {};
template <> struct __element<experimental::precision::s4> : __stored_as<int, int, 8> {};
template <> struct __element<experimental::precision::b1> : __stored_as<unsigned, int, 32> {};

__GPX_BUILTIN unsigned __quad() { return __gpx::__lane() % 32 / 4; }
__GPX_BUILTIN unsigned __lane_in_quad() { return __gpx::__lane() % 4; }

// The hardware multiplies a tall operand by a wide one. A is the tall one, except in the shape
// 8 x 32, which is computed as its transpose.
template <int _Rows, int _Columns> struct __shape {
  static constexpr bool __transposed = _Rows == 8 && _Columns == 32;
  static constexpr int __tall = __transposed ? _Columns : _Rows;
  static constexpr int __wide = __transposed ? _Rows : _Columns;
};

template <class _Use, int _Rows, int _Columns, int _Depth, class _Tp, class _Layout = void>
class fragment {
  static constexpr bool __is_a = __gpx::__same<_Use, matrix_a>::__value;
  static constexpr int __packed = __element<_Tp>::__packed;

public:
  typedef typename __element<_Tp>::__storage storage_element_type, element_type;

  // A lane has `__rows` rows, with `__runs` runs of `__run` stored values in each.
  static constexpr int __rows = (__is_a ? _Rows : _Columns) / 8;
  static constexpr int __run = sizeof(element_type) < 4 ? 4 / sizeof(element_type) : 1;
  static constexpr int __runs = _Depth / __packed / 4 / __run;
  static constexpr int __distinct = __rows * __runs * __run;
  static constexpr bool __is_tall = __rows > 1 && __is_a != __shape<_Rows, _Columns>::__transposed;
  // Whether neighbours along the inner dimension are neighbours in memory.
  static constexpr bool __inner_is_dense = __is_a == __gpx::__same<_Layout, row_major>::__value;

  static constexpr int __side = sizeof(element_type) == 8 || __packed > 1 ? 8 : 16;
  static constexpr int __depth = __side == 8 ? 4 * __packed : sizeof(element_type) == 4 ? 8 : 16;
  static_assert(_Rows * _Columns == __side * __side && _Rows >= 8 && _Columns >= 8 &&
                    _Depth == __depth && (_Rows == _Columns || sizeof(element_type) < 4),
                "wmma has no fragment of this shape and type");
  static_assert(__packed == 1 || __inner_is_dense,
                "with elements under a byte, A must be row_major and B col_major");

  // A fragment of halves repeats its values until it has 16.
  static constexpr int num_storage_elements = __gpx::__same<_Tp, __half>::__value ? 16 : __distinct;
  static constexpr int num_elements = num_storage_elements * __packed;
  alignas(sizeof(element_type) == 4 ? 4 : 8) storage_element_type x[num_storage_elements];

  // Where in `x` a run begins. A tall operand keeps each pair of rows together.
  static __GPX_HOST_DEVICE constexpr int __start(int __row, int __nth) {
    return __run *
           (__is_tall ? (__row / 2 * __runs + __nth) * 2 + __row % 2 : __row * __runs + __nth);
  }
};

template <int _Rows, int _Columns, int _Depth, class _Tp>
class fragment<accumulator, _Rows, _Columns, _Depth, _Tp, void> {
  typedef __shape<_Rows, _Columns> _Shape;

public:
  typedef _Tp storage_element_type, element_type;
  static constexpr int num_elements = _Rows * _Columns / 32, num_storage_elements = num_elements;
  alignas(8) _Tp x[num_elements];

  // Where in a matrix x[__index] belongs. A lane holds two neighbours of each block of 8 x 8.
  static __GPX_INLINE size_t __offset(int __index, unsigned __stride, layout_t __layout) {
    size_t __row = __quad() + unsigned(__index / 2 % (_Shape::__tall / 8) * 8);
    size_t __column =
        2 * __lane_in_quad() + unsigned(__index % 2 + __index / 2 / (_Shape::__tall / 8) * 8);
    return (__layout == mem_row_major) != _Shape::__transposed ? __row * __stride + __column
                                                               : __column * __stride + __row;
  }
};

#define __GPX_FRAGMENT(Use, ...) fragment<Use, _Rows, _Columns, _Depth, __VA_ARGS__>
#define __GPX_SHAPE int _Rows, int _Columns, int _Depth

// On a GPU one instruction moves the whole fragment, so each of these is a barrier on both sides.
__GPX_BUILTIN void __whole_warp() { __gpx::__meet(~__gpx::__lane_mask(0)); }

template <class _Fragment>
__GPX_INLINE void __load_operand(_Fragment &__to, const typename _Fragment::element_type *__from,
                                 size_t __stride) {
  __whole_warp();
  __GPX_UNROLL
  for (int __i = 0; __i < _Fragment::__distinct; __i++) {
    const int __within = __i % _Fragment::__run, __nth = __i / _Fragment::__run % _Fragment::__runs;
    const int __row = __i / _Fragment::__run / _Fragment::__runs;
    size_t __outer = __quad() + unsigned(8 * __row);
    size_t __inner =
        (unsigned(4 * __nth) + __lane_in_quad()) * _Fragment::__run + unsigned(__within);
    __to.x[_Fragment::__start(__row, __nth) + __within] =
        __from[_Fragment::__inner_is_dense ? __outer * __stride + __inner
                                           : __inner * __stride + __outer];
  }
  __GPX_UNROLL
  for (int __i = _Fragment::__distinct; __i < _Fragment::num_storage_elements; __i++)
    __to.x[__i] = __to.x[__i % _Fragment::__distinct];
  __whole_warp();
}

template <class _Use, __GPX_SHAPE, class _Tp, class _Layout>
__GPX_INLINE typename __gpx::__only_if<__element<_Tp>::__packed == 1>::__type
load_matrix_sync(__GPX_FRAGMENT(_Use, _Tp, _Layout) & __to,
                 const typename __element<_Tp>::__storage *__from, unsigned __stride) {
  wmma::__load_operand(__to, __from, __stride);
}

template <class _Use, __GPX_SHAPE, class _Tp, class _Layout>
__GPX_INLINE typename __gpx::__only_if<(__element<_Tp>::__packed > 1)>::__type
load_matrix_sync(__GPX_FRAGMENT(_Use, _Tp, _Layout) & __to, const void *__from, unsigned __stride) {
  wmma::__load_operand(__to, static_cast<const typename __element<_Tp>::__storage *>(__from),
                       __stride / __element<_Tp>::__packed);
}

template <__GPX_SHAPE, class _Tp>
__GPX_INLINE void load_matrix_sync(__GPX_FRAGMENT(accumulator, _Tp) & __to,
                                   const __gpx::__exactly<_Tp> *__from, unsigned __stride,
                                   layout_t __layout) {
  __whole_warp();
  __GPX_UNROLL
  for (int __i = 0; __i < __to.num_elements; __i++)
    __to.x[__i] = __from[__to.__offset(__i, __stride, __layout)];
  __whole_warp();
}

template <__GPX_SHAPE, class _Tp>
__GPX_INLINE void store_matrix_sync(__gpx::__exactly<_Tp> *__to,
                                    const __GPX_FRAGMENT(accumulator, _Tp) & __from,
                                    unsigned __stride, layout_t __layout) {
  __whole_warp();
  if (__gpx::__lane() < 32) {
    __GPX_UNROLL
    for (int __i = 0; __i < __from.num_elements; __i++)
      __to[__from.__offset(__i, __stride, __layout)] = __from.x[__i];
  }
  __whole_warp();
}

// Repeats the low bits of a value through a word that holds `_Packed` elements.
template <int _Packed> struct __repeated {
  template <class _Word> static __GPX_INLINE _Word __of(_Word __item) {
    constexpr unsigned __largest = (1u << 32 / _Packed) - 1;
    return _Word((unsigned(__item) & __largest) * (~0u / __largest));
  }
};
template <> struct __repeated<1> {
  template <class _Tp> static __GPX_INLINE _Tp __of(_Tp __item) { return __item; }
};

template <class _Use, __GPX_SHAPE, class _Tp, class _Layout>
__GPX_INLINE void fill_fragment(__GPX_FRAGMENT(_Use, _Tp, _Layout) & __to,
                                const typename __GPX_FRAGMENT(_Use, _Tp,
                                                              _Layout)::element_type &__item) {
  typedef __GPX_FRAGMENT(_Use, _Tp, _Layout) _Fragment;
  for (auto &__place : __to.x)
    __place = __repeated<_Fragment::num_elements / _Fragment::num_storage_elements>::__of(__item);
}

// Rounds to 10 bits of fraction, with ties away from zero.
__GPX_BUILTIN float __float_to_tf32(float __item) {
  unsigned __bits = __gpx::__bit_cast<unsigned>(__item);
  return __item != __item ? __gpx::__bit_cast<float>((__bits | 0x400000u) & ~0x1fffu)
                          : __gpx::__bit_cast<float>((__bits + 0x1000u) & ~0x1fffu);
}

} // namespace wmma
} // namespace nvcuda

// nvcc takes alignas anywhere among a declaration's specifiers, as in `extern __shared__
// alignas(16) float x[]`. clang takes only its own attribute there. Only a source that fails to
// compile without this gets it.
#pragma once

namespace __gpx {
template <size_t _Bytes> constexpr size_t __alignment() { return _Bytes ? _Bytes : 1; }
template <class _Tp> constexpr size_t __alignment() { return alignof(_Tp); }
} // namespace __gpx

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wkeyword-macro"
#define alignas(...) __attribute__((__aligned__(::__gpx::__alignment<__VA_ARGS__>())))
#pragma clang diagnostic pop

// What the dialect tells the checker, in a module that is compiled for it.
#pragma once

#ifndef __GPX_CHECK

#define __GPX_TELL_CHECKER(call)
#define __GPX_STATE(state) (state)
#define __GPX_SET_STATE(state, value) (state = (value))
#define __GPX_UNWATCHED
#define __GPX_BOOKKEEPING __GPX_BUILTIN

#else

#define __GPX_TELL_CHECKER(call) ::__gpx_check_##call

// The dialect's own state needs no hooks.
#define __GPX_STATE(state) ::__gpx::__unwatched(state)
#define __GPX_SET_STATE(state, value) ::__gpx::__set_unwatched(state, value)

// For a function that touches only the scheduler's state, so that its accesses need no hooks.
#ifdef __clang__
#define __GPX_UNWATCHED __attribute__((__noinline__, __no_sanitize__("thread", "alignment")))
#else
#define __GPX_UNWATCHED                                                                            \
  __attribute__((__noinline__, __no_sanitize__("thread", "alignment"),                             \
                 __optimize__("O2", "no-omit-frame-pointer", "no-strict-aliasing",                 \
                              "optimize-sibling-calls")))
#endif
#define __GPX_BOOKKEEPING template <class = void> __GPX_UNWATCHED

// g++ would expand these where no hook sees them.
#ifndef __clang__
#define __builtin_memcpy memcpy
#define __builtin_memset memset
#endif

#if __has_attribute(__nomerge__)
#define __GPX_KEPT_APART __attribute__((__nomerge__))
#else
#define __GPX_KEPT_APART
#endif

extern "C" {
// The thread is about to wait at the grid's barrier, at a warp operation of a GPX_HOST_CHECK_*
// kind, or at a shuffle from this lane.
__GPX_KEPT_APART void __gpx_check_wait(unsigned) noexcept;
// It stops, for a GPX_HOST_* reason and with a value. Other threads run before this returns.
__GPX_KEPT_APART void __gpx_check_stop(unsigned, unsigned long long) noexcept;
// A sweep goes on to the thread of this rank. False if one has stopped, which ends the sweep.
bool __gpx_check_thread(unsigned) noexcept;
void __gpx_check_barrier() noexcept;     // all of a cut kernel's threads have come to one
void __gpx_check_shuffle() noexcept;     // the result of its next shuffle is sure to be used
void __gpx_check_bit_field() noexcept;   // this line assigns to one
void __gpx_check_blind(bool) noexcept;   // around an atomic operation whose result is discarded
void __gpx_check_block_scope() noexcept; // the next atomic operation's
void __gpx_check_spin() noexcept;        // the thread is in a loop that may wait for another
void __gpx_check_end() noexcept;         // it has reached the kernel's closing brace
void __gpx_check_element(const char *, long long, size_t) noexcept;
}

namespace __gpx {

// A load and a store of the dialect's own state, for which no hook is called.
#ifdef __aarch64__
#define __GPX_MOVE(a64, x86, ...) __asm__(a64 : __VA_ARGS__)
#else
#define __GPX_MOVE(a64, x86, ...) __asm__(x86 : __VA_ARGS__)
#endif
template <class _Tp> __GPX_INLINE _Tp __unwatched(const _Tp &__from) {
  _Tp __value;
  if (sizeof(_Tp) == 4) __GPX_MOVE("ldr %w0, %1", "mov %1, %0", "=r"(__value) : "m"(__from));
  else __GPX_MOVE("ldr %x0, %1", "mov %1, %0", "=r"(__value) : "m"(__from));
  return __value;
}
template <class _Tp> __GPX_INLINE void __set_unwatched(_Tp &__to, _Tp __value) {
  if (sizeof(_Tp) == 4) __GPX_MOVE("str %w1, %0", "mov %1, %0", "=m"(__to) : "r"(__value));
  else __GPX_MOVE("str %x1, %0", "mov %1, %0", "=m"(__to) : "r"(__value));
}
#undef __GPX_MOVE

// rewrite/checks.c puts the rest into the source.

// This and `->*` go before an expression, wherever that ends.
struct __used_shuffle {
  template <class _Tp> __GPX_INLINE _Tp operator->*(_Tp __first_argument) const {
    return __gpx_check_shuffle(), __first_argument;
  }
};

template <class = void> __GPX_INLINE constexpr int __assigns_bit_field() {
  return __builtin_is_constant_evaluated() ? void() : __gpx_check_bit_field(), 0;
}

template <class _Tp> struct __axes_of { static constexpr size_t __value = 0; };
template <class _Tp, size_t _Count> struct __axes_of<_Tp[_Count]> {
  static constexpr size_t __value = __axes_of<_Tp>::__value + 1;
};

// As under nvcc, a subscript may run past its row. Only the whole array's bounds count.
template <class _Array, class _Element>
__GPX_INLINE void __check_element(const char *__name, _Array &__array, _Element &__item) {
  const long long __index = (reinterpret_cast<long long>(__builtin_addressof(__item)) -
                             reinterpret_cast<long long>(&__array)) /
                            static_cast<long long>(sizeof __item);
  if (static_cast<size_t>(__index) >= sizeof __array / sizeof(_Element))
    __gpx_check_element(__name, __index, sizeof __array / sizeof(_Element));
}

template <size_t _Subscripts, class _Array, class _Element>
__GPX_INLINE constexpr
    typename __only_if<__axes_of<_Array>::__value == _Subscripts, _Element>::__type
    __checked_item(const char *__name, _Array &__array, _Element &&__item) {
  return __builtin_is_constant_evaluated() ? void() : __check_element(__name, __array, __item),
         static_cast<_Element &&>(__item);
}

template <size_t _Subscripts, class _Array, class _Element>
__GPX_INLINE constexpr
    typename __only_if<__axes_of<_Array>::__value != _Subscripts, _Element>::__type
    __checked_item(const char *, _Array &, _Element &&__item) {
  return static_cast<_Element &&>(__item);
}

// Binding a reference makes clang check the pointer's alignment.
template <class _Tp> __GPX_INLINE _Tp *__if_aligned(_Tp *__pointer) {
  _Tp &__item = *__pointer;
  return __builtin_addressof(__item);
}

template <class _Pointer> struct __followed {
  _Pointer __pointer;
  __GPX_INLINE explicit __followed(_Pointer __given) : __pointer(__given) {}
  __GPX_INLINE decltype(*__pointer) operator*() const { return *__pointer; }
};

} // namespace __gpx

#endif

// What a module needs in place of the C++ library, and of those parts of the C library that would
// not behave as on a GPU.
#pragma once

extern "C" {

__GPX_DEVICE void *malloc(size_t) noexcept;
__GPX_DEVICE void free(void *) noexcept;
__GPX_DEVICE void *memcpy(void *, const void *, size_t) noexcept;
__GPX_DEVICE void *memset(void *, int, size_t) noexcept;

__GPX_DEVICE inline int printf(const char *__format, ...) {
  __builtin_va_list __arguments;
  __builtin_va_start(__arguments, __format);
  const int __result = __gpx::__work->__print(__format, __arguments);
  __builtin_va_end(__arguments);
  return __result;
}

// These would end the process.
#define __builtin_trap() __trap()
__attribute__((__noreturn__)) __GPX_DEVICE inline void abort() noexcept {
  __gpx::__fault("it called abort()");
}

} // extern "C"

namespace __gpx {

// A GPU runs no destructor of a __device__ or __shared__ variable, so none is registered here.
#ifdef __GPX_CC
// The compiler of a whole program ignores assembly outside functions, and is told to register none.
__GPX_DEVICE static void __do_nothing() __asm__("__cxa_pure_virtual") __attribute__((__used__));
__GPX_DEVICE static void __do_nothing() {}
#else
static int __do_nothing() __asm__("gpx.do_nothing") __attribute__((__used__));
static int __do_nothing() { return 0; }
__asm__(".set __cxa_atexit, gpx.do_nothing\n.set __cxa_thread_atexit, gpx.do_nothing\n"
        ".set __cxa_pure_virtual, gpx.do_nothing\n.set __dso_handle, gpx.do_nothing");
#endif

// The plugin puts these in place of statements that cannot run here.
#if __has_attribute(__error__)
#define __GPX_ERROR(text) __attribute__((__error__(text)))
#else
#define __GPX_ERROR(text)
#endif
__GPX_DEVICE void __inline_assembly()
    __GPX_ERROR("the host backend cannot run inline assembly such as PTX: give it plain C++ under "
                "#ifdef GPX_BACKEND_HOST");
__GPX_DEVICE void __launch_from_a_kernel()
    __GPX_ERROR("a kernel cannot launch another with <<<...>>>: launch both from the application");
#undef __GPX_ERROR

} // namespace __gpx

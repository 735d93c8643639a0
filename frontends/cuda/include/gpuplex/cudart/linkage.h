/* How the functions of libgpuplex-cudart are declared. Each has a symbol of gpuplex's own, such as
 * gpuplex_cudaMalloc, so that a real libcudart or libcublas can be in the same process. */
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): no name of a user's may be the same
#ifdef __cplusplus
#define __GPX_CUDART extern "C" __attribute__((__visibility__("default")))
#define __GPX_DEFAULT(value) = value
#else
#define __GPX_CUDART extern __attribute__((__visibility__("default")))
#define __GPX_DEFAULT(value)
#endif

#define __GPX_SYMBOL(name) __asm__("gpuplex_" #name)

/* A function that uses the default stream has a second symbol, for which that is the thread's. */
#if defined CUDA_API_PER_THREAD_DEFAULT_STREAM || defined HIP_API_PER_THREAD_DEFAULT_STREAM
#define __GPX_STREAM_SYMBOL(name) __asm__("gpuplex_" #name "_per_thread")
#else
#define __GPX_STREAM_SYMBOL(name) __asm__("gpuplex_" #name)
#endif

/* These declare a function of the runtime, which returns a cudaError_t. */
#define __GPX_CALL(name, ...) __GPX_CUDART cudaError_t name(__VA_ARGS__) __GPX_SYMBOL(name)
#define __GPX_STREAM_CALL(name, ...)                                                               \
  __GPX_CUDART cudaError_t name(__VA_ARGS__) __GPX_STREAM_SYMBOL(name)
// NOLINTEND(bugprone-reserved-identifier)

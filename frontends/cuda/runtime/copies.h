/* Copies, and what sets share with them. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_COPIES_H
#define GPX_FRONTENDS_CUDA_RUNTIME_COPIES_H

#include "frontends/cuda/runtime/allocations.h"

/* Whether a call has Async in its name. Either kind may wait, as CUDA documents. */
typedef enum rt_waiting { RT_SYNCHRONOUS, RT_ASYNCHRONOUS } rt_waiting;

cudaError_t rt_copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                    cudaStream_t stream, rt_waiting waiting);
cudaError_t rt_copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, cudaStream_t stream, rt_waiting waiting);

/* For what a call takes to be device memory. It refuses the address that host code has for a
 * variable, which would otherwise pass for ordinary memory. */
cudaError_t rt_check_on_device(const void *pointer, rt_memory_kind kind);

static inline bool rt_extent_is_empty(struct cudaExtent extent) {
  return !extent.width || !extent.height || !extent.depth;
}

/* rt_check_range() of all that a box spans, which is not empty. */
static inline cudaError_t rt_check_box(const void *start, struct cudaExtent extent,
                                       size_t row_pitch, size_t slice_pitch, rt_memory_kind *kind) {
  size_t rows, slices, span;
  if (__builtin_mul_overflow(extent.height - 1, row_pitch, &rows) ||
      __builtin_mul_overflow(extent.depth - 1, slice_pitch, &slices) ||
      __builtin_add_overflow(rows, slices, &span) ||
      __builtin_add_overflow(span, extent.width, &span) || span > PTRDIFF_MAX)
    return rt_fail(cudaErrorInvalidValue, "the range is too long: was a size negative?");
  return rt_check_range(start, span, kind);
}

#endif

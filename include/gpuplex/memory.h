/* Allocation, copies and fills. Pointers are plain addresses: those from other allocators work
 * everywhere but in gpx_free(), and gpuplex's work in other libraries. */
#ifndef GPUPLEX_MEMORY_H
#define GPUPLEX_MEMORY_H

#include "stream.h"

typedef enum gpx_memory_kind {
  GPX_MEMORY_POOLED = 0, /* on the device, stream-ordered and fast to allocate */
  GPX_MEMORY_PLAIN = 1,  /* on the device, for libraries that cannot use a pool (MPI, NCCL) */
  GPX_MEMORY_PINNED = 2, /* on the host, reachable by kernels and by asynchronous copies */
  GPX_MEMORY_MANAGED = 3 /* migrates between host and device */
} gpx_memory_kind;

/* Allocates pooled memory, aligned to 256 bytes and usable by work queued on `stream` from now
 * on, or on a stream that waits for it. Zero bytes give NULL. */
GPX_API gpx_status gpx_alloc(gpx_stream *stream, size_t bytes, void **pointer);

/* The other kinds are usable at once, on any stream. */
GPX_API gpx_status gpx_alloc_kind(gpx_stream *stream, gpx_memory_kind kind, size_t bytes,
                                  void **pointer);

/* Frees memory of any kind once the work queued so far is done, both on `stream` and on each
 * stream that has called gpx_stream_wait() since the allocation, on this device or on one that has
 * waited for another device. Only for pooled memory does it return without waiting. While one of
 * those other streams is being captured, the memory is held back for a later call. Accepts NULL;
 * refuses an address that it does not own. */
GPX_API gpx_status gpx_free(gpx_stream *stream, void *pointer);

/* Makes a range of ordinary host memory reachable by kernels and asynchronous copies, as pinned
 * memory is. Kernels reach it at `*address`, which on some AMD GPUs is not `pointer`; `address` may
 * be NULL. GPX_ERROR_ALREADY_EXISTS if a part of it is registered or allocated already. */
GPX_API gpx_status gpx_memory_register(gpx_device *device, void *pointer, size_t bytes,
                                       void **address);

/* Takes the start of a registered range, which no queued work may still be using. */
GPX_API gpx_status gpx_memory_unregister(gpx_device *device, void *pointer);

/* Hints about managed memory. They change its speed, and never what it holds. */
typedef enum gpx_advice {
  GPX_ADVICE_MOVE = 0,        /* move it to the place, in the stream's order */
  GPX_ADVICE_READ_MOSTLY = 1, /* each reader may keep a copy */
  GPX_ADVICE_NOT_READ_MOSTLY = 2,
  GPX_ADVICE_HOME = 3, /* keep it at the place */
  GPX_ADVICE_NO_HOME = 4,
  GPX_ADVICE_USED_BY = 5, /* keep it mapped for the place */
  GPX_ADVICE_NOT_USED_BY = 6
} gpx_advice;

/* `place` is a device of the stream's backend, or NULL for the host. A hint that the device has no
 * use for succeeds. */
GPX_API gpx_status gpx_memory_advise(gpx_stream *stream, const void *pointer, size_t bytes,
                                     gpx_advice advice, gpx_device *place);

typedef struct gpx_memory_usage {
  size_t struct_size;
  uint64_t total_bytes;
  uint64_t free_bytes;          /* held by no process and no pool */
  uint64_t pool_reserved_bytes; /* held by this device's pool */
  uint64_t pool_used_bytes;     /* the part of that which is allocated */
} gpx_memory_usage;

/* Fills `usage`, whose struct_size the caller has set. */
GPX_API gpx_status gpx_memory_get_usage(gpx_device *device, gpx_memory_usage *usage);

/* Shrinks the pool towards `keep_bytes`. Only frees that the caller has synchronised with count.
 * It waits only if it returns memory that gpx_free() held back. */
GPX_API gpx_status gpx_memory_trim(gpx_device *device, size_t keep_bytes);

/* Copies between any two of the host and the devices of the stream's backend. The ranges must not
 * overlap. A source in ordinary (pageable) host memory may be reused as soon as the call returns,
 * which may wait for the stream's earlier work. Any other source, a source of a copy that is being
 * captured, and the destination must be left alone until the stream has run the copy. */
GPX_API gpx_status gpx_copy(gpx_stream *stream, void *to, const void *from, size_t bytes);

/* `rows` rows of `row_bytes`, whose starts are a pitch apart. */
GPX_API gpx_status gpx_copy_2d(gpx_stream *stream, void *to, size_t to_pitch, const void *from,
                               size_t from_pitch, size_t row_bytes, size_t rows);

/* A box of `slices` times `rows` rows. Pitches are in bytes; 0 means tightly packed. */
typedef struct gpx_copy_box {
  size_t struct_size;
  size_t row_bytes, rows, slices;
  size_t to_row_pitch, to_slice_pitch;
  size_t from_row_pitch, from_slice_pitch;
} gpx_copy_box;

GPX_API gpx_status gpx_copy_3d(gpx_stream *stream, void *to, const void *from,
                               const gpx_copy_box *box);

/* Writes `count` copies of a pattern of 1, 2, 4, 8 or 16 bytes, which is read before this
 * returns. `to` is memory that kernels can reach, aligned to the pattern's size or to 4 bytes. */
GPX_API gpx_status gpx_fill(gpx_stream *stream, void *to, const void *pattern, size_t pattern_bytes,
                            size_t count);

/* These let `&x` be the address of a pointer of any type. */
#ifdef __cplusplus
template <typename T> inline gpx_status gpx_alloc(gpx_stream *stream, size_t bytes, T **pointer) {
  return gpx_alloc(stream, bytes, reinterpret_cast<void **>(pointer));
}
template <typename T>
inline gpx_status gpx_alloc_kind(gpx_stream *stream, gpx_memory_kind kind, size_t bytes,
                                 T **pointer) {
  return gpx_alloc_kind(stream, kind, bytes, reinterpret_cast<void **>(pointer));
}
#else
#define GPX_POINTER_OUT_(pointer) ((void)sizeof(*(pointer) == (void *)1), (void **)(pointer))
#define gpx_alloc(stream, bytes, pointer) gpx_alloc(stream, bytes, GPX_POINTER_OUT_(pointer))
#define gpx_alloc_kind(stream, kind, bytes, pointer)                                               \
  gpx_alloc_kind(stream, kind, bytes, GPX_POINTER_OUT_(pointer))
#endif

#endif

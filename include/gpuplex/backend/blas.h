/* A plugin's BLAS. It need only do what its library does well: the core supplies the rest. */
#ifndef GPUPLEX_BACKEND_BLAS_H
#define GPUPLEX_BACKEND_BLAS_H

#include "../backend.h"
#include "../gemm.h"

/* An algorithm is named by printable ASCII that fits, with its NUL, in this many bytes. The core
 * stores such names, and gives them back only under the same identity. */
enum { GPX_BLAS_ALGORITHM_SIZE = 64 };

/* Instructions that gpuplex's own kernels use where a target has them. */
enum {
  GPX_BLAS_HAS_MATRIX_16 = 1 << 0,  /* PTX's mma.sync for f16 and bf16 */
  GPX_BLAS_HAS_MATRIX_F64 = 1 << 1, /* the same for f64, at full speed */
  GPX_BLAS_HAS_CLUSTERS = 1 << 2    /* PTX's clusters of blocks */
};

/* The descriptors that a plugin gets are checked and column-major, with every default filled in.
 * No size is 0, batch_count is at least 1, C is laid out as D is, and real types are
 * never conjugated. The activation is never ReLU, which the core applies itself. */
typedef struct gpx_blas_problem {
  size_t struct_size;
  uint32_t alignment;    /* in bytes, of the first element of each operand */
  uint32_t reproducible; /* 1: refuse unless every run is sure to give the same bits */
  const gpx_gemm_desc *desc;
} gpx_blas_problem;

/* alpha is not 0. When beta is 0, `c` is `d`, and its contents must not matter. */
typedef struct gpx_blas_call {
  size_t struct_size;
  const void *a, *b, *c, *bias;
  void *d;
  gpx_scalar alpha, beta;
  void *workspace; /* for this call alone, aligned to 256 bytes */
} gpx_blas_call;

/* What a plan needs and offers. */
typedef struct gpx_blas_plan_info {
  size_t struct_size;
  uint64_t workspace_bytes;
  uint64_t separate_output; /* 1: `c` need not be `d` */
} gpx_blas_plan_info;

typedef struct gpx_backend_blas {
  size_t struct_size;
  /* Emits text that changes with the library's version; GPX_ERROR_UNAVAILABLE if there is none. */
  gpx_status (*identity)(gpx_text_fn emit, void *user);
  /* `algorithm` is "" for the library's default. GPX_ERROR_UNSUPPORTED if the library cannot do
   * all of `problem` at the precision asked for. Must leave a stream capture valid. */
  gpx_status (*plan_create)(gpx_backend_device *device, const gpx_blas_problem *problem,
                            const char *algorithm, gpx_blas_plan_info *info, void **plan);
  /* May come while its calls are still queued, and must let them finish. */
  void (*plan_destroy)(gpx_backend_device *device, void *plan);
  /* Many threads may run one plan at once, each on its own stream. GPX_ERROR_UNSUPPORTED, with
   * nothing queued, if the library turns out not to do this. */
  gpx_status (*run)(gpx_backend_device *device, void *stream, void *plan,
                    const gpx_blas_call *call);
  /* Optional: emits algorithms other than the default, most promising first. `call` holds scratch
   * operands, for libraries that want to see them. */
  gpx_status (*list_algorithms)(gpx_backend_device *device, const gpx_blas_problem *problem,
                                const gpx_blas_call *call, gpx_text_fn emit, void *user);
  /* Optional: GPX_BLAS_HAS_* bits. Loads no library. */
  uint64_t (*target_features)(const char *target);
  /* Optional, for a library that remembers streams: this one, wrapped or not, may be destroyed
   * next. Comes whether or not it ever ran a plan. */
  void (*forget_stream)(gpx_backend_device *device, void *stream);
  /* Optional: puts out a workspace for a call that is about to be captured on `stream`. It stays
   * valid while the graph, or any clone or instance of it, exists. Calls that run one after another
   * may get the same one: those of one stream in one capture, and those of one `series` other than
   * 0. Without this, the core allocates and frees in the graph. */
  gpx_status (*capture_workspace)(gpx_backend_device *device, void *stream, uint64_t series,
                                  size_t bytes, void **memory);
  /* Optional, where the host can read the device's memory: queues a call of `check` on a copy of
   * `data`. If that fails, so does the stream, and later work is not run. */
  gpx_status (*queue_check)(gpx_backend_device *device, void *stream,
                            gpx_status (*check)(void *data), const void *data, size_t bytes);
} gpx_backend_blas;

#endif

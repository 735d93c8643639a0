/* The state of one run. */
#ifndef GPX_CORE_RUNTIME_RUN_FRAME_H
#define GPX_CORE_RUNTIME_RUN_FRAME_H

#include "core/runtime/executable/executable.h"

/* Operations name memory by a home and an offset, so that they stay the same when the addresses
 * change. The first homes are the arguments; these follow, and belong to the runtime. */
enum { GPXI_WORKSPACES = 4 };
enum {
  GPXI_ARENA,
  GPXI_SPARE,
  GPXI_POINTER_TABLE,
  GPXI_WORKSPACE,
  GPXI_OWN_HOMES = GPXI_WORKSPACE + GPXI_WORKSPACES
};

typedef struct gpxi_memory {
  void *address;
  size_t bytes;
} gpxi_memory;

/* The memory that a buffer stands for now. */
typedef struct gpxi_extent {
  uint64_t home, offset, bytes;
} gpxi_extent;

typedef struct gpxi_frame {
  gpx_entry *entry;
  gpx_stream *stream;
  gpx_device *device;
  gpx_run run;
  gpx_debug_options debug;

  int64_t *variables; /* a real one holds a double's bits */
  char **homes;
  size_t home_count;
  gpxi_memory *own;     /* GPXI_OWN_HOMES of them, which outlive the run's work */
  gpxi_extent *buffers; /* as swapped so far; NULL until gpxi_frame_place_buffers() */
  uint64_t *words;      /* room for any one operation */

  void **data; /* for handlers, by id */
  size_t data_count;
  gpx_module_table modules;
  gpxi_pool pool;
} gpxi_frame;

/* Given `entry`, `stream`, `run` and `pool`, checks the run's arguments and binds the variables. */
gpx_status gpxi_frame_bind(gpxi_frame *frame);

/* Gives each buffer its own memory and size, undoing any swaps. */
gpx_status gpxi_frame_place_buffers(gpxi_frame *frame);

/* Makes one of the runtime's homes at least this large. Its contents are lost if it grows, and
 * `grew`, which may be NULL, then says so. */
gpx_status gpxi_frame_reserve(gpxi_frame *frame, size_t own_home, size_t bytes, bool *grew);

static inline size_t gpxi_own_home(const gpxi_frame *frame, size_t own_home) {
  return frame->entry->argument_count + own_home;
}

/* Evaluates `rank` dimensions, and the bytes that such an array of `type` takes. */
gpx_status gpxi_frame_measure(const gpxi_frame *frame, const gpx_expr *dimensions, size_t rank,
                              uint32_t type, int64_t *shape, uint64_t *bytes);

/* As in "f32[64,512]". Valid to the end of the caller's block. */
enum { GPXI_SHAPE_TEXT_SIZE = 8 + 22 * GPX_MAX_RANK };
const char *gpxi_shape_text(uint32_t type, const int64_t *shape, size_t rank, char *text);
#define GPXI_SHAPE_TEXT(type, shape, rank)                                                         \
  gpxi_shape_text(type, shape, rank, (char[GPXI_SHAPE_TEXT_SIZE]){0})

#endif

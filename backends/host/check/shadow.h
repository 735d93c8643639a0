/* The shadow of a region: what is remembered of the accesses to it.
 *
 * Memory is cut into lines of 1 KiB, and a line into equal cells, which are as large as the
 * smallest access that the line has seen. So memory that is only copied needs one cell a line. A
 * cell holds a record of the last write and of two reads. Two are enough: they are kept as far
 * apart as possible, among threads, warps, blocks and operations, so a write that races with any
 * read races with one of them. That can fail where parts of a warp meet, or where atomic operations
 * need those places too. A race may then be missed, but none is made up.
 *
 * Only the worker that owns a line changes it. It keeps the line until another worker asks. */
#ifndef GPX_BACKENDS_HOST_CHECK_SHADOW_H
#define GPX_BACKENDS_HOST_CHECK_SHADOW_H

#include <stdatomic.h>

#include "core/base/util.h"

/* From its lowest bits: a slot, a flag, the site, the thread, the time in its block and the block.
 * The last two share their bits as the size of the grid demands. */
typedef uint64_t record;

enum {
  /* Says which of its line's operations made the access. 0 is one from long ago, or none. */
  RECORD_SLOT = 7,
  /* On a write: others that are not ordered with it were harmless, because they were atomic or
   * stored the same value. Their records are among the reads. */
  RECORD_REPEATED = 8,
  RECORD_SITE_SHIFT = 4,
  RECORD_THREAD_SHIFT = 18,
  RECORD_TIME_SHIFT = 28,
  RECORD_THREAD = (1 << RECORD_TIME_SHIFT) - (1 << RECORD_THREAD_SHIFT),
  WRITTEN_LONG_AGO = 1 << RECORD_SITE_SHIFT
};

static inline unsigned record_slot(record r) { return r & RECORD_SLOT; }
static inline unsigned record_thread(record r) {
  return (unsigned)(r & RECORD_THREAD) >> RECORD_THREAD_SHIFT;
}
static inline unsigned record_site(record r) {
  return (unsigned)(r & ((1 << RECORD_THREAD_SHIFT) - 1)) >> RECORD_SITE_SHIFT;
}

/* Where the block's number starts in the records of a launch of this grid. */
unsigned record_block_shift(const uint32_t grid[3]);

/* Workers that do not own the line may read these. */
typedef struct shadow_cell {
  _Atomic record write, reads[2];
} shadow_cell;

#define PEEK(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define POKE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

enum { SHADOW_LINE_SHIFT = 10, SHADOW_LINE_BYTES = 1 << SHADOW_LINE_SHIFT, SLOTS = 8 };

/* A line's view is all that the quick way through a hook needs. From its lowest bits: the present
 * operation's slot, one more than the logarithm of a cell's size, and that operation's id. */
enum { VIEW_SIZE_SHIFT = 4, VIEW_SIZE = 15 << VIEW_SIZE_SHIFT, VIEW_ID_SHIFT = 8 };

/* Starts as zeros. */
typedef struct shadow_line {
  _Atomic(struct check_worker *) owner;
  _Atomic uint64_t view; /* it has no size, and so fits no access, if any slot is unordered */
  _Atomic(shadow_cell *) cells;
  struct shadow_line *next_owned;
  uint8_t cell_shift, slot;
  uint8_t unordered; /* a bit for each slot whose operation is not before the present one */
  uint16_t bytes;
  uint64_t operations[SLOTS - 1]; /* the ids of slots 1 and up */
  shadow_cell whole;
} shadow_line;

struct check_operation;

/* The rest is for a line's owner. */

/* Readies a line that has no cells yet. */
void shadow_line_begin(shadow_line *line, size_t bytes, record write);

/* Makes `operation` the present one. */
void shadow_line_adopt(shadow_line *line, const struct check_operation *operation);

/* Cuts the cells to at most 2^shift bytes. False when there is no memory. */
bool shadow_line_refine(shadow_line *line, unsigned shift);

void shadow_line_clear(shadow_line *line);

/* Frees the lines of a region of that size, which may be NULL. */
void shadow_free(shadow_line *lines, size_t bytes);

#endif

/* What the user has asked to be folded: through the API, and by GPUPLEX_SPECIALIZE's list. */
#ifndef GPX_CORE_SPECIALIZE_MARKS_H
#define GPX_CORE_SPECIALIZE_MARKS_H

#include "core/kernel/kernel.h"
#include "gpuplex/specialize.h"

typedef struct gpxi_marks {
  uint64_t args;  /* a bit for each */
  uint64_t flags; /* GPX_FOLD_* */
} gpxi_marks;

enum {
  GPXI_MAX_MARKED_ARGS = 64,
  GPXI_FOLD_DIMS = GPX_FOLD_BLOCK | GPX_FOLD_GRID | GPX_FOLD_BOUNDS
};

static inline bool gpxi_marks_fold(gpxi_marks marks) {
  return marks.args || (marks.flags & GPXI_FOLD_DIMS);
}

static inline gpxi_marks gpxi_marks_load(const gpxi_shared_marks *shared) {
  return (gpxi_marks){atomic_load_explicit(&shared->args, memory_order_relaxed),
                      atomic_load_explicit(&shared->flags, memory_order_relaxed)};
}

static inline void gpxi_marks_store(gpxi_shared_marks *shared, gpxi_marks marks) {
  shared->flags = marks.flags;
  shared->args = marks.args;
}

/* These check what a user has given for the kernel `name`. */
gpx_status gpxi_marks_begin(gpxi_marks *marks, const char *name, uint64_t flags);
gpx_status gpxi_marks_add(gpxi_marks *marks, const char *name, uint32_t index);

/* What the list says of one kernel, kept until the setting changes. Starts zeroed. */
typedef struct gpxi_listing {
  _Atomic(const char *) list;
  gpxi_shared_marks marks;
} gpxi_listing;

gpxi_marks gpxi_marks_listed(gpxi_listing *listing, const char *name, const char *symbol);

#endif

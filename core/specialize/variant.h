/* The variants of one kernel on one device. */
#ifndef GPX_CORE_SPECIALIZE_VARIANT_H
#define GPX_CORE_SPECIALIZE_VARIANT_H

#include "core/kernel/module.h"
#include "core/specialize/fold.h"
#include "core/specialize/marks.h"

enum {
  GPXI_MAX_FOLDED_BYTES = 1024, /* of all of a variant's constants */

  /* Beside GPX_FOLD_*, in a key's flags. */
  GPXI_FOLD_OVERLAP = 1 << 8,
  GPXI_FOLD_AUTOMATIC = 1 << 9,
  /* The grid is at most GPXI_SMALL_GRID threads wide. The usual `int i = blockIdx.x * blockDim.x +
   * threadIdx.x` then cannot be negative, which makes dividing it and bounding it much cheaper. */
  GPXI_FOLD_SMALL_GRID = 1 << 10,
  GPXI_SMALL_GRID = 1 << 30
};

static inline bool gpxi_is_small_grid(const gpx_dims *dims) {
  return dims->grid[0] * dims->block[0] <= GPXI_SMALL_GRID;
}

/* Which things a variant treats specially. */
typedef struct gpxi_variant_kind {
  gpxi_marks folded;
  uint64_t indirect; /* as in gpxi_folding */
} gpxi_variant_kind;

/* What a variant takes for granted. Its bytes, through the last value, identify it. */
typedef struct gpxi_variant_key {
  gpxi_variant_kind kind;
  uint32_t threads;           /* 0 unless the bounds are folded */
  uint32_t grid[3], block[3]; /* zeros unless folded */
  unsigned char values[GPXI_MAX_FOLDED_BYTES];
} gpxi_variant_key;

static inline gpxi_variant_mode gpxi_mode_of(gpxi_variant_kind kind) {
  if (kind.indirect) return GPXI_MODE_INDIRECT;
  return kind.folded.flags & GPXI_FOLD_OVERLAP ? GPXI_MODE_OVERLAP : GPXI_MODE_PLAIN;
}

/* Things that the log says once for a kernel. */
typedef enum gpxi_note {
  GPXI_NOTE_LIMIT = 1 << 0,
  GPXI_NOTE_MARKS = 1 << 1,
  GPXI_NOTE_CAPTURE = 1 << 2,
  GPXI_NOTE_COOPERATIVE = 1 << 3,
  GPXI_NOTE_RESET = 1 << 4,
  GPXI_NOTE_MEMORY = 1 << 5,
  GPXI_NOTE_TWINS = 1 << 6,
  GPXI_NOTE_OCCUPANCY = 1 << 7,
  GPXI_NOTE_IDLE = 1 << 8
} gpxi_note;

/* Belongs to the module, as do its variants. */
typedef struct gpxi_site {
  const gpxi_function *generic;
  uint64_t foldable;                /* a bit for each argument that may be */
  _Atomic(gpxi_variant *) variants; /* newest first; only ever grows */
  atomic_size_t count;
  atomic_uint notes;
  atomic_bool is_hopeless[GPXI_MODE_COUNT]; /* one variant of that mode has failed, so all would */
  gpxi_listing listing;
  pthread_mutex_t watch_lock;
  struct gpxi_watch *watch;
} gpxi_site;

typedef enum gpxi_build_stage {
  GPXI_STAGE_NEW,
  GPXI_STAGE_COMPILING,
  GPXI_STAGE_VERIFYING,
  GPXI_STAGE_ASSEMBLING,
  GPXI_STAGE_COMPILED /* only loading is left */
} gpxi_build_stage;

typedef enum gpxi_variant_state {
  GPXI_VARIANT_PENDING,
  GPXI_VARIANT_READY,
  GPXI_VARIANT_FAILED /* for good */
} gpxi_variant_state;

struct gpxi_variant {
  gpxi_site *site;
  gpxi_variant *next;
  gpx_log_level level; /* at which a failure is logged */
  _Atomic gpxi_variant_state state;
  atomic_bool is_on_trial;
  gpx_kernel_info info;       /* once it is ready */
  _Atomic uint64_t occupancy; /* for the latest size of block; see occupancy.c */

  /* For idle.c, whose lock guards the second. */
  atomic_bool awaits_idle;
  gpxi_variant *next_awaiting;

  /* For pace.c. The thread that has taken it owns the rest. */
  struct {
    atomic_bool is_taken;
    uint32_t launches;
    void *marker;
  } pace;

  pthread_mutex_t lock; /* guards what follows */
  gpxi_build_stage stage;
  char *wrapper_symbol; /* NULL unless it is built through a wrapper */
  gpx_future *awaited;  /* what the stage waits for */
  gpx_future *compiled; /* the latest form of the variant */
  gpxi_binary *bound;   /* a copy of that which knows where the variables are */
  void *native_module;
  struct gpxi_trial *trial;

  gpxi_variant_key key;
};

/* NULL if there is no memory for it. */
gpxi_site *gpxi_site_of(const gpxi_function *function);

/* Logs why the generic kernel runs, unless that has been said. */
void gpxi_site_note(gpxi_site *site, gpxi_note note, gpx_log_level level, const char *why);

/* Whether the application has reset the device under a vendor's runtime, and so the variants. */
bool gpxi_was_reset(const gpxi_function *function);

/* Whether the variant's assumptions hold for a launch. */
bool gpxi_variant_fits(const gpxi_variant *variant, const gpx_dims *dims, void *const *args);

/* The variant of exactly that kind, new if need be; NULL if there cannot be one. */
gpxi_variant *gpxi_site_variant(gpxi_site *site, gpxi_variant_kind kind, const gpx_dims *dims,
                                void *const *args, gpx_log_level level);

/* Takes the steps toward a variant that need no waiting, short of loading it. Returns whether that
 * is all that is left. */
bool gpxi_variant_poll(gpxi_variant *variant);

/* Waits until the variant is loaded or has failed. Takes no lock if that is so already. */
static inline void gpxi_variant_wait(gpxi_variant *variant) {
  while (!gpxi_variant_advance(variant)) continue;
}

/* Fills one for each of the first GPXI_MAX_MARKED_ARGS parameters, with a NULL value for those
 * that stay arguments, and returns the count. */
size_t gpxi_variant_constants(const gpxi_variant *variant, gpx_arg *constants);

/* The most threads that a block of the variant may have to hold. */
static inline uint32_t gpxi_variant_threads(const gpxi_variant *variant) {
  return variant->key.threads ? variant->key.threads
                              : variant->site->generic->info.max_block_threads;
}

#endif

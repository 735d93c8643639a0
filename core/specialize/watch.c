#include "core/specialize/watch.h"

#include <stdlib.h>
#include <string.h>

/* A value may change for a new phase of the program, but one that keeps on changing, however
 * slowly, would use up the variants. */
enum { MOST_CHANGES = 2 };

typedef struct history {
  uint8_t changes;
  bool changed_lately;
} history;

typedef struct gpxi_watch {
  uint64_t launches;
  history args[GPXI_MAX_MARKED_ARGS], block;
  uint32_t last_block[3];
  unsigned char last_values[GPXI_MAX_FOLDED_BYTES];
} gpxi_watch;

static void observe(const gpxi_watch *watch, history *of, void *last, const void *now,
                    size_t size) {
  if (watch->launches % GPXI_WATCH_LAUNCHES == 0) of->changed_lately = false;
  if (memcmp(last, now, size) == 0) return;
  memcpy(last, now, size);
  if (watch->launches && of->changes <= MOST_CHANGES) of->changes++;
  of->changed_lately = watch->launches % GPXI_WATCH_LAUNCHES != 0;
}

static bool is_steady(history of) { return !of.changed_lately && of.changes <= MOST_CHANGES; }

/* Compiled code does not always tell pointers from numbers. Folding one would be right, but would
 * gain nothing and miss the disk cache in every run. */
static bool may_hold_address(gpx_param param, const unsigned char *value) {
  if (param.kind != GPX_ARG_ANY && !(param.kind & GPX_ARG_POINTER)) return false;
  /* In a struct, two small integers side by side must not pass for one. */
  int lowest_bit = param.kind == GPX_ARG_ANY ? 46 : 32;
  for (size_t offset = 0; offset + sizeof(uint64_t) <= param.size; offset += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, value + offset, sizeof word);
    if (word >> lowest_bit && !(word >> 48)) return true;
  }
  return false;
}

static gpxi_marks note_launch(const gpxi_site *site, gpxi_watch *watch, const gpx_dims *dims,
                              void *const *args) {
  const gpx_param *params = site->generic->info.params;
  bool is_due = (watch->launches + 1) % GPXI_WATCH_LAUNCHES == 0;
  gpxi_marks steady = {0};
  unsigned char *last = watch->last_values;
  for (uint64_t left = site->foldable; left; left &= left - 1) {
    int i = __builtin_ctzll(left);
    observe(watch, &watch->args[i], last, args[i], params[i].size);
    if (is_due && is_steady(watch->args[i]) && !may_hold_address(params[i], last))
      steady.args |= (uint64_t)1 << i;
    last += params[i].size;
  }
  observe(watch, &watch->block, watch->last_block, dims->block, sizeof dims->block);
  if (is_due && is_steady(watch->block)) steady.flags = GPX_FOLD_BLOCK;
  watch->launches++;
  return steady;
}

gpxi_marks gpxi_watch_launch(gpxi_site *site, const gpx_dims *dims, void *const *args) {
  gpxi_marks steady = {0};
  if (!site->foldable || site->is_hopeless[GPXI_MODE_PLAIN] ||
      pthread_mutex_trylock(&site->watch_lock) != 0)
    return steady;
  if (!site->watch) site->watch = calloc(1, sizeof *site->watch);
  if (site->watch) steady = note_launch(site, site->watch, dims, args);
  pthread_mutex_unlock(&site->watch_lock);
  return steady;
}

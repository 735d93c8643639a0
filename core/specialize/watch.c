#include "core/specialize/watch.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"

enum {
  WINDOW = 32,        /* the latest launches, which are remembered: one for each bit of a set */
  SETTLING = 16,      /* launches without a new value, after which no more are expected */
  FEWEST_REPEATS = 4, /* in the window, of the values that a variant is made for */
  MOST_VALUES = 8,
  /* A value may change for a new phase of the program, but one that keeps on changing, however
   * slowly, would use up the variants. */
  MOST_PHASES = 3,
  BLOCK = GPXI_MAX_MARKED_ARGS /* the place of the block's history, after the arguments' */
};

typedef uint32_t launch_set; /* bit N stands for the latest launch whose number ends in N */

/* The values that an argument, or the block, has had. */
typedef struct history {
  uint64_t hashes[MOST_VALUES];
  launch_set had[MOST_VALUES];
  uint64_t newest_at; /* the launch that brought the last new value */
  uint8_t count, current;
  bool has_returned; /* to an earlier value */
  bool is_hopeless;
} history;

typedef struct gpxi_watch {
  uint64_t launches;
  history histories[BLOCK + 1];
} gpxi_watch;

static void observe(history *of, uint64_t launch, const void *value, size_t size) {
  uint64_t hash = gpxi_hash64(value, size);
  launch_set now = (launch_set)1 << launch % WINDOW;
  uint8_t found = of->count;
  for (uint8_t i = 0; i < of->count; i++) {
    of->had[i] &= ~now;
    if (of->hashes[i] == hash) found = i;
  }
  if (found == MOST_VALUES) {
    of->is_hopeless = true;
    return;
  }
  if (found < of->count) of->has_returned |= found != of->current;
  else of->hashes[of->count++] = hash, of->newest_at = launch;
  of->had[of->current = found] |= now;
}

static bool is_settled(const history *of, uint64_t launch) {
  return !of->is_hopeless && launch - of->newest_at >= SETTLING &&
         (of->count <= MOST_PHASES || of->has_returned);
}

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

static launch_set with_value_of(const history *of, launch_set launch) {
  for (size_t i = 0; i < of->count; i++)
    if (of->had[i] & launch) return of->had[i];
  return 0;
}

/* Whether enough of the window's launches agree with one of them in all that is marked. */
static bool is_common(const gpxi_watch *watch, gpxi_marks marks, uint64_t launch) {
  launch_set one = (launch_set)1 << launch % WINDOW;
  launch_set alike = marks.flags ? with_value_of(&watch->histories[BLOCK], one) : UINT32_MAX;
  for (uint64_t left = marks.args; left; left &= left - 1)
    alike &= with_value_of(&watch->histories[__builtin_ctzll(left)], one);
  return __builtin_popcount(alike) >= FEWEST_REPEATS;
}

static bool is_constant(const history *of) { return of->had[of->current] == UINT32_MAX; }

/* Where the settled values come in too many combinations, only those that never change are left. */
static gpxi_marks choose(const gpxi_watch *watch, gpxi_marks settled, uint64_t launch) {
  if (is_common(watch, settled, launch)) return settled;
  if ((launch + 1) % WINDOW) return (gpxi_marks){0};
  for (uint64_t other = 0; other < WINDOW; other++)
    if (is_common(watch, settled, other)) return (gpxi_marks){0};
  gpxi_marks constant = {.flags = is_constant(&watch->histories[BLOCK]) ? settled.flags : 0};
  for (uint64_t left = settled.args; left; left &= left - 1)
    if (is_constant(&watch->histories[__builtin_ctzll(left)])) constant.args |= left & -left;
  return constant;
}

static gpxi_marks note_launch(const gpxi_site *site, gpxi_watch *watch, const gpx_dims *dims,
                              void *const *args) {
  const gpx_param *params = site->generic->info.params;
  uint64_t launch = watch->launches++;
  gpxi_marks settled = {0};
  for (uint64_t left = site->foldable; left; left &= left - 1) {
    int i = __builtin_ctzll(left);
    history *of = &watch->histories[i];
    of->is_hopeless |= may_hold_address(params[i], args[i]);
    if (!of->is_hopeless) observe(of, launch, args[i], params[i].size);
    if (is_settled(of, launch)) settled.args |= (uint64_t)1 << i;
  }
  observe(&watch->histories[BLOCK], launch, dims->block, sizeof dims->block);
  if (is_settled(&watch->histories[BLOCK], launch)) settled.flags = GPX_FOLD_BLOCK;
  return settled.args && watch->launches >= WINDOW ? choose(watch, settled, launch)
                                                   : (gpxi_marks){0};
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

/* Count x's bytes forwards from its first, and y's backwards from its last. A shared byte is then a
 * way to cover the distance between those two with whole pitches of either, and parts of the runs.
 */
#include "core/base/region.h"

enum { MOST_TERMS = 4 };

__extension__ typedef unsigned __int128 wide;

typedef struct search {
  struct term {
    size_t pitch, most; /* it may be taken up to `most` times */
  } terms[MOST_TERMS];  /* the largest pitch first */
  size_t count;
  size_t slack; /* what the two runs can cover */
} search;

/* From the first byte to the last. */
static size_t reach_of(const gpxi_region *r) {
  return r->run_bytes - 1 + (r->axes[0].count - 1) * r->axes[0].pitch +
         (r->axes[1].count - 1) * r->axes[1].pitch;
}

/* Equal pitches become one term, which is why parts of one array take only a few steps. */
static void add_axis(search *s, struct gpxi_axis axis) {
  if (axis.count == 1 || !axis.pitch) return;
  size_t at = 0;
  while (at < s->count && s->terms[at].pitch > axis.pitch) at++;
  if (at == s->count || s->terms[at].pitch != axis.pitch) {
    for (size_t i = s->count++; i > at; i--) s->terms[i] = s->terms[i - 1];
    s->terms[at] = (struct term){axis.pitch, 0};
  }
  s->terms[at].most += axis.count - 1;
}

/* The sum of (start + i * step) / divisor for i below `count`, modulo 2^64. It counts the lattice
 * points under a line, and swaps the axes as Euclid's algorithm does. */
static uint64_t floor_sum(wide count, wide start, wide step, wide divisor) {
  wide sum = 0;
  while (count) {
    sum += count * (count - 1) / 2 * (step / divisor) + count * (start / divisor);
    step %= divisor;
    wide end = start % divisor + count * step;
    count = end / divisor;
    start = end % divisor;
    wide old_step = step;
    step = divisor;
    divisor = old_step;
  }
  return (uint64_t)sum;
}

/* Whether any of `count` distances, `step` apart, is at most `slack` past a multiple of `pitch`.
 * Any other distance reaches the next multiple when pitch - slack - 1 is added to it. */
static bool any_is_near_a_multiple(size_t count, size_t first, size_t step, size_t pitch,
                                   size_t slack) {
  if (slack >= pitch - 1) return true;
  uint64_t others = floor_sum(count, (wide)first + (pitch - slack - 1), step, pitch) -
                    floor_sum(count, first, step, pitch);
  return others < count;
}

/* `reach` is the most that the runs and the terms from `first` on can cover. */
static bool covers(const search *s, size_t first, size_t distance, size_t reach) {
  if (first == s->count) return true;
  struct term term = s->terms[first];
  size_t rest = reach - term.most * term.pitch, most = GPXI_MIN(term.most, distance / term.pitch);
  size_t taken = distance > rest ? gpxi_ceil_div(distance - rest, term.pitch) : 0;
  if (first + 2 == s->count && taken < most)
    return any_is_near_a_multiple(most - taken + 1, distance - most * term.pitch, term.pitch,
                                  s->terms[first + 1].pitch, s->slack);
  for (; taken <= most; taken++)
    if (covers(s, first + 1, distance - taken * term.pitch, rest)) return true;
  return false;
}

bool gpxi_regions_overlap(const gpxi_region *x, const gpxi_region *y) {
  size_t reach = reach_of(x) + reach_of(y);
  size_t distance = (uintptr_t)y->start + reach_of(y) - (uintptr_t)x->start;
  if (distance > reach) return false; /* also where y ends before x, and the difference wraps */
  search s = {.slack = x->run_bytes - 1 + y->run_bytes - 1};
  for (size_t i = 0; i < GPXI_COUNT(x->axes); i++) {
    add_axis(&s, x->axes[i]);
    add_axis(&s, y->axes[i]);
  }
  return covers(&s, 0, distance, reach);
}

/* Vector clocks over streams. */
#ifndef GPX_BACKENDS_HOST_CHECK_CLOCK_H
#define GPX_BACKENDS_HOST_CHECK_CLOCK_H

#include "core/base/util.h"

/* The id of an operation is the number of its stream and then its place there, counted from 1. */
enum { PLACE_BITS = 40, MAX_STREAMS = 1 << 16 };
static inline size_t stream_of(uint64_t id) { return id >> PLACE_BITS; }

/* For each stream, the id of the latest operation that is known to be over. Starts as {0}. */
typedef struct check_clock {
  uint64_t *latest;
  size_t count;
  bool knows_all; /* it had no memory to grow, so it finds no race rather than a false one */
} check_clock;

static inline bool check_clock_covers(const check_clock *clock, uint64_t id) {
  return !id || clock->knows_all ||
         (stream_of(id) < clock->count && clock->latest[stream_of(id)] >= id);
}

/* An operation of `other` that `clock` does not cover, or 0. */
uint64_t check_clock_first_missing(const check_clock *clock, const check_clock *other);

void check_clock_add(check_clock *clock, uint64_t id);
void check_clock_join(check_clock *clock, const check_clock *other);
void check_clock_free(check_clock *clock);

#endif

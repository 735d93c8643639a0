#include "backends/host/check/clock.h"

#include <stdlib.h>

uint64_t check_clock_first_missing(const check_clock *clock, const check_clock *other) {
  for (size_t i = 0; i < other->count; i++)
    if (!check_clock_covers(clock, other->latest[i])) return other->latest[i];
  return 0;
}

void check_clock_add(check_clock *clock, uint64_t id) {
  if (check_clock_covers(clock, id)) return;
  size_t stream = stream_of(id);
  if (stream >= clock->count) {
    uint64_t *grown = realloc(clock->latest, (stream + 1) * sizeof *grown);
    clock->knows_all = !grown;
    if (!grown) return;
    clock->latest = grown;
    while (clock->count <= stream) grown[clock->count++] = 0;
  }
  clock->latest[stream] = id;
}

void check_clock_join(check_clock *clock, const check_clock *other) {
  for (size_t i = other->count; i--;) check_clock_add(clock, other->latest[i]);
  clock->knows_all |= other->knows_all;
}

void check_clock_free(check_clock *clock) {
  free(clock->latest);
  *clock = (check_clock){0};
}

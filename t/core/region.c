/* The overlap of strided regions, against marking every byte. */
#include "core/base/region.h"

#include <string.h>

#include "t/harness/tap.h"

enum { BYTES = 512 };

static char arena[BYTES];

static gpxi_region random_region(uint64_t *seed) {
  gpxi_region region = {arena + t_random(seed) % 64, 1 + t_random(seed) % 4, {{0}}};
  for (size_t i = 0; i < GPXI_COUNT(region.axes); i++)
    region.axes[i] = (struct gpxi_axis){1 + t_random(seed) % 5, t_random(seed) % 32};
  return region;
}

/* Whether any of the bytes already had another mark. */
static bool mark(const gpxi_region *r, char sign) {
  bool met = false;
  for (size_t i = 0; i < r->axes[0].count * r->axes[1].count; i++) {
    char *run = (char *)r->start + i % r->axes[0].count * r->axes[0].pitch +
                i / r->axes[0].count * r->axes[1].pitch;
    for (size_t byte = 0; byte < r->run_bytes; byte++) met |= run[byte] && run[byte] != sign;
    memset(run, sign, r->run_bytes);
  }
  return met;
}

static void small_regions_are_decided_exactly(const t_fixture *t) {
  (void)t;
  enum { ROUNDS = 50000 };
  uint64_t seed = 1;
  int overlaps = 0, wrong = 0;
  for (int round = 0; round < ROUNDS; round++) {
    gpxi_region x = random_region(&seed), y = random_region(&seed);
    if (round % 2) y.axes[0].pitch = x.axes[0].pitch;
    memset(arena, 0, sizeof arena);
    mark(&x, 'x');
    bool want = mark(&y, 'y');
    overlaps += want;
    wrong += gpxi_regions_overlap(&x, &y) != want;
  }
  CHECK_EQ(wrong, 0);
  CHECK(overlaps > ROUNDS / 4 && overlaps < ROUNDS * 3 / 4);
}

/* In an array of 2^18 bytes each way, which is never touched. */
static gpxi_region part_of_a_cube(size_t x, size_t y, size_t z, size_t size) {
  const size_t side = 1 << 18;
  uintptr_t start = 4096 + (z * side + y) * side + x;
  return (gpxi_region){(void *)start, size, {{size, side}, {size, side * side}}};
}

static void parts_of_one_huge_array_are_decided_exactly(const t_fixture *t) {
  (void)t;
  const size_t size = 100000;
  gpxi_region corner = part_of_a_cube(0, 0, 0, size);
  for (size_t apart = 0; apart < 8; apart++) {
    gpxi_region other =
        part_of_a_cube(size - !(apart & 1), size - !(apart & 2), size - !(apart & 4), size);
    CHECK_EQ(gpxi_regions_overlap(&corner, &other), !apart);
    CHECK_EQ(gpxi_regions_overlap(&other, &corner), !apart);
  }
}

/* One step for each run would be 2^40 steps. */
static void two_pitches_are_decided_without_a_search(const t_fixture *t) {
  (void)t;
  const size_t count = (size_t)1 << 40;
  gpxi_region even = {arena, 1, {{count, 4}, {1, 0}}}, odd = {arena + 1, 1, {{count, 6}, {1, 0}}};
  CHECK(!gpxi_regions_overlap(&even, &odd));
  odd.start = arena + 2;
  CHECK(gpxi_regions_overlap(&even, &odd));
}

/* The diagonal meets a column only in the row of the column's number. */
static void a_single_shared_element_is_found_anywhere(const t_fixture *t) {
  (void)t;
  const size_t side = 50000, pitch = 4 * side, plane = pitch * (side + 1);
  for (size_t planes = 1; planes <= 3; planes += 2) {
    gpxi_region diagonal = {(void *)4096, 4, {{side, pitch + 4}, {planes, plane}}};
    for (size_t number = 1; number < side; number += 4999) {
      gpxi_region column = {(void *)(4096 + 4 * number), 4, {{number, pitch}, {planes, plane}}};
      CHECKF(!gpxi_regions_overlap(&diagonal, &column), "above row %zu", number);
      column.axes[0].count++;
      CHECKF(gpxi_regions_overlap(&diagonal, &column), "down to row %zu", number);
    }
  }
}

int main(void) {
  static const t_case cases[] = {T_CASE(small_regions_are_decided_exactly),
                                 T_CASE(parts_of_one_huge_array_are_decided_exactly),
                                 T_CASE(two_pitches_are_decided_without_a_search),
                                 T_CASE(a_single_shared_element_is_found_anywhere)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}

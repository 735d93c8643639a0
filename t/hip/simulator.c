/* The simulated device as gpuplex sees it, and the runtime's fills and copies on it. */
#include <stdlib.h>
#include <string.h>

#include "t/hip/queue_log.h"

enum { GUARD = 64 };

/* The figures are those of the topology in sim/run.sh. */
static void properties_are_the_simulated_ones(const t_fixture *t) {
  const char *processor = getenv("AMDSIM_PROCESSOR");
  REQUIRE(processor);
  bool is_rdna = gpxi_starts_with(processor, "gfx1");
  CHECK(strcmp(t->info->target, t_format("%s%s", processor, is_rdna ? "" : ":sramecc+:xnack-")) ==
        0);
  CHECK(strcmp(t->info->name, "Simulated AMD GPU") == 0);
  CHECK_EQ(t->info->warp_size, is_rdna ? 32 : 64);
  CHECK_EQ(t->info->multiprocessors, is_rdna ? 2 : 4); /* RDNA counts pairs of compute units */
  CHECK_EQ(t->info->memory_bytes, UINT64_C(16) << 30);
  CHECK_EQ(t->info->memory_bytes_per_second, UINT64_C(96000000000));
  CHECK_EQ(t->info->l2_bytes, 4 << 20);
  CHECK_EQ(t->info->clock_khz, 2000000);
  CHECK_EQ(t->info->max_block_threads, 1024);
  CHECK_EQ(t->info->max_shared_bytes, 64 << 10);
  CHECK_EQ(t->info->max_grid_threads[0], UINT32_MAX);
  CHECK(!(t->info->capabilities & (GPX_IS_CPU | GPX_CAN_OVERLAP_LAUNCHES)));
}

static uint64_t free_bytes(const t_fixture *t) {
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  OK(gpx_memory_get_usage(t->device, &usage));
  return usage.free_bytes;
}

static void memory_is_counted_and_runs_out(const t_fixture *t) {
  const size_t half = (size_t)9 << 30;
  void *first = NULL, *second = NULL;
  uint64_t before = free_bytes(t);
  OK(gpx_alloc_kind(t->stream, GPX_MEMORY_PLAIN, half, &first));
  CHECK(before - free_bytes(t) >= half);
  CHECK_FAILS(gpx_alloc_kind(t->stream, GPX_MEMORY_PLAIN, half, &second), GPX_ERROR_OUT_OF_MEMORY,
              "hipMalloc");
  OK(gpx_free(t->stream, first));
  OK(gpx_alloc_kind(t->stream, GPX_MEMORY_PLAIN, half, &second));
  OK(gpx_free(t->stream, second));
}

static unsigned char *random_bytes(size_t size, uint64_t *seed) {
  unsigned char *bytes = t_malloc(size);
  for (size_t i = 0; i < size; i++) bytes[i] = (unsigned char)t_random(seed);
  return bytes;
}

/* The runtime picks among its kernels by size and alignment. */
static const size_t sizes[] = {1, 3, 16, 1001, 4096, 70003, 5 << 20};

static void fills_write_their_range_only(const t_fixture *t) {
  uint64_t seed = 1;
  for (size_t width = 1; width <= 16; width *= 2) {
    for (size_t i = 0; i < GPXI_COUNT(sizes); i++) {
      size_t count = gpxi_ceil_div(sizes[i], width), total = count * width + 2 * GUARD;
      size_t start = GUARD - i % 4 * GPXI_MIN(width, 4);
      unsigned char *pattern = random_bytes(width, &seed), *want = t_malloc(total);
      char *device = t_upload(t, want, total);
      OK(gpx_fill(t->stream, device + start, pattern, width, count));
      for (size_t at = 0; at < count * width; at++) want[start + at] = pattern[at % width];
      CHECKF(memcmp(t_download(t, device, total), want, total) == 0, "%zu of %zu", count, width);
    }
  }
}

static void copies_write_their_range_only(const t_fixture *t) {
  static const size_t offsets[][2] = {{0, 0}, {4, 8}, {1, 1}, {3, 16}};
  uint64_t seed = 2;
  for (size_t i = 0; i < GPXI_COUNT(sizes); i++) {
    size_t total = sizes[i] + GUARD;
    unsigned char *data = random_bytes(total, &seed), *want = t_malloc(total);
    char *from = t_upload(t, data, total), *to = t_upload(t, want, total);
    for (size_t j = 0; j < GPXI_COUNT(offsets); j++) {
      OK(gpx_copy(t->stream, to + offsets[j][0], from + offsets[j][1], sizes[i]));
      memcpy(want + offsets[j][0], data + offsets[j][1], sizes[i]);
      CHECKF(memcmp(t_download(t, to, total), want, total) == 0, "%zu bytes, pair %zu", sizes[i],
             j);
    }
  }
}

static void check_box(const t_fixture *t, size_t unit, bool from_host, bool to_host) {
  gpx_copy_box box = {sizeof box, 3 * unit, 5, 4, 7 * unit, 42 * unit, 4 * unit, 23 * unit};
  uint64_t seed = 3;
  size_t total = box.slices * box.to_slice_pitch;
  unsigned char *data = random_bytes(total, &seed), *want = t_malloc(total);
  unsigned char *from = from_host ? data : t_upload(t, data, total);
  unsigned char *to = to_host ? t_malloc(total) : t_upload(t, want, total);
  OK(gpx_copy_3d(t->stream, to + unit, from + 2 * unit, &box));
  OK(gpx_stream_sync(t->stream));
  for (size_t row = 0; row < box.rows * box.slices; row++) {
    size_t y = row % box.rows, z = row / box.rows;
    memcpy(want + unit + z * box.to_slice_pitch + y * box.to_row_pitch,
           data + 2 * unit + z * box.from_slice_pitch + y * box.from_row_pitch, box.row_bytes);
  }
  CHECKF(memcmp(to_host ? to : t_download(t, to, total), want, total) == 0,
         "unit %zu, from host %d, to host %d", unit, from_host, to_host);
}

static void boxes_are_copied_in_every_direction(const t_fixture *t) {
  for (size_t unit = 1; unit <= 16; unit *= 4) {
    for (int direction = 0; direction < 4; direction++)
      check_box(t, unit, direction & 1, direction & 2);
  }
}

static void the_runtimes_kernels_stay_out_of_the_log(const t_fixture *t) {
  const int value = 5;
  int *data = t_upload(t, NULL, 2 * sizeof *data);
  gpx_kernel *mark = t_kernel(queue_log_kernels(), "mark");
  queue_log_start();
  OK(gpx_fill(t->stream, data, &value, sizeof value, 1));
  OK(gpx_copy(t->stream, data + 1, data, sizeof *data));
  OK(gpx_launch(t->stream, mark, gpx_dims_1d(1, 1), GPX_ARGS(data + 1, 9)));
  CHECK_EQ(queue_log_next(t->stream)->marked, value);
}

int main(void) {
  const t_case cases[] = {
      T_CASE(properties_are_the_simulated_ones),   T_CASE(memory_is_counted_and_runs_out),
      T_CASE(fills_write_their_range_only),        T_CASE(copies_write_their_range_only),
      T_CASE(boxes_are_copied_in_every_direction), T_CASE(the_runtimes_kernels_stay_out_of_the_log),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}

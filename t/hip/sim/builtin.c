/* The effects of the kernels with which the runtimes fill and copy memory. Interpreting those would
 * be slow, and would test nothing of gpuplex's. */
#include <string.h>

#include "t/hip/sim/internal.h"

static void fill(char *to, const char *end, const void *pattern, size_t pattern_bytes) {
  size_t bytes = (size_t)(end - to), done = GPXI_MIN(pattern_bytes, bytes);
  memcpy(to, pattern, done);
  for (; done < bytes; done *= 2) memcpy(to + done, to, GPXI_MIN(done, bytes - done));
}

/* HSA's three kernels have no names. Their arguments are the addresses at which each phase starts,
 * those at which the last one ends, and the number of threads. */
bool builtin_run_hsa(const hsa_kernel_dispatch_packet_t *packet) {
  enum { CODE_OFFSET = 2, PROPERTIES = 28, ONLY_ARGUMENT_POINTER = 8 };
  enum { FILL_END = 2, FILL_PATTERN = 6, FILL_THREADS = 7, UNALIGNED_END = 4, ALIGNED_END = 8 };
  const int64_t *words = (const int64_t *)packet->kernel_object;
  const uint16_t *halves = (const uint16_t *)packet->kernel_object;
  if (words[CODE_OFFSET] != 256 || halves[PROPERTIES] != ONLY_ARGUMENT_POINTER) return false;

  const uint64_t *at = packet->kernarg_address;
  const uint32_t *numbers = packet->kernarg_address;
  char *first = memory_translate(at[0]);
  if (numbers[FILL_THREADS] == packet->grid_size_x)
    fill(first, first + (at[FILL_END] - at[0]), &numbers[FILL_PATTERN], sizeof *numbers);
  else
    memmove(memory_translate(at[1]), first,
            at[(at[0] - at[1]) % 4 ? UNALIGNED_END : ALIGNED_END] - at[0]);
  return true;
}

static uint64_t number(const amdsim_dispatch *dispatch, size_t index) {
  uint64_t value = 0;
  memcpy(&value, dispatch->args[index].value, dispatch->args[index].size);
  return value;
}

static char *pointer(const amdsim_dispatch *dispatch, size_t index) {
  return memory_translate(number(dispatch, index));
}

/* (to, pattern, pattern elements, element bytes, end, ...) */
static void fill_to_end(const amdsim_dispatch *d) {
  char *to = pointer(d, 0);
  fill(to, to + (number(d, 4) - number(d, 0)), pointer(d, 1), number(d, 2) * number(d, 3));
}

/* (to as one of four element types, pattern, pattern elements, first element, patterns) */
static void fill_elements(const amdsim_dispatch *d) {
  size_t type = 3;
  while (type && !pointer(d, type)) type--;
  size_t pattern_bytes = number(d, 5) << type;
  char *to = pointer(d, type) + (number(d, 6) << type);
  fill(to, to + number(d, 7) * pattern_bytes, pointer(d, 4), pattern_bytes);
}

/* (to as one of four element types, pattern, pattern elements, first element, width, height,
 * pitch) */
static void fill_rows(const amdsim_dispatch *d) {
  size_t type = 3;
  while (type && !pointer(d, type)) type--;
  for (uint64_t row = 0; row < number(d, 8); row++) {
    char *to = pointer(d, type) + ((number(d, 6) + row * number(d, 9)) << type);
    fill(to, to + (number(d, 7) << type), pointer(d, 4), number(d, 5) << type);
  }
}

/* (from, to, bytes, ...) */
static void copy_bytes(const amdsim_dispatch *d) {
  memmove(pointer(d, 1), pointer(d, 0), number(d, 2));
}

/* (from, to, their offsets, threads, the last thread's bytes or 8 when each copies one) */
static void copy_words(const amdsim_dispatch *d) {
  uint64_t bytes = number(d, 5) == 8 ? number(d, 4) : (number(d, 4) - 1) * 4 + number(d, 5);
  memmove(pointer(d, 1) + number(d, 3), pointer(d, 0) + number(d, 2), bytes);
}

/* (from, to, their first elements, elements, element bytes) */
static void copy_elements(const amdsim_dispatch *d) {
  uint64_t unit = number(d, 5);
  memmove(pointer(d, 1) + number(d, 3) * unit, pointer(d, 0) + number(d, 2) * unit,
          number(d, 4) * unit);
}

/* (from, to, the layout of each in elements, extent) */
static void copy_box(const amdsim_dispatch *d) {
  struct {
    uint64_t row_pitch, slice_pitch, first, unused;
  } from, to;
  struct {
    uint64_t width, rows, slices, element_bytes;
  } box;
  memcpy(&from, d->args[2].value, sizeof from);
  memcpy(&to, d->args[3].value, sizeof to);
  memcpy(&box, d->args[4].value, sizeof box);
  uint64_t unit = gpxi_ends_with(d->kernel, "Aligned") ? box.element_bytes : 1;
  for (uint64_t z = 0; z < box.slices; z++) {
    for (uint64_t y = 0; y < box.rows; y++)
      memmove(pointer(d, 1) + (to.first + z * to.slice_pitch + y * to.row_pitch) * unit,
              pointer(d, 0) + (from.first + z * from.slice_pitch + y * from.row_pitch) * unit,
              box.width * unit);
  }
}

/* The number of arguments tells the forms of different releases apart. */
static const struct {
  const char *name;
  size_t least_args, most_args;
  void (*run)(const amdsim_dispatch *dispatch);
} builtins[] = {
    {"fillBufferAligned", 6, 7, fill_to_end},   {"fillBufferAligned", 8, 8, fill_elements},
    {"fillBufferAligned2D", 10, 10, fill_rows}, {"copyBuffer", 6, 6, copy_words},
    {"copyBuffer", 7, 8, copy_bytes},           {"copyBufferAligned", 6, 6, copy_elements},
    {"copyBufferRect", 5, 5, copy_box},         {"copyBufferRectAligned", 5, 5, copy_box},
};

bool builtin_run_hip(const amdsim_dispatch *dispatch) {
  if (!gpxi_starts_with(dispatch->kernel, RUNTIME_KERNEL_PREFIX)) return false;
  for (size_t i = 0; i < GPXI_COUNT(builtins); i++) {
    if (strcmp(dispatch->kernel + strlen(RUNTIME_KERNEL_PREFIX), builtins[i].name) != 0 ||
        dispatch->arg_count < builtins[i].least_args || dispatch->arg_count > builtins[i].most_args)
      continue;
    builtins[i].run(dispatch);
    return true;
  }
  return false;
}

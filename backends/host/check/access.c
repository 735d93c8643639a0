#include "backends/host/check/access.h"

#include "backends/host/check/allocation.h"
#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/races.h"
#include "backends/host/check/sync.h"

/* The largest cells at whose edges the bytes from `begin` to `end` of a line start and stop. */
static unsigned fitting_shift(const shadow_line *line, size_t begin, size_t end) {
  return (unsigned)__builtin_ctzll(begin | (end == line->bytes ? 0 : end) | SHADOW_LINE_BYTES);
}

/* A cell that turns out to have been written unseen is marked, so that it is looked at once. */
static void note_if_unwritten(const check_access *access, shadow_cell *cell, uintptr_t address,
                              size_t bytes, unwritten_part *unwritten) {
  if (!PEEK(cell->write) && check_is_untouched(access->region, address, bytes)) {
    if (!unwritten->first) unwritten->first = address;
    return;
  }
  unwritten->has_written = true;
  if (!PEEK(cell->write)) POKE(cell->write, WRITTEN_LONG_AGO);
}

static void trace_in_line(check_worker *w, const check_access *access, size_t index,
                          unwritten_part *unwritten) {
  shadow_line *line = check_worker_take_line(w, access->region, index, true);
  uintptr_t start = access->region->start + index * SHADOW_LINE_BYTES;
  size_t begin = access->address > start ? access->address - start : 0;
  size_t end = GPXI_MIN(access->address + access->bytes - start, line->bytes);
  unsigned shift = fitting_shift(line, begin, end);
  /* A kernel's first access to a short line should not leave cells that fit no access. */
  if (access->bytes <= 16) shift = GPXI_MIN(shift, (unsigned)__builtin_ctzll(access->bytes));
  if (shift < line->cell_shift) check_worker_close_windows(w);
  if (!shadow_line_refine(line, shift)) {
    findings_note_shortage(w);
    return;
  }
  size_t cell_bytes = (size_t)1 << line->cell_shift;
  shadow_cell *cell = PEEK(line->cells) + (begin >> line->cell_shift);
  for (size_t at = begin; at < end; at += cell_bytes, cell++) {
    check_access part = *access;
    part.address = start + at;
    part.bytes = GPXI_MIN(cell_bytes, end - at);
    if (access->kind & ACCESS_READS)
      note_if_unwritten(access, cell, part.address, part.bytes, unwritten);
    races_visit_cell(w, access, &part, line, cell);
  }
}

void check_trace_access(check_worker *w, const check_access *access, unwritten_part *unwritten) {
  size_t offset = access->address - access->region->start;
  for (size_t i = offset / SHADOW_LINE_BYTES; i <= (offset + access->bytes - 1) / SHADOW_LINE_BYTES;
       i++) {
    trace_in_line(w, access, i, unwritten);
    if (!w->operation->kernel) check_worker_release_lines(w);
  }
}

static bool assigns_bit_field(const check_worker *w, const check_access *access) {
  if (!w->bit_field_site) return false;
  source_place a = check_kernel_site(w->operation->kernel, w->bit_field_site)->place;
  source_place b = check_kernel_site(w->operation->kernel, access->site)->place;
  return a.file == b.file && a.line == b.line;
}

void check_judge_read(check_worker *w, const check_access *access, unwritten_part unwritten) {
  if (!unwritten.first || !(check_kinds & GPXI_CHECK_UNINITIALISED) || assigns_bit_field(w, access))
    return;
  if (!(access->kind & ACCESS_AGGREGATE) || !unwritten.has_written)
    findings_note_unwritten(w, access, unwritten.first);
}

static void trace_and_judge(check_worker *w, const check_access *access) {
  unwritten_part unwritten = {0};
  check_trace_access(w, access, &unwritten);
  check_judge_read(w, access, unwritten);
}

void check_settle(check_worker *w) {
  POKE(w->needs_attention, check_needs_care(check_warp(w)));
  w->may_store = false;
  if (w->compared_store.bytes) races_compare_store(w);
  if (w->postponed_read.bytes) {
    trace_and_judge(w, &w->postponed_read);
    w->postponed_read.bytes = 0;
  }
  if (w->borrowed_count + 4 >= BORROWED_REGIONS) check_worker_return_regions(w);
  if (!PEEK(w->is_in_the_way)) return;
  POKE(w->is_in_the_way, false);
  check_worker_release_lines(w);
}

static bool is_private(const check_surroundings *s, const check_access *a, cached_site *site) {
  const uintptr_t ranges[][2] = {
      {s->stack, s->stack_end}, {s->scheduler, s->scheduler_end}, {s->arguments, s->arguments_end}};
  for (size_t i = 0; i < GPXI_COUNT(ranges); i++) {
    if (a->address < ranges[i][0] || a->address >= ranges[i][1] ||
        a->bytes > ranges[i][1] - a->address)
      continue;
    site->start = ranges[i][0];
    site->quick_bytes = ranges[i][1] - ranges[i][0];
    site->lines = NULL;
    return true;
  }
  return false;
}

/* Without `bounds` a kernel may use ordinary memory. The site then passes over the whole page. */
static bool is_ordinary_memory(const check_access *access, cached_site *site) {
  enum { LEAST_PAGE_BYTES = 4096 };
  if (access->region || !check_is_mapped(access->address, access->bytes)) return false;
  site->start = access->address - access->address % LEAST_PAGE_BYTES;
  site->quick_bytes = LEAST_PAGE_BYTES;
  site->lines = NULL;
  return true;
}

/* A red zone and freed memory are ours, so the kernel can go on and show its other faults. What
 * would end the process stops the kernel whichever checks were asked for. */
static bool judge_stray(check_worker *w, const check_access *access, cached_site *site) {
  const check_region *region = access->region;
  bool is_harmless = region && region->kind != REGION_CONSTANT &&
                     check_region_surrounds(region, access->address, access->bytes);
  if (!(check_kinds & GPXI_CHECK_BOUNDS) && (is_harmless || is_ordinary_memory(access, site)))
    return true;
  findings_note_stray(w, access, !is_harmless);
  return is_harmless;
}

static bool is_allowed(const check_access *access) {
  const check_region *region = access->region;
  return region && check_region_holds(region, access->address, access->bytes) &&
         !PEEK(region->is_freed) &&
         !(region->kind == REGION_CONSTANT && (access->kind & ACCESS_WRITES));
}

/* g++ copies a struct after the hooks of both its store and its load. Until then the line of the
 * store must not change hands, so the load cannot wait for its own. */
static bool must_postpone(check_worker *w, const check_access *access) {
  size_t offset = access->address - access->region->start, index = offset / SHADOW_LINE_BYTES;
  if (access->region->kind == REGION_SHARED) return false;
  return index != (offset + access->bytes - 1) / SHADOW_LINE_BYTES ||
         !check_worker_take_line(w, access->region, index, false);
}

bool check_kernels_access(check_worker *w, hook_caller caller, check_access *access) {
  bool is_plain_read = (access->kind & ~(unsigned)ACCESS_AGGREGATE) == ACCESS_READS;
  bool may_store = w->may_store && is_plain_read;
  w->may_store = false;
  if (!may_store && PEEK(w->needs_attention)) check_settle(w);
  cached_site *site = check_worker_find_site(w, caller, access->kind, &access->site);
  check_region *region = site->region;
  if (!region || !check_region_holds(region, access->address, access->bytes)) {
    if (is_private(&w->surroundings, access, site)) return true;
    region = check_worker_find_region(w, access->address);
  }
  access->region = region;
  if (!is_allowed(access)) return judge_stray(w, access, site);
  site->region = region;
  site->start = region->start;
  site->lines = region->lines;
  site->quick_bytes = site->is_in_library && region->lines ? 0 : region->bytes;
  if (!region->lines) return true;

  if (access->kind & ACCESS_WRITES) sync_note_store(w);
  if (may_store && must_postpone(w, access)) {
    w->postponed_read = *access;
    POKE(w->needs_attention, true);
  } else trace_and_judge(w, access);
  w->may_store = access->kind & ACCESS_WRITES;
  return true;
}

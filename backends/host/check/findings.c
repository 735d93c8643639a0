#include "backends/host/check/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/host/check/check.h"
#include "backends/host/check/races.h"
#include "backends/host/check/report.h"
#include "backends/host/check/wording.h"
#include "core/base/log.h"

enum { MOST_PER_WORKER = 256 };

/* A finding that is being written. */
typedef struct draft {
  finding *finding;
  gpxi_buffer text;
  source_place places[2];
} draft;

static const check_site *site_of(const check_worker *w, unsigned number) {
  return check_kernel_site(w->operation->kernel, number);
}

/* Starts the first line, unless this is a repeat, which is only counted. */
static bool begin(check_worker *w, finding key, draft *d) {
  finding **link = &w->findings;
  size_t count = 0;
  for (; *link; link = &(*link)->next, count++) {
    finding *f = *link;
    if (f->title != key.title || f->sites[0] != key.sites[0] || f->sites[1] != key.sites[1] ||
        f->rival_name != key.rival_name || f->stops != key.stops)
      continue;
    f->count++;
    return false;
  }
  if (count >= MOST_PER_WORKER && !key.stops) return false;
  key.count = 1;
  key.block = w->block;
  *d = (draft){.finding = *link = gpxi_duplicate(&key, sizeof key)};
  if (!d->finding) return false;
  d->places[0] = site_of(w, key.sites[0])->place;
  if (!key.rival_name) d->places[1] = site_of(w, key.sites[1])->place;
  gpxi_buffer_printf(&d->text, "%s in %s", key.title, w->operation->name);
  if (w->operation->kernel) {
    gpxi_buffer_add_text(&d->text, ", block ");
    wording_add_index(&d->text, w->block, w->operation->grid);
  }
  return true;
}

/* Two accesses are the same finding in either order. */
static void end(const check_worker *w, draft *d) {
  finding *f = d->finding;
  if (f->stops) gpxi_buffer_add_text(&d->text, "\n  the kernel was stopped there");
  f->text = d->text.data;
  gpxi_buffer summary = {0};
  gpxi_buffer_printf(&summary, "%s in %s", f->title, w->operation->name);
  if (d->places[0].file == d->places[1].file && d->places[0].line == d->places[1].line)
    d->places[1].file = NULL;
  bool swaps = d->places[1].file && d->places[1].line < d->places[0].line;
  for (size_t i = 0; i < 2; i++) {
    if (!d->places[i ^ swaps].file) continue;
    gpxi_buffer_add_text(&summary, i && d->places[swaps].file ? " and " : " at ");
    wording_add_place(&summary, d->places[i ^ swaps]);
  }
  if (f->rival_name) gpxi_buffer_printf(&summary, ", with %s", f->rival_name);
  if (w->operand) gpxi_buffer_printf(&summary, ", %s", w->operand);
  f->summary = summary.data;
}

static void add_thread(const check_worker *w, draft *d, unsigned thread, const char *does,
                       unsigned site) {
  gpxi_buffer_add_text(&d->text, "\n  thread ");
  wording_add_index(&d->text, thread, w->operation->block);
  gpxi_buffer_printf(&d->text, " %s at ", does);
  wording_add_place(&d->text, site_of(w, site)->place);
}

static void add_own_access(const check_worker *w, draft *d, const check_access *access) {
  gpxi_buffer_printf(&d->text, "\n  %s ", wording_verb(access->kind));
  if (!w->operation->kernel) {
    gpxi_buffer_printf(&d->text, "as %s, which spans %zu bytes", w->operand, w->operand_bytes);
    return;
  }
  gpxi_buffer_add_text(&d->text, "by thread ");
  wording_add_index(&d->text, w->thread, w->operation->block);
  gpxi_buffer_add_text(&d->text, " at ");
  wording_add_place(&d->text, site_of(w, access->site)->place);
}

static void add_location(const check_worker *w, draft *d, const check_access *access,
                         uintptr_t address) {
  gpxi_buffer_add_text(&d->text, ", on ");
  wording_add_location(&d->text, w->operation, access->region, address, access->bytes);
}

/* Says what would have ordered it. */
static const char *add_rival(const check_worker *w, draft *d, const check_operation *theirs,
                             record r) {
  if (!theirs) {
    gpxi_buffer_add_text(&d->text, "\n  used by earlier work on another stream");
    return "no event";
  }
  const check_site *site = check_kernel_site(theirs->kernel, record_site(r));
  uint64_t block = r >> record_block_shift(theirs->grid);
  bool is_ours = theirs == w->operation, is_in_block = is_ours && block == w->block;
  d->places[1] = site->place;
  gpxi_buffer_printf(&d->text, "\n  %s by ", wording_verb(site->access));
  if (theirs->kernel) {
    gpxi_buffer_add_text(&d->text, "thread ");
    wording_add_index(&d->text, record_thread(r), theirs->block);
    if (!is_in_block) gpxi_buffer_add_text(&d->text, " of block ");
    if (!is_in_block) wording_add_index(&d->text, block, theirs->grid);
    gpxi_buffer_add_text(&d->text, " at ");
    wording_add_place(&d->text, site->place);
  }
  if (!is_ours) {
    gpxi_buffer_printf(&d->text, "%s%s on another stream", theirs->kernel ? ", in " : "",
                       theirs->name);
    return "no event";
  }
  if (!is_in_block) return "no grid barrier, or fence and atomic operation,";
  return (r ^ w->stamp) & w->warp_mask ? "no barrier" : "no barrier or __syncwarp()";
}

void findings_note_race(check_worker *w, const check_access *access, uintptr_t address,
                        check_rival rival) {
  const check_operation *theirs = races_operation_of(w, rival);
  finding key = {
      .title = "race", .sites = {access->site, record_site(rival.what)}, .is_race = true};
  if (theirs != w->operation) key.rival_name = theirs ? theirs->name : "earlier work";
  else {
    const check_site *sites[] = {site_of(w, key.sites[0]), site_of(w, key.sites[1])};
    key.is_among_volatiles = sites[0]->access & sites[1]->access & ACCESS_VOLATILE;
    for (size_t i = 0; i < 2; i++)
      if ((sites[i]->access & ~(unsigned)ACCESS_AGGREGATE) == ACCESS_READS &&
          (sites[!i]->access & ACCESS_ATOMIC))
        key.read_of_atomic = sites[i];
  }
  draft d;
  if (!begin(w, key, &d)) return;
  add_location(w, &d, access, address);
  const char *lacking = add_rival(w, &d, theirs, rival.what);
  add_own_access(w, &d, access);
  gpxi_buffer_printf(&d.text, ", with %s between", lacking);
  end(w, &d);
}

void findings_note_unwritten(check_worker *w, const check_access *access, uintptr_t address) {
  draft d;
  if (!begin(
          w,
          (finding){.title = "uninitialised read", .sites = {access->site}, .is_unwritten = true},
          &d))
    return;
  add_location(w, &d, access, address);
  check_access read = *access;
  read.kind &= ~(unsigned)ACCESS_WRITES;
  add_own_access(w, &d, &read);
  gpxi_buffer_add_text(&d.text, ", but nothing has written it");
  end(w, &d);
}

static const char *title_of_stray(const check_access *access) {
  const check_region *region = access->region;
  if (!region) return check_is_mapped(access->address, 1) ? "use of host memory" : "wild access";
  if (PEEK(region->is_freed)) return "use after free";
  return check_region_holds(region, access->address, access->bytes) ? "write to a constant"
                                                                    : "out-of-bounds access";
}

void findings_note_stray(check_worker *w, const check_access *access, bool stops) {
  const check_region *region = access->region;
  draft d;
  if (!begin(w, (finding){.title = title_of_stray(access), .sites = {access->site}, .stops = stops},
             &d))
    return;
  bool straddles = region && check_region_holds(region, access->address, 1) &&
                   !check_region_holds(region, access->address, access->bytes);
  add_location(w, &d, access, straddles ? region->start + region->bytes : access->address);
  add_own_access(w, &d, access);
  if (!region && check_is_mapped(access->address, 1))
    gpxi_buffer_add_text(&d.text,
                         "\n  a GPU cannot reach ordinary memory: copy it to the device, or "
                         "call gpx_memory_register() or cudaHostRegister()");
  end(w, &d);
}

void findings_note_misaligned(check_worker *w, const check_access *access, size_t alignment) {
  draft d;
  if (!begin(w, (finding){.title = "misaligned access", .sites = {access->site}, .stops = true},
             &d))
    return;
  add_location(w, &d, access, access->address);
  add_thread(w, &d, w->thread, "uses it", access->site);
  gpxi_buffer_printf(&d.text, " as a type that must be aligned to %zu bytes", alignment);
  end(w, &d);
}

void findings_note_fatal(check_worker *w, unsigned site, const char *title, const char *format,
                         ...) {
  draft d;
  if (!begin(w, (finding){.title = title, .sites = {site}, .stops = true}, &d)) return;
  va_list args;
  va_start(args, format);
  char *does = gpxi_vformat(format, args);
  va_end(args);
  add_thread(w, &d, w->thread, does ? does : "is", site);
  free(does);
  end(w, &d);
}

static bool begin_sync(check_worker *w, const char *title, unsigned first, unsigned second,
                       draft *d) {
  return (check_kinds & GPXI_CHECK_SYNC) &&
         begin(w, (finding){.title = title, .sites = {first, second}}, d);
}

void findings_note_two_barriers(check_worker *w, unsigned first, unsigned second) {
  unsigned sites[] = {w->threads[first].wait_site, w->threads[second].wait_site};
  draft d;
  if (!begin_sync(w, "divergent barrier", sites[0], sites[1], &d)) return;
  add_thread(w, &d, first, "waits", sites[0]);
  add_thread(w, &d, second, "waits at another barrier,", sites[1]);
  end(w, &d);
}

void findings_note_absence(check_worker *w, unsigned waiting, unsigned absent) {
  thread_facts facts = w->threads[waiting];
  bool is_barrier = facts.wait == GPX_HOST_CHECK_BARRIER;
  draft d;
  if (!begin_sync(w, is_barrier ? "divergent barrier" : "bad mask", facts.wait_site, 0, &d)) return;
  add_thread(w, &d, waiting, "waits", facts.wait_site);
  gpxi_buffer_add_text(&d.text, "\n  thread ");
  wording_add_index(&d.text, absent, w->operation->block);
  gpxi_buffer_printf(&d.text, "%s went past it to the end of the kernel",
                     is_barrier ? "" : " is in the mask, but");
  end(w, &d);
}

void findings_note_hopeless_wait(check_worker *w, unsigned thread, const char *why) {
  thread_facts facts = w->threads[thread];
  bool is_barrier = facts.wait == GPX_HOST_CHECK_BARRIER;
  draft d;
  if (!begin_sync(w, is_barrier ? "divergent barrier" : "bad mask", facts.wait_site, 0, &d)) return;
  add_thread(w, &d, thread, "waits", facts.wait_site);
  gpxi_buffer_printf(&d.text, ": %s", why);
  d.finding->stops = true;
  end(w, &d);
}

void findings_note_bad_shuffle(check_worker *w, bad_shuffle shuffle) {
  draft d;
  if (!begin_sync(w, "shuffle from an absent lane", shuffle.site, 0, &d)) return;
  add_thread(w, &d, shuffle.thread, "shuffles", shuffle.site);
  gpxi_buffer_printf(&d.text, " from lane %u, which takes no part\n  thread ", shuffle.source);
  wording_add_index(&d.text, w->thread, w->operation->block);
  gpxi_buffer_add_text(&d.text, " may have that undefined value when it next stores to memory");
  end(w, &d);
}

void findings_note_early_free(check_operation *operation, const check_region *region,
                              uint64_t user) {
  check_operation *theirs = check_operation_find(user);
  const char *name = theirs ? theirs->name : "earlier work";
  gpxi_buffer text = {0};
  gpxi_buffer_printf(&text, "use after free in %s, on ", name);
  wording_add_allocation(&text, theirs, region);
  gpxi_buffer_add_text(&text, "\n  it is freed on another stream, with no event or wait between");
  finding f = {.title = "use after free",
               .count = 1,
               .text = text.data,
               .summary = gpxi_format("use after free in %s, with a free on another stream", name)};
  finding *kept = gpxi_duplicate(&f, sizeof f);
  check_operation_add_findings(operation, kept);
  check_operation_release(theirs);
  if (kept) return;
  free(f.text);
  free(f.summary);
}

void findings_note_shortage(check_worker *w) {
  draft d;
  if (!begin(w, (finding){.title = "no memory for the check"}, &d)) return;
  gpxi_buffer_add_text(&d.text, "\n  some accesses were not checked: try a smaller problem");
  end(w, &d);
}

void findings_warn_of_long_block(const check_worker *w) {
  static atomic_bool has_warned;
  if (!PEEK(has_warned) && !atomic_exchange(&has_warned, true))
    gpxi_log(GPX_LOG_WARNING,
             "a block of %s has passed more barriers than can be counted in so large a grid, so "
             "races in the rest of it may be missed: try a smaller grid",
             w->operation->name);
}

void findings_warn_of_many_handoffs(const check_worker *w) {
  static atomic_bool has_warned;
  if (!PEEK(has_warned) && !atomic_exchange(&has_warned, true))
    gpxi_log(GPX_LOG_WARNING,
             "%s hands over more data through fences and atomic operations than can be followed, "
             "so races on that data may be missed: try a smaller problem",
             w->operation->name);
}

const char *findings_fatal_text(const check_worker *w) {
  for (const finding *f = w->findings; f; f = f->next)
    if (f->stops && f->text) return f->text;
  return "GPUPLEX_CHECK has stopped it";
}

void findings_hand_in(check_worker *w) {
  if (w->findings) check_operation_add_findings(w->operation, w->findings);
  w->findings = NULL;
}

#include "backends/host/check/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/common/services.h"
#include "backends/host/check/check.h"
#include "core/base/buffer.h"

enum { MOST_PRINTED = 100 };

unsigned check_kinds;

/* The first finding of an operation, until a wait returns it. */
typedef struct pending {
  struct pending *next;
  uint64_t operation;
  char *text;
} pending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static finding *reported, **reported_end = &reported; /* one for each place, with its total count */
static gpxi_map by_summary, unchecked_kernels;
static pending *pendings;
static atomic_bool has_pendings, has_gaps;
static int exit_status;
static pid_t process;

void check_start(void) {
  check_kinds = (unsigned)plugin_services->setting_number("GPUPLEX_CHECK");
  process = getpid();
}

bool check_is_started_here(void) { return check_kinds && process == getpid(); }

static void free_finding(finding *f) {
  free(f->text);
  free(f->summary);
  free(f);
}

static bool is_same(const finding *a, const finding *b) {
  return a->summary && b->summary ? strcmp(a->summary, b->summary) == 0 : a->title == b->title;
}

/* Of the same finding in several blocks the lowest is kept, whichever worker came first. */
static void add_finding(finding **list, finding *added) {
  finding **link = list;
  while (*link && !(is_same(*link, added) && (*link)->read_of_atomic == added->read_of_atomic &&
                    (*link)->is_among_volatiles == added->is_among_volatiles &&
                    (*link)->sites[0] == added->sites[0] && (*link)->sites[1] == added->sites[1]))
    link = &(*link)->next;
  finding *kept = *link;
  added->next = kept ? kept->next : NULL;
  if (!kept || added->block < kept->block) *link = added;
  if (!kept) return;
  (*link)->count = kept->count + added->count;
  free_finding(*link == added ? kept : added);
}

void check_operation_add_findings(check_operation *operation, finding *findings) {
  pthread_mutex_lock(&lock);
  for (finding *next; findings; findings = next) {
    next = findings->next;
    add_finding(&operation->findings, findings);
  }
  pthread_mutex_unlock(&lock);
}

static bool is_excused(const check_operation *operation, const finding *f) {
  return (f->is_among_volatiles && operation->has_flags) ||
         (f->read_of_atomic && f->read_of_atomic->is_guess);
}

/* A read that races with the first write may come before it, which is the same fault. */
static bool is_part_of_race(const check_operation *operation, const finding *f) {
  for (const finding *race = operation->findings; f->is_unwritten && race; race = race->next)
    if (race->is_race && !is_excused(operation, race) &&
        (race->sites[0] == f->sites[0] || (!race->rival_name && race->sites[1] == f->sites[0])))
      return true;
  return false;
}

static const char *text_of(const finding *f) { return f->text ? f->text : f->title; }

/* Takes the finding. */
static void log_if_new(finding *f) {
  const char *summary = f->summary ? f->summary : f->title;
  finding *first = gpxi_map_get(&by_summary, summary, strlen(summary));
  if (first) {
    first->count += f->count;
    free_finding(f);
    return;
  }
  if (by_summary.count < MOST_PRINTED) gpxi_log(GPX_LOG_ERROR, "%s", text_of(f));
  if (by_summary.count == MOST_PRINTED)
    gpxi_log(GPX_LOG_ERROR, "further findings are only counted: mend these %d first", MOST_PRINTED);
  gpxi_map_put(&by_summary, summary, strlen(summary), f);
  f->next = NULL;
  *reported_end = f;
  reported_end = &f->next;
}

/* A stream's earlier finding is returned by every wait that would return its later ones. But each
 * is kept, for a wait that ends between them. */
static void await_wait(uint64_t operation, const char *text) {
  enum { MOST_PENDING = 1024 };
  pending **link = &pendings;
  size_t count = 0;
  for (; *link; link = &(*link)->next)
    count += stream_of((*link)->operation) == stream_of(operation);
  if (count >= MOST_PENDING || !(*link = malloc(sizeof **link))) return;
  **link = (pending){.operation = operation, .text = strdup(text)};
  has_pendings = true;
}

void check_operation_report(check_operation *operation, bool has_faulted) {
  if (!operation->findings) return;
  pthread_mutex_lock(&lock);
  for (finding *f = operation->findings; f; f = f->next)
    if (is_excused(operation, f) || is_part_of_race(operation, f)) f->count = 0;
  bool needs_wait = !has_faulted && !(check_kinds & GPXI_CHECK_CONTINUE);
  for (finding *f; (f = operation->findings);) {
    operation->findings = f->next;
    if (f->count && needs_wait) await_wait(operation->id, text_of(f));
    needs_wait &= !f->count;
    if (f->count) log_if_new(f);
    else free_finding(f);
  }
  pthread_mutex_unlock(&lock);
}

gpx_status check_take_findings(void) {
  if (!has_pendings) return GPX_OK;
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&lock);
  for (pending **link = &pendings, *p; (p = *link);) {
    if (!check_host_has_waited_for(p->operation)) {
      link = &p->next;
      continue;
    }
    if (status == GPX_OK)
      status = gpx_fail(GPX_ERROR_CHECK, "%s", p->text ? p->text : "GPUPLEX_CHECK found a fault");
    *link = p->next;
    free(p->text);
    free(p);
  }
  has_pendings = pendings != NULL;
  pthread_mutex_unlock(&lock);
  return status;
}

void check_note_unchecked(const char *symbol) {
  has_gaps = true;
  pthread_mutex_lock(&lock);
  if (!gpxi_map_get(&unchecked_kernels, symbol, strlen(symbol))) {
    gpxi_map_put(&unchecked_kernels, symbol, strlen(symbol), &unchecked_kernels);
    char *name = check_demangle(symbol);
    gpxi_log(GPX_LOG_WARNING,
             "%s is NOT checked, since it comes from code that was compiled without the checks: "
             "give its source, or compile it for the target host:checked too",
             name ? name : symbol);
    free(name);
  }
  pthread_mutex_unlock(&lock);
}

bool check_has_gaps(void) { return has_gaps; }

/* The application's log handler may be gone by now, so this goes to stderr, as the counters do. */
static void print_totals(bool has_all_run) {
  gpxi_buffer text = {0};
  size_t count = 0;
  for (const finding *f = reported; f; f = f->next)
    if (count++ < MOST_PRINTED)
      gpxi_buffer_printf(&text, "  %" PRIu64 " x %s\n", f->count,
                         f->summary ? f->summary : f->title);
  if (count)
    gpxi_print_error("gpuplex: GPUPLEX_CHECK made %zu finding%s:\n%s", count, count == 1 ? "" : "s",
                     gpxi_buffer_text(&text));
  if (has_gaps)
    gpxi_print_error("gpuplex: %zu kernel%s ran without being checked\n", unchecked_kernels.count,
                     unchecked_kernels.count == 1 ? "" : "s");
  if (!has_all_run)
    gpxi_print_error("gpuplex: work that was still running at exit is not checked\n");
  gpxi_buffer_free(&text);
}

static void replace_success(int status, void *unused) {
  (void)unused;
  if (status) return;
  fflush(NULL);
  _exit(exit_status);
}

/* This runs among the destructors. A handler that is added now runs after all of them. */
void check_finish(bool has_all_run) {
  pthread_mutex_lock(&lock);
  if (plugin_services->setting_number("GPUPLEX_LOG") != GPX_LOG_OFF) print_totals(has_all_run);
  exit_status = (int)GPXI_MIN(plugin_services->setting_number("GPUPLEX_CHECK_EXIT"), UINT8_MAX);
  if (exit_status && (reported || has_gaps || !has_all_run)) on_exit(replace_success, NULL);
  pthread_mutex_unlock(&lock);
}

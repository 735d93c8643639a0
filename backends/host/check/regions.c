#include "backends/host/check/regions.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Freed allocations are kept up to these limits. Only those of kernels hold on to their memory. */
enum { MOST_FREED = 1 << 14 };
#define MOST_FREED_MAPPED_BYTES ((uint64_t)64 << 30)
#define MOST_FREED_HEAP_BYTES ((uint64_t)64 << 20)

typedef struct quarantine {
  check_region *oldest, *newest;
  uint64_t count, bytes, most_bytes;
} quarantine;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *published; /* a tsearch() tree */
static quarantine freed_mappings = {.most_bytes = MOST_FREED_MAPPED_BYTES};
static quarantine freed_heap = {.most_bytes = MOST_FREED_HEAP_BYTES};

/* Regions that overlap are equal, so a search for one byte finds the region around it. */
static int compare_extents(const void *left, const void *right) {
  const check_region *a = left, *b = right;
  if (a->start + a->bytes + a->after <= b->start - b->before) return -1;
  return b->start + b->bytes + b->after <= a->start - a->before;
}

bool check_is_mapped(uintptr_t address, size_t bytes) {
  size_t in_page = address % (size_t)sysconf(_SC_PAGESIZE);
  return msync((void *)(address - in_page), in_page + bytes, MS_ASYNC) == 0;
}

check_region *check_region_create(region_kind kind, uintptr_t start, size_t bytes) {
  check_region *region = malloc(sizeof *region);
  if (!region) return NULL;
  *region = (check_region){.start = start, .bytes = bytes, .kind = kind};
  if (kind == REGION_CONSTANT || kind == REGION_PRIVATE) return region;
  region->lines = calloc(bytes / SHADOW_LINE_BYTES + 1, sizeof *region->lines);
  if (region->lines) return region;
  free(region);
  return NULL;
}

void check_region_destroy(check_region *region) {
  if (!region) return;
  void *memory = (void *)(region->start - region->before);
  if (region->kind == REGION_HEAP) free(memory);
  if (region->kind == REGION_DEVICE || region->kind == REGION_VISIBLE)
    munmap(memory, region->before + region->bytes + region->after);
  shadow_free(region->lines, region->bytes);
  check_clock_free(&region->users);
  free(region->name);
  free(region);
}

gpx_status check_region_publish(check_region *region) {
  pthread_mutex_lock(&lock);
  check_region **found = tsearch(region, &published, compare_extents);
  bool is_published = region->is_published = found && *found == region;
  pthread_mutex_unlock(&lock);
  if (is_published) return GPX_OK;
  if (!found) return gpxi_no_memory();
  return gpx_fail(GPX_ERROR_ALREADY_EXISTS,
                  "the %zu bytes at %p overlap memory that kernels can use already", region->bytes,
                  (void *)region->start);
}

/* Frees what nobody can need any more. */
static void tidy(check_region *region) {
  if (region->borrowers) return;
  if (!region->is_published) check_region_destroy(region);
  else if (region->is_freed) {
    shadow_free(region->lines, region->bytes);
    region->lines = NULL;
  }
}

static void withdraw(check_region *region) {
  tdelete(region, &published, compare_extents);
  region->is_published = false;
  tidy(region);
}

void check_region_withdraw(check_region *region) {
  pthread_mutex_lock(&lock);
  withdraw(region);
  pthread_mutex_unlock(&lock);
}

check_region *check_region_borrow(uintptr_t address, uint64_t user) {
  check_region byte = {.start = address, .bytes = 1};
  pthread_mutex_lock(&lock);
  check_region **found = tfind(&byte, &published, compare_extents);
  check_region *region = found ? *found : NULL;
  if (region) {
    region->borrowers++;
    check_clock_add(&region->users, user);
  }
  pthread_mutex_unlock(&lock);
  return region;
}

void check_region_return(check_region *region) {
  pthread_mutex_lock(&lock);
  region->borrowers--;
  tidy(region);
  pthread_mutex_unlock(&lock);
}

static void add_to_quarantine(quarantine *q, check_region *region) {
  *(q->oldest ? &q->newest->next_freed : &q->oldest) = region;
  q->newest = region;
  q->count++;
  q->bytes += region->bytes;
  while (q->oldest != region && (q->count > MOST_FREED || q->bytes > q->most_bytes)) {
    check_region *oldest = q->oldest;
    q->oldest = oldest->next_freed;
    q->count--;
    q->bytes -= oldest->bytes;
    withdraw(oldest);
  }
}

uint64_t check_region_free(check_region *region, const check_clock *clock) {
  if (atomic_exchange(&region->is_freed, true)) return 0;
  if (region->kind != REGION_HEAP)
    madvise((void *)(region->start - region->before),
            region->before + region->bytes + region->after, MADV_DONTNEED);
  pthread_mutex_lock(&lock);
  uint64_t user = check_clock_first_missing(clock, &region->users);
  add_to_quarantine(region->kind == REGION_HEAP ? &freed_heap : &freed_mappings, region);
  pthread_mutex_unlock(&lock);
  return user;
}

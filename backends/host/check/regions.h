/* The memory that kernels may use. Any other would fault on a GPU. */
#ifndef GPX_BACKENDS_HOST_CHECK_REGIONS_H
#define GPX_BACKENDS_HOST_CHECK_REGIONS_H

#include "backends/host/check/clock.h"
#include "backends/host/check/shadow.h"

typedef enum region_kind {
  REGION_DEVICE,     /* a pooled or plain allocation */
  REGION_VISIBLE,    /* a pinned or managed one, which the host writes unseen */
  REGION_HEAP,       /* from malloc() in a kernel */
  REGION_REGISTERED, /* the application's own */
  REGION_VARIABLE,
  REGION_SHARED,   /* each worker has its own, which is not published */
  REGION_CONSTANT, /* a module's literals and constant tables; has no shadow */
  REGION_PRIVATE   /* a thread's stack, or the dialect's own state; has no shadow */
} region_kind;

/* What memory holds until it is first written. */
typedef enum region_filling { FILLING_UNKNOWN, FILLING_ZEROS, FILLING_POISON } region_filling;

typedef struct check_region {
  uintptr_t start;
  size_t bytes, before, after; /* the last two are its red zones */
  region_kind kind;
  region_filling filling;
  char *name;      /* a variable's */
  uint64_t number; /* an allocation's, from 1 */
  void *original;  /* see check_allocate() */
  atomic_bool is_freed;
  shadow_line *lines;

  /* The lock of regions.c guards the rest. */
  size_t borrowers;
  bool is_published;
  check_clock users;
  struct check_region *next_freed;
} check_region;

static inline bool check_region_holds(const check_region *region, uintptr_t address, size_t bytes) {
  return bytes <= region->bytes && address - region->start <= region->bytes - bytes;
}

/* The same with its red zones. */
static inline bool check_region_surrounds(const check_region *r, uintptr_t address, size_t bytes) {
  size_t extent = r->before + r->bytes + r->after;
  return bytes <= extent && address - (r->start - r->before) <= extent - bytes;
}

/* Whether the process has memory of any kind at all these addresses. */
bool check_is_mapped(uintptr_t address, size_t bytes);

/* NULL when there is no memory. */
check_region *check_region_create(region_kind kind, uintptr_t start, size_t bytes);
void check_region_destroy(check_region *region); /* one that is not published; accepts NULL */

/* Lets it be found; GPX_ERROR_ALREADY_EXISTS if it overlaps another. */
gpx_status check_region_publish(check_region *region);
/* Undoes that, and destroys it once nobody has it borrowed. */
void check_region_withdraw(check_region *region);

/* The region that surrounds `address`, or NULL. Notes `user`, an operation's id, unless it is 0. */
check_region *check_region_borrow(uintptr_t address, uint64_t user);
void check_region_return(check_region *region);

/* Marks a borrowed allocation as freed. Its addresses stay out of use for a while, so that a late
 * access is recognised. Gives the id of an operation that used it and is not covered by `clock`,
 * or 0. */
uint64_t check_region_free(check_region *region, const check_clock *clock);

#endif

#include "frontends/cuda/runtime/allocations.h"

#include <search.h>
#include <stdlib.h>

#include "frontends/cuda/runtime/stream_order.h"

typedef struct record {
  rt_allocation allocation;
  struct record *next, **link;
} record;

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *tree; /* of tsearch() */
static record *records;

/* Ranges that overlap are equal, so a search for one byte finds the record that holds it. */
static int compare_ranges(const void *left, const void *right) {
  const rt_allocation *a = left, *b = right;
  uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
  if (a_start < b_start) return b_start - a_start >= a->bytes ? -1 : 0;
  return a_start - b_start >= b->bytes;
}

static record *find(const void *start, size_t bytes) {
  record **found = tfind(&(rt_allocation){(char *)start, .bytes = bytes}, &tree, compare_ranges);
  return found ? *found : NULL;
}

static void forget(record *gone) {
  tdelete(gone, &tree, compare_ranges);
  *gone->link = gone->next;
  if (gone->next) gone->next->link = gone->link;
  free(gone);
}

cudaError_t rt_allocation_add(rt_allocation allocation) {
  record *added = malloc(sizeof *added);
  if (!added) return rt_no_memory();
  pthread_rwlock_wrlock(&lock);
  for (record *stale; (stale = find(allocation.start, allocation.bytes));) forget(stale);
  *added = (record){allocation, records, &records};
  bool fits = tsearch(added, &tree, compare_ranges);
  if (fits && records) records->link = &added->next;
  if (fits) records = added;
  pthread_rwlock_unlock(&lock);
  if (!fits) free(added);
  return fits ? cudaSuccess : rt_no_memory();
}

rt_allocation rt_allocation_at(const void *pointer) {
  pthread_rwlock_rdlock(&lock);
  const record *found = find(pointer, 1);
  rt_allocation allocation = found ? found->allocation : (rt_allocation){0};
  pthread_rwlock_unlock(&lock);
  return allocation;
}

bool rt_allocation_take(const void *pointer, unsigned kinds, rt_allocation *taken) {
  pthread_rwlock_wrlock(&lock);
  record *found = find(pointer, 1);
  bool matches = found && found->allocation.start == pointer && found->allocation.kind & kinds;
  if (matches) {
    found->allocation.was_freed = true;
    *taken = found->allocation;
    if (!taken->in_graph) forget(found);
  }
  pthread_rwlock_unlock(&lock);
  return matches;
}

void rt_allocation_leave_graph(const void *pointer) {
  pthread_rwlock_wrlock(&lock);
  record *found = find(pointer, 1);
  if (found) found->allocation.in_graph = false;
  rt_allocation left = found ? found->allocation : (rt_allocation){0};
  if (left.was_freed) forget(found);
  pthread_rwlock_unlock(&lock);
  if (left.was_freed) rt_allocation_dispose(&left);
}

cudaError_t rt_allocation_dispose(const rt_allocation *taken) {
  rt_device *owner = taken->device;
  cudaError_t error = cudaSuccess;
  for (int number = 0; number < RT_MAX_DEVICES; number++) {
    rt_device *user = rt_device_if_open(number);
    if (!user) continue;
    if (user != owner && taken->kind & RT_ON_DEVICE && !(user->peers >> owner->number & 1))
      continue;
    cudaError_t own = rt_streams_sync(user);
    if (!error) error = own;
  }
  if (taken->in_graph) return error;
  gpx_status status = taken->kind == RT_REGISTERED
                          ? gpx_memory_unregister(owner->core, taken->start)
                          : gpx_free(owner->legacy->core, taken->start);
  return error ? error : rt_check(owner, status);
}

void rt_allocations_free_all(rt_device *device) {
  rt_allocation *list = NULL;
  size_t count = 0, capacity = 0;
  pthread_rwlock_wrlock(&lock);
  for (record *at = records, *next; at; at = next) {
    next = at->next;
    rt_allocation *allocation = &at->allocation;
    if (allocation->device != device) continue;
    allocation->was_freed = true;
    if (allocation->in_graph || gpxi_reserve(&list, &capacity, count + 1, sizeof *list) != GPX_OK)
      continue;
    if (allocation->kind != RT_VARIABLE) list[count++] = *allocation;
    forget(at);
  }
  pthread_rwlock_unlock(&lock);
  for (size_t i = 0; i < count; i++) rt_allocation_dispose(&list[i]);
  free(list);
}

/* Under GPUPLEX_CHECK the backend refuses it instead, as a finding that the program cannot miss. */
cudaError_t rt_check_range(const void *pointer, size_t bytes, rt_memory_kind *kind) {
  if (!pointer) return rt_fail(cudaErrorInvalidValue, "an address is NULL");
  rt_allocation holder = rt_allocation_at(pointer);
  *kind = holder.kind;
  if (!holder.kind) return cudaSuccess;
  size_t offset = (size_t)((const char *)pointer - holder.start);
  if (bytes <= holder.bytes - offset || rt_device_is_checked(holder.device)) return cudaSuccess;
  return rt_fail(cudaErrorInvalidValue, "an allocation of %zu bytes has no %zu from offset %zu",
                 holder.bytes, bytes, offset);
}

/* Which addresses each simulated GPU may use. Device memory is ordinary memory. */
#include <errno.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include <linux/kfd_ioctl.h>

#include "t/hip/sim/internal.h"

typedef struct range {
  machine_region region;
  uint32_t users;        /* a bit for each GPU that has it mapped */
  int device;            /* whose memory it counts against */
  uint64_t device_bytes; /* 0 for the host's memory */
  LIST_ENTRY(range) link;
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocated;           /* a tree for tsearch() of what the driver has allocated */
static LIST_HEAD(, range) opened; /* other memory that GPUs may use, in ranges that can overlap */
static _Atomic uint64_t used_bytes[MAX_DEVICES];
_Atomic uint64_t memory_withdrawals;

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right) {
  const machine_region *a = &((const range *)left)->region, *b = &((const range *)right)->region;
  return (a->address >= b->address + b->bytes) - (b->address >= a->address + a->bytes);
}

/* Needs the lock. */
static const range *allocation_at(uint64_t address) {
  range **found = tfind(&(range){.region = {address, 1, NULL}}, &allocated, compare_ranges);
  return found ? *found : NULL;
}

bool memory_find_region(int device, uint64_t address, machine_region *region) {
  *region = (machine_region){0};
  pthread_mutex_lock(&lock);
  const range *allocation = allocation_at(address);
  bool is_mapped = allocation && allocation->users >> device & 1;
  if (is_mapped) *region = allocation->region;
  /* Of opened ranges that overlap, the one that reaches furthest is best. */
  for (const range *r = is_mapped ? NULL : LIST_FIRST(&opened); r; r = LIST_NEXT(r, link)) {
    if (r->users >> device & 1 && address - r->region.address < r->region.bytes &&
        r->region.address + r->region.bytes > region->address + region->bytes)
      *region = r->region;
  }
  pthread_mutex_unlock(&lock);
  return region->bytes > 0;
}

char *memory_translate(uint64_t address) {
  pthread_mutex_lock(&lock);
  const range *found = allocation_at(address);
  char *data = found ? found->region.data + (address - found->region.address) : (char *)address;
  pthread_mutex_unlock(&lock);
  return data;
}

static range *new_range(uint64_t address, uint64_t bytes) {
  range *made = calloc(1, sizeof *made);
  if (!made) sim_stop("out of memory");
  made->region = (machine_region){address, bytes, (char *)address};
  return made;
}

static void withdraw(range *r, uint32_t users) {
  r->users &= ~users;
  memory_withdrawals++;
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args) {
  int device = sim_device_of(args->gpu_id);
  uint64_t device_bytes = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM ? args->size : 0;
  if (atomic_fetch_add(&used_bytes[device], device_bytes) + device_bytes > DEVICE_MEMORY_BYTES) {
    used_bytes[device] -= device_bytes;
    return ENOMEM;
  }
  /* The host's memory is where `mmap_offset` says. ROCm 5.2 gives it a second address. */
  bool is_hosts = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
  range *added = new_range(args->va_addr, args->size);
  if (is_hosts) added->region.data = (char *)args->mmap_offset;
  added->device = device;
  added->device_bytes = device_bytes;
  /* A graph's memory has no address until libdrm maps it. */
  pthread_mutex_lock(&lock);
  range **entered = args->va_addr ? tsearch(added, &allocated, compare_ranges) : &added;
  if (!entered || *entered != added)
    sim_stop("an allocation at %#llx overlaps another", args->va_addr);
  pthread_mutex_unlock(&lock);

  args->handle = (uintptr_t)added;
  if (is_hosts) return 0;
  args->mmap_offset = PAGE_BYTES;
  if (args->va_addr) mprotect((void *)args->va_addr, args->size, PROT_READ | PROT_WRITE);
  if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL)
    queue_place_doorbells(device, (void *)args->va_addr, args->size);
  return 0;
}

int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args) {
  range *freed = (range *)args->handle;
  used_bytes[freed->device] -= freed->device_bytes;
  pthread_mutex_lock(&lock);
  withdraw(freed, UINT32_MAX);
  if (freed->region.address) tdelete(freed, &allocated, compare_ranges);
  pthread_mutex_unlock(&lock);
  free(freed);
  return 0;
}

int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args, bool is_mapped) {
  const uint32_t *gpu_ids = (const uint32_t *)args->device_ids_array_ptr;
  uint32_t users = 0;
  for (args->n_success = 0; args->n_success < args->n_devices; args->n_success++)
    users |= 1u << sim_device_of(gpu_ids[args->n_success]);
  pthread_mutex_lock(&lock);
  if (is_mapped) ((range *)args->handle)->users |= users;
  else withdraw((range *)args->handle, users);
  pthread_mutex_unlock(&lock);
  return 0;
}

void memory_open(uint64_t address, uint64_t bytes, uint32_t users) {
  pthread_mutex_lock(&lock);
  range *r = LIST_FIRST(&opened);
  while (r && (r->region.address != address || r->region.bytes != bytes)) r = LIST_NEXT(r, link);
  if (!r) {
    r = new_range(address, bytes);
    LIST_INSERT_HEAD(&opened, r, link);
  }
  r->users |= users;
  pthread_mutex_unlock(&lock);
}

void memory_close(uint64_t address, uint64_t bytes, uint32_t users) {
  pthread_mutex_lock(&lock);
  for (range *r = LIST_FIRST(&opened), *next; r; r = next) {
    next = LIST_NEXT(r, link);
    if (r->region.address < address || r->region.address + r->region.bytes > address + bytes)
      continue;
    withdraw(r, users);
    if (r->users) continue;
    LIST_REMOVE(r, link);
    free(r);
  }
  pthread_mutex_unlock(&lock);
}

/* Managed memory, and the application's own once it is registered. */
int memory_set_attributes(const struct kfd_ioctl_svm_args *args) {
  for (uint32_t i = 0; args->op == KFD_IOCTL_SVM_OP_SET_ATTR && i < args->nattr; i++) {
    const struct kfd_ioctl_svm_attribute *attribute = &args->attrs[i];
    if (attribute->type == KFD_IOCTL_SVM_ATTR_ACCESS ||
        attribute->type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE)
      memory_open(args->start_addr, args->size, 1u << sim_device_of(attribute->value));
    if (attribute->type == KFD_IOCTL_SVM_ATTR_NO_ACCESS)
      memory_close(args->start_addr, args->size, 1u << sim_device_of(attribute->value));
  }
  return 0;
}

int memory_report_available(struct kfd_ioctl_get_available_memory_args *args) {
  args->available = DEVICE_MEMORY_BYTES - used_bytes[sim_device_of(args->gpu_id)];
  return 0;
}

/* Which addresses each simulated GPU may use. Device memory is ordinary memory. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include <linux/kfd_ioctl.h>

#include "t/hip/sim/internal.h"

typedef struct range {
  machine_region region;
  uint32_t users;        /* a bit for each GPU that has it mapped */
  bool has_handle;       /* it was allocated, and not merely opened to a GPU */
  int device;            /* whose memory it counts against */
  uint64_t device_bytes; /* 0 for the host's memory */
  LIST_ENTRY(range) link;
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, range) ranges;
static _Atomic uint64_t used_bytes[MAX_DEVICES];
_Atomic uint64_t memory_withdrawals;

/* `users` is 0 to find a range whether or not it is mapped. */
static bool find(uint32_t users, uint64_t address, machine_region *region) {
  *region = (machine_region){0};
  pthread_mutex_lock(&lock);
  for (const range *r = LIST_FIRST(&ranges); r; r = LIST_NEXT(r, link)) {
    /* Ranges of the host's memory can overlap, and the one that reaches furthest is best. */
    if ((r->users & users) == users && address - r->region.address < r->region.bytes &&
        r->region.address + r->region.bytes > region->address + region->bytes)
      *region = r->region;
  }
  pthread_mutex_unlock(&lock);
  return region->bytes > 0;
}

bool memory_find_region(int device, uint64_t address, machine_region *region) {
  return find(1u << device, address, region);
}

char *memory_translate(uint64_t address) {
  machine_region region;
  return find(0, address, &region) ? region.data + (address - region.address) : (char *)address;
}

/* These three need the lock. */

static range *add_range(uint64_t address, uint64_t bytes) {
  range *added = calloc(1, sizeof *added);
  if (!added) sim_stop("out of memory");
  added->region = (machine_region){address, bytes, (char *)address};
  LIST_INSERT_HEAD(&ranges, added, link);
  return added;
}

static void remove_range(range *r) {
  used_bytes[r->device] -= r->device_bytes;
  memory_withdrawals++;
  LIST_REMOVE(r, link);
  free(r);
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
  pthread_mutex_lock(&lock);
  range *added = add_range(args->va_addr, args->va_addr ? args->size : 0);
  if (is_hosts) added->region.data = (char *)args->mmap_offset;
  added->has_handle = true;
  added->device = device;
  added->device_bytes = device_bytes;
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
  pthread_mutex_lock(&lock);
  remove_range((range *)args->handle);
  pthread_mutex_unlock(&lock);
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
  range *r = LIST_FIRST(&ranges);
  while (r && (r->has_handle || r->region.address != address || r->region.bytes != bytes))
    r = LIST_NEXT(r, link);
  (r ? r : add_range(address, bytes))->users |= users;
  pthread_mutex_unlock(&lock);
}

void memory_close(uint64_t address, uint64_t bytes, uint32_t users) {
  pthread_mutex_lock(&lock);
  for (range *r = LIST_FIRST(&ranges), *next; r; r = next) {
    next = LIST_NEXT(r, link);
    if (r->has_handle || r->region.address < address ||
        r->region.address + r->region.bytes > address + bytes)
      continue;
    withdraw(r, users);
    if (!r->users) remove_range(r);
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

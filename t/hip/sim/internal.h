/* How the simulator's parts call each other. */
#ifndef GPX_T_HIP_SIM_INTERNAL_H
#define GPX_T_HIP_SIM_INTERNAL_H

#include <linux/kfd_ioctl.h>

#include "t/hip/machine/machine.h"
#include "t/hip/sim/amdsim.h"

/* These agree with the topology that run.sh writes. */
enum { MAX_DEVICES = 8, FIRST_GPU_ID = 2, PAGE_BYTES = 4096 };
#define DEVICE_MEMORY_BYTES (UINT64_C(16) << 30)

/* For what is not simulated: going on would give wrong results. */
_Noreturn void sim_stop(const char *format, ...) GPX_PRINTF(1, 2);

/* A number that run.sh put in the environment. */
uint32_t sim_setting(const char *name);

/* A function of the HSA runtime that the process has loaded. */
void *sim_runtime_function(const char *name);

/* The index of the GPU that the driver knows as `gpu_id`. */
int sim_device_of(uint32_t gpu_id);

/* A new descriptor of the one file that stands for every device and buffer. */
int sim_open_device(void);

/* Carries out an ioctl of /dev/kfd; returns 0 or an errno. */
int driver_request(unsigned long code, void *args);

/* Wakes the runtime's threads that sleep on a signal. */
void driver_interrupt(void);

/* The driver's requests about memory. Each returns 0 or an errno. */
int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args);
int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args, bool is_mapped);
int memory_set_attributes(const struct kfd_ioctl_svm_args *args);
int memory_report_available(struct kfd_ioctl_get_available_memory_args *args);

/* For memory that the driver did not allocate. `users` has a bit for each GPU. */
void memory_open(uint64_t address, uint64_t bytes, uint32_t users);
void memory_close(uint64_t address, uint64_t bytes, uint32_t users);

/* Where the bytes are that a GPU finds at `address`. */
char *memory_translate(uint64_t address);

/* For machine_launch. */
bool memory_find_region(int device, uint64_t address, machine_region *region);
extern _Atomic uint64_t memory_withdrawals;

typedef struct queue_layout {
  int device;
  char *ring;
  uint64_t ring_bytes;
  uint64_t *read_index;
} queue_layout;

int queue_create(const queue_layout *layout, uint32_t *id);
void queue_destroy(uint32_t id);
void queue_make_cooperative(uint32_t id);
/* The page in which the runtime announces packets, with a word for each queue. */
void queue_place_doorbells(int device, void *page, size_t bytes);

/* `dispatch` has its queue's fields filled in. `queue` is the runtime's amd_queue_t. */
void dispatch_run(const hsa_kernel_dispatch_packet_t *packet, const void *queue,
                  amdsim_dispatch *dispatch);

#define RUNTIME_KERNEL_PREFIX "__amd_rocclr_"

/* Each returns whether the kernel was a fill or a copy of that runtime's, and has been carried out.
 */
bool builtin_run_hsa(const hsa_kernel_dispatch_packet_t *packet);
bool builtin_run_hip(const amdsim_dispatch *dispatch);

#endif

/* The requests of /dev/kfd. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "t/hip/sim/internal.h"

void sim_stop(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("amdsim: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  abort();
}

uint32_t sim_setting(const char *name) {
  uint64_t number = 0;
  const char *text = getenv(name);
  if (!text || !gpxi_parse_u64(text, &number)) sim_stop("%s is not set: start with run.sh", name);
  return (uint32_t)number;
}

void *sim_runtime_function(const char *name) {
  void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_NOLOAD);
  void *function = runtime ? dlsym(runtime, name) : NULL;
  if (!function) sim_stop("%s cannot be found in the HSA runtime", name);
  return function;
}

/* For the parts of gpuplex that read code objects here. */
gpx_status gpx_fail(gpx_status status, const char *format, ...) {
  (void)format;
  return status;
}

int sim_device_of(uint32_t gpu_id) {
  if (gpu_id - FIRST_GPU_ID >= MAX_DEVICES) sim_stop("there is no GPU %u", gpu_id);
  return (int)gpu_id - FIRST_GPU_ID;
}

static int report_apertures(struct kfd_ioctl_get_process_apertures_new_args *args) {
  struct kfd_process_device_apertures *all = (void *)args->kfd_process_device_apertures_ptr;
  args->num_of_nodes = GPXI_MIN(args->num_of_nodes, sim_setting("AMDSIM_DEVICES"));
  const uint64_t shared = (uint64_t)MACHINE_SHARED_APERTURE << 32;
  const uint64_t private = (uint64_t)MACHINE_PRIVATE_APERTURE << 32;
  for (uint32_t i = 0; i < args->num_of_nodes; i++)
    all[i] = (struct kfd_process_device_apertures){.lds_base = shared,
                                                   .lds_limit = shared + UINT32_MAX,
                                                   .scratch_base = private,
                                                   .scratch_limit = private + UINT32_MAX,
                                                   .gpuvm_base = 1 << 24,
                                                   .gpuvm_limit = (1ull << 47) - 1,
                                                   .gpu_id = FIRST_GPU_ID + i};
  return 0;
}

/* Events. The runtime looks at its signals again whenever a wait times out, so every wait does so,
 * early if any signal may have changed. */

static pthread_mutex_t interrupt_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t interrupted = PTHREAD_COND_INITIALIZER;
static uint64_t interrupts;

void driver_interrupt(void) {
  pthread_mutex_lock(&interrupt_lock);
  interrupts++;
  pthread_mutex_unlock(&interrupt_lock);
  pthread_cond_broadcast(&interrupted);
}

static int create_event(struct kfd_ioctl_create_event_args *args) {
  enum { SLOTS = 4000 };
  static atomic_uint created;
  args->event_id = args->event_slot_index = args->event_trigger_data = 1 + created++ % SLOTS;
  args->event_page_offset = PAGE_BYTES;
  return 0;
}

static int wait_for_events(struct kfd_ioctl_wait_events_args *args) {
  enum { LONGEST_NS = 2000000, SECOND_NS = 1000000000 };
  static _Thread_local uint64_t seen;
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += args->timeout ? LONGEST_NS : 0;
  until = (struct timespec){until.tv_sec + until.tv_nsec / SECOND_NS, until.tv_nsec % SECOND_NS};
  pthread_mutex_lock(&interrupt_lock);
  if (seen == interrupts) pthread_cond_timedwait(&interrupted, &interrupt_lock, &until);
  seen = interrupts;
  pthread_mutex_unlock(&interrupt_lock);
  args->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
  return 0;
}

/* The rest */

static int create_queue(struct kfd_ioctl_create_queue_args *args) {
  if (args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) return EINVAL;
  queue_layout layout = {.device = sim_device_of(args->gpu_id),
                         .ring = (char *)args->ring_base_address,
                         .ring_bytes = args->ring_size,
                         .read_index = (uint64_t *)args->read_pointer_address};
  int error = queue_create(&layout, &args->queue_id);
  args->doorbell_offset = sizeof(uint64_t) * args->queue_id;
  return error;
}

static int read_clocks(struct kfd_ioctl_get_clock_counters_args *args) {
  args->gpu_clock_counter = args->cpu_clock_counter = args->system_clock_counter = gpxi_now_ns();
  args->system_clock_freq = 1000000000;
  return 0;
}

/* Newer than the headers of Linux 6.1. */
enum { REQUEST_EXPORT = 0x24 };
typedef struct export_args {
  uint64_t handle;
  uint32_t flags;
  int32_t fd;
} export_args;

#define REQUEST(name) _IOC_NR(AMDKFD_IOC_##name)

int driver_request(unsigned long code, void *args) {
  switch (_IOC_NR(code)) {
  case REQUEST(ALLOC_MEMORY_OF_GPU): return memory_allocate(args);
  case REQUEST(FREE_MEMORY_OF_GPU): return memory_free(args);
  case REQUEST(AVAILABLE_MEMORY): return memory_report_available(args);
  case REQUEST(MAP_MEMORY_TO_GPU): return memory_map(args, true);
  case REQUEST(UNMAP_MEMORY_FROM_GPU):
    return memory_map(args, false); /* It has the same arguments. */
  case REQUEST(SVM): return memory_set_attributes(args);
  case REQUEST(GET_PROCESS_APERTURES_NEW): return report_apertures(args);
  case REQUEST(CREATE_EVENT): return create_event(args);
  case REQUEST(WAIT_EVENTS): return wait_for_events(args);
  case REQUEST(CREATE_QUEUE): return create_queue(args);
  case REQUEST(GET_CLOCK_COUNTERS): return read_clocks(args);
  case REQUEST_EXPORT: ((export_args *)args)->fd = sim_open_device(); break;
  case REQUEST(SET_EVENT): driver_interrupt(); break;
  case REQUEST(DESTROY_QUEUE):
    queue_destroy(((struct kfd_ioctl_destroy_queue_args *)args)->queue_id);
    break;
  case REQUEST(ALLOC_QUEUE_GWS):
    queue_make_cooperative(((struct kfd_ioctl_alloc_queue_gws_args *)args)->queue_id);
    break;
  case REQUEST(GET_VERSION):
    *(struct kfd_ioctl_get_version_args *)args = (struct kfd_ioctl_get_version_args){1, 15};
    break;
  case REQUEST(SET_XNACK_MODE): ((struct kfd_ioctl_set_xnack_mode_args *)args)->xnack_enabled = 0;
  default: break; /* policies and hints, which change nothing here */
  }
  return 0;
}

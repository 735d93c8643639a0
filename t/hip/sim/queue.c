/* Command queues: a thread takes the packets from each ring, in order. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include "t/hip/sim/internal.h"

enum { MAX_QUEUES = 512, BARRIER_VALUE_FORMAT = 2 };

/* AMD's own packet, which waits for a signal to meet a condition. */
typedef struct barrier_value_packet {
  uint16_t header;
  uint8_t format, reserved[5];
  hsa_signal_t signal;
  int64_t value, mask;
  uint32_t condition;
} barrier_value_packet;

typedef union packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  barrier_value_packet barrier_value;
} packet;

typedef struct queue {
  queue_layout layout;
  pthread_t thread;
  atomic_bool used, stopping, cooperative;
} queue;

static queue queues[MAX_QUEUES];
static _Atomic int64_t *_Atomic doorbells[MAX_DEVICES];

/* A doorbell is a plain store, so it can only be polled: often at first, then sparingly. */
static void pause_longer(unsigned *microseconds) {
  enum { SHORTEST = 10, LONGEST = 2000 };
  *microseconds = GPXI_MIN(*microseconds + *microseconds / 4 + SHORTEST, LONGEST);
  usleep(*microseconds);
}

static bool holds(int64_t seen, uint32_t condition, int64_t value) {
  switch (condition) {
  case HSA_SIGNAL_CONDITION_EQ: return seen == value;
  case HSA_SIGNAL_CONDITION_NE: return seen != value;
  case HSA_SIGNAL_CONDITION_LT: return seen < value;
  default: return seen >= value;
  }
}

static void wait_for(const queue *self, barrier_value_packet wait) {
  const amd_signal_t *signal = (const amd_signal_t *)wait.signal.handle;
  for (unsigned pause = 0; signal && !self->stopping; pause_longer(&pause)) {
    int64_t seen = __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
    if (holds(seen & wait.mask, wait.condition, wait.value)) return;
  }
}

static void carry_out(const queue *self, const packet *work) {
  int type = work->header & 0xff;
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    amdsim_dispatch dispatch = {.device = self->layout.device,
                                .queue = (int)(self - queues),
                                .cooperative = self->cooperative,
                                .waits_for_earlier = work->header >> HSA_PACKET_HEADER_BARRIER & 1};
    const char *index = (const char *)self->layout.read_index;
    dispatch_run(&work->dispatch, index - offsetof(amd_queue_t, read_dispatch_id), &dispatch);
  } else if (type == HSA_PACKET_TYPE_BARRIER_AND) {
    for (size_t i = 0; i < GPXI_COUNT(work->barrier.dep_signal); i++)
      wait_for(self, (barrier_value_packet){.signal = work->barrier.dep_signal[i],
                                            .mask = -1,
                                            .condition = HSA_SIGNAL_CONDITION_EQ});
  } else if (type != HSA_PACKET_TYPE_VENDOR_SPECIFIC) {
    sim_stop("packets of type %d are not simulated", type);
  } else if (work->barrier_value.format == BARRIER_VALUE_FORMAT) {
    wait_for(self, work->barrier_value);
  } /* AMD's other packets flush caches */
}

static void complete(hsa_signal_t handle, uint64_t start) {
  amd_signal_t *signal = (amd_signal_t *)handle.handle;
  if (!signal) return;
  __atomic_store_n(&signal->start_ts, start, __ATOMIC_RELAXED);
  __atomic_store_n(&signal->end_ts, gpxi_now_ns(), __ATOMIC_RELAXED);
  __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
  driver_interrupt();
}

/* A valid header does not mean that the rest of a packet is there: newer releases of HIP copy a
 * packet into the ring header and all (ROCm/rocm-systems pull request 6980). A GPU looks only once
 * the doorbell has been given the packet's index, and so must this. But a GPU also sees every value
 * that the doorbell is given. Here a thread with an earlier packet can overwrite it unseen, so the
 * wait has a limit. */
static void wait_for_doorbell(const queue *self, uint64_t index) {
  enum { LONGEST_NS = 500000000 };
  const _Atomic int64_t *doorbell = &doorbells[self->layout.device][self - queues];
  uint64_t start = gpxi_now_ns();
  for (unsigned pause = 0; *doorbell < (int64_t)index && gpxi_now_ns() - start < LONGEST_NS;)
    pause_longer(&pause);
}

static void *drain(void *argument) {
  queue *self = argument;
  packet *ring = (packet *)self->layout.ring;
  uint64_t *read_index = self->layout.read_index;
  for (unsigned pause = 0; !self->stopping;) {
    packet *slot = &ring[*read_index % (self->layout.ring_bytes / sizeof *slot)];
    if ((__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE) & 0xff) == HSA_PACKET_TYPE_INVALID) {
      pause_longer(&pause);
      continue;
    }
    pause = 0;
    wait_for_doorbell(self, *read_index);
    hsa_signal_t done = slot->dispatch.completion_signal; /* at the same place in every type */
    uint64_t start = gpxi_now_ns();
    carry_out(self, slot);
    __atomic_store_n(&slot->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_fetch_add(read_index, 1, __ATOMIC_RELEASE);
    complete(done, start);
  }
  return NULL;
}

int queue_create(const queue_layout *layout, uint32_t *id) {
  for (*id = 0; *id < MAX_QUEUES; ++*id) {
    queue *self = &queues[*id];
    if (atomic_exchange(&self->used, true)) continue;
    self->layout = *layout;
    self->stopping = self->cooperative = false;
    if (gpxi_thread_start(&self->thread, "amdsim queue", drain, self) != GPX_OK)
      sim_stop("cannot start a queue's thread");
    return 0;
  }
  return ENOMEM;
}

void queue_destroy(uint32_t id) {
  queues[id].stopping = true;
  pthread_join(queues[id].thread, NULL);
  if (doorbells[queues[id].layout.device]) doorbells[queues[id].layout.device][id] = -1;
  queues[id].used = false;
}

void queue_place_doorbells(int device, void *page, size_t bytes) {
  doorbells[device] = memset(page, -1, bytes);
}

void queue_make_cooperative(uint32_t id) { queues[id].cooperative = true; }

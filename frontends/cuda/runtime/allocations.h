/* The memory that the program has from the runtime. Any other address counts as pageable. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_ALLOCATIONS_H
#define GPX_FRONTENDS_CUDA_RUNTIME_ALLOCATIONS_H

#include "frontends/cuda/runtime/devices.h"

/* Each is a bit, so that a set of them is a mask. */
typedef enum rt_memory_kind {
  RT_PAGEABLE = 0,
  RT_PLAIN = 1 << 0,
  RT_POOLED = 1 << 1,
  RT_OF_GRAPH = 1 << 2, /* from a captured cudaMallocAsync() */
  RT_VARIABLE = 1 << 3,
  RT_MANAGED = 1 << 4,
  RT_PINNED = 1 << 5,
  RT_REGISTERED = 1 << 6
} rt_memory_kind;

enum {
  RT_ON_DEVICE = RT_PLAIN | RT_POOLED | RT_OF_GRAPH | RT_VARIABLE,
  RT_PAGE_LOCKED = RT_PINNED | RT_REGISTERED
};

typedef struct rt_allocation {
  char *start;
  size_t bytes;
  rt_memory_kind kind;
  rt_device *device;
  char *reachable; /* where kernels find `start` */
  unsigned flags;  /* that the program gave */
  /* The memory of a graph lasts until the graph is gone and the program has freed it. */
  bool in_graph, was_freed;
} rt_allocation;

/* Takes the place of any record that it overlaps, such as a variable of an unloaded library. */
cudaError_t rt_allocation_add(rt_allocation allocation);

/* The record that holds the address, or a zeroed one. */
rt_allocation rt_allocation_at(const void *pointer);

/* Takes the record of one of the `kinds` that starts there; false if there is none. If a graph
 * still has the memory, the record stays, and `taken->in_graph` says so. */
bool rt_allocation_take(const void *pointer, unsigned kinds, rt_allocation *taken);

/* The graph that allocated the memory is gone. */
void rt_allocation_leave_graph(const void *pointer);

/* Waits for the devices that may be using what was taken, and gives it back. */
cudaError_t rt_allocation_dispose(const rt_allocation *taken);

void rt_allocations_free_all(rt_device *device);

/* Refuses a range that starts in an allocation and runs past its end. */
cudaError_t rt_check_range(const void *pointer, size_t bytes, rt_memory_kind *kind);

#endif

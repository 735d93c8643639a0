/* A simulated amdkfd driver, on which AMD's real HIP and HSA runtimes work without a GPU. It is
 * preloaded by run.sh. Device memory is ordinary memory, and kernels are run by the interpreter in
 * ../machine. Tests can watch what is dispatched. */
#ifndef GPX_T_HIP_SIM_AMDSIM_H
#define GPX_T_HIP_SIM_AMDSIM_H

#include <gpuplex.h>

enum { AMDSIM_MAX_ARGS = 256 };

typedef struct amdsim_arg {
  const void *value; /* in the dispatch's argument segment */
  size_t size;
} amdsim_arg;

/* What a GPU would find in a dispatch packet and behind its pointers. */
typedef struct amdsim_dispatch {
  int device;
  int queue;
  bool waits_for_earlier; /* the packet's barrier bit */
  bool cooperative;       /* it came through the queue that has the grid barrier */
  uint32_t threads[3];    /* grid times block */
  uint32_t block[3];
  uint32_t static_shared_bytes, dynamic_shared_bytes;
  const char *kernel; /* its symbol */
  gpx_image code;     /* the code object that holds it */
  char *load_address; /* where that object's address 0 is */
  uint64_t load_bytes;
  size_t arg_count; /* without the hidden ones */
  amdsim_arg args[AMDSIM_MAX_ARGS];
} amdsim_dispatch;

/* Runs on the queue's thread just before the kernel does, unless that is one of the runtime's own.
 */
typedef void (*amdsim_handler)(const amdsim_dispatch *dispatch);

/* For good. Handlers run in the order in which they were added. */
GPX_API void amdsim_add_handler(amdsim_handler handler);

#endif

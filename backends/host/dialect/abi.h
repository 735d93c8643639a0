/* What the plugin (C) and a compiled module (C++) share. Saved images hold such modules, so these
 * structs and lists only grow, and each addition needs a new GPX_HOST_ABI. */
#ifndef GPX_BACKENDS_HOST_DIALECT_ABI_H
#define GPX_BACKENDS_HOST_DIALECT_ABI_H

/* In a module a member's name starts with two underscores, out of the way of the user's macros. */
#ifdef __cplusplus
#define GPX_MEMBER(name) __##name
#else
#define GPX_MEMBER(name) name
#endif

enum {
  GPX_HOST_ABI = 2,
  GPX_HOST_MAX_LANES = 64,
  GPX_HOST_MAX_BLOCK_THREADS = 1024,
  GPX_HOST_MAX_DEPTH = 14
};

/* Why a thread has stopped. */
enum {
  GPX_HOST_WAIT_BLOCK,
  GPX_HOST_WAIT_GRID,
  GPX_HOST_WAIT_LANES,     /* for those in its mask */
  GPX_HOST_WAIT_CONVERGED, /* for those that would reach the same place in lock step */
  GPX_HOST_NAP,            /* its value says how strongly that suggests a wait for another thread */
  GPX_HOST_FAULT,
  /* Since ABI 2. */
  GPX_HOST_WAIT_STEP, /* like GPX_HOST_WAIT_CONVERGED, but not for a lane that spins */
  /* Only a sweep that runs a whole block at once has these. After the first, each thread goes on
   * from a copy of the stack, with its rank as its request's value. */
  GPX_HOST_FORK,
  GPX_HOST_WHOLE_BLOCK_WAITS, /* at the grid's barrier */
  GPX_HOST_WHOLE_BLOCK_NAPS
};

/* What a thread of a checked module says that it waits at, unless that is a shuffle. */
enum {
  GPX_HOST_CHECK_BARRIER = GPX_HOST_MAX_LANES,
  GPX_HOST_CHECK_SYNC_LANES,
  GPX_HOST_CHECK_VOTE
};

struct gpx_host_request {
  unsigned GPX_MEMBER(reason), GPX_MEMBER(depth);
  unsigned long long GPX_MEMBER(mask); /* after a warp's wait, the lanes that took part */
  unsigned long long GPX_MEMBER(value);
  const char *GPX_MEMBER(fault);
  /* Where the thread is in each call and loop, outermost first. A lower path is further behind. */
  unsigned long long GPX_MEMBER(path)[GPX_HOST_MAX_DEPTH];
};

/* One for each thread of the processor that runs blocks. */
struct gpx_host_work {
  unsigned GPX_MEMBER(grid)[3], GPX_MEMBER(block)[3];
  unsigned GPX_MEMBER(block_index)[3], GPX_MEMBER(thread_index)[3];
  unsigned GPX_MEMBER(sweep_end); /* a blockIdx.x */
  unsigned GPX_MEMBER(cooperative);
  void *const *GPX_MEMBER(args);
  void *GPX_MEMBER(dynamic_shared); /* never moves */
  const char *GPX_MEMBER(stack_limit);

  /* To stop, a thread fills `request` and calls yield(fiber). It comes back to these results. */
  struct gpx_host_request *GPX_MEMBER(request);
  void (*GPX_MEMBER(yield))(void *);
  void *GPX_MEMBER(fiber);
  unsigned GPX_MEMBER(barrier_votes);
  unsigned long long GPX_MEMBER(lane_values)[GPX_HOST_MAX_LANES];

  int (*GPX_MEMBER(print))(const char *, __builtin_va_list);
  long long (*GPX_MEMBER(nanoseconds))(void);

  /* Since ABI 2. A sweep that stops says whether it was running a whole block at once. */
  unsigned GPX_MEMBER(had_whole_block);
  const char *GPX_MEMBER(why_uncut); /* a kernel that could not be cut sets this for the log */
  /* Points `*cells` at a cell for each thread of a block, or leaves it null. The plugin clears it
   * again when it takes the memory back, between sweeps. */
  void (*GPX_MEMBER(lend_column))(struct gpx_host_work *, void **GPX_MEMBER(cells),
                                  __SIZE_TYPE__ GPX_MEMBER(cell_size),
                                  __SIZE_TYPE__ GPX_MEMBER(alignment));
};

/* One for each kernel, followed by its parameters. */
struct gpx_host_entries {
  const void *GPX_MEMBER(kernel);
  /* Comes first, on each thread of the processor. It is also the first to touch the module's
   * thread-local variables, when some versions of glibc clobber the vector registers. */
  void (*GPX_MEMBER(prepare))(struct gpx_host_work *);
  /* Runs the thread at block_index and thread_index. */
  void (*GPX_MEMBER(run_thread))(struct gpx_host_work *);
  /* Optional: runs the blocks from block_index to sweep_end, a thread after another. If one of
   * them stops, it puts its place in those two indices, and the sweep ends when it does. In ABI 1
   * it can run only the first 2^20 blocks along x. */
  void (*GPX_MEMBER(sweep))(struct gpx_host_work *);
  unsigned long long GPX_MEMBER(param_count);

  /* Since ABI 2. */
  unsigned GPX_MEMBER(lanes);          /* in a warp; in ABI 1 it is the image's target that says */
  unsigned GPX_MEMBER(sweep_is_short); /* it can run only the first INT_MAX threads along x */
};

struct gpx_host_param {
  unsigned GPX_MEMBER(size), GPX_MEMBER(kind), GPX_MEMBER(alignment);
};

#undef GPX_MEMBER

#endif

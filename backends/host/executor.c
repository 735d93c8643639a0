#include "backends/host/executor.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backends/host/check/check.h"

/* One mapping holds a guard, the stack, dynamic shared memory and the executor, in that order. It
 * takes memory only where it is touched. Guard and reserve are each more than the largest frame. */
enum {
  GUARD_BYTES = 1 << 20,
  STACK_BYTES = 8 << 20,
  RESERVE_BYTES = 2 << 20,
  SHARED_BYTES = 1 << 20,
  BEFORE_SHARED_BYTES = 256 << 10, /* a part of that which stays unused, as a red zone */
  EXECUTOR_OFFSET = GUARD_BYTES + STACK_BYTES + SHARED_BYTES,
  MAPPING_BYTES = EXECUTOR_OFFSET + (1 << 20),
  FENCE_BYTES = 256,
  FENCE_VALUE = 0xa5,
  LINE_BYTES = 64
};

/* The mapping is aligned to 16 MiB, so code on the stack finds the executor, and with it `tls`,
 * from its stack pointer. A descriptor's function must preserve every register but its result. */
enum { MAPPING_ALIGNMENT = 16 << 20 };
_Static_assert(EXECUTOR_OFFSET == 0xa00000 && offsetof(host_executor, tls) == 0, "see below");
_Static_assert(EXECUTOR_OFFSET + offsetof(host_executor, checker) == CHECK_WORKER_OFFSET &&
                   (int)MAPPING_ALIGNMENT == CHECK_STACK_ALIGNMENT,
               "the checker's hooks do likewise");
_Static_assert(EXECUTOR_OFFSET + sizeof(host_executor) <= MAPPING_BYTES, "the executor must fit");

#ifdef __x86_64__
// clang-format off
#define LOAD_TLS(reg) "mov %rsp, " reg "\n and $-0x1000000, " reg "\n mov 0xa00000(" reg "), " reg "\n"
HOST_ASSEMBLY_FUNCTION(host_tls_address, LOAD_TLS("%rax") "add 8(%rdi), %rax\n ret\n");
HOST_ASSEMBLY_FUNCTION(host_tls_offset,
                       "push 8(%rax)\n" LOAD_TLS("%rax")
                       "add (%rsp), %rax\n add $8, %rsp\n sub %fs:0, %rax\n ret\n");
// clang-format on
#endif

/* What a thread owns. It is on the heap, since leak checkers do not look for pointers in mappings.
 */
typedef struct thread_state {
  host_executor *executor;
  host_tls_copy tls_copies[HOST_TLS_COPIES];
} thread_state;

static pthread_key_t key;
static bool has_key;

static char *map(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

static char *map_aligned(size_t bytes) {
  char *memory = map(bytes + MAPPING_ALIGNMENT);
  if (!memory) return NULL;
  size_t before = -(uintptr_t)memory % MAPPING_ALIGNMENT;
  if (before) munmap(memory, before);
  munmap(memory + before + bytes, MAPPING_ALIGNMENT - before);
  return memory + before;
}

static void destroy(void *subject) {
  thread_state *state = subject;
  host_executor *executor = state->executor;
  if (executor->saved) munmap(executor->saved, executor->stride * GPX_HOST_MAX_BLOCK_THREADS);
  for (size_t i = 0; i < HOST_TLS_COPIES; i++) free(state->tls_copies[i].memory);
  munmap((char *)executor - EXECUTOR_OFFSET, MAPPING_BYTES);
  free(state);
}

static void create_key(void) { has_key = pthread_key_create(&key, destroy) == 0; }

/* A GPU knows no locale, and its output is there once the stream has been waited for. */
GPX_PRINTF(1, 0) static int print(const char *format, va_list args) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  locale_t before = uselocale(plain);
  int result = vprintf(format, args);
  fflush(stdout);
  uselocale(before);
  if (plain) freelocale(plain);
  return result;
}

static long long nanoseconds(void) { return (long long)gpxi_now_ns(); }

typedef struct lent_column {
  struct lent_column *next;
  void **cells;
} lent_column;

/* A shuffle may look at the cells of the last warp's missing lanes. */
static void lend_column(struct gpx_host_work *work, void **cells, size_t cell_size,
                        size_t alignment) {
  host_executor *executor = (host_executor *)((char *)work - offsetof(host_executor, work));
  size_t threads = (size_t)work->block[0] * work->block[1] * work->block[2];
  lent_column *column = malloc(sizeof *column);
  if (!column) return;
  *cells = aligned_alloc(alignment, gpxi_round_up(threads, GPX_HOST_MAX_LANES) * cell_size);
  *column = (lent_column){executor->columns, cells};
  executor->columns = column;
}

void host_executor_take_back_columns(host_executor *executor) {
  for (lent_column *column; (column = executor->columns); free(column)) {
    executor->columns = column->next;
    free(*column->cells);
    *column->cells = NULL;
  }
}

static host_executor *create(void) {
  thread_state *state = calloc(1, sizeof *state);
  char *memory = state ? map_aligned(MAPPING_BYTES) : NULL;
  if (!memory) {
    free(state);
    return NULL;
  }
  host_executor *executor = state->executor = (host_executor *)(memory + EXECUTOR_OFFSET);
  executor->tls_copies = state->tls_copies;
  executor->fiber.top = memory + GUARD_BYTES + STACK_BYTES;
  executor->work =
      (struct gpx_host_work){.dynamic_shared = executor->fiber.top + BEFORE_SHARED_BYTES,
                             .stack_limit = memory + GUARD_BYTES + RESERVE_BYTES,
                             .yield = host_fiber_yield,
                             .fiber = &executor->fiber,
                             .print = print,
                             .nanoseconds = nanoseconds,
                             .lend_column = lend_column};
  if (mprotect(memory, GUARD_BYTES, PROT_NONE) == 0 && pthread_setspecific(key, state) == 0)
    return executor;
  destroy(state);
  return NULL;
}

host_executor *host_executor_get(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  if (!has_key) return NULL;
  const thread_state *state = pthread_getspecific(key);
  return state ? state->executor : create();
}

bool host_executor_use_tls(host_executor *executor, const host_tls_image *image) {
  host_tls_copy *copy = &executor->tls_copies[image->serial % HOST_TLS_COPIES];
  bool is_new = copy->serial != image->serial;
  if (is_new) {
    free(copy->memory);
    copy->memory = calloc(image->bytes + image->alignment, 1);
    copy->serial = copy->memory ? image->serial : 0;
    if (!copy->memory) return false;
  }
  executor->tls = copy->memory + -(uintptr_t)copy->memory % image->alignment;
  if (is_new) memcpy(executor->tls, image->initial, image->initial_bytes);
  return true;
}

check_surroundings host_executor_surroundings(host_executor *executor, size_t shared_bytes) {
  uintptr_t top = (uintptr_t)executor->fiber.top;
  return (check_surroundings){.work = &executor->work,
                              .stack = top - STACK_BYTES,
                              .stack_end = top,
                              .scheduler = (uintptr_t)executor,
                              .scheduler_end = (uintptr_t)(executor + 1),
                              .dynamic_bytes = shared_bytes,
                              .dynamic_before = BEFORE_SHARED_BYTES,
                              .dynamic_after = SHARED_BYTES - BEFORE_SHARED_BYTES - shared_bytes};
}

/* An odd number of cache lines apart, the lanes use all of the cache's sets. */
GPXI_COLD bool host_executor_widen(host_executor *executor, size_t bytes) {
  size_t stride = (gpxi_ceil_div(bytes + bytes / 4, LINE_BYTES) | 1) * LINE_BYTES;
  char *saved = map(stride * GPX_HOST_MAX_BLOCK_THREADS);
  if (!saved) return false;
  if (executor->saved) {
    for (size_t lane = 0; lane < GPX_HOST_MAX_BLOCK_THREADS; lane++)
      memcpy(saved + lane * stride, executor->saved + lane * executor->stride,
             executor->lanes[lane].saved_bytes);
    munmap(executor->saved, executor->stride * GPX_HOST_MAX_BLOCK_THREADS);
  }
  executor->saved = saved;
  executor->stride = stride;
  return true;
}

void host_executor_fence_shared(host_executor *executor, size_t shared_bytes) {
  memset((char *)executor->work.dynamic_shared + shared_bytes, FENCE_VALUE, FENCE_BYTES);
}

bool host_executor_fence_holds(const host_executor *executor, size_t shared_bytes) {
  const unsigned char *fence = (unsigned char *)executor->work.dynamic_shared + shared_bytes;
  return fence[0] == FENCE_VALUE && memcmp(fence, fence + 1, FENCE_BYTES - 1) == 0;
}

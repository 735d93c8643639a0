/* These run on the kernel's stack. */
#include "backends/host/check/hooks.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/check/allocation.h"
#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/handoff.h"
#include "backends/host/check/quick.h"
#include "backends/host/check/sync.h"

#define OUT_OF_LINE static __attribute__((noinline))

/* For a frame that the scheduler may copy or abandon, and which so must have no red zone. */
#define YIELDS __attribute__((no_sanitize_address))

#define CALLER                                                                                     \
  ((hook_caller){(uintptr_t)__builtin_return_address(0),                                           \
                 *(const uintptr_t *const *)__builtin_frame_address(0)})

/* Never returns. The frames that it abandons must have no local variable whose address is taken,
 * since AddressSanitizer would go on guarding it. So the work is done in functions that return. */
static void stop_kernel(check_worker *w) {
  w->has_stopped_kernel = true;
  struct gpx_host_work *work = w->surroundings.work;
  work->request->reason = GPX_HOST_FAULT;
  work->request->fault = findings_fatal_text(w);
  work->yield(work->fiber);
}

OUT_OF_LINE unsigned site_of(check_worker *w, hook_caller caller) {
  unsigned number = 0;
  check_worker_find_site(w, caller, 0, &number);
  return number;
}

OUT_OF_LINE bool is_aligned(check_worker *w, hook_caller caller, uintptr_t address,
                            size_t alignment) {
  if (address % alignment == 0) return true;
  check_settle(w);
  check_access access = {address, alignment, 0, site_of(w, caller), NULL};
  access.region = check_worker_find_region(w, address);
  findings_note_misaligned(w, &access, alignment);
  return false;
}

OUT_OF_LINE bool may_access(check_worker *w, hook_caller caller, uintptr_t address, size_t bytes,
                            unsigned kind) {
  check_access access = {.address = address, .bytes = bytes, .kind = kind};
  if (bytes && !check_kernels_access(w, caller, &access)) return false;
  if (kind & (ACCESS_ATOMIC | ACCESS_VOLATILE)) handoff_pass(w, &access);
  return true;
}

OUT_OF_LINE void access_slowly(uintptr_t address, size_t bytes, unsigned kind, hook_caller caller) {
  check_worker *w = current_worker();
  if (!may_access(w, caller, address, bytes, kind)) stop_kernel(w);
}

#define QUICK_HOOK(name, shift, kind)                                                              \
  OUT_OF_LINE YIELDS void name##_quickly(uintptr_t address, hook_caller caller) {                  \
    if (!access_quickly(address, shift, kind, caller.address))                                     \
      access_slowly(address, 1 << (shift), kind, caller);                                          \
  }                                                                                                \
  static void name(uintptr_t address) {                                                            \
    if (!access_at_once(address, shift, kind, (uintptr_t)__builtin_return_address(0)))             \
      name##_quickly(address, CALLER);                                                             \
  }
#define SLOW_HOOK(name, bytes, kind)                                                               \
  static void name(uintptr_t address) { access_slowly(address, bytes, kind, CALLER); }

/* Only a struct has 16 bytes, or less alignment than its size. */
#define ACCESS_HOOKS(bytes, shift)                                                                 \
  QUICK_HOOK(read##bytes, shift, ACCESS_READS | ((bytes) == 16 ? ACCESS_AGGREGATE : 0))            \
  QUICK_HOOK(write##bytes, shift, ACCESS_WRITES)                                                   \
  QUICK_HOOK(unaligned_read##bytes, shift, ACCESS_READS | ACCESS_AGGREGATE)                        \
  SLOW_HOOK(volatile_read##bytes, bytes, ACCESS_READS | ACCESS_VOLATILE)                           \
  SLOW_HOOK(volatile_write##bytes, bytes, ACCESS_WRITES | ACCESS_VOLATILE)
ACCESS_HOOKS(1, 0)
ACCESS_HOOKS(2, 1)
ACCESS_HOOKS(4, 2)
ACCESS_HOOKS(8, 3)
ACCESS_HOOKS(16, 4)

static void read_range(uintptr_t address, size_t bytes) {
  access_slowly(address, bytes, ACCESS_READS | ACCESS_AGGREGATE, CALLER);
}

static void write_range(uintptr_t address, size_t bytes) {
  access_slowly(address, bytes, ACCESS_WRITES, CALLER);
}

static void *copy_bytes(void *to, const void *from, size_t bytes) {
  current_worker()->may_store = false;
  access_slowly((uintptr_t)from, bytes, ACCESS_READS | ACCESS_AGGREGATE, CALLER);
  access_slowly((uintptr_t)to, bytes, ACCESS_WRITES, CALLER);
  return memmove(to, from, bytes);
}

static void *set_bytes(void *to, int value, size_t bytes) {
  access_slowly((uintptr_t)to, bytes, ACCESS_WRITES, CALLER);
  return memset(to, value, bytes);
}

static void *allocate(size_t bytes) { return check_allocate(REGION_HEAP, bytes, NULL); }

/* It counts as a write of the whole, so it races with any access that is not before it. */
OUT_OF_LINE bool may_free(check_worker *w, hook_caller caller, uintptr_t address) {
  check_settle(w);
  check_region *region = check_worker_find_region(w, address);
  if (region && region->kind == REGION_HEAP && region->start == address && !region->is_freed) {
    may_access(w, caller, address, region->bytes, ACCESS_WRITES);
    check_region_free(region, &(check_clock){.knows_all = true});
    check_settle(w);
    check_worker_release_lines(w);
    return true;
  }
  findings_note_fatal(w, site_of(w, caller), "bad free", "frees %p, which %s,", (void *)address,
                      region && region->is_freed ? "has been freed already"
                                                 : "did not come from a kernel's malloc()");
  return false;
}

static void release(uintptr_t address) {
  check_worker *w = current_worker();
  if (address && !may_free(w, CALLER, address)) stop_kernel(w);
}

OUT_OF_LINE void begin_atomic(uintptr_t address, size_t bytes, unsigned kind, hook_caller caller) {
  check_worker *w = current_worker();
  kind |= ACCESS_ATOMIC | (w->next_is_block_scope ? ACCESS_BLOCK_SCOPE : 0);
  if (w->is_blind) kind |= ACCESS_BLIND;
  w->next_is_block_scope = false;
  w->owned_before_atomic = w->owned_count;
  if (!is_aligned(w, caller, address, bytes) || !may_access(w, caller, address, bytes, kind))
    stop_kernel(w);
}

/* Other workers are likely to want this line next. */
static void end_atomic(void) {
  check_worker *w = current_worker();
  w->may_store = false;
  if (w->owned_count > w->owned_before_atomic) check_worker_release_latest_line(w);
}

// NOLINTBEGIN(readability-non-const-parameter,bugprone-macro-parentheses)
#define ATOMIC_HOOK(name, T, kind, operation)                                                      \
  static T name(T *p, T value) {                                                                   \
    begin_atomic((uintptr_t)p, sizeof *p, kind, CALLER);                                           \
    T old = operation;                                                                             \
    end_atomic();                                                                                  \
    return (void)value, old;                                                                       \
  }
#define FETCH_HOOK(operation, bits)                                                                \
  ATOMIC_HOOK(atomic##bits##_fetch_##operation, uint##bits##_t, ACCESS_READS | ACCESS_WRITES,      \
              __atomic_fetch_##operation(p, value, __ATOMIC_SEQ_CST))

/* clang's comparison returns the old value, and g++'s whether it was the expected one. */
#define COMPARE_HOOKS(bits, T)                                                                     \
  static T atomic##bits##_compare_exchange_val(T *p, T expected, T value) {                        \
    begin_atomic((uintptr_t)p, sizeof *p, ACCESS_READS | ACCESS_WRITES, CALLER);                   \
    T old = __sync_val_compare_and_swap(p, expected, value);                                       \
    end_atomic();                                                                                  \
    return old;                                                                                    \
  }                                                                                                \
  static bool atomic##bits##_compare_exchange_strong(T *p, T *expected, T value) {                 \
    begin_atomic((uintptr_t)p, sizeof *p, ACCESS_READS | ACCESS_WRITES, CALLER);                   \
    bool was_expected = __atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_SEQ_CST,   \
                                                    __ATOMIC_SEQ_CST);                             \
    end_atomic();                                                                                  \
    return was_expected;                                                                           \
  }

#define EACH_FETCH(apply, bits)                                                                    \
  apply(add, bits) apply(sub, bits) apply(and, bits) apply(or, bits) apply(xor, bits)
#define ATOMIC_HOOKS(bits)                                                                         \
  ATOMIC_HOOK(atomic##bits##_load, uint##bits##_t, ACCESS_READS,                                   \
              __atomic_load_n(p, __ATOMIC_SEQ_CST))                                                \
  ATOMIC_HOOK(atomic##bits##_exchange, uint##bits##_t, ACCESS_WRITES,                              \
              __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST))                                     \
  EACH_FETCH(FETCH_HOOK, bits)                                                                     \
  COMPARE_HOOKS(bits, uint##bits##_t)
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
// NOLINTEND(readability-non-const-parameter,bugprone-macro-parentheses)

static void fence_block(void) { handoff_fence(current_worker(), SCOPE_BLOCK); }

static void fence_device(void) {
  handoff_fence(current_worker(), SCOPE_DEVICE);
  __sync_synchronize();
}

static void limit_next_atomic_to_block(void) { current_worker()->next_is_block_scope = true; }

static void note_blindness(bool is_blind) { current_worker()->is_blind = is_blind; }

static void note_used_shuffle(void) { current_worker()->next_shuffle_is_used = true; }

static void note_bit_field(void) {
  check_worker *w = current_worker();
  w->bit_field_site = site_of(w, CALLER);
}

static void note_spin(void) {
  check_operation *operation = current_worker()->operation;
  if (!PEEK(operation->has_flags)) POKE(operation->has_flags, true);
}

OUT_OF_LINE void note_wait_slowly(check_worker *w, hook_caller caller, unsigned wait) {
  sync_note_wait(w, site_of(w, caller), wait);
}

static void note_wait(unsigned wait) {
  check_worker *w = current_worker();
  uintptr_t address = (uintptr_t)__builtin_return_address(0);
  const cached_site *site = site_slot(w, address, 0);
  if (site->key != address || site->is_in_library) note_wait_slowly(w, CALLER, wait);
  else sync_note_wait(w, record_site(site->number), wait);
}

/* Later threads that come to the very same call are like the first, and need no looking up. */
OUT_OF_LINE YIELDS void stop_at_new_barrier(check_worker *w, hook_caller caller) {
  sync_note_wait(w, site_of(w, caller), GPX_HOST_CHECK_BARRIER);
  if (w->first_at_barrier == w->thread && !site_slot(w, caller.address, 0)->is_in_library)
    w->barrier_address = caller.address;
  w->surroundings.work->yield(w->surroundings.work->fiber);
}

/* It yields in a tail call, so the thread resumes in the kernel, with no return to mispredict. */
static YIELDS void stop_thread(unsigned reason, unsigned long long value) {
  check_worker *w = current_worker();
  struct gpx_host_work *work = w->surroundings.work;
  work->request->reason = reason;
  work->request->value = value;
  if (reason == GPX_HOST_WAIT_BLOCK) {
    if ((uintptr_t)__builtin_return_address(0) != w->barrier_address) {
      stop_at_new_barrier(w, CALLER);
      return;
    }
    w->threads[w->thread] = w->threads[w->first_at_barrier];
  }
  work->yield(work->fiber);
}

OUT_OF_LINE bool settle_and_enter_thread(check_worker *w, unsigned thread) {
  check_settle(w);
  check_thread_runs(w, thread);
  return true;
}

static bool enter_thread(unsigned thread) {
  check_worker *w = current_worker();
  if (GPXI_UNLIKELY(!w->is_sweeping)) return false;
  if (GPXI_UNLIKELY(PEEK(w->needs_attention))) return settle_and_enter_thread(w, thread);
  check_thread_runs(w, thread);
  return true;
}

static void pass_barrier(void) {
  check_worker *w = current_worker();
  check_thread_pauses(w);
  check_block_meets(w);
  check_warp_runs(w, 0);
}

static void note_end(void) {
  check_worker *w = current_worker();
  check_warp(w)->ran_to_end |= (uint64_t)1 << w->thread % (1u << w->lane_shift);
}

static void refuse_element(const char *name, long long index, size_t count) {
  check_worker *w = current_worker();
  findings_note_fatal(w, site_of(w, CALLER), "out-of-bounds access",
                      "uses element %lld of the array %s, which has %zu,", index, name, count);
  stop_kernel(w);
}

static void refuse_smashed_stack(void) {
  check_worker *w = current_worker();
  findings_note_fatal(w, site_of(w, CALLER), "out-of-bounds access",
                      "has written past a local array of the function that ends");
  stop_kernel(w);
}

/* The start of what UndefinedBehaviorSanitizer knows of a pointer's use. */
typedef struct type_mismatch {
  const char *file;
  uint32_t line, column;
  const void *type;
  uint8_t alignment_shift;
} type_mismatch;

static void refuse_misaligned(const type_mismatch *use, uintptr_t address) {
  check_worker *w = current_worker();
  if (!is_aligned(w, CALLER, address, (size_t)1 << use->alignment_shift)) stop_kernel(w);
}

static void refuse_unreachable(void) {
  check_worker *w = current_worker();
  findings_note_fatal(w, site_of(w, CALLER), "unreachable code", "reaches it");
  stop_kernel(w);
}

static void do_nothing(void) {}

#define HOOK(name, function) {name, (check_hook)(function)},
#define TSAN(function) HOOK("__tsan_" #function, function)
#define ACCESS_NAMES(bytes)                                                                        \
  TSAN(read##bytes)                                                                                \
  TSAN(write##bytes)                                                                               \
  TSAN(unaligned_read##bytes)                                                                      \
  TSAN(volatile_read##bytes)                                                                       \
  TSAN(volatile_write##bytes)                                                                      \
  HOOK("__tsan_unaligned_write" #bytes, write##bytes)                                              \
  HOOK("__tsan_unaligned_volatile_read" #bytes, volatile_read##bytes)                              \
  HOOK("__tsan_unaligned_volatile_write" #bytes, volatile_write##bytes)
#define FETCH_NAME(operation, bits) TSAN(atomic##bits##_fetch_##operation)
#define ATOMIC_NAMES(bits)                                                                         \
  TSAN(atomic##bits##_load)                                                                        \
  TSAN(atomic##bits##_exchange)                                                                    \
  TSAN(atomic##bits##_compare_exchange_val)                                                        \
  TSAN(atomic##bits##_compare_exchange_strong)                                                     \
  HOOK("__tsan_atomic" #bits "_compare_exchange_weak", atomic##bits##_compare_exchange_strong)     \
  HOOK("__tsan_atomic" #bits "_store", atomic##bits##_exchange)                                    \
  EACH_FETCH(FETCH_NAME, bits)

check_hook check_hook_named(const char *name) {
  // clang-format off
  static const struct {
    const char *name;
    check_hook function;
  } hooks[] = {
      ACCESS_NAMES(1) ACCESS_NAMES(2) ACCESS_NAMES(4) ACCESS_NAMES(8) ACCESS_NAMES(16)
      ATOMIC_NAMES(8) ATOMIC_NAMES(16) ATOMIC_NAMES(32) ATOMIC_NAMES(64)
      TSAN(read_range) TSAN(write_range)
      HOOK("__tsan_vptr_read", read8) HOOK("__tsan_vptr_update", write8)
      HOOK("__tsan_atomic_signal_fence", fence_block)
      HOOK("__tsan_atomic_thread_fence", fence_device)
      HOOK("__tsan_init", do_nothing)
      HOOK("__tsan_func_entry", do_nothing) HOOK("__tsan_func_exit", do_nothing)
      HOOK("memcpy", copy_bytes) HOOK("memmove", copy_bytes) HOOK("memset", set_bytes)
      HOOK("__tsan_memcpy", copy_bytes) HOOK("__tsan_memmove", copy_bytes)
      HOOK("__tsan_memset", set_bytes)
      HOOK("malloc", allocate) HOOK("free", release)
      HOOK("__stack_chk_fail", refuse_smashed_stack)
      HOOK("__ubsan_handle_type_mismatch_v1", refuse_misaligned)
      HOOK("__ubsan_handle_builtin_unreachable", refuse_unreachable)
      HOOK("__gpx_check_block_scope", limit_next_atomic_to_block)
      HOOK("__gpx_check_shuffle", note_used_shuffle) HOOK("__gpx_check_bit_field", note_bit_field)
      HOOK("__gpx_check_spin", note_spin) HOOK("__gpx_check_blind", note_blindness)
      HOOK("__gpx_check_wait", note_wait) HOOK("__gpx_check_stop", stop_thread)
      HOOK("__gpx_check_thread", enter_thread) HOOK("__gpx_check_barrier", pass_barrier)
      HOOK("__gpx_check_end", note_end)
      HOOK("__gpx_check_element", refuse_element)
  };
  // clang-format on
  for (size_t i = 0; i < GPXI_COUNT(hooks); i++)
    if (strcmp(hooks[i].name, name) == 0) return hooks[i].function;
  return NULL;
}

#include "backends/host/workers.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>

#include "core/base/log.h"

enum {
  SPIN_NS = 100000,
  POLLS_BETWEEN_YIELDS = 32,
  LOCK_ATTEMPTS = 100,
  /* A loop that ends sooner than this is quicker without help. */
  GRACE_NS = 2000,
  /* One of more grains than this wakes its helpers itself. A smaller one wakes a single worker,
   * who wakes the rest if it finds the loop still going. */
  MANY_GRAINS = 1024,
  /* A range is this fraction of a thread's share of what is left: long at first, for streaming,
   * and short at the end, for balance. */
  RANGES_PER_SHARE = 4
};

typedef struct loop {
  struct loop *next;
  host_range_fn body;
  void *user;
  uint64_t count, grain;
  atomic_uint_fast64_t claimed;
  atomic_size_t helpers;
} loop;

/* A worker is helping, watching (awake, or about to be) or sleeping. */
static struct {
  pthread_mutex_t lock;
  pthread_cond_t called, left;
  loop *loops;
  size_t count, started, sleeping, calls;
  atomic_size_t watching;
  bool cannot_grow;

  /* What the watchers poll, on a cache line of its own. */
  _Alignas(64) atomic_size_t unclaimed_loops;
  atomic_uint_fast64_t posts;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .called = PTHREAD_COND_INITIALIZER,
          .left = PTHREAD_COND_INITIALIZER,
          .count = 1};

void host_workers_configure(size_t count) { pool.count = count; }
size_t host_worker_count(void) { return pool.count; }
void host_reset_floating_point(void) { fesetenv(FE_DFL_ENV); }

static void relax(void) {
#if defined __x86_64__
  __builtin_ia32_pause();
#elif defined __aarch64__
  __asm__ volatile("yield");
#endif
}

bool host_spin_until(bool (*ready)(void *subject), void *subject) {
  if (ready(subject)) return true;
  uint64_t deadline = gpxi_now_ns() + SPIN_NS;
  do {
    for (int poll = 0; poll < POLLS_BETWEEN_YIELDS; poll++) {
      relax();
      if (ready(subject)) return true;
    }
    sched_yield(); /* the thread that we wait for may need this CPU */
  } while (gpxi_now_ns() < deadline);
  return false;
}

/* Workers arrive together and hold the lock briefly, so sleeping on it would cost far more. */
static void lock_pool(void) {
  for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
    if (pthread_mutex_trylock(&pool.lock) == 0) return;
    relax();
  }
  pthread_mutex_lock(&pool.lock);
}

static void work_on(loop *l) {
  uint64_t begin = atomic_load_explicit(&l->claimed, memory_order_relaxed);
  while (begin < l->count) {
    uint64_t left = l->count - begin;
    uint64_t size = gpxi_round_up(left / (pool.count * RANGES_PER_SHARE) + 1, l->grain);
    uint64_t end = begin + GPXI_MIN(size, left);
    if (!atomic_compare_exchange_weak(&l->claimed, &begin, end)) continue;
    if (end == l->count) pool.unclaimed_loops--;
    l->body(l->user, begin, end);
    begin = atomic_load_explicit(&l->claimed, memory_order_relaxed);
  }
}

/* The unfinished loop with the fewest helpers. */
static loop *neediest_loop(void) {
  loop *best = NULL;
  for (loop *l = pool.loops; l; l = l->next)
    if (l->claimed < l->count && (!best || l->helpers <= best->helpers)) best = l;
  return best;
}

static void *worker_main(void *unused);

static bool start_worker(void) {
  if (pool.cannot_grow || pool.started + 1 >= pool.count) return false;
  pool.cannot_grow = gpxi_thread_start(NULL, "gpx-worker", worker_main, NULL) != GPX_OK;
  if (!pool.cannot_grow) pool.started++;
  else gpxi_log(GPX_LOG_INFO, "host: going on with fewer threads: %s", gpx_last_error());
  return !pool.cannot_grow;
}

/* Sees that so many workers are watching, if there are that many, and unlocks the pool. */
static void call_workers_and_unlock(uint64_t wanted) {
  size_t calls = 0;
  for (; pool.watching < wanted; pool.watching++) {
    if (calls < pool.sleeping) calls++;
    else if (!start_worker()) break;
  }
  pool.sleeping -= calls;
  pool.calls += calls;
  bool calls_all = calls && !pool.sleeping;
  pthread_mutex_unlock(&pool.lock);
  if (calls_all) pthread_cond_broadcast(&pool.called);
  else
    while (calls--) pthread_cond_signal(&pool.called);
}

typedef struct watch {
  uint64_t post, since;
} watch;

static bool a_loop_lingers(void *subject) {
  if (!pool.unclaimed_loops) return false;
  watch *w = subject;
  uint64_t now = gpxi_now_ns(), post = pool.posts;
  if (post != w->post) *w = (watch){post, now};
  return now - w->since > GRACE_NS;
}

static void sleep_until_called(void) {
  pool.watching--;
  pool.sleeping++;
  while (!pool.calls) pthread_cond_wait(&pool.called, &pool.lock);
  pool.calls--;
}

/* NULL if it came too late, or has slept. */
static loop *join_a_loop(void) {
  bool saw_one = host_spin_until(a_loop_lingers, &(watch){0});
  lock_pool();
  loop *l = neediest_loop();
  if (!l) {
    if (!saw_one) sleep_until_called();
    pthread_mutex_unlock(&pool.lock);
    return NULL;
  }
  l->helpers++;
  pool.watching--;
  call_workers_and_unlock(gpxi_ceil_div(l->count - l->claimed, l->grain));
  return l;
}

static void leave(loop *l) {
  pool.watching++;
  if (--l->helpers) return; /* the loop may be gone after this */
  lock_pool();
  pthread_cond_broadcast(&pool.left);
  pthread_mutex_unlock(&pool.lock);
}

static void *worker_main(void *unused) {
  host_reset_floating_point();
  for (;;) {
    loop *l = join_a_loop();
    if (!l) continue;
    work_on(l);
    leave(l);
  }
  return unused;
}

static void post(loop *l, uint64_t grains) {
  lock_pool();
  l->next = pool.loops;
  pool.loops = l;
  pool.posts++;
  pool.unclaimed_loops++;
  call_workers_and_unlock(grains > MANY_GRAINS ? grains : 1);
}

static bool has_no_helpers(void *l) { return ((loop *)l)->helpers == 0; }

static void withdraw(loop *l) {
  host_spin_until(has_no_helpers, l);
  lock_pool();
  loop **link = &pool.loops;
  while (*link != l) link = &(*link)->next;
  *link = l->next;
  while (!has_no_helpers(l)) pthread_cond_wait(&pool.left, &pool.lock);
  pthread_mutex_unlock(&pool.lock);
}

void host_parallel_for(uint64_t count, uint64_t grain, host_range_fn body, void *user) {
  if (count == 0) return;
  loop l = {.body = body, .user = user, .count = count, .grain = GPXI_MAX(grain, 1)};
  uint64_t grains = gpxi_ceil_div(count, l.grain);
  if (grains == 1 || pool.count == 1) {
    body(user, 0, count);
    return;
  }
  post(&l, grains);
  work_on(&l);
  withdraw(&l);
}

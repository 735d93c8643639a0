#include "core/specialize/idle.h"

#include <sched.h>
#include <time.h>

#include "core/base/process.h"

/* A wait for the device that fails has held up the application, so the next comes only after this
 * many times as long. */
enum { MIN_PATIENCE_NS = 1000000, REST_PER_WAIT = 16, FAILURES_WHEN_BLOCKED = 3 };

/* Work that runs for this long is taken for a kernel that never ends. */
static const uint64_t blocked_lag_ns = 5000000000;

typedef struct queue {
  _Atomic(gpxi_variant *) first;
  /* An event behind the work that the device had at `marked_at`. That work was last seen unfinished
   * at `busy_at`, which tells how far the application runs ahead of the device. */
  void *marker;
  uint64_t marked_at, busy_at, next_try_at;
  atomic_uint failures; /* of the tries since a variant was last loaded */
} queue;

/* Launches share the gate, and a load has it to itself. The lock guards all that follows. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static queue queues[GPXI_MAX_DEVICES];
static atomic_size_t captures;
static atomic_bool has_untold_captures;

void gpxi_idle_launch_begin(void) { pthread_rwlock_rdlock(&gate); }
void gpxi_idle_launch_end(void) { pthread_rwlock_unlock(&gate); }

void gpx_registry_note_capture(bool begins) {
  if (gpxi_forked) return;
  pthread_mutex_lock(&lock);
  if (begins) captures++;
  else if (captures) captures--;
  pthread_mutex_unlock(&lock);
}

void gpxi_idle_saw_capture(const gpx_device *device) {
  if (!captures && !has_untold_captures && !gpxi_device_is_capturing(device))
    has_untold_captures = true;
}

bool gpxi_idle_is_blocked(const gpx_device *device) {
  return queues[device->index].failures >= FAILURES_WHEN_BLOCKED;
}

void gpxi_idle_add(gpxi_variant *variant) {
  const gpx_device *device = variant->site->generic->device;
  if (!device->vtable->event_record_device) {
    gpxi_variant_wait(variant);
    return;
  }
  if (atomic_exchange(&variant->awaits_idle, true)) return;
  pthread_mutex_lock(&lock);
  variant->next_awaiting = queues[device->index].first;
  queues[device->index].first = variant;
  pthread_mutex_unlock(&lock);
}

/* A reset of the device has destroyed the marker already. */
static void take_out(gpxi_variant *variant) {
  const gpxi_function *generic = variant->site->generic;
  const gpx_device *device = generic->device;
  queue *q = &queues[device->index];
  gpxi_variant *before = NULL, *at = q->first;
  for (; at && at != variant; at = at->next_awaiting) before = at;
  if (!at) return;
  if (before) before->next_awaiting = variant->next_awaiting;
  else q->first = variant->next_awaiting;
  if (gpxi_was_reset(generic)) q->marker = NULL;
  if (q->first || !q->marker) return;
  device->vtable->event_destroy(device->handle, q->marker);
  q->marker = NULL;
}

void gpxi_idle_remove(gpxi_variant *variant) {
  if (!variant->awaits_idle) return;
  pthread_mutex_lock(&lock);
  take_out(variant);
  pthread_mutex_unlock(&lock);
}

/* Those variants stay compiled, and gpx_kernel_wait_for_variants() can still load them. */
static void abandon(queue *q, const char *why) {
  q->failures = FAILURES_WHEN_BLOCKED;
  for (gpxi_variant *variant; (variant = q->first); take_out(variant))
    gpxi_site_note(variant->site, GPXI_NOTE_IDLE, variant->level, why);
}

static gpx_status mark(queue *q, const gpx_device *device) {
  if (!q->marker) GPXI_TRY(device->vtable->event_create(device->handle, 0, &q->marker));
  q->marked_at = q->busy_at = gpxi_now_ns();
  return device->vtable->event_record_device(device->handle, q->marker);
}

static gpx_status query(const queue *q, const gpx_device *device, bool *done) {
  return device->vtable->event_query(device->handle, q->marker, done);
}

/* The second round shows that nothing came in past the gate during the first, which may be long. */
static gpx_status await_idle(queue *q, const gpx_device *device, uint64_t deadline, bool *is_idle) {
  *is_idle = true;
  for (int round = 0; round < 2 && *is_idle; round++) {
    GPXI_TRY(mark(q, device));
    do {
      GPXI_TRY(query(q, device, is_idle));
      if (!*is_idle) sched_yield();
    } while (!*is_idle && gpxi_now_ns() < deadline);
    deadline = gpxi_now_ns() + MIN_PATIENCE_NS;
  }
  return GPX_OK;
}

static bool close_gate(void) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += MIN_PATIENCE_NS;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  return pthread_rwlock_timedwrlock(&gate, &until) == 0;
}

/* Waits for about as long as the device has been seen to lag, so a deep queue of work drains while
 * a kernel that waits for a later launch costs little. */
static gpx_status load_if_idle(queue *q, const gpx_device *device) {
  uint64_t began = gpxi_now_ns(), patience = MIN_PATIENCE_NS + 2 * (q->busy_at - q->marked_at);
  gpx_status status = GPX_OK;
  bool is_idle = false;
  if (close_gate()) {
    status = await_idle(q, device, began + patience, &is_idle);
    is_idle &= status == GPX_OK;
    for (gpxi_variant *variant; is_idle && (variant = q->first); take_out(variant))
      gpxi_variant_wait(variant);
    pthread_rwlock_unlock(&gate);
  }
  uint64_t now = gpxi_now_ns();
  q->failures = is_idle ? 0 : q->failures + 1;
  q->next_try_at = is_idle ? 0 : now + REST_PER_WAIT * (now - began);
  return status;
}

static gpx_status try_queue(queue *q, const gpx_device *device) {
  if (has_untold_captures)
    return gpx_fail(
        GPX_ERROR_UNSUPPORTED,
        "the application captures streams, so only gpx_kernel_wait_for_variants() loads variants");
  if (captures || gpxi_now_ns() < q->next_try_at) return GPX_OK;
  bool done = true;
  if (q->marker) GPXI_TRY(query(q, device, &done));
  if (!done) q->busy_at = gpxi_now_ns();
  if (!done && q->busy_at - q->marked_at > blocked_lag_ns) q->failures = FAILURES_WHEN_BLOCKED;
  if (!done || gpxi_device_is_capturing(device)) return GPX_OK;
  return q->marker ? load_if_idle(q, device) : mark(q, device);
}

void gpxi_idle_try(const gpx_device *device) {
  queue *q = &queues[device->index];
  if (!atomic_load_explicit(&q->first, memory_order_relaxed) || pthread_mutex_trylock(&lock) != 0)
    return;
  for (gpxi_variant *variant = q->first; variant; variant = variant->next_awaiting)
    if (variant->state != GPXI_VARIANT_PENDING || gpxi_was_reset(variant->site->generic))
      take_out(variant);
  gpx_status status = q->first ? try_queue(q, device) : GPX_OK;
  if (status == GPX_ERROR_PRECONDITION) has_untold_captures = true;
  if (status != GPX_OK) abandon(q, gpx_last_error());
  pthread_mutex_unlock(&lock);
}

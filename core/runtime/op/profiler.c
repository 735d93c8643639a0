#include "core/runtime/op/profiler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/process.h"

/* With this many operations untimed, a run waits for them rather than hold more events. */
enum { MAX_PENDING = 1024 };

typedef struct timing {
  gpx_event *start, *end;
  size_t row;
} timing;

struct gpx_profiler {
  pthread_mutex_t lock;
  gpx_profile_row *rows;
  size_t row_count, row_capacity;
  gpxi_map row_numbers; /* from a thunk's id to its row plus one */
  timing pending[MAX_PENDING];
  size_t pending_count;
  gpxi_pool labels;
};

gpx_status gpx_profiler_create(gpx_profiler **profiler) {
  GPXI_REQUIRE(profiler);
  *profiler = calloc(1, sizeof **profiler);
  if (!*profiler) return gpxi_no_memory();
  pthread_mutex_init(&(*profiler)->lock, NULL);
  return GPX_OK;
}

static void drop(const timing *t) {
  gpx_event_release(t->start);
  gpx_event_release(t->end);
}

void gpx_profiler_release(gpx_profiler *profiler) {
  if (!profiler || gpxi_forked) return;
  for (size_t i = 0; i < profiler->pending_count; i++) drop(&profiler->pending[i]);
  gpxi_map_clear(&profiler->row_numbers, NULL);
  gpxi_pool_free(&profiler->labels);
  pthread_mutex_destroy(&profiler->lock);
  free(profiler->rows);
  free(profiler);
}

static gpx_status settle(gpx_profiler *profiler) {
  gpx_status status = GPX_OK;
  for (const timing *t = profiler->pending; t < profiler->pending + profiler->pending_count; t++) {
    double seconds = 0;
    if (status == GPX_OK) status = gpx_event_elapsed(t->start, t->end, &seconds);
    profiler->rows[t->row].seconds += seconds;
    profiler->rows[t->row].count += status == GPX_OK;
    drop(t);
  }
  profiler->pending_count = 0;
  return status;
}

static gpx_status add_pending(gpx_profiler *p, const gpx_thunk *thunk, timing t) {
  if (p->pending_count == MAX_PENDING) GPXI_TRY(settle(p));
  size_t number = (uintptr_t)gpxi_map_get(&p->row_numbers, &thunk->id, sizeof thunk->id);
  if (!number) {
    gpx_profile_row row = {.struct_size = sizeof row, .label = thunk->info.label};
    number = p->row_count + 1;
    GPXI_TRY(gpxi_pool_keep_text(&p->labels, &row.label));
    GPXI_TRY(gpxi_reserve(&p->rows, &p->row_capacity, number, sizeof row));
    GPXI_TRY(
        gpxi_map_put(&p->row_numbers, &thunk->id, sizeof thunk->id, (void *)(uintptr_t)number));
    p->rows[p->row_count++] = row;
  }
  t.row = number - 1;
  p->pending[p->pending_count++] = t;
  return GPX_OK;
}

static gpx_status queue_between(const gpxi_frame *frame, gpxi_op op, timing *t) {
  GPXI_TRY(gpx_event_create(frame->device, GPX_EVENT_TIMING, &t->start));
  GPXI_TRY(gpx_event_create(frame->device, GPX_EVENT_TIMING, &t->end));
  GPXI_TRY(gpx_event_record(t->start, frame->stream));
  GPXI_TRY(gpxi_op_queue(frame, op, frame->stream));
  return gpx_event_record(t->end, frame->stream);
}

gpx_status gpxi_profiler_queue(const gpxi_frame *frame, gpxi_op op) {
  gpx_profiler *profiler = frame->run.profiler;
  timing t = {0};
  gpx_status status = queue_between(frame, op, &t);
  pthread_mutex_lock(&profiler->lock);
  if (status == GPX_OK) status = add_pending(profiler, op.thunk, t);
  pthread_mutex_unlock(&profiler->lock);
  if (status != GPX_OK) drop(&t);
  return status;
}

/* Leaves the profiler locked if it succeeds. */
static gpx_status lock_settled(gpx_profiler *profiler) {
  GPXI_TRY(gpxi_process_check());
  pthread_mutex_lock(&profiler->lock);
  gpx_status status = settle(profiler);
  if (status != GPX_OK) pthread_mutex_unlock(&profiler->lock);
  return status;
}

gpx_status gpx_profiler_row_count(gpx_profiler *profiler, size_t *count) {
  GPXI_REQUIRE(profiler);
  GPXI_REQUIRE(count);
  GPXI_TRY(lock_settled(profiler));
  *count = profiler->row_count;
  pthread_mutex_unlock(&profiler->lock);
  return GPX_OK;
}

gpx_status gpx_profiler_get_row(gpx_profiler *profiler, size_t index, gpx_profile_row *row) {
  GPXI_REQUIRE(profiler);
  GPXI_REQUIRE(row);
  GPXI_TRY(lock_settled(profiler));
  gpx_status status =
      index < profiler->row_count
          ? gpxi_struct_out(row, &profiler->rows[index], sizeof *row,
                            GPXI_SIZE_THROUGH(gpx_profile_row, seconds), "gpx_profile_row")
          : gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "there is no row %zu: the profile has %zu", index,
                     profiler->row_count);
  pthread_mutex_unlock(&profiler->lock);
  return status;
}

/* With one decimal, whatever the locale. */
static void add_column(gpxi_buffer *out, int width, double value) {
  uint64_t tenths = value > 0 ? (uint64_t)(value * 10 + 0.5) : 0;
  gpxi_buffer_printf(out, "%*" PRIu64 ".%" PRIu64, width - 2, tenths / 10, tenths % 10);
}

static void add_row(gpxi_buffer *out, const gpx_profile_row *row, double total_seconds) {
  add_column(out, 12, row->seconds * 1e6);
  add_column(out, 7, total_seconds > 0 ? 100 * row->seconds / total_seconds : 0);
  gpxi_buffer_printf(out, "%%%9" PRIu64, row->count);
  add_column(out, 12, row->count ? row->seconds * 1e6 / (double)row->count : 0);
  gpxi_buffer_printf(out, "  %s\n", row->label);
}

gpx_status gpx_profiler_print(gpx_profiler *profiler, char **text) {
  GPXI_REQUIRE(text);
  *text = NULL;
  GPXI_REQUIRE(profiler);
  GPXI_TRY(lock_settled(profiler));
  gpx_profile_row total = {.label = "total"};
  for (size_t i = 0; i < profiler->row_count; i++) {
    total.count += profiler->rows[i].count;
    total.seconds += profiler->rows[i].seconds;
  }
  gpxi_buffer out = {0};
  gpxi_buffer_printf(&out, "%12s%8s%9s%12s  operation\n", "device us", "share", "count", "us each");
  for (size_t i = 0; i < profiler->row_count; i++) add_row(&out, &profiler->rows[i], total.seconds);
  add_row(&out, &total, total.seconds);
  pthread_mutex_unlock(&profiler->lock);
  return gpxi_text_hand_over(&out, text);
}

#include "backends/host/check/order.h"

#include <stdlib.h>
#include <string.h>

/* A race names the earlier operation only if it is among the latest of its stream. */
enum { REMEMBERED_OPERATIONS = 1024 };

/* It is never freed. A later stream takes it over once the host has waited for its work. */
struct check_stream {
  check_stream *next;
  bool is_open;
  uint64_t last_id;
  check_clock clock;
  check_operation *oldest, *newest;
  size_t remembered;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static check_stream *streams;
static uint64_t stream_count;
static check_clock host;

static bool is_spare(const check_stream *stream) {
  return !stream->is_open &&
         (stream_count == MAX_STREAMS || !check_clock_first_missing(&host, &stream->clock));
}

check_stream *check_stream_open(void) {
  pthread_mutex_lock(&lock);
  check_stream *stream = streams;
  while (stream && !is_spare(stream)) stream = stream->next;
  if (!stream && stream_count < MAX_STREAMS && (stream = malloc(sizeof *stream))) {
    *stream = (check_stream){.next = streams, .last_id = stream_count++ << PLACE_BITS};
    streams = stream;
  }
  if (stream) stream->is_open = true;
  pthread_mutex_unlock(&lock);
  return stream;
}

void check_stream_close(check_stream *stream) {
  if (!stream) return;
  pthread_mutex_lock(&lock);
  stream->is_open = false;
  pthread_mutex_unlock(&lock);
}

void check_stream_mark(check_stream *stream, check_clock *point) {
  if (!stream) return;
  pthread_mutex_lock(&lock);
  check_clock_free(point);
  check_clock_join(point, &stream->clock);
  pthread_mutex_unlock(&lock);
}

void check_mark_all_streams(check_clock *point) {
  pthread_mutex_lock(&lock);
  for (const check_stream *s = streams; s; s = s->next) check_clock_join(point, &s->clock);
  pthread_mutex_unlock(&lock);
}

static void join_locked(check_clock *clock, const check_clock *point) {
  pthread_mutex_lock(&lock);
  check_clock_join(clock, point);
  pthread_mutex_unlock(&lock);
}

void check_stream_await(check_stream *stream, const check_clock *point) {
  if (stream) join_locked(&stream->clock, point);
}

void check_host_has_reached(const check_clock *point) {
  if (point->count || point->knows_all) join_locked(&host, point);
}

bool check_host_has_waited_for(uint64_t id) {
  pthread_mutex_lock(&lock);
  bool has_waited = check_clock_covers(&host, id);
  pthread_mutex_unlock(&lock);
  return has_waited;
}

/* Gives the operation that is forgotten to make room, or NULL. */
static check_operation *remember(check_stream *stream, check_operation *operation) {
  *(stream->newest ? &stream->newest->later : &stream->oldest) = operation;
  stream->newest = operation;
  if (stream->remembered++ < REMEMBERED_OPERATIONS) return NULL;
  check_operation *forgotten = stream->oldest;
  stream->oldest = forgotten->later;
  stream->remembered--;
  return forgotten;
}

check_operation *check_operation_create(check_stream *stream, const char *name,
                                        const check_launch *launch) {
  static const check_launch one_thread = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .lanes = 32};
  if (!launch) launch = &one_thread;
  check_operation *operation = malloc(sizeof *operation);
  if (!operation) return NULL;
  *operation = (check_operation){
      .references = 2, .name = name, .kernel = launch->kernel, .lanes = launch->lanes};
  memcpy(operation->grid, launch->grid, sizeof launch->grid);
  memcpy(operation->block, launch->block, sizeof launch->block);
  memcpy(operation->arguments, launch->arguments, sizeof launch->arguments);
  if (launch->kernel) launch->kernel->code->references++;
  pthread_mutex_lock(&lock);
  operation->id = ++stream->last_id;
  check_clock_add(&stream->clock, operation->id);
  check_clock_join(&operation->clock, &stream->clock);
  check_clock_join(&operation->clock, &host);
  check_operation *forgotten = remember(stream, operation);
  pthread_mutex_unlock(&lock);
  check_operation_release(forgotten);
  return operation; // NOLINT(clang-analyzer-unix.Malloc): the forgotten one is an older one
}

check_operation *check_operation_find(uint64_t id) {
  pthread_mutex_lock(&lock);
  const check_stream *stream = streams;
  while (stream_of(stream->last_id) != stream_of(id)) stream = stream->next;
  check_operation *operation = stream->oldest;
  while (operation && operation->id != id) operation = operation->later;
  if (operation) operation->references++;
  pthread_mutex_unlock(&lock);
  return operation;
}

void check_operation_release(check_operation *operation) {
  if (!operation || --operation->references) return;
  if (operation->kernel) check_code_release(operation->kernel->code);
  check_clock_free(&operation->clock);
  free(operation);
}

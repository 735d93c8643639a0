#include "core/runtime/run/stream_state.h"

#include <stdlib.h>

typedef struct state_list {
  gpxi_attachment attachment;
  gpxi_stream_state *first;
} state_list;

/* Guards the streams' lists, and keeps a stream and an entry from going at the same time. Taken
 * before an entry's lock, and never by a warm run. Releasing a state may release a stream. */
static pthread_mutex_t lifetimes = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void destroy(gpxi_stream_state *s) {
  *s->link_of_stream = s->next_of_stream;
  if (s->next_of_stream) s->next_of_stream->link_of_stream = s->link_of_stream;
  gpxi_replay_release(s->replay);
  for (size_t i = 0; i < GPXI_SCRATCH_COUNT; i++) gpx_free(s->stream, s->scratch[i].address);
  free(s);
}

static void leave_entry(gpxi_stream_state *s) {
  pthread_mutex_lock(&s->entry->lock);
  gpxi_stream_state **link = &s->entry->states;
  while (*link != s) link = &(*link)->next_of_entry;
  *link = s->next_of_entry;
  pthread_mutex_unlock(&s->entry->lock);
}

static void release_with_stream(gpxi_attachment *attachment, gpx_stream *stream) {
  (void)stream;
  state_list *list = (state_list *)attachment;
  pthread_mutex_lock(&lifetimes);
  for (gpxi_stream_state *s = list->first, *next; s; s = next) {
    next = s->next_of_stream;
    if (s->entry) leave_entry(s);
    destroy(s);
  }
  pthread_mutex_unlock(&lifetimes);
  free(list);
}

/* No run of the entry is under way. */
static void release_with_entry(gpx_entry *entry) {
  pthread_mutex_lock(&lifetimes);
  for (gpxi_stream_state *s = entry->states, *next; s; s = next) {
    next = s->next_of_entry;
    s->entry = NULL;
    gpxi_replay_release(s->replay);
    s->replay = NULL;
    /* A free would become part of the application's graph: the memory goes with the stream. */
    if (!gpxi_stream_is_capturing(s->stream)) destroy(s);
  }
  pthread_mutex_unlock(&lifetimes);
}

static gpx_status join_stream(gpxi_stream_state *s) {
  _Atomic(gpxi_attachment *) *slot = &s->stream->slots[GPXI_SLOT_PROGRAM];
  state_list *list = (state_list *)atomic_load(slot);
  if (!list) {
    list = calloc(1, sizeof *list);
    if (!list) return gpxi_no_memory();
    list->attachment.release = release_with_stream;
    *slot = &list->attachment;
  }
  s->next_of_stream = list->first;
  if (list->first) list->first->link_of_stream = &s->next_of_stream;
  s->link_of_stream = &list->first;
  list->first = s;
  return GPX_OK;
}

static gpx_status create(gpx_entry *entry, gpx_stream *stream, gpxi_stream_state **state) {
  gpxi_stream_state *s = calloc(1, sizeof *s + entry->desc.variable_count * sizeof *s->variables);
  if (!s) return gpxi_no_memory();
  *s =
      (gpxi_stream_state){.entry = entry, .stream = stream, .thread = pthread_self(), .busy = true};
  pthread_mutex_lock(&lifetimes);
  gpx_status status = join_stream(s);
  pthread_mutex_unlock(&lifetimes);
  if (status != GPX_OK) {
    free(s);
    return status;
  }
  pthread_mutex_lock(&entry->lock);
  s->next_of_entry = entry->states;
  entry->states = s;
  entry->release_states = release_with_entry;
  pthread_mutex_unlock(&entry->lock);
  *state = s;
  return GPX_OK;
}

/* A borrowed handle, such as the vendor's per-thread default, may mean another stream on each
 * thread. */
static bool suits(const gpxi_stream_state *s, const gpx_stream *stream) {
  return s->stream == stream && !s->busy &&
         (!stream->foreign || pthread_equal(s->thread, pthread_self()));
}

gpx_status gpxi_stream_state_acquire(gpx_entry *entry, gpx_stream *stream,
                                     gpxi_stream_state **state) {
  pthread_mutex_lock(&entry->lock);
  gpxi_stream_state *s = entry->states;
  while (s && !suits(s, stream)) s = s->next_of_entry;
  if (s) s->busy = true;
  pthread_mutex_unlock(&entry->lock);
  *state = s;
  return s ? GPX_OK : create(entry, stream, state);
}

void gpxi_stream_state_release(gpxi_stream_state *state) {
  pthread_mutex_t *lock = &state->entry->lock;
  pthread_mutex_lock(lock);
  state->busy = false;
  pthread_mutex_unlock(lock);
}

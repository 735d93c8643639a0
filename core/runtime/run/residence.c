#include "core/runtime/run/residence.h"

#include <stdlib.h>

typedef struct stream_residences {
  gpxi_attachment attachment;
  gpxi_residence *first;
} stream_residences;

/* Guards the streams' lists, and keeps a stream and an entry from going at the same time. Taken
 * before an entry's lock, and never by a warm run. Releasing a residence may release a stream. */
static pthread_mutex_t lifetimes = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void destroy(gpxi_residence *r) {
  *r->link_of_stream = r->next_of_stream;
  if (r->next_of_stream) r->next_of_stream->link_of_stream = r->link_of_stream;
  gpxi_replay_release(r->replay);
  for (size_t i = 0; i < GPXI_OWN_HOMES; i++) gpx_free(r->stream, r->own[i].address);
  free(r);
}

static void leave_entry(gpxi_residence *r) {
  pthread_mutex_lock(&r->entry->lock);
  gpxi_residence **link = &r->entry->residences;
  while (*link != r) link = &(*link)->next_of_entry;
  *link = r->next_of_entry;
  pthread_mutex_unlock(&r->entry->lock);
}

static void release_with_stream(gpxi_attachment *attachment, gpx_stream *stream) {
  (void)stream;
  stream_residences *list = (stream_residences *)attachment;
  pthread_mutex_lock(&lifetimes);
  for (gpxi_residence *r = list->first, *next; r; r = next) {
    next = r->next_of_stream;
    if (r->entry) leave_entry(r);
    destroy(r);
  }
  pthread_mutex_unlock(&lifetimes);
  free(list);
}

void gpxi_residences_release(gpx_entry *entry) {
  pthread_mutex_lock(&lifetimes);
  for (gpxi_residence *r = entry->residences, *next; r; r = next) {
    next = r->next_of_entry;
    r->entry = NULL;
    gpxi_replay_release(r->replay);
    r->replay = NULL;
    /* A free would become part of the application's graph: the memory goes with the stream. */
    if (!gpxi_stream_is_capturing(r->stream)) destroy(r);
  }
  pthread_mutex_unlock(&lifetimes);
}

static gpx_status join_stream(gpxi_residence *r) {
  _Atomic(gpxi_attachment *) *slot = &r->stream->slots[GPXI_SLOT_PROGRAM];
  stream_residences *list = (stream_residences *)atomic_load(slot);
  if (!list) {
    list = calloc(1, sizeof *list);
    if (!list) return gpxi_no_memory();
    list->attachment.release = release_with_stream;
    *slot = &list->attachment;
  }
  r->next_of_stream = list->first;
  if (list->first) list->first->link_of_stream = &r->next_of_stream;
  r->link_of_stream = &list->first;
  list->first = r;
  return GPX_OK;
}

static gpx_status create(gpx_entry *entry, gpx_stream *stream, gpxi_residence **residence) {
  gpxi_residence *r = calloc(1, sizeof *r + entry->desc.variable_count * sizeof *r->variables);
  if (!r) return gpxi_no_memory();
  *r = (gpxi_residence){.entry = entry, .stream = stream, .thread = pthread_self(), .busy = true};
  pthread_mutex_lock(&lifetimes);
  gpx_status status = join_stream(r);
  pthread_mutex_unlock(&lifetimes);
  if (status != GPX_OK) {
    free(r);
    return status;
  }
  pthread_mutex_lock(&entry->lock);
  r->next_of_entry = entry->residences;
  entry->residences = r;
  pthread_mutex_unlock(&entry->lock);
  *residence = r;
  return GPX_OK;
}

/* A borrowed handle, such as the vendor's per-thread default, may mean another stream on each
 * thread. */
static bool suits(const gpxi_residence *r, const gpx_stream *stream) {
  return r->stream == stream && !r->busy &&
         (!stream->foreign || pthread_equal(r->thread, pthread_self()));
}

gpx_status gpxi_residence_take(gpx_entry *entry, gpx_stream *stream, gpxi_residence **residence) {
  pthread_mutex_lock(&entry->lock);
  gpxi_residence *r = entry->residences;
  while (r && !suits(r, stream)) r = r->next_of_entry;
  if (r) r->busy = true;
  pthread_mutex_unlock(&entry->lock);
  *residence = r;
  return r ? GPX_OK : create(entry, stream, residence);
}

void gpxi_residence_give_back(gpxi_residence *residence) {
  pthread_mutex_t *lock = &residence->entry->lock;
  pthread_mutex_lock(lock);
  residence->busy = false;
  pthread_mutex_unlock(lock);
}

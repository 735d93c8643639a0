#include "frontends/cuda/runtime/handles.h"

#include <stdlib.h>
#include <string.h>

/* A destroyed handle stays invalid until this many others have been destroyed. */
enum { KEPT_SPARE = 64 };

void *rt_handle_create(rt_handles *handles) {
  rt_handle *object;
  pthread_mutex_lock(&handles->lock);
  if (handles->spare_count > KEPT_SPARE) {
    object = handles->oldest_spare;
    handles->oldest_spare = object->next_spare;
    handles->spare_count--;
    memset(object + 1, 0, handles->object_bytes - sizeof *object);
  } else if ((object = calloc(1, handles->object_bytes))) {
    object->next = handles->all;
    handles->all = object;
  }
  pthread_mutex_unlock(&handles->lock);
  return object;
}

void rt_handle_destroy(rt_handles *handles, void *object) {
  rt_handle *spare = object;
  spare->owner = NULL;
  pthread_mutex_lock(&handles->lock);
  *(handles->spare_count++ ? &handles->newest_spare->next_spare : &handles->oldest_spare) = spare;
  handles->newest_spare = spare;
  pthread_mutex_unlock(&handles->lock);
}

/* The list only grows at its head, so the rest can be walked without the lock. */
void rt_handles_each(rt_handles *handles, void (*visit)(void *object, void *user), void *user) {
  pthread_mutex_lock(&handles->lock);
  rt_handle *object = handles->all;
  pthread_mutex_unlock(&handles->lock);
  for (; object; object = object->next)
    if (object->owner == handles) visit(object, user);
}

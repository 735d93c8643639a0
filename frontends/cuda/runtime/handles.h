/* The memory behind streams, events and graphs. It is reused but never freed, so a handle that was
 * destroyed can be recognised and refused. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_HANDLES_H
#define GPX_FRONTENDS_CUDA_RUNTIME_HANDLES_H

#include <stdatomic.h>

#include "core/base/util.h"

/* The first member of each such object. */
typedef struct rt_handle {
  _Atomic(const struct rt_handles *) owner; /* NULL unless it is live */
  struct rt_handle *next, *next_spare;
} rt_handle;

/* All the objects of one type. */
typedef struct rt_handles {
  pthread_mutex_t lock;
  size_t object_bytes;
  rt_handle *all, *oldest_spare, *newest_spare;
  size_t spare_count;
} rt_handles;

#define RT_HANDLES(type)                                                                           \
  { .lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(type) }

/* A zeroed object, or NULL if there is no memory. It is not live until it is published. */
void *rt_handle_create(rt_handles *handles);
void rt_handle_destroy(rt_handles *handles, void *object);

static inline void rt_handle_publish(const rt_handles *handles, void *object) {
  ((rt_handle *)object)->owner = handles;
}

static inline bool rt_handle_is_live(const rt_handles *handles, const void *object) {
  return (uintptr_t)object >= sizeof(rt_handle) && ((const rt_handle *)object)->owner == handles;
}

/* `visit` gets each live object, and may destroy it. */
void rt_handles_each(rt_handles *handles, void (*visit)(void *object, void *user), void *user);

#endif

/* The single-flight cache: a map of futures, in order of use. */
#include <stdlib.h>
#include <string.h>

#include "core/base/future.h"
#include "core/base/map.h"
#include "core/base/process.h"

typedef struct link {
  struct link *older, *newer;
} link;

typedef struct slot {
  link order; /* first, so that a link is its slot */
  gpx_future *future;
  size_t key_size;
  char key[];
} slot;

/* Futures are released only outside the lock, since a value's release may use the cache. */
struct gpx_cache {
  pthread_mutex_t lock;
  gpxi_map slots;
  link order; /* a ring: `older` is the newest slot, `newer` the oldest */
  size_t capacity;
};

static void unlink_slot(slot *used) {
  used->order.older->newer = used->order.newer;
  used->order.newer->older = used->order.older;
}

static void link_as_newest(gpx_cache *cache, slot *used) {
  used->order = (link){.older = cache->order.older, .newer = &cache->order};
  cache->order.older->newer = &used->order;
  cache->order.older = &used->order;
}

static void mark_used(gpx_cache *cache, slot *used) {
  if (cache->order.older == &used->order) return;
  unlink_slot(used);
  link_as_newest(cache, used);
}

/* Moves a slot to the list `*gone`, for free_slots(). */
static void take_out(gpx_cache *cache, slot *old, link **gone) {
  gpxi_map_remove(&cache->slots, old->key, old->key_size);
  unlink_slot(old);
  old->order.newer = *gone;
  *gone = &old->order;
}

static void free_slots(link *gone) {
  while (gone) {
    slot *old = (slot *)gone;
    gone = gone->newer;
    gpx_future_release(old->future);
    free(old);
  }
}

gpx_status gpx_cache_create(const gpx_cache_options *options, gpx_cache **cache) {
  GPXI_REQUIRE(cache);
  *cache = NULL;
  GPXI_TRY(gpxi_process_check());
  gpx_cache_options given;
  GPXI_TRY(gpxi_struct_in(&given, sizeof given, options,
                          GPXI_SIZE_THROUGH(gpx_cache_options, capacity), "gpx_cache_options"));
  gpx_cache *made = calloc(1, sizeof *made);
  if (!made) return gpxi_no_memory();
  pthread_mutex_init(&made->lock, NULL);
  made->order = (link){&made->order, &made->order};
  made->capacity = given.capacity ? given.capacity : SIZE_MAX;
  *cache = made;
  return GPX_OK;
}

void gpx_cache_release(gpx_cache *cache) {
  if (!cache || gpxi_forked) return;
  cache->order.older->newer = NULL;
  free_slots(cache->order.newer);
  gpxi_map_clear(&cache->slots, NULL);
  pthread_mutex_destroy(&cache->lock);
  free(cache);
}

static bool should_retry(const slot *found) {
  return gpx_future_is_ready(found->future) &&
         gpxi_status_is_passing(gpxi_future_status(found->future));
}

gpx_status gpx_cache_find(gpx_cache *cache, const void *key, size_t key_size, gpx_future **entry) {
  GPXI_REQUIRE(entry);
  *entry = NULL;
  GPXI_REQUIRE(cache);
  if (key_size) GPXI_REQUIRE(key);
  GPXI_TRY(gpxi_process_check());
  pthread_mutex_lock(&cache->lock);
  slot *found = gpxi_map_get(&cache->slots, key, key_size);
  if (found && !should_retry(found)) {
    mark_used(cache, found);
    *entry = gpx_future_retain(found->future);
  }
  pthread_mutex_unlock(&cache->lock);
  return GPX_OK;
}

/* A pending entry counts as in use. Passing over only a few of them keeps the cost of an
 * allocation constant however many there are; later ones carry on from there. */
static void make_room(gpx_cache *cache, link **gone) {
  enum { MOST_PASSED_OVER = 16 };
  for (size_t passed = 0; cache->slots.count >= cache->capacity && passed < MOST_PASSED_OVER;) {
    slot *oldest = (slot *)cache->order.newer;
    if (gpx_future_is_ready(oldest->future)) {
      take_out(cache, oldest, gone);
    } else {
      mark_used(cache, oldest);
      passed++;
    }
  }
}

static gpx_status add_slot(gpx_cache *cache, const void *key, size_t key_size, slot **added) {
  slot *made = malloc(sizeof *made + key_size);
  if (!made) return gpxi_no_memory();
  made->key_size = key_size;
  if (key_size) memcpy(made->key, key, key_size);
  gpx_status status = gpx_future_create(&made->future);
  if (status == GPX_OK) status = gpxi_map_put(&cache->slots, key, key_size, made);
  if (status != GPX_OK) {
    gpx_future_release(made->future);
    free(made);
    return status;
  }
  link_as_newest(cache, made);
  *added = made;
  return GPX_OK;
}

gpx_status gpx_cache_allocate(gpx_cache *cache, const void *key, size_t key_size,
                              gpx_future **entry, bool *must_fill, size_t *size) {
  GPXI_REQUIRE(entry);
  *entry = NULL;
  GPXI_REQUIRE(must_fill);
  *must_fill = false;
  GPXI_REQUIRE(cache);
  if (key_size) GPXI_REQUIRE(key);
  GPXI_TRY(gpxi_process_check());

  gpx_status status = GPX_OK;
  link *gone = NULL;
  pthread_mutex_lock(&cache->lock);
  slot *found = gpxi_map_get(&cache->slots, key, key_size);
  if (found && !should_retry(found)) {
    mark_used(cache, found);
  } else {
    if (found) take_out(cache, found, &gone);
    make_room(cache, &gone);
    status = add_slot(cache, key, key_size, &found);
    *must_fill = status == GPX_OK;
  }
  if (status == GPX_OK) *entry = gpx_future_retain(found->future);
  if (size) *size = cache->slots.count;
  pthread_mutex_unlock(&cache->lock);
  free_slots(gone);
  return status;
}

gpx_status gpx_cache_remove(gpx_cache *cache, const void *key, size_t key_size) {
  GPXI_REQUIRE(cache);
  if (key_size) GPXI_REQUIRE(key);
  GPXI_TRY(gpxi_process_check());
  link *gone = NULL;
  pthread_mutex_lock(&cache->lock);
  slot *found = gpxi_map_get(&cache->slots, key, key_size);
  if (found) take_out(cache, found, &gone);
  pthread_mutex_unlock(&cache->lock);
  free_slots(gone);
  return GPX_OK;
}

gpx_status gpx_cache_all_available(gpx_cache *cache, gpx_future **all) {
  GPXI_REQUIRE(all);
  *all = NULL;
  GPXI_REQUIRE(cache);
  GPXI_TRY(gpxi_process_check());
  size_t count = 0;
  pthread_mutex_lock(&cache->lock);
  gpx_future **present = calloc(cache->slots.count + 1, sizeof(gpx_future *));
  for (link *at = cache->order.newer; present && at != &cache->order; at = at->newer)
    present[count++] = gpx_future_retain(((slot *)at)->future);
  pthread_mutex_unlock(&cache->lock);
  if (!present) return gpxi_no_memory();

  gpx_status status = gpx_future_all(present, count, all);
  for (size_t i = 0; i < count; i++) gpx_future_release(present[i]);
  free(present);
  return status;
}

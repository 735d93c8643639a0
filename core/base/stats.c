#include "core/base/stats.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/process.h"
#include "core/base/settings.h"

static const char *const names[] = {
#define STAT(constant, name) name,
#include "core/base/stats.def"
#undef STAT
};

/* Each thread counts in a shard of its own, so a launch needs no locked instruction. A shard keeps
 * its counts when it passes to a later thread. Threads beyond their number share the last. */
enum { SHARDS = 64, CACHE_LINE = 128 };
static struct shard {
  _Alignas(CACHE_LINE) _Atomic uint64_t counts[GPXI_STAT_COUNT];
  atomic_bool taken;
} shards[SHARDS], *const shared = &shards[SHARDS - 1];

static _Thread_local struct shard *mine;
static pthread_key_t owner; /* gives the shard back when its thread ends */
static bool have_key;

static void give_back(void *shard) {
  mine = shared;
  ((struct shard *)shard)->taken = false;
}

static void create_key(void) { have_key = pthread_key_create(&owner, give_back) == 0; }

GPXI_COLD static struct shard *take_shard(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  for (struct shard *shard = shards; have_key && shard < shared; shard++) {
    if (atomic_exchange(&shard->taken, true)) continue;
    pthread_setspecific(owner, shard);
    return shard;
  }
  return shared;
}

void gpxi_count(gpxi_stat stat) {
  struct shard *shard = mine;
  if (GPXI_UNLIKELY(!shard)) mine = shard = take_shard();
  _Atomic uint64_t *count = &shard->counts[stat];
  if (GPXI_UNLIKELY(shard == shared)) atomic_fetch_add(count, 1);
  else
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static uint64_t total(size_t stat) {
  uint64_t sum = 0;
  for (size_t i = 0; i < SHARDS; i++) sum += atomic_load(&shards[i].counts[stat]);
  return sum;
}

const char *gpx_stat_name(size_t index) { return index < GPXI_STAT_COUNT ? names[index] : NULL; }

gpx_status gpx_stat_get(const char *name, uint64_t *value) {
  GPXI_REQUIRE(name);
  GPXI_REQUIRE(value);
  for (size_t i = 0; i < GPXI_STAT_COUNT; i++) {
    if (strcmp(names[i], name) != 0) continue;
    *value = total(i);
    return GPX_OK;
  }
  return gpx_fail(GPX_ERROR_NOT_FOUND, "there is no counter \"%s\": gpx_stat_name() lists them",
                  name);
}

__attribute__((destructor)) static void print_at_exit(void) {
  if (gpxi_forked || !gpxi_setting_number(GPXI_SETTING_STATS)) return;
  gpxi_buffer line = {0};
  for (size_t i = 0; i < GPXI_STAT_COUNT; i++)
    gpxi_buffer_printf(&line, " %s=%" PRIu64, names[i], total(i));
  gpxi_print_error("gpuplex:%s\n", gpxi_buffer_text(&line));
  gpxi_buffer_free(&line);
}

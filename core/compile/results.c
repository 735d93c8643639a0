#include "core/compile/results.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/future.h"
#include "core/base/process.h"
#include "core/compile/dependencies.h"
#include "gpuplex/compile.h"

/* With the stamps in the key, nobody joins a compilation that may have read a header in a state
 * that has since been undone. */
typedef struct result_key {
  gpxi_digest content, stamps;
} result_key;

static _Atomic(gpx_cache *) results, jobs;

static gpx_status get_cache(_Atomic(gpx_cache *) *slot, size_t capacity, gpx_cache **cache) {
  if ((*cache = atomic_load(slot))) return GPX_OK;
  gpx_cache *made;
  GPXI_TRY(gpx_cache_create(&(gpx_cache_options){sizeof(gpx_cache_options), capacity}, &made));
  if (atomic_compare_exchange_strong(slot, cache, made)) *cache = made;
  else gpx_cache_release(made);
  return GPX_OK;
}

static bool is_stale(const gpx_compile_request *request, gpx_future *result) {
  void *binary;
  return gpx_future_is_ready(result) && gpx_future_wait(result, 0, &binary) == GPX_OK &&
         !gpxi_dependencies_hold(request, &((const gpxi_binary *)binary)->dependencies);
}

gpx_status gpxi_results_allocate(const gpx_compile_request *request, const gpxi_inputs *inputs,
                                 gpx_future **result, bool *must_fill) {
  *must_fill = true;
  if (inputs->unsure) return gpx_future_create(result);
  gpx_cache *cache;
  GPXI_TRY(get_cache(&results, GPXI_RESULTS_KEPT, &cache));
  result_key key = {inputs->content, inputs->stamps};
  for (;;) {
    GPXI_TRY(gpx_cache_allocate(cache, &key, sizeof key, result, must_fill, NULL));
    if (!is_stale(request, *result)) return GPX_OK;
    gpx_cache_remove(cache, &key, sizeof key);
    gpx_future_release(*result);
  }
}

/* The cache bounds the number of results, and so the bytes of small ones. Large ones also wait in
 * line here, and the oldest are forgotten when they add up to too much. */
enum { LARGE_BYTES = 16 << 10, LINE_LENGTH = GPXI_RESULTS_KEPT };

static void note_large(result_key key, size_t bytes) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static struct {
    result_key key;
    size_t bytes;
  } line[LINE_LENGTH];
  static size_t oldest, count, total;
  pthread_mutex_lock(&lock);
  while (count == LINE_LENGTH || (count && total + bytes > GPXI_RESULT_BYTES_KEPT)) {
    gpx_cache_remove(results, &line[oldest].key, sizeof key);
    total -= line[oldest].bytes;
    oldest = (oldest + 1) % LINE_LENGTH;
    count--;
  }
  size_t newest = (oldest + count++) % LINE_LENGTH;
  line[newest].key = key;
  line[newest].bytes = bytes;
  total += bytes;
  pthread_mutex_unlock(&lock);
}

static void release_binary(void *binary) { gpxi_binary_free(binary); }

void gpxi_results_settle(const gpxi_inputs *inputs, gpx_future *result, gpx_status status,
                         gpxi_binary *binary, bool keep) {
  if (!inputs->unsure) {
    result_key key = {inputs->content, inputs->stamps};
    if (status != GPX_OK || !keep) gpx_cache_remove(results, &key, sizeof key);
    else if (binary->image.size >= LARGE_BYTES) note_large(key, binary->image.size);
  }
  gpxi_future_settle(result, status, binary, release_binary);
}

gpx_status gpxi_results_begin_job(const void *job, gpx_future **ended) {
  gpx_cache *cache;
  bool must_fill;
  GPXI_TRY(get_cache(&jobs, 0, &cache));
  return gpx_cache_allocate(cache, &job, sizeof job, ended, &must_fill, NULL);
}

void gpxi_results_end_job(const void *job, gpx_future *ended) {
  gpx_cache_remove(jobs, &job, sizeof job);
  gpx_future_resolve(ended, NULL, NULL);
  gpx_future_release(ended);
}

gpx_status gpx_compile_all_done(gpx_future **done) {
  GPXI_REQUIRE(done);
  *done = NULL;
  gpx_cache *cache;
  GPXI_TRY(get_cache(&jobs, 0, &cache));
  return gpx_cache_all_available(cache, done);
}

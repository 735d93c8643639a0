/* The GEMM kernels and strategies that saved executables carry. docs/formats/tuning.md gives the
 * layout. */
#include "core/gemm/prebuilt.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/process.h"
#include "core/compile/compile.h"
#include "core/gemm/candidates.h"
#include "core/gemm/gemm.h"
#include "core/gemm/routine.h"

enum { ENTRY_MODULE = 1, ENTRY_STRATEGY = 2 };

typedef struct adopted_source {
  size_t count;
  uint64_t targets[GPXI_MOST_PREBUILT_IMAGES]; /* hashes */
  gpx_image images[GPXI_MOST_PREBUILT_IMAGES];
} adopted_source;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map sources, strategies;

static void write_digest(gpxi_buffer *out, gpxi_digest digest) {
  gpxi_write_u64(out, digest.low);
  gpxi_write_u64(out, digest.high);
}

static gpx_status strategy_key(const char *backend, uint64_t features, const gpx_gemm_desc *desc,
                               gpxi_digest *key) {
  gpxi_buffer text = {0};
  write_digest(&text, GPXI_GEMM_INTERFACE);
  gpxi_write_string(&text, backend);
  gpxi_write_u64(&text, features);
  gpxi_gemm_write_desc(&text, desc);
  gpx_status status = gpxi_buffer_status(&text);
  *key = gpxi_hash128(text.data, text.size);
  gpxi_buffer_free(&text);
  return status;
}

typedef struct building {
  const char *target;
  gpxi_buffer *out;
  gpxi_map added; /* the sources that `out` has for this target */
} building;

static gpx_status add_module(const gpxi_buffer *source, void *user) {
  building *b = user;
  if (gpxi_map_get(&b->added, source->data, source->size)) return GPX_OK;
  GPXI_TRY(gpxi_map_put(&b->added, source->data, source->size, b));
  gpx_module *module = NULL;
  void *package = NULL;
  size_t size = 0;
  gpx_status status = gpxi_gemm_source_module(source, NULL, 0, &module);
  if (status == GPX_OK) status = gpx_module_save(module, &b->target, 1, &package, &size);
  if (status == GPX_OK) {
    gpxi_write_u32(b->out, ENTRY_MODULE);
    write_digest(b->out, gpxi_gemm_source_digest(source));
    gpxi_write_string(b->out, b->target);
    gpxi_write_blob(b->out, package, size);
  }
  gpx_bytes_free(package);
  gpx_module_release(module);
  return status;
}

static gpx_status add_strategy(const char *backend, const gpxi_machine *machine,
                               const gpx_gemm_desc *desc, building *b) {
  gpxi_strategy strategy;
  gpxi_digest key;
  if (!gpxi_guess_strategy(desc, machine, &strategy)) return GPX_OK;
  GPXI_TRY(strategy_key(backend, machine->features, desc, &key));
  gpxi_write_u32(b->out, ENTRY_STRATEGY);
  write_digest(b->out, key);
  gpxi_strategy_write(b->out, &strategy);
  return gpxi_strategy_sources(desc, machine, &strategy, add_module, b);
}

/* Which of the vendor's calls will exist is not known, so every fallback goes in. */
static gpx_status add_fallbacks(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                                building *b) {
  gpxi_strategy needed[GPXI_MOST_FALLBACKS + 1];
  size_t count = gpxi_fallback_strategies(desc, needed);
  needed[count++] = (gpxi_strategy){.kind = GPXI_STRATEGY_NO_PRODUCT};
  for (size_t i = 0; i < count; i++)
    GPXI_TRY(gpxi_strategy_sources(desc, machine, &needed[i], add_module, b));
  return GPX_OK;
}

static gpx_status add_target(const gpx_gemm_desc *desc, bool exact_shape, building *b) {
  const gpxi_plugin *plugin;
  char *target = NULL;
  GPXI_TRY(gpxi_target_parse(b->target, &plugin, &target));
  gpxi_machine machine = gpxi_machine_typical(strcmp(plugin->name, "host") == 0,
                                              gpxi_gemm_target_features(plugin, target));
  free(target);
  if (exact_shape) GPXI_TRY(add_strategy(plugin->name, &machine, desc, b));
  GPXI_TRY(add_fallbacks(desc, &machine, b));
  /* The type of the sums may depend on k, which is then known only at run time. */
  gpx_gemm_desc other = *desc;
  other.k = gpxi_gemm_needs_wide_sum(desc) ? 1 : INT32_MAX;
  bool differs = gpxi_gemm_needs_wide_sum(&other) != gpxi_gemm_needs_wide_sum(desc);
  return !exact_shape && differs ? add_fallbacks(&other, &machine, b) : GPX_OK;
}

gpx_status gpxi_gemm_prebuild(const gpx_gemm_desc *desc, bool exact_shape,
                              const char *const *targets, size_t target_count, gpxi_buffer *out) {
  gpx_gemm_desc normal;
  GPXI_TRY(gpxi_gemm_normalize(desc, &normal, &(bool){false}));
  for (size_t i = 0; i < target_count; i++) {
    building b = {.target = targets[i], .out = out};
    gpx_status status = add_target(&normal, exact_shape, &b);
    gpxi_map_clear(&b.added, NULL);
    GPXI_TRY(status);
  }
  return gpxi_buffer_status(out);
}

/* The key's value, zeroed if it is new; NULL if there is no memory. */
static void *entry_of(gpxi_map *map, gpxi_digest key, size_t size) {
  void *value = gpxi_map_get(map, &key, sizeof key);
  if (value) return value;
  value = calloc(1, size);
  if (!value || gpxi_map_put(map, &key, sizeof key, value) == GPX_OK) return value;
  free(value);
  return NULL;
}

static gpx_status adopt_module(gpxi_digest key, gpxi_reader *in) {
  const char *name = gpxi_read_string(in);
  uint64_t target = gpxi_hash64(name, strlen(name));
  size_t size;
  const void *package = gpxi_read_blob(in, &size);
  if (in->failed) return GPX_OK;
  adopted_source *source = entry_of(&sources, key, sizeof *source);
  if (!source) return gpxi_no_memory();
  for (size_t i = 0; i < source->count; i++)
    if (source->targets[i] == target) return GPX_OK;
  if (source->count == GPXI_MOST_PREBUILT_IMAGES)
    return gpx_fail(GPX_ERROR_LIMIT,
                    "a GEMM kernel is compiled for more than %d targets: use fewer",
                    GPXI_MOST_PREBUILT_IMAGES);
  void *copy = gpxi_duplicate(package, size);
  if (!copy) return gpxi_no_memory();
  source->targets[source->count] = target;
  source->images[source->count++] = (gpx_image){copy, size};
  return GPX_OK;
}

static gpx_status adopt_strategy(gpxi_digest key, gpxi_reader *in) {
  gpxi_strategy strategy;
  gpxi_strategy_read(in, &strategy);
  if (in->failed) return GPX_OK;
  gpxi_strategy *kept = entry_of(&strategies, key, sizeof *kept);
  if (!kept) return gpxi_no_memory();
  *kept = strategy;
  return GPX_OK;
}

gpx_status gpxi_gemm_adopt(const void *prebuilt, size_t size) {
  GPXI_TRY(gpxi_process_check());
  gpxi_reader in = {.next = prebuilt, .left = size};
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&lock);
  while (in.left && !in.failed && status == GPX_OK) {
    uint32_t kind = gpxi_read_u32(&in);
    gpxi_digest key;
    key.low = gpxi_read_u64(&in);
    key.high = gpxi_read_u64(&in);
    if (kind == ENTRY_MODULE) status = adopt_module(key, &in);
    else if (kind == ENTRY_STRATEGY) status = adopt_strategy(key, &in);
    else in.failed = true;
  }
  pthread_mutex_unlock(&lock);
  if (!in.failed) return status;
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "the compiled GEMM kernels are damaged: compile again");
}

size_t gpxi_prebuilt_images(gpxi_digest digest, gpx_image images[GPXI_MOST_PREBUILT_IMAGES]) {
  pthread_mutex_lock(&lock);
  const adopted_source *source = gpxi_map_get(&sources, &digest, sizeof digest);
  size_t count = source ? source->count : 0;
  if (count) memcpy(images, source->images, count * sizeof *images);
  pthread_mutex_unlock(&lock);
  return count;
}

bool gpxi_prebuilt_strategy(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                            gpxi_strategy *strategy) {
  gpxi_digest key;
  if (strategy_key(context->info->backend, context->machine.features, desc, &key)) return false;
  pthread_mutex_lock(&lock);
  const gpxi_strategy *kept = gpxi_map_get(&strategies, &key, sizeof key);
  if (kept) *strategy = *kept;
  pthread_mutex_unlock(&lock);
  return kept != NULL;
}

/* Variants are made through the module's cache. Launches find them in a list, without a lock. */
#include "core/specialize/variant.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/setting_syntax.h"
#include "core/base/settings.h"
#include "core/specialize/idle.h"
#include "core/specialize/pace.h"
#include "core/specialize/trial.h"

static size_t lowest_bit(uint64_t bits) { return (size_t)__builtin_ctzll(bits); }

static uint64_t find_foldable(const gpx_kernel_info *info) {
  uint64_t foldable = 0;
  size_t room = GPXI_MAX_FOLDED_BYTES;
  /* Numbers have the first claim on the room, and structs get what is left. */
  for (int structs = 0; structs < 2; structs++)
    for (size_t i = 0; i < GPXI_MIN(info->param_count, GPXI_MAX_MARKED_ARGS); i++) {
      gpx_param param = info->params[i];
      if (param.kind == GPX_ARG_POINTER || (param.size > 8) != structs || param.size > room)
        continue;
      room -= param.size;
      foldable |= (uint64_t)1 << i;
    }
  return foldable;
}

static void release_site(void *value) {
  gpxi_site *site = value;
  pthread_mutex_destroy(&site->watch_lock);
  free(site->watch);
  free(site);
}

static gpx_status make_site(void *function, void **value) {
  const gpxi_function *generic = function;
  gpxi_site *site = *value = malloc(sizeof *site);
  if (!site) return gpxi_no_memory();
  *site = (gpxi_site){.generic = generic,
                      .foldable = find_foldable(&generic->info),
                      .watch_lock = PTHREAD_MUTEX_INITIALIZER};
  return GPX_OK;
}

static gpxi_variant *first_variant(const gpx_kernel *kernel, size_t device_index) {
  const gpxi_function *function = kernel->functions[device_index];
  const gpxi_site *site = function ? function->site : NULL;
  return site ? site->variants : NULL;
}

static void unload_variants(gpx_kernel *kernel) {
  for (size_t i = 0; i < GPXI_MAX_DEVICES; i++)
    for (gpxi_variant *variant = first_variant(kernel, i); variant; variant = variant->next) {
      const gpx_device *device = variant->site->generic->device;
      gpxi_idle_remove(variant);
      if (gpxi_was_reset(variant->site->generic)) continue;
      gpxi_pace_end(variant);
      gpxi_trial_end(variant);
      if (variant->native_module)
        device->vtable->module_unload(device->handle, variant->native_module);
    }
}

gpxi_site *gpxi_site_of(const gpxi_function *function) {
  void *site = atomic_load_explicit(&function->site, memory_order_acquire);
  if (site) return site;
  gpxi_function *owner = (gpxi_function *)function;
  const uintptr_t key[] = {GPXI_KEY_SITE, (uintptr_t)function};
  if (gpxi_module_cached(function->kernel->module, key, sizeof key, make_site, owner, release_site,
                         &site) != GPX_OK)
    return NULL;
  function->kernel->unload_variants = unload_variants;
  owner->site = (gpxi_site *)site;
  return site;
}

void gpxi_site_note(gpxi_site *site, gpxi_note note, gpx_log_level level, const char *why) {
  if (!(site->notes & note) && !(atomic_fetch_or(&site->notes, note) & note))
    gpxi_log(level, "%s runs its generic kernel: %s", site->generic->info.name, why);
}

bool gpxi_was_reset(const gpxi_function *function) {
  const gpx_vendor_runtime *runtime = function->runtime;
  return runtime && runtime->generation &&
         runtime->generation(function->device) != function->generation;
}

static uint32_t threads_of(const gpx_dims *dims) {
  return dims->block[0] * dims->block[1] * dims->block[2];
}

bool gpxi_variant_fits(const gpxi_variant *variant, const gpx_dims *dims, void *const *args) {
  const gpxi_variant_key *key = &variant->key;
  const gpx_param *params = variant->site->generic->info.params;
  const unsigned char *value = key->values;
  for (uint64_t left = key->kind.folded.args; left; left &= left - 1) {
    size_t i = lowest_bit(left);
    if (memcmp(value, args[i], params[i].size) != 0) return false;
    value += params[i].size;
  }
  for (int axis = 0; axis < 3; axis++)
    if ((key->block[axis] && key->block[axis] != dims->block[axis]) ||
        (key->grid[axis] && key->grid[axis] != dims->grid[axis]))
      return false;
  if ((key->kind.folded.flags & GPXI_FOLD_SMALL_GRID) && !gpxi_is_small_grid(dims)) return false;
  return !key->threads || key->threads == threads_of(dims);
}

size_t gpxi_variant_constants(const gpxi_variant *variant, gpx_arg *constants) {
  const gpx_kernel_info *info = &variant->site->generic->info;
  const unsigned char *value = variant->key.values;
  size_t count = GPXI_MIN(info->param_count, GPXI_MAX_MARKED_ARGS);
  for (size_t i = 0; i < count; i++) {
    bool is_folded = variant->key.kind.folded.args >> i & 1;
    constants[i] = (gpx_arg){is_folded ? value : NULL, info->params[i].size, info->params[i].kind};
    if (is_folded) value += info->params[i].size;
  }
  return count;
}

/* All but `level` is a key in the module's cache. */
typedef struct wanted_variant {
  gpx_log_level level;
  uintptr_t table;
  gpxi_site *site;
  gpxi_variant_key key;
} wanted_variant;

/* Returns how many bytes of values there are. */
static size_t fill_key(gpxi_variant_key *key, const gpx_param *params, const gpx_dims *dims,
                       void *const *args) {
  if (key->kind.folded.flags & (GPX_FOLD_BLOCK | GPX_FOLD_BOUNDS)) key->threads = threads_of(dims);
  for (int axis = 0; axis < 3; axis++) {
    if (key->kind.folded.flags & GPX_FOLD_BLOCK) key->block[axis] = dims->block[axis];
    if (key->kind.folded.flags & GPX_FOLD_GRID) key->grid[axis] = (uint32_t)dims->grid[axis];
  }
  size_t size = 0;
  for (uint64_t left = key->kind.folded.args; left; left &= left - 1) {
    size_t i = lowest_bit(left);
    memcpy(key->values + size, args[i], params[i].size);
    size += params[i].size;
  }
  return size;
}

static size_t limit(void) { return gpxi_setting_number(GPXI_SETTING_VARIANT_LIMIT); }

static void release_variant(void *value) {
  gpxi_variant *variant = value;
  gpx_future_release(variant->awaited);
  gpx_future_release(variant->compiled);
  gpxi_binary_free(variant->bound);
  pthread_mutex_destroy(&variant->lock);
  free(variant->wrapper_symbol);
  free(variant);
}

static gpx_status make_variant(void *context, void **value) {
  const wanted_variant *wanted = context;
  gpxi_site *site = wanted->site;
  gpxi_variant *variant = *value = malloc(sizeof *variant);
  if (!variant) return gpxi_no_memory();
  *variant = (gpxi_variant){.site = site,
                            .level = wanted->level,
                            .is_on_trial = wanted->key.kind.folded.flags & GPXI_FOLD_AUTOMATIC,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .key = wanted->key};
  if (gpxi_marks_fold(wanted->key.kind.folded) && site->count++ >= limit())
    return gpx_fail(GPX_ERROR_LIMIT, "other threads took the last variants");
  variant->next = site->variants;
  while (!atomic_compare_exchange_weak(&site->variants, &variant->next, variant)) continue;
  return GPX_OK;
}

GPXI_COLD static gpxi_variant *add_variant(gpxi_site *site, gpxi_variant_kind kind,
                                           const gpx_dims *dims, void *const *args,
                                           gpx_log_level level) {
  wanted_variant wanted = {level, GPXI_KEY_VARIANT, site, {.kind = kind}};
  size_t key_size = offsetof(wanted_variant, key.values) - offsetof(wanted_variant, table) +
                    fill_key(&wanted.key, site->generic->info.params, dims, args);
  void *variant = NULL;
  gpx_status status = gpxi_module_cached(site->generic->kernel->module, &wanted.table, key_size,
                                         make_variant, &wanted, release_variant, &variant);
  if (status == GPX_ERROR_OUT_OF_MEMORY)
    gpxi_site_note(site, GPXI_NOTE_MEMORY, level, "there is no memory for a variant");
  return status == GPX_OK ? variant : NULL;
}

static gpxi_variant *find_variant(const gpxi_site *site, gpxi_variant_kind kind,
                                  const gpx_dims *dims, void *const *args) {
  gpxi_variant *variant = atomic_load_explicit(&site->variants, memory_order_acquire);
  while (variant && !(memcmp(&variant->key.kind, &kind, sizeof kind) == 0 &&
                      gpxi_variant_fits(variant, dims, args)))
    variant = variant->next;
  return variant;
}

gpxi_variant *gpxi_site_variant(gpxi_site *site, gpxi_variant_kind kind, const gpx_dims *dims,
                                void *const *args, gpx_log_level level) {
  kind.folded.args &= site->foldable & ~kind.indirect;
  kind.folded.flags &=
      GPXI_FOLD_DIMS | GPXI_FOLD_OVERLAP | GPXI_FOLD_AUTOMATIC | GPXI_FOLD_SMALL_GRID;
  /* Only values can make ever more variants, so only those with values count. */
  bool counts = gpxi_marks_fold(kind.folded);
  if (!counts && gpxi_mode_of(kind) == GPXI_MODE_PLAIN) return NULL;
  gpxi_variant *variant = find_variant(site, kind, dims, args);
  if (variant || site->is_hopeless[gpxi_mode_of(kind)]) return variant;
  if (!counts || site->count < limit()) return add_variant(site, kind, dims, args, level);
  gpxi_site_note(site, GPXI_NOTE_LIMIT, level,
                 "new values get no variant, as it has the most that GPUPLEX_VARIANT_LIMIT allows. "
                 "Mark only arguments that take few values");
  return NULL;
}

gpxi_variant *gpxi_variant_request(const gpxi_function *function, const gpxi_folding *folding,
                                   void *const *args) {
  gpxi_variant_kind kind = {.indirect =
                                folding->mode == GPXI_MODE_INDIRECT ? folding->indirect : 0};
  gpx_dims dims = {0};
  if (folding->block) memcpy(dims.block, folding->block, sizeof dims.block);
  if (gpxi_setting_number(GPXI_SETTING_SPECIALIZE) != GPXI_SPECIALIZE_OFF)
    kind.folded = (gpxi_marks){folding->args, folding->block ? GPX_FOLD_BLOCK : 0};
  if (folding->mode != GPXI_MODE_PLAIN) kind.folded.flags |= GPXI_FOLD_OVERLAP;
  gpxi_site *site = gpxi_site_of(function);
  gpxi_variant *variant = site ? gpxi_site_variant(site, kind, &dims, args, GPX_LOG_INFO) : NULL;
  if (variant) gpxi_variant_poll(variant);
  return variant;
}

gpx_status gpx_kernel_wait_for_variants(gpx_kernel *kernel) {
  GPXI_REQUIRE(kernel);
  GPXI_TRY(gpxi_process_check());
  for (size_t i = 0; i < GPXI_MAX_DEVICES; i++)
    for (gpxi_variant *variant = first_variant(kernel, i); variant; variant = variant->next)
      if (!gpxi_was_reset(variant->site->generic)) gpxi_variant_wait(variant);
  return GPX_OK;
}

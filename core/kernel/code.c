/* From a module to its code for one target: choosing among images, compiling and reflecting. */
#include <stdlib.h>
#include <string.h>

#include "core/base/future.h"
#include "core/base/log.h"
#include "core/base/observer.h"
#include "core/base/process.h"
#include "core/compile/compile.h"
#include "core/compile/pool.h"
#include "core/kernel/module.h"

gpx_status gpxi_module_cached(gpx_module *module, const void *key, size_t key_size,
                              gpxi_make_fn make, void *context, gpx_release_fn release,
                              void **value) {
  gpx_future *entry;
  bool must_fill;
  GPXI_TRY(gpx_cache_allocate(module->cache, key, key_size, &entry, &must_fill, NULL));
  if (must_fill) {
    void *made = NULL;
    gpx_status status = make(context, &made);
    gpxi_future_settle(entry, status, status == GPX_OK ? made : NULL, release);
    if (status != GPX_OK && made) release(made);
  }
  gpx_status status = gpx_future_wait(entry, GPX_FOREVER, value);
  gpx_future_release(entry);
  return status;
}

/* Adds to `reasons` why a candidate does not suit. */
static gpx_status rank(const gpxi_candidate *candidate, const gpxi_plugin *plugin,
                       const char *target, gpxi_buffer *reasons, uint32_t *result) {
  *result = 0;
  if (candidate->backend && strcmp(candidate->backend, plugin->name) != 0) {
    gpxi_buffer_printf(reasons, "\n  code for the %s backend", candidate->backend);
    return GPX_OK;
  }
  gpx_status status = plugin->images.rank(candidate->binary->image, target, result);
  if (status == GPX_OK || gpxi_status_is_passing(status)) return status;
  *result = 0;
  gpxi_buffer_printf(reasons, "\n  %s", gpx_last_error());
  return GPX_OK;
}

static gpx_status ignore_text(const char *text, void *user) {
  (void)text, (void)user;
  return GPX_OK;
}

static bool has_compiler(const gpxi_plugin *plugin) {
  return plugin->compiler.identity &&
         plugin->compiler.identity(ignore_text, NULL) != GPX_ERROR_UNAVAILABLE;
}

gpx_status gpxi_module_choose(const gpx_module *module, const gpxi_plugin *plugin,
                              const char *target, const gpxi_binary **binary) {
  *binary = NULL;
  if (!plugin->images.rank)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "the %s backend cannot load code", plugin->name);
  gpxi_buffer reasons = {0};
  gpx_status status = GPX_OK;
  uint32_t best = 0;
  for (size_t i = 0; i < module->candidate_count && status == GPX_OK; i++) {
    uint32_t this_rank;
    status = rank(&module->candidates[i], plugin, target, &reasons, &this_rank);
    if (this_rank <= best) continue;
    best = this_rank;
    *binary = module->candidates[i].binary;
  }
  if (module->source.text && *binary && best < GPX_RANK_NATIVE && has_compiler(plugin))
    *binary = NULL;
  if (status == GPX_OK && !*binary && !module->source.text)
    status = gpx_fail(GPX_ERROR_INVALID_IMAGE,
                      "%s has no code that %s:%s can run: compile it for that target, or give its "
                      "source. It holds:%s",
                      module->name, plugin->name, target, gpxi_buffer_text(&reasons));
  gpxi_buffer_free(&reasons);
  return status;
}

gpx_status gpxi_module_compile(gpx_module *module, size_t unit, const gpxi_plugin *plugin,
                               const char *target, const gpxi_compile_change *change, bool wait,
                               gpx_future **result) {
  gpxi_strings instances = {0};
  gpxi_source_request own;
  gpx_status status = gpxi_source_request_init(&own, &module->source, plugin);
  if (change) own.request.flags |= change->flags;
  /* gdb and perf see the CPU's kernels as the program's own code. */
  if (strcmp(plugin->name, "host") == 0 && gpxi_is_observed())
    own.request.flags |= GPX_COMPILE_LINE_INFO;
  if (change && change->text) own.request.source = change->text;
  else if (status == GPX_OK) status = gpxi_module_instances(module, unit, &instances);
  own.request.name = module->name;
  own.request.target = target;
  own.request.instances = gpxi_strings_view(&instances);
  own.request.instance_count = instances.count;
  if (status == GPX_OK)
    status = (wait ? gpxi_compile : gpxi_compile_start)(plugin, &own.request, result);
  gpxi_source_request_free(&own);
  gpxi_strings_free(&instances);
  return status;
}

typedef struct code_wanted {
  gpx_module *module;
  size_t unit;
  const gpxi_plugin *plugin;
  const char *target;
} code_wanted;

static gpx_status write_key(const code_wanted *w, gpxi_buffer *key) {
  const uintptr_t head[] = {GPXI_KEY_CODE, w->unit, (uintptr_t)w->plugin};
  gpxi_buffer_add(key, head, sizeof head);
  gpxi_buffer_add_text(key, w->target);
  return gpxi_buffer_status(key);
}

static gpx_future *find_prepared(gpx_module *module, const gpxi_buffer *key) {
  pthread_mutex_lock(&module->lock);
  gpx_future *held = gpxi_map_get(&module->prepared, key->data, key->size);
  bool is_worth_retrying =
      held && gpx_future_is_ready(held) && gpxi_status_is_passing(gpxi_future_status(held));
  held = is_worth_retrying ? NULL : gpx_future_retain(held);
  pthread_mutex_unlock(&module->lock);
  return held;
}

static gpx_status keep_prepared(gpx_module *module, const gpxi_buffer *key, gpx_future *future) {
  pthread_mutex_lock(&module->lock);
  gpx_future *replaced = gpxi_map_get(&module->prepared, key->data, key->size);
  gpx_status status = gpxi_map_put(&module->prepared, key->data, key->size, future);
  if (status == GPX_OK) gpx_future_retain(future);
  pthread_mutex_unlock(&module->lock);
  if (status == GPX_OK) gpx_future_release(replaced);
  return status;
}

/* The compile service keeps neither failures nor what it cannot cache, so the module holds on to
 * what it has prepared. `result` is to be released after a failure too. */
static gpx_status compile_once(const code_wanted *w, bool wait, gpx_future **result) {
  gpxi_buffer key = {0};
  gpx_status status = write_key(w, &key);
  *result = status == GPX_OK ? find_prepared(w->module, &key) : NULL;
  if (*result && wait) gpxi_pool_hurry(*result);
  if (status == GPX_OK && !*result) {
    status = gpxi_module_compile(w->module, w->unit, w->plugin, w->target, NULL, wait, result);
    if (status == GPX_OK && !wait) status = keep_prepared(w->module, &key, *result);
  }
  gpxi_buffer_free(&key);
  return status;
}

static void release_code(void *value) {
  gpxi_code *code = value;
  gpxi_symbols_free(&code->symbols);
  gpx_future_release(code->compilation);
  free(code);
}

/* With no machine code for the device, the vendor's runtime links the parts as it loads them. */
static gpx_status read_linked_parts(const code_wanted *w, gpxi_code *code) {
  const gpx_module *module = w->module;
  gpx_status status = GPX_OK;
  for (size_t i = 0; i < module->linked_count && !gpxi_status_is_passing(status); i++) {
    gpxi_binary *part = NULL;
    uint32_t unused;
    status = gpxi_binary_from_image(module->linked[i], &part);
    if (status == GPX_OK) status = w->plugin->images.rank(part->image, w->target, &unused);
    if (status == GPX_OK) status = gpxi_symbols_read(w->plugin, w->target, part, &code->symbols);
    gpxi_binary_free(part);
  }
  code->binary = module->candidates[0].binary;
  return code->symbols.kernels.count && !gpxi_status_is_passing(status) ? GPX_OK : status;
}

static gpx_status make_code(void *context, void **value) {
  const code_wanted *w = context;
  gpxi_code *code = *value = calloc(1, sizeof *code);
  if (!code) return gpxi_no_memory();
  code->unit = w->unit;
  gpx_status status =
      w->unit == 0 ? gpxi_module_choose(w->module, w->plugin, w->target, &code->binary) : GPX_OK;
  if (status == GPX_ERROR_INVALID_IMAGE && w->module->runtime && w->module->linked_count)
    return read_linked_parts(w, code);
  GPXI_TRY(status);
  if (!code->binary) {
    void *compiled;
    GPXI_TRY(compile_once(w, true, &code->compilation));
    GPXI_TRY(gpx_future_wait(code->compilation, GPX_FOREVER, &compiled));
    code->binary = compiled;
    if (*code->binary->warnings)
      gpxi_log(GPX_LOG_INFO, "compiling %s:\n%s", w->module->name, code->binary->warnings);
  }
  return gpxi_symbols_read(w->plugin, w->target, code->binary, &code->symbols);
}

gpx_status gpxi_module_code(gpx_module *module, size_t unit, const gpxi_plugin *plugin,
                            const char *target, const gpxi_code **code) {
  code_wanted wanted = {module, unit, plugin, target};
  gpxi_buffer key = {0};
  void *value = NULL;
  gpx_status status = write_key(&wanted, &key);
  if (status == GPX_OK)
    status =
        gpxi_module_cached(module, key.data, key.size, make_code, &wanted, release_code, &value);
  gpxi_buffer_free(&key);
  *code = value;
  return status;
}

static gpx_status find_kernel(const gpx_kernel *kernel, size_t unit, const gpxi_plugin *plugin,
                              const char *target, const gpxi_code **code,
                              const gpxi_symbol **symbol) {
  GPXI_TRY(gpxi_module_code(kernel->module, unit, plugin, target, code));
  const gpxi_binary *binary = (*code)->binary;
  const char *name = kernel->name;
  for (size_t i = 0; i < binary->instance_count; i++)
    if (strcmp(binary->instances[i].name, kernel->name) == 0) name = binary->instances[i].symbol;
  return gpxi_symbols_find(&(*code)->symbols.kernels, name, "kernel", kernel->module->name, symbol);
}

gpx_status gpxi_kernel_describe(gpx_kernel *kernel, const gpxi_plugin *plugin, const char *target,
                                const gpxi_code **code, const gpxi_symbol **symbol) {
  const gpx_module *module = kernel->module;
  if (kernel->unit == 0 || module->candidate_count) {
    gpx_status status = find_kernel(kernel, 0, plugin, target, code, symbol);
    if (kernel->unit == 0 || status != GPX_ERROR_NOT_FOUND) return status;
  }
  GPXI_TRY(find_kernel(kernel, kernel->unit, plugin, target, code, symbol));
  const gpxi_symbol_list *variables = &(*code)->symbols.variables;
  if (!variables->count) return GPX_OK;
  return gpx_fail(GPX_ERROR_PRECONDITION,
                  "%s was named after %s had been compiled, and compiling it separately would "
                  "give it a second copy of the variable %s: list it in "
                  "gpx_module_options.instances, or name it before the module's first use",
                  kernel->name, module->name, variables->items[0].symbol);
}

static size_t count_units(gpx_module *module) {
  pthread_mutex_lock(&module->lock);
  size_t count = module->unit_count;
  pthread_mutex_unlock(&module->lock);
  return count;
}

static gpx_status prepare(gpx_module *module, const gpxi_plugin *plugin, const char *target,
                          gpx_future **done) {
  const gpxi_binary *binary;
  GPXI_TRY(gpxi_module_choose(module, plugin, target, &binary));
  size_t units = count_units(module), started = 0;
  gpx_future **compilations = calloc(units, sizeof(gpx_future *));
  if (!compilations) return gpxi_no_memory();
  gpx_status status = GPX_OK;
  for (size_t unit = binary ? 1 : 0; unit < units && status == GPX_OK; unit++)
    status =
        compile_once(&(code_wanted){module, unit, plugin, target}, false, &compilations[started++]);
  if (status == GPX_OK && done) status = gpx_future_all(compilations, started, done);
  for (size_t i = 0; i < started; i++) gpx_future_release(compilations[i]);
  free(compilations);
  return status;
}

gpx_status gpx_module_prepare(gpx_module *module, gpx_device *device, gpx_future **done) {
  if (done) *done = NULL;
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(device);
  GPXI_TRY(gpxi_process_check());
  return prepare(module, device->plugin, device->info.target, done);
}

gpx_status gpx_module_prepare_for(gpx_module *module, const char *target, gpx_future **done) {
  if (done) *done = NULL;
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(target);
  const gpxi_plugin *plugin;
  char *resolved;
  GPXI_TRY(gpxi_target_parse(target, &plugin, &resolved));
  gpx_status status = prepare(module, plugin, resolved, done);
  free(resolved);
  return status;
}

/* From a key to a loaded variant, by one of three routes:
 *
 *   the source, in a wrapper -> native code
 *   the source -> a portable image -> rewritten by the plugin -> native code
 *   the module's image -> rewritten by the plugin -> native code
 *
 * Only the compilers work in the background. Every step between them, and the loading, is taken
 * inside one of the application's calls. */
#include <stdlib.h>
#include <string.h>

#include "core/base/future.h"
#include "core/base/log.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/compile/compile.h"
#include "core/specialize/wrapper.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_UNSUPPORTED, __VA_ARGS__)

static const gpxi_function *generic_of(const gpxi_variant *variant) {
  return variant->site->generic;
}

static const gpx_module *module_of(const gpxi_variant *variant) {
  return generic_of(variant)->kernel->module;
}

static bool can_rewrite(const gpxi_variant *variant) {
  return generic_of(variant)->device->plugin->images.specialize != NULL;
}

static bool needs_rewriting(const gpxi_variant *variant) {
  return !variant->wrapper_symbol ||
         (gpxi_mode_of(variant->key.kind) != GPXI_MODE_PLAIN && can_rewrite(variant));
}

static const gpxi_binary *result_of(gpx_future *compilation) {
  void *binary = NULL;
  gpx_future_wait(compilation, 0, &binary);
  return binary;
}

static const char *symbol_of(const gpxi_variant *variant) {
  return variant->wrapper_symbol ? variant->wrapper_symbol : generic_of(variant)->info.symbol;
}

/* Compiles `text` in place of the module's source, or with NULL that source itself. */
static gpx_status start(gpxi_variant *variant, gpxi_build_stage stage, const char *text,
                        uint64_t flags) {
  const gpxi_function *generic = generic_of(variant);
  const gpx_device *device = generic->device;
  const gpxi_compile_change change = {text, flags};
  variant->stage = stage;
  return gpxi_module_compile(generic->kernel->module, generic->code->unit, device->plugin,
                             device->info.target, &change, false, &variant->awaited);
}

static bool is_nan(gpx_arg constant) {
  uint64_t bits = 0;
  if (!constant.value || constant.kind != GPX_ARG_FLOAT || constant.size > 8) return false;
  memcpy(&bits, constant.value, constant.size);
  return constant.size == 8 ? (bits & INT64_MAX) > 0x7ff0000000000000
                            : (bits & INT32_MAX) > 0x7f800000;
}

/* The first `count` of `images` are the kernel's code, and the rest its alternatives. */
static gpx_status start_rewritten(gpxi_variant *variant, const gpx_image *images, size_t count,
                                  size_t alternatives) {
  const gpx_device *device = generic_of(variant)->device;
  gpx_arg constants[GPXI_MAX_MARKED_ARGS];
  uint64_t folded = variant->key.kind.folded.flags;
  gpx_variant_request request = {.struct_size = sizeof request,
                                 .target = device->info.target,
                                 .symbol = symbol_of(variant),
                                 .images = images,
                                 .image_count = count,
                                 .args = constants,
                                 .arg_count = gpxi_variant_constants(variant, constants),
                                 .indirect = variant->key.kind.indirect,
                                 .max_block_threads = gpxi_variant_threads(variant),
                                 .flags =
                                     (folded & GPXI_FOLD_OVERLAP ? GPX_VARIANT_OVERLAP : 0U) |
                                     (folded & GPXI_FOLD_SMALL_GRID ? GPX_VARIANT_SMALL_GRID : 0U),
                                 .alternatives = images + count,
                                 .alternative_count = alternatives};
  memcpy(request.grid, variant->key.grid, sizeof request.grid);
  memcpy(request.block, variant->key.block, sizeof request.block);
  for (size_t i = 0; i < request.arg_count; i++)
    if (is_nan(constants[i])) constants[i].value = NULL;

  gpxi_buffer text = {0};
  gpx_status status = device->plugin->images.specialize(&request, gpxi_buffer_emit, &text);
  if (status == GPX_OK)
    status = start(variant, GPXI_STAGE_ASSEMBLING, text.data, GPX_COMPILE_FROM_PORTABLE);
  gpxi_buffer_free(&text);
  return status;
}

static gpx_status start_from_image(gpxi_variant *variant, const gpxi_binary *running) {
  const gpx_module *module = module_of(variant);
  gpx_image *images = calloc(module->candidate_count + 1, sizeof *images);
  if (!images) return gpxi_no_memory();
  images[0] = running->image;
  size_t alternatives = 0;
  for (size_t i = 0; i < module->candidate_count; i++) {
    const gpxi_candidate *other = &module->candidates[i];
    if (other->binary != running &&
        (!other->backend || strcmp(other->backend, generic_of(variant)->device->plugin->name) == 0))
      images[++alternatives] = other->binary->image;
  }
  gpx_status status = start_rewritten(variant, images, 1, alternatives);
  free(images);
  return status;
}

static gpx_status start_without_wrapper(gpxi_variant *variant) {
  const gpxi_code *code = generic_of(variant)->code;
  const gpx_module *module = module_of(variant);
  if (code->compilation) return start(variant, GPXI_STAGE_COMPILING, NULL, GPX_COMPILE_TO_PORTABLE);
  if (module->linked_count)
    return start_rewritten(variant, module->linked, module->linked_count, 0);
  return start_from_image(variant, code->binary);
}

static gpx_status start_with_wrapper(gpxi_variant *variant) {
  uint64_t indirect = can_rewrite(variant) ? 0 : variant->key.kind.indirect;
  gpxi_buffer text = {0};
  gpx_status status = gpxi_wrapper_write(variant, indirect, &text, &variant->wrapper_symbol);
  if (status == GPX_OK)
    status = start(variant, GPXI_STAGE_COMPILING, text.data,
                   needs_rewriting(variant) ? GPX_COMPILE_TO_PORTABLE : 0);
  gpxi_buffer_free(&text);
  bool is_unnameable = status == GPX_ERROR_COMPILE && !variant->wrapper_symbol;
  return is_unnameable && can_rewrite(variant) ? start_without_wrapper(variant) : status;
}

/* In a wrapper the other kernels are dead code, so the compiler could take a variable that only
 * they write for a constant. A module with variables must be compiled whole. */
static gpx_status begin(gpxi_variant *variant) {
  const gpxi_function *generic = generic_of(variant);
  const gpxi_symbol_list *variables = &generic->code->symbols.variables;
  const char *backend = generic->device->info.backend;
  bool has_source = module_of(variant)->source.text != NULL;
  bool wrapper_gains = gpxi_marks_fold(variant->key.kind.folded) || !generic->code->compilation ||
                       !can_rewrite(variant);
  if (has_source && !variables->count && wrapper_gains) return start_with_wrapper(variant);
  if (can_rewrite(variant)) return start_without_wrapper(variant);
  if (!variables->count)
    return REFUSE("its module has no source, which variants need on the %s backend", backend);
  return REFUSE("a variant would have its own copy of the variable %s on the %s backend",
                variables->items[0].symbol, backend);
}

static gpx_status find_variable(const char *symbol, size_t size, void **address, void *variant) {
  const gpxi_function *generic = generic_of(variant);
  const gpx_device *device = generic->device;
  size_t found_size = 0;
  if (!generic->native_module) return REFUSE("the variable %s is out of reach", symbol);
  gpx_status status = device->vtable->module_variable(device->handle, generic->native_module,
                                                      symbol, address, &found_size);
  if (status != GPX_OK)
    return gpx_fail(status, "the variable %s cannot be shared: %s", symbol, gpx_last_error());
  if (found_size == size) return GPX_OK;
  return REFUSE("the variable %s has %zu bytes, not %zu", symbol, found_size, size);
}

static gpx_status check_symbols(const gpxi_variant *variant, const gpxi_symbols *symbols) {
  const gpx_kernel_info *generic = &generic_of(variant)->info;
  const gpxi_symbol *kernel;
  GPXI_TRY(gpxi_symbols_find(&symbols->kernels, symbol_of(variant), "kernel", "it", &kernel));
  bool same = kernel->param_count == generic->param_count;
  for (size_t i = 0; same && i < kernel->param_count; i++)
    same = kernel->params[i].size == generic->params[i].size;
  if (!same) return REFUSE("its variant came out with other parameters");
  if (!symbols->variables.count || generic_of(variant)->device->plugin->images.bind_variables)
    return GPX_OK;
  return REFUSE("its variant would have its own copy of the variable %s",
                symbols->variables.items[0].symbol);
}

/* Puts out the image to load, once it is known to have no variable of its own. */
static gpx_status prepare_image(gpxi_variant *variant, gpx_image *image) {
  const gpx_device *device = generic_of(variant)->device;
  const gpxi_binary *binary = result_of(variant->compiled);
  gpxi_symbols symbols = {0};
  gpx_status status = gpxi_symbols_read(device->plugin, device->info.target, binary, &symbols);
  if (status == GPX_OK) status = check_symbols(variant, &symbols);
  bool has_variables = symbols.variables.count > 0;
  gpxi_symbols_free(&symbols);
  *image = binary->image;
  if (status != GPX_OK || !has_variables) return status;
  GPXI_TRY(gpxi_binary_from_image(binary->image, &variant->bound));
  *image = variant->bound->image;
  return device->plugin->images.bind_variables((void *)image->data, image->size, find_variable,
                                               variant);
}

static gpx_status load(gpxi_variant *variant) {
  const gpxi_function *generic = generic_of(variant);
  const gpx_device *device = generic->device;
  gpx_kernel_info *info = &variant->info;
  gpx_image image;
  GPXI_TRY(prepare_image(variant, &image));
  void *native = NULL;
  uint64_t began = gpxi_trace_begin();
  GPXI_TRY(device->vtable->module_load(device->handle, image, &native));
  gpxi_trace_end(began, "load", symbol_of(variant));
  gpxi_count(GPXI_STAT_MODULE_LOADS);
  variant->native_module = native;
  *info = (gpx_kernel_info){.struct_size = sizeof *info};
  GPXI_TRY(device->vtable->module_function(device->handle, native, symbol_of(variant), info));
  if ((info->max_block_threads && info->max_block_threads < gpxi_variant_threads(variant)) ||
      info->static_shared_bytes > generic->info.static_shared_bytes)
    return REFUSE("its variant needs more registers or shared memory than its launches may leave");
  gpxi_count(GPXI_STAT_VARIANTS);
  gpxi_log(GPX_LOG_INFO, "%s has a new variant, from its %s (constant arguments: %d)",
           generic->info.name, variant->wrapper_symbol ? "source" : "compiled code",
           __builtin_popcountll(variant->key.kind.folded.args));
  atomic_store_explicit(&variant->state, GPXI_VARIANT_READY, memory_order_release);
  return GPX_OK;
}

static gpx_status finish(gpxi_variant *variant) {
  if (variant->stage != GPXI_STAGE_ASSEMBLING && needs_rewriting(variant))
    return start_rewritten(variant, &result_of(variant->compiled)->image, 1, 0);
  variant->stage = GPXI_STAGE_COMPILED;
  return GPX_OK;
}

static gpx_status after_failure(gpxi_variant *variant, gpx_status status) {
  if (status != GPX_ERROR_COMPILE || variant->stage != GPXI_STAGE_COMPILING ||
      !variant->wrapper_symbol || !can_rewrite(variant))
    return status;
  gpxi_log(GPX_LOG_DEBUG, "%s cannot be inlined into a wrapper, so its code is rewritten: %s",
           generic_of(variant)->info.name, gpx_last_error());
  free(variant->wrapper_symbol);
  variant->wrapper_symbol = NULL;
  return start_without_wrapper(variant);
}

/* A header on disk may have been edited since the generic kernel was compiled. Asking for that
 * kernel again shows it, and costs a look in the cache if nothing has changed. */
static gpx_status after_success(gpxi_variant *variant, gpx_future *done) {
  const gpxi_code *code = generic_of(variant)->code;
  if (variant->stage == GPXI_STAGE_VERIFYING) {
    gpx_image then = code->binary->image, now = result_of(done)->image;
    if (then.size == now.size && memcmp(then.data, now.data, now.size) == 0) return finish(variant);
    return REFUSE("its headers or its compiler have changed since it was compiled");
  }
  gpx_future_release(variant->compiled);
  variant->compiled = gpx_future_retain(done);
  if (variant->stage == GPXI_STAGE_COMPILING && code->compilation)
    return start(variant, GPXI_STAGE_VERIFYING, NULL, 0);
  return finish(variant);
}

static gpx_status step(gpxi_variant *variant) {
  if (variant->stage == GPXI_STAGE_NEW) return begin(variant);
  if (variant->stage == GPXI_STAGE_COMPILED) return load(variant);
  gpx_future *done = variant->awaited;
  variant->awaited = NULL;
  gpx_status status = gpx_future_wait(done, GPX_FOREVER, NULL);
  status = status == GPX_OK ? after_success(variant, done) : after_failure(variant, status);
  gpx_future_release(done);
  return status;
}

static void give_up(gpxi_variant *variant, gpx_status status) {
  atomic_bool *is_hopeless = &variant->site->is_hopeless[gpxi_mode_of(variant->key.kind)];
  if (gpxi_status_is_passing(status) || !atomic_exchange(is_hopeless, true))
    gpxi_log(variant->level, "%s runs its generic kernel: %s", generic_of(variant)->info.name,
             gpx_last_error());
  variant->state = GPXI_VARIANT_FAILED;
}

static void take_step(gpxi_variant *variant) {
  gpx_status status = step(variant);
  if (status != GPX_OK) give_up(variant, status);
}

static bool is_pending(const gpxi_variant *variant) {
  return atomic_load_explicit(&variant->state, memory_order_acquire) == GPXI_VARIANT_PENDING;
}

bool gpxi_variant_advance(gpxi_variant *variant) {
  if (!is_pending(variant)) return true;
  pthread_mutex_lock(&variant->lock);
  if (is_pending(variant)) take_step(variant);
  pthread_mutex_unlock(&variant->lock);
  return !is_pending(variant);
}

bool gpxi_variant_poll(gpxi_variant *variant) {
  if (!is_pending(variant) || pthread_mutex_trylock(&variant->lock) != 0) return false;
  while (is_pending(variant) && variant->stage != GPXI_STAGE_COMPILED &&
         (!variant->awaited || gpx_future_is_ready(variant->awaited)))
    take_step(variant);
  bool is_compiled = is_pending(variant) && variant->stage == GPXI_STAGE_COMPILED;
  pthread_mutex_unlock(&variant->lock);
  return is_compiled;
}

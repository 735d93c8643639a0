/* Making and releasing modules, and the handles of their kernels. */
#include "core/kernel/module.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/kernel/kernel_name.h"

static const size_t max_file_bytes = (size_t)4 << 30;

static gpx_status add_unit(gpx_module *module) {
  GPXI_TRY(gpxi_reserve(&module->units, &module->unit_capacity, module->unit_count + 1,
                        sizeof *module->units));
  module->units[module->unit_count++] = (gpxi_unit){0};
  return GPX_OK;
}

static size_t unit_with(const gpx_module *module, const char *instance) {
  size_t unit = 0;
  while (unit < module->unit_count &&
         !gpxi_strings_contain(&module->units[unit].instances, instance))
    unit++;
  return unit;
}

static gpx_status place_instance(gpx_module *module, const char *instance, size_t *unit) {
  *unit = unit_with(module, instance);
  if (*unit < module->unit_count) return GPX_OK;
  if (module->units[module->unit_count - 1].sealed) GPXI_TRY(add_unit(module));
  *unit = module->unit_count - 1;
  gpxi_strings *instances = &module->units[*unit].instances;
  instances->failed = false;
  gpxi_strings_add(instances, instance);
  return gpxi_strings_status(instances);
}

static gpx_status add_listed_instances(gpx_module *module, const gpx_module_options *options) {
  GPXI_TRY(gpxi_check_strings(options->instances, options->instance_count, "instances"));
  for (size_t i = 0; i < options->instance_count; i++) {
    char *name = NULL;
    size_t unit;
    gpx_status status = gpxi_kernel_name_tidy(options->instances[i], &name);
    if (status == GPX_OK) status = place_instance(module, name, &unit);
    free(name);
    GPXI_TRY(status);
  }
  return GPX_OK;
}

/* What a module is made from. */
typedef struct recipe {
  const char *name;
  const char *text; /* NULL without source */
  size_t size;
  const char *folder;
  gpx_image image; /* beside those of the options; may be empty */
  const gpx_module_options *options;
} recipe;

static gpx_status fill(gpx_module *module, const recipe *from) {
  gpx_module_options options;
  GPXI_TRY(gpxi_struct_in(&options, sizeof options, from->options,
                          GPXI_SIZE_THROUGH(gpx_module_options, image_count),
                          "gpx_module_options"));
  module->name = strdup(options.name && *options.name ? options.name : from->name);
  if (!module->name) return gpxi_no_memory();
  GPXI_TRY(gpx_cache_create(NULL, &module->cache));
  GPXI_TRY(add_unit(module));
  if (from->text) {
    GPXI_TRY(gpxi_source_init(&module->source, module->name, from->text, from->size, from->folder,
                              &options));
    GPXI_TRY(add_listed_instances(module, &options));
  }
  if (options.image_count && !options.images)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the array of %zu images is NULL",
                    options.image_count);
  if (from->image.data) GPXI_TRY(gpxi_module_add_image(module, from->image));
  for (size_t i = 0; i < options.image_count; i++)
    GPXI_TRY(gpxi_module_add_image(module, options.images[i]));
  /* Images cannot gain instances. */
  module->units[0].sealed = module->candidate_count > 0;
  return GPX_OK;
}

static void unload_variants(void *value, void *user) {
  (void)user;
  gpx_kernel *kernel = value;
  if (kernel->unload_variants) kernel->unload_variants(kernel);
}

static void release_future(void *future) { gpx_future_release(future); }

static void destroy(gpx_module *module) {
  gpxi_map_each(&module->kernels, unload_variants, NULL);
  gpx_cache_release(module->cache);
  gpxi_map_clear(&module->kernels, free);
  gpxi_map_clear(&module->prepared, release_future);
  for (size_t i = 0; i < module->candidate_count; i++) {
    free(module->candidates[i].backend);
    gpxi_binary_free(module->candidates[i].binary);
  }
  for (size_t i = 0; i < module->unit_count; i++) gpxi_strings_free(&module->units[i].instances);
  gpxi_source_free(&module->source);
  pthread_mutex_destroy(&module->lock);
  free(module->candidates);
  free(module->units);
  free(module->name);
  free(module);
}

static gpx_status create(const recipe *from, gpx_module **module) {
  GPXI_TRY(gpxi_process_check());
  gpx_module *created = malloc(sizeof *created);
  if (!created) return gpxi_no_memory();
  *created = (gpx_module){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
  gpx_status status = fill(created, from);
  if (status == GPX_OK) *module = created;
  else destroy(created);
  return status;
}

gpx_status gpx_module_from_source(const char *source, const gpx_module_options *options,
                                  gpx_module **module) {
  GPXI_REQUIRE(module);
  *module = NULL;
  GPXI_REQUIRE(source);
  return create(
      &(recipe){.name = "source.cu", .text = source, .size = strlen(source), .options = options},
      module);
}

gpx_status gpx_module_from_images(const gpx_image *images, size_t count, gpx_module **module) {
  GPXI_REQUIRE(module);
  *module = NULL;
  if (!count) return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "a module needs at least one image");
  gpx_module_options options = {
      .struct_size = sizeof options, .images = images, .image_count = count};
  return create(&(recipe){.name = "the module", .options = &options}, module);
}

gpx_status gpxi_module_from_named_image(const char *name, gpx_image image, gpx_module **module) {
  return create(&(recipe){.name = name, .image = image}, module);
}

gpx_status gpx_module_from_image(const void *data, size_t size, gpx_module **module) {
  return gpx_module_from_images(&(gpx_image){data, size}, 1, module);
}

/* Images are opaque, so all that is not text counts as one; so does what is named as assembly. */
static bool is_image_file(const char *path, gpx_image contents) {
  if (gpxi_is_package(contents) || gpxi_ends_with(path, ".ptx")) return true;
  return !gpxi_path_names_kernel_source(path) && memchr(contents.data, '\0', contents.size) != NULL;
}

gpx_status gpx_module_from_file(const char *path, const gpx_module_options *options,
                                gpx_module **module) {
  GPXI_REQUIRE(module);
  *module = NULL;
  GPXI_REQUIRE(path);
  gpxi_buffer file = {0};
  char *folder = gpxi_path_folder(path);
  gpx_status status = folder ? gpxi_file_read(path, max_file_bytes, &file) : gpxi_no_memory();
  if (status == GPX_OK) {
    gpx_image contents = {gpxi_buffer_text(&file), file.size};
    recipe from = {.name = path, .folder = folder, .size = file.size, .options = options};
    if (is_image_file(path, contents)) from.image = contents;
    else from.text = contents.data;
    status = create(&from, module);
  }
  gpxi_buffer_free(&file);
  free(folder);
  return status;
}

gpx_status gpxi_module_add_candidate(gpx_module *module, const char *backend, gpxi_binary *binary) {
  if (gpxi_reserve(&module->candidates, &module->candidate_capacity, module->candidate_count + 1,
                   sizeof *module->candidates) != GPX_OK) {
    gpxi_binary_free(binary);
    return GPX_ERROR_OUT_OF_MEMORY;
  }
  gpxi_candidate *added = &module->candidates[module->candidate_count++];
  *added = (gpxi_candidate){backend ? strdup(backend) : NULL, binary};
  return backend && !added->backend ? gpxi_no_memory() : GPX_OK;
}

gpx_module *gpx_module_retain(gpx_module *module) {
  if (module) atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
  return module;
}

void gpx_module_release(gpx_module *module) {
  if (module && !gpxi_forked && atomic_fetch_sub(&module->references, 1) == 1) destroy(module);
}

static gpx_status find_or_add_kernel(gpx_module *module, const char *name, gpx_kernel **kernel) {
  size_t length = strlen(name);
  *kernel = gpxi_map_get(&module->kernels, name, length);
  if (*kernel) return GPX_OK;
  gpx_kernel *added = calloc(1, sizeof *added + length + 1);
  if (!added) return gpxi_no_memory();
  added->module = module;
  memcpy(added->name, name, length + 1);
  bool is_instance = module->source.text && gpxi_kernel_name_is_instance(name);
  gpx_status status = is_instance ? place_instance(module, name, &added->unit) : GPX_OK;
  if (status == GPX_OK) status = gpxi_map_put(&module->kernels, name, length, added);
  if (status == GPX_OK) *kernel = added;
  else free(added);
  return status;
}

gpx_status gpx_module_kernel(gpx_module *module, const char *name, gpx_kernel **kernel) {
  GPXI_REQUIRE(kernel);
  *kernel = NULL;
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(name);
  GPXI_TRY(gpxi_process_check());
  char *tidy = NULL;
  GPXI_TRY(gpxi_kernel_name_tidy(name, &tidy));
  if (!tidy) return gpxi_no_memory();
  pthread_mutex_lock(&module->lock);
  gpx_status status = find_or_add_kernel(module, tidy, kernel);
  pthread_mutex_unlock(&module->lock);
  free(tidy);
  return status;
}

gpx_status gpxi_module_instances(gpx_module *module, size_t unit, gpxi_strings *instances) {
  pthread_mutex_lock(&module->lock);
  for (size_t i = 0; i < module->unit_count; i++) {
    gpxi_unit *at = &module->units[i];
    at->sealed |= i == unit;
    if (i == unit || unit == GPXI_ALL_UNITS)
      gpxi_strings_add_all(instances, gpxi_strings_view(&at->instances), at->instances.count);
  }
  pthread_mutex_unlock(&module->lock);
  gpxi_strings_sort(instances);
  return gpxi_strings_status(instances);
}

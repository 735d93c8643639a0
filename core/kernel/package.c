/* Module packages: a module compiled for several targets, as docs/formats/package.md lays it out.
 */
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/compile/compile.h"
#include "core/kernel/module.h"

static const gpxi_file_format package_format = {"GPXMODUL", 1, "module package"};

enum { MAX_TARGETS = 1024, SMALLEST_ENTRY_BYTES = 16 };

bool gpxi_is_package(gpx_image image) {
  return gpxi_has_magic(image.data, image.size, &package_format);
}

static gpx_status add_package(gpx_module *module, gpx_image package) {
  gpxi_reader in;
  GPXI_TRY(gpxi_unseal(package.data, package.size, &package_format, NULL, &in));
  size_t count = gpxi_read_count(&in, SMALLEST_ENTRY_BYTES);
  if (count > MAX_TARGETS)
    return gpx_fail(GPX_ERROR_LIMIT, "the module package has %zu targets; the limit is %d", count,
                    MAX_TARGETS);
  for (size_t i = 0; i < count && !in.failed; i++) {
    const char *backend = gpxi_read_string(&in);
    gpxi_read_string(&in); /* the target, which the image itself records too */
    gpxi_binary *binary;
    GPXI_TRY(gpxi_binary_read(&in, &binary));
    GPXI_TRY(gpxi_module_add_candidate(module, backend, binary));
  }
  if (count && !in.failed && !in.left) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "the module package is malformed");
}

gpx_status gpxi_module_add_image(gpx_module *module, gpx_image image) {
  if (!image.data || !image.size)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "%s is given an empty image", module->name);
  if (gpxi_is_package(image)) return add_package(module, image);
  gpxi_binary *binary;
  GPXI_TRY(gpxi_binary_from_image(image, &binary));
  return gpxi_module_add_candidate(module, NULL, binary);
}

typedef struct entry {
  const gpxi_plugin *plugin;
  char *target;
  const gpxi_binary *binary;
  gpx_future *compilation;
} entry;

/* Source is preferred to images here, since only it has every instance named so far. */
static gpx_status start_entry(gpx_module *module, const char *target, entry *e) {
  GPXI_REQUIRE(target);
  GPXI_TRY(gpxi_target_parse(target, &e->plugin, &e->target));
  if (!module->source.text) return gpxi_module_choose(module, e->plugin, e->target, &e->binary);
  return gpxi_module_compile(module, GPXI_ALL_UNITS, e->plugin, e->target, NULL, false,
                             &e->compilation);
}

/* Compiling ahead of time is where an author looks for what is wrong with a source. */
static gpx_status warn(const gpx_module *module, const entry *e, const gpxi_binary *compiled) {
  if (*compiled->warnings)
    gpxi_log(GPX_LOG_WARNING, "compiling %s for %s:%s:\n%s", module->name, e->plugin->name,
             e->target, compiled->warnings);
  if (!e->plugin->images.reflect) return GPX_OK;
  gpxi_symbols symbols = {0};
  gpx_status status = gpxi_symbols_read(e->plugin, e->target, compiled, &symbols);
  if (status == GPX_OK && !symbols.kernels.count)
    gpxi_log(GPX_LOG_WARNING,
             "%s yields no kernel for %s:%s. A template is compiled, and checked, only for the "
             "instances that are named, as with --instance 'reduce<float>'",
             module->name, e->plugin->name, e->target);
  gpxi_symbols_free(&symbols);
  return status;
}

static gpx_status write_package(gpx_module *module, const char *const *targets, entry *entries,
                                size_t count, gpxi_buffer *out) {
  for (size_t i = 0; i < count; i++) GPXI_TRY(start_entry(module, targets[i], &entries[i]));
  gpxi_seal_begin(out, &package_format);
  gpxi_write_u64(out, count);
  for (entry *e = entries; e < entries + count; e++) {
    void *compiled = NULL;
    if (e->compilation) GPXI_TRY(gpx_future_wait(e->compilation, GPX_FOREVER, &compiled));
    if (compiled) GPXI_TRY(warn(module, e, compiled));
    gpxi_write_string(out, e->plugin->name);
    gpxi_write_string(out, e->target);
    gpxi_binary_write(out, compiled ? compiled : e->binary);
  }
  return gpxi_seal_end(out);
}

gpx_status gpx_module_save(gpx_module *module, const char *const *targets, size_t target_count,
                           void **data, size_t *size) {
  GPXI_REQUIRE(data);
  GPXI_REQUIRE(size);
  *data = NULL;
  *size = 0;
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(targets);
  GPXI_TRY(gpxi_process_check());
  if (!target_count || target_count > MAX_TARGETS)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "a package has 1 to %d targets, not %zu",
                    MAX_TARGETS, target_count);
  entry *entries = calloc(target_count, sizeof *entries);
  if (!entries) return gpxi_no_memory();
  gpxi_buffer out = {0};
  gpx_status status = write_package(module, targets, entries, target_count, &out);
  for (size_t i = 0; i < target_count; i++) {
    free(entries[i].target);
    gpx_future_release(entries[i].compilation);
  }
  free(entries);
  if (status != GPX_OK) gpxi_buffer_free(&out);
  *data = out.data;
  *size = out.size;
  return status;
}

/* Adding to the registry and removing from it. */
#include "core/specialize/registry.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/process.h"
#include "core/specialize/address_table.h"

static struct {
  pthread_mutex_t lock;
  gpxi_map binaries; /* by handle */
  gpxi_fat_binary *first, *last;
  gpxi_registered *unattached; /* linked parts, oldest first */
  gpxi_address_table addresses;
  atomic_bool is_exiting;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

gpxi_registered *gpxi_registry_find(const void *address) {
  return gpxi_address_get(&registry.addresses, address);
}

static void note_exit(void) { registry.is_exiting = true; }
static void watch_for_exit(void) { atexit(note_exit); }

void gpxi_registry_outlast_exit(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_exit);
}

static gpx_status lock(void) {
  GPXI_TRY(gpxi_process_check());
  pthread_mutex_lock(&registry.lock);
  return GPX_OK;
}

static gpx_status unlock(gpx_status status) {
  pthread_mutex_unlock(&registry.lock);
  return status;
}

static gpx_status find_binary(const void *handle, gpxi_fat_binary **binary) {
  *binary = gpxi_map_get(&registry.binaries, &handle, sizeof handle);
  if (*binary) return GPX_OK;
  gpx_fail(GPX_ERROR_NOT_FOUND,
           "no binary is registered with the handle %p: call gpx_registry_add_binary() first",
           handle);
  return GPX_ERROR_NOT_FOUND;
}

static gpx_status find_open_binary(const void *handle, gpxi_fat_binary **binary) {
  GPXI_TRY(find_binary(handle, binary));
  if (!(*binary)->has_ended) return GPX_OK;
  return gpx_fail(GPX_ERROR_PRECONDITION, "the registration of the binary %p has already ended",
                  handle);
}

static void free_binary(gpxi_fat_binary *binary) {
  gpx_module_release(binary->module);
  for (size_t i = 0; i < GPXI_MAX_DEVICES; i++) gpx_device_release(binary->devices[i]);
  for (gpxi_registered *entry = binary->first, *next; entry; entry = next) {
    next = entry->next;
    free(entry);
  }
  pthread_mutex_destroy(&binary->lock);
  free(binary->linked);
  free(binary);
}

static gpx_status read_runtime(const gpx_vendor_runtime *given, gpx_vendor_runtime *runtime) {
  GPXI_TRY(gpxi_struct_in(runtime, sizeof *runtime, given,
                          GPXI_SIZE_THROUGH(gpx_vendor_runtime, allows_shared),
                          "gpx_vendor_runtime"));
  if (!given || (runtime->backend && runtime->describe && runtime->launch && runtime->variable &&
                 (runtime->current || !runtime->generation) &&
                 !runtime->generation == !runtime->allows_shared))
    return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the gpx_vendor_runtime lacks a required member");
}

static gpx_status insert_binary(gpxi_fat_binary *binary) {
  const void *handle = binary->item.handle;
  const gpxi_fat_binary *holder = gpxi_map_get(&registry.binaries, &handle, sizeof handle);
  if (holder)
    return gpx_fail(GPX_ERROR_ALREADY_EXISTS,
                    "the handle %p is already that of the binary \"%s\": remove that one first",
                    handle, holder->name);
  GPXI_TRY(gpxi_map_put(&registry.binaries, &handle, sizeof handle, binary));
  binary->previous = registry.last;
  *(registry.last ? &registry.last->next : &registry.first) = binary;
  registry.last = binary;
  return GPX_OK;
}

gpx_status gpx_registry_add_binary(const void *handle, const gpx_registry_binary *binary) {
  GPXI_REQUIRE(handle);
  GPXI_REQUIRE(binary);
  gpx_registry_binary given;
  gpx_vendor_runtime runtime;
  GPXI_TRY(gpxi_struct_in(&given, sizeof given, binary,
                          GPXI_SIZE_THROUGH(gpx_registry_binary, runtime), "gpx_registry_binary"));
  GPXI_TRY(read_runtime(given.runtime, &runtime));
  if (given.module ? given.image.data || given.runtime : !given.image.data || !given.image.size)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "a binary needs either an image, or a module and no runtime");
  const char *name = given.module_id ? given.module_id : "";
  gpxi_fat_binary *added = calloc(1, sizeof *added + strlen(name) + 1);
  if (!added) return gpxi_no_memory();
  added->item = (gpx_registry_item){.struct_size = sizeof added->item,
                                    .kind = GPX_REGISTRY_BINARY,
                                    .handle = handle,
                                    .address = given.image.data,
                                    .name = memcpy(added->name, name, strlen(name) + 1),
                                    .size = given.image.size};
  added->runtime = runtime;
  added->module = gpx_module_retain(given.module);
  pthread_mutex_init(&added->lock, NULL);
  gpx_status status = lock();
  if (status == GPX_OK) status = unlock(insert_binary(added));
  if (status != GPX_OK) free_binary(added);
  return status;
}

/* With copies of the item's name and constants. */
static gpxi_registered *new_entry(gpx_registry_item item) {
  size_t constant_bytes = item.constant_count * sizeof *item.constants;
  size_t name_bytes = strlen(item.name) + 1;
  gpxi_registered *entry = calloc(1, sizeof *entry + constant_bytes + name_bytes);
  if (!entry) return NULL;
  if (constant_bytes) item.constants = memcpy(entry->constants, item.constants, constant_bytes);
  item.name = memcpy(entry->constants + item.constant_count, item.name, name_bytes);
  item.struct_size = sizeof item;
  entry->item = item;
  entry->thread = pthread_self();
  return entry;
}

static void attach(gpxi_fat_binary *binary, gpxi_registered *entry) {
  entry->binary = binary;
  entry->item.handle = binary->item.handle;
  entry->next = NULL;
  *(binary->last ? &binary->last->next : &binary->first) = entry;
  binary->last = entry;
}

/* A linker merges the host side of a template that several files instantiate, and each of them
 * then registers that one address. Which of their kernels runs is up to the vendor's runtime. */
static gpx_status claim_address(const gpxi_fat_binary *binary, gpxi_registered *entry) {
  gpxi_registered *holder = gpxi_registry_find(entry->item.address);
  if (!holder) return gpxi_address_set(&registry.addresses, entry->item.address, entry);
  if (!binary->runtime.backend || !holder->binary->runtime.backend)
    return gpx_fail(GPX_ERROR_ALREADY_EXISTS, "%s cannot be registered at %p, which is %s's",
                    entry->item.name, entry->item.address, holder->item.name);
  if (holder->binary != binary) holder->has_twins = entry->has_twins = true;
  while (holder->next_twin) holder = holder->next_twin;
  holder->next_twin = entry;
  return GPX_OK;
}

static void release_address(gpxi_registered *entry) {
  if (entry->alias && gpxi_registry_find(entry->alias) == entry)
    gpxi_address_set(&registry.addresses, entry->alias, NULL);
  gpxi_registered *holder = gpxi_registry_find(entry->item.address);
  if (holder == entry) gpxi_address_set(&registry.addresses, entry->item.address, entry->next_twin);
  for (; holder; holder = holder->next_twin)
    if (holder->next_twin == entry) holder->next_twin = entry->next_twin;
}

static gpx_status insert_entry(gpxi_registered *entry) {
  bool is_linked = entry->item.kind == GPX_REGISTRY_LINKED;
  if (is_linked && !entry->item.handle) {
    gpxi_registered **end = &registry.unattached;
    while (*end) end = &(*end)->next;
    *end = entry;
    return GPX_OK;
  }
  gpxi_fat_binary *binary;
  GPXI_TRY(find_open_binary(entry->item.handle, &binary));
  if (!is_linked) GPXI_TRY(claim_address(binary, entry));
  attach(binary, entry);
  return GPX_OK;
}

static gpx_status add_entry(gpx_registry_item item, gpxi_marks marks) {
  gpxi_registered *entry = new_entry(item);
  if (!entry) return gpxi_no_memory();
  entry->marks = marks;
  gpx_status status = lock();
  if (status == GPX_OK) status = unlock(insert_entry(entry));
  if (status != GPX_OK) free(entry);
  return status;
}

gpx_status gpx_registry_add_linked(const void *handle, gpx_image image, const char *module_id) {
  GPXI_REQUIRE(image.data);
  return add_entry((gpx_registry_item){.kind = GPX_REGISTRY_LINKED,
                                       .handle = handle,
                                       .address = image.data,
                                       .name = module_id ? module_id : "",
                                       .size = image.size},
                   (gpxi_marks){0});
}

gpx_status gpx_registry_add_function(const void *handle, const void *function, const char *name,
                                     const gpx_constant *constants, size_t constant_count,
                                     uint64_t flags) {
  GPXI_REQUIRE(function);
  GPXI_REQUIRE(name);
  if (constant_count) GPXI_REQUIRE(constants);
  gpxi_marks marks;
  GPXI_TRY(gpxi_marks_begin(&marks, name, flags));
  for (size_t i = 0; i < constant_count; i++) {
    if (constants[i].type.kind == GPX_ARG_POINTER)
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                      "%s: argument %u is a pointer, which is not folded", name,
                      constants[i].index);
    GPXI_TRY(gpxi_marks_add(&marks, name, constants[i].index));
  }
  return add_entry((gpx_registry_item){.kind = GPX_REGISTRY_FUNCTION,
                                       .handle = handle,
                                       .address = function,
                                       .name = name,
                                       .constants = constants,
                                       .constant_count = constant_count},
                   marks);
}

gpx_status gpx_registry_add_variable(const void *handle, const void *variable, const char *name,
                                     size_t size) {
  GPXI_REQUIRE(variable);
  GPXI_REQUIRE(name);
  return add_entry((gpx_registry_item){.kind = GPX_REGISTRY_VARIABLE,
                                       .handle = handle,
                                       .address = variable,
                                       .name = name,
                                       .size = size},
                   (gpxi_marks){0});
}

static gpx_status add_alias(const void *function, const void *alias) {
  gpxi_registered *entry = gpxi_registry_find(function);
  if (!entry || entry->item.kind != GPX_REGISTRY_FUNCTION)
    return gpx_fail(GPX_ERROR_NOT_FOUND, "no function is registered at %p", function);
  const gpxi_registered *holder = gpxi_registry_find(alias);
  if (holder == entry) return GPX_OK;
  if (holder || entry->alias)
    return gpx_fail(GPX_ERROR_ALREADY_EXISTS, "%s has an alias, or %p is taken", entry->item.name,
                    alias);
  GPXI_TRY(gpxi_address_set(&registry.addresses, alias, entry));
  entry->alias = alias;
  return GPX_OK;
}

gpx_status gpx_registry_add_alias(const void *function, const void *alias) {
  GPXI_REQUIRE(alias);
  GPXI_TRY(lock());
  return unlock(add_alias(function, alias));
}

static bool waits_for_this_thread(const gpxi_registered *part) {
  return pthread_equal(part->thread, pthread_self());
}

static gpx_status end_binary(const void *handle) {
  gpxi_fat_binary *binary;
  GPXI_TRY(find_open_binary(handle, &binary));
  size_t count = 0;
  for (const gpxi_registered *part = registry.unattached; part; part = part->next)
    count += waits_for_this_thread(part);
  for (const gpxi_registered *entry = binary->first; entry; entry = entry->next)
    count += entry->item.kind == GPX_REGISTRY_LINKED;
  binary->has_ended = !count;
  if (!count) return GPX_OK;
  gpx_image *linked = calloc(count, sizeof *linked);
  if (!linked) return gpxi_no_memory();

  for (gpxi_registered **at = &registry.unattached, *part; (part = *at);) {
    if (waits_for_this_thread(part)) *at = part->next, attach(binary, part);
    else at = &part->next;
  }
  pthread_mutex_lock(&binary->lock);
  binary->linked = linked;
  for (const gpxi_registered *entry = binary->first; entry; entry = entry->next)
    if (entry->item.kind == GPX_REGISTRY_LINKED)
      linked[binary->linked_count++] = (gpx_image){entry->item.address, entry->item.size};
  pthread_mutex_unlock(&binary->lock);
  binary->has_ended = true;
  return GPX_OK;
}

gpx_status gpx_registry_end(const void *handle) {
  GPXI_TRY(lock());
  return unlock(end_binary(handle));
}

gpx_status gpx_registry_remove(const void *handle) {
  if (gpxi_forked || registry.is_exiting) return GPX_OK;
  GPXI_TRY(lock());
  gpxi_fat_binary *binary;
  gpx_status status = find_binary(handle, &binary);
  if (status != GPX_OK) return unlock(status);
  gpxi_map_remove(&registry.binaries, &handle, sizeof handle);
  *(binary->previous ? &binary->previous->next : &registry.first) = binary->next;
  *(binary->next ? &binary->next->previous : &registry.last) = binary->previous;
  for (gpxi_registered *entry = binary->first; entry; entry = entry->next)
    if (entry->item.kind != GPX_REGISTRY_LINKED) release_address(entry);
  unlock(GPX_OK);
  free_binary(binary);
  return GPX_OK;
}

gpx_status gpx_registry_list(gpx_registry_fn report, void *user) {
  GPXI_REQUIRE(report);
  GPXI_TRY(lock());
  for (const gpxi_fat_binary *binary = registry.first; binary; binary = binary->next) {
    report(&binary->item, user);
    for (const gpxi_registered *entry = binary->first; entry; entry = entry->next)
      if (entry->item.kind != GPX_REGISTRY_LINKED || binary->has_ended) report(&entry->item, user);
  }
  return unlock(GPX_OK);
}

/* Adding and removing binaries, which constructors and destructors do. Only a __managed__ variable
 * makes that touch a device. */
#include <gpuplex/cc/registration.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "frontends/cuda/binaries/binaries.h"
#include "frontends/cuda/binaries/binary.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map symbols; /* by host address: the first of its twins */
static atomic_bool is_exiting;
atomic_ulong binaries_removed;

static void note_exit(void) { is_exiting = true; }
static void watch_for_exit(void) { atexit(note_exit); }

void binaries_outlast_exit(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_exit);
}

static binary_symbol *first_at(const void *address) {
  return gpxi_map_get(&symbols, &address, sizeof address);
}

const binary_symbol *binary_symbol_at(const void *address) {
  pthread_mutex_lock(&lock);
  const binary_symbol *found = first_at(address);
  pthread_mutex_unlock(&lock);
  return found;
}

typedef struct search {
  uintptr_t limit;
  const void *nearest;
} search;

static void consider(void *first, void *state) {
  const binary_symbol *symbol = first;
  search *s = state;
  uintptr_t at = (uintptr_t)symbol->address;
  if (symbol->kind == SYMBOL_VARIABLE && at <= s->limit && at > (uintptr_t)s->nearest)
    s->nearest = symbol->address;
}

const void *binary_variable_before(const void *address) {
  search s = {(uintptr_t)address, NULL};
  pthread_mutex_lock(&lock);
  gpxi_map_each(&symbols, consider, &s);
  pthread_mutex_unlock(&lock);
  return s.nearest;
}

void *gpx_cc_add_binary(const void *bundle, size_t size) {
  binary *added = malloc(sizeof *added);
  if (added) *added = (binary){.bundle = {bundle, size}, .lock = PTHREAD_MUTEX_INITIALIZER};
  return added;
}

/* A symbol for which there is no memory is left out, and its use is then an error. */
static void add_symbol(binary_symbol symbol) {
  binary_symbol *added = symbol.binary ? gpxi_duplicate(&symbol, sizeof symbol) : NULL;
  if (!added) return;
  pthread_mutex_lock(&lock);
  added->next = added->binary->symbols;
  added->binary->symbols = added;
  binary_symbol *twin = first_at(added->address);
  while (twin && twin->next_twin) twin = twin->next_twin;
  if (twin) twin->next_twin = added;
  else gpxi_map_put(&symbols, &added->address, sizeof added->address, added);
  pthread_mutex_unlock(&lock);
}

void gpx_cc_add_kernel(void *code, const void *address, const char *symbol) {
  add_symbol(
      (binary_symbol){.binary = code, .kind = SYMBOL_KERNEL, .address = address, .name = symbol});
}

void gpx_cc_add_variable(void *code, const void *address, const char *symbol) {
  add_symbol(
      (binary_symbol){.binary = code, .kind = SYMBOL_VARIABLE, .address = address, .name = symbol});
}

/* Host code may use the variable before any call of the runtime, so it gets its memory now. Without
 * a device it stays in its initial value's place, and loading the binary says why. */
void gpx_cc_add_managed(void *code, void **pointer, void *initial, const char *symbol, size_t size,
                        size_t alignment) {
  const binary_symbol *twin = *pointer ? binary_symbol_at(*pointer) : NULL;
  managed *memory = twin ? twin->managed : managed_create(initial, size, alignment);
  if (twin && memory) memory->references++;
  if (!twin) *pointer = memory ? memory->address : initial;
  add_symbol((binary_symbol){.binary = code,
                             .kind = SYMBOL_MANAGED,
                             .address = *pointer,
                             .name = symbol,
                             .size = size,
                             .managed = memory});
}

static void forget(const binary_symbol *symbol) {
  const void *key = &symbol->address;
  binary_symbol *twin = first_at(symbol->address);
  if (twin == symbol && twin->next_twin) gpxi_map_put(&symbols, key, sizeof key, twin->next_twin);
  else if (twin == symbol) gpxi_map_remove(&symbols, key, sizeof key);
  for (; twin; twin = twin->next_twin)
    if (twin->next_twin == symbol) twin->next_twin = symbol->next_twin;
}

void gpx_cc_remove_binary(void *handle) {
  binary *code = handle;
  if (!code || is_exiting) return;
  pthread_mutex_lock(&lock);
  for (const binary_symbol *symbol = code->symbols; symbol; symbol = symbol->next) forget(symbol);
  binaries_removed++;
  pthread_mutex_unlock(&lock);

  binary_unload(code);
  for (binary_symbol *symbol = code->symbols, *next; symbol; symbol = next) {
    next = symbol->next;
    managed_release(symbol->managed);
    free(symbol);
  }
  pthread_mutex_destroy(&code->lock);
  free(code);
}

static void unload_twins(void *first, void *device) {
  for (const binary_symbol *symbol = first; symbol; symbol = symbol->next_twin)
    binary_unload_from(symbol->binary, device);
}

void binaries_reset(gpx_device *device) {
  pthread_mutex_lock(&lock);
  gpxi_map_each(&symbols, unload_twins, device);
  binaries_removed++;
  pthread_mutex_unlock(&lock);
}

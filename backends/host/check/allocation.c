#include "backends/host/check/allocation.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"

enum {
  /* An allocation's red zones are as large as it is, within these limits. They take no memory. */
  LEAST_ZONE_BYTES = 64 << 10,
  MOST_ZONE_BYTES = 64 << 20,
  HEAP_ZONE_BYTES = 64,
  /* Poison makes every page resident, so a larger allocation is left as zeros. */
  MOST_POISONED_BYTES = 16 << 20
};

/* As a float it is a NaN, and as an index it is far out of bounds. */
static const union {
  uint32_t word;
  uint8_t bytes[4];
} poison = {0x7fcb5ad3};

/* Poison tells the host's own zeros from those of fresh memory. Device memory needs none, and so a
 * program gives the results that it would unchecked, even if it copies back more than it wrote. */
static void fill(check_region *region) {
  if (region->kind == REGION_DEVICE) region->filling = FILLING_ZEROS;
  else if (region->bytes <= MOST_POISONED_BYTES || region->kind == REGION_HEAP) {
    region->filling = FILLING_POISON;
    for (size_t i = 0; i < gpxi_ceil_div(region->bytes, sizeof poison); i++)
      ((uint32_t *)region->start)[i] = poison.word;
  }
}

static void *obtain(region_kind kind, size_t bytes) {
  if (kind == REGION_HEAP) return malloc(bytes);
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void *check_allocate(region_kind kind, size_t bytes, void *original) {
  static _Atomic uint64_t count;
  if (bytes > SIZE_MAX / 4) return NULL;
  size_t zone = GPXI_MIN(gpxi_round_up(bytes, LEAST_ZONE_BYTES), MOST_ZONE_BYTES);
  if (kind == REGION_HEAP) zone = HEAP_ZONE_BYTES;
  check_region *region = check_region_create(REGION_REGISTERED, 0, bytes);
  char *memory = region ? obtain(kind, zone + bytes + zone) : NULL;
  if (memory) {
    region->kind = kind;
    region->start = (uintptr_t)memory + zone;
    region->before = region->after = zone;
    region->original = original;
    region->number = kind == REGION_HEAP ? 0 : ++count;
    if (check_kinds & GPXI_CHECK_UNINITIALISED) fill(region);
    if (check_region_publish(region) == GPX_OK) return memory + zone;
  }
  check_region_destroy(region);
  return NULL;
}

void *check_original_of(void *pointer) {
  check_region *region = check_region_borrow((uintptr_t)pointer, 0);
  if (!region) return NULL;
  void *original = region->start == (uintptr_t)pointer ? region->original : NULL;
  check_region_return(region);
  return original;
}

void check_free(check_operation *operation, void *pointer) {
  check_region *region = check_region_borrow((uintptr_t)pointer, 0);
  if (!region) return;
  uint64_t user =
      check_region_free(region, operation ? &operation->clock : &(check_clock){.knows_all = true});
  if (user && (check_kinds & (GPXI_CHECK_BOUNDS | GPXI_CHECK_RACES)))
    findings_note_early_free(operation, region, user);
  check_region_return(region);
}

gpx_status check_register(void *pointer, size_t bytes) {
  check_region *region = check_region_create(REGION_REGISTERED, (uintptr_t)pointer, bytes);
  gpx_status status = region ? check_region_publish(region) : gpxi_no_memory();
  if (status != GPX_OK) check_region_destroy(region);
  return status;
}

void check_unregister(void *pointer) {
  check_region *region = check_region_borrow((uintptr_t)pointer, 0);
  if (!region) return;
  if (region->kind == REGION_REGISTERED) check_region_withdraw(region);
  check_region_return(region);
}

/* What the host writes is mere data, of which a byte or two may well equal the poison's. */
bool check_is_untouched(const check_region *region, uintptr_t address, size_t bytes) {
  if (region->kind == REGION_SHARED) return true;
  if (region->filling == FILLING_ZEROS && check_has_gaps()) return false;
  uintptr_t end = address + bytes;
  if (region->kind == REGION_VISIBLE || check_has_gaps()) {
    address -= address % sizeof poison;
    end = gpxi_round_up(end, sizeof poison);
  }
  for (; address < end; address++)
    if (*(const uint8_t *)address !=
        (region->filling == FILLING_POISON ? poison.bytes[address % sizeof poison] : 0))
      return false;
  return true;
}

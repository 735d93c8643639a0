#include "core/specialize/address_table.h"

#include <stdlib.h>

enum { FIRST_BITS = 8 };

/* An address stays in its slot for good, so that no search is ever cut short. */
typedef struct slot {
  _Atomic(const void *) address;
  _Atomic(void *) value;
} slot;

typedef struct gpxi_address_slots {
  struct gpxi_address_slots *outgrown; /* a reader may still be in it */
  unsigned bits;
  size_t used;
  slot items[];
} slots;

static size_t capacity(const slots *s) { return s ? (size_t)1 << s->bits : 0; }

/* The address's slot, or else the free one where it belongs. */
static slot *find(slots *s, const void *address, bool *found) {
  size_t i = (uintptr_t)address * 0x9e3779b97f4a7c15 >> (64 - s->bits);
  for (;; i = (i + 1) & (capacity(s) - 1)) {
    const void *held = atomic_load_explicit(&s->items[i].address, memory_order_acquire);
    *found = held != NULL;
    if (!held || held == address) return &s->items[i];
  }
}

void *gpxi_address_get(const gpxi_address_table *table, const void *address) {
  slots *s = atomic_load_explicit(&table->slots, memory_order_acquire);
  bool found = false;
  const slot *at = s ? find(s, address, &found) : NULL;
  return found ? atomic_load_explicit(&at->value, memory_order_acquire) : NULL;
}

static void put(slots *s, const void *address, void *value) {
  bool found;
  slot *at = find(s, address, &found);
  at->value = value;
  at->address = address;
  s->used += !found;
}

gpx_status gpxi_address_set(gpxi_address_table *table, const void *address, void *value) {
  slots *s = table->slots;
  bool found = false;
  if (s) find(s, address, &found);
  if (!found && (!s || 2 * s->used >= capacity(s))) {
    unsigned bits = s ? s->bits + 1 : FIRST_BITS;
    slots *larger = calloc(1, sizeof *larger + (sizeof(slot) << bits));
    if (!larger) return gpxi_no_memory();
    larger->outgrown = s;
    larger->bits = bits;
    for (size_t i = 0; i < capacity(s); i++)
      if (s->items[i].value) put(larger, s->items[i].address, s->items[i].value);
    table->slots = s = larger;
  }
  put(s, address, value);
  return GPX_OK;
}

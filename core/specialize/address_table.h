/* A map from addresses to pointers that is read without a lock. Writers must take turns. */
#ifndef GPX_CORE_SPECIALIZE_ADDRESS_TABLE_H
#define GPX_CORE_SPECIALIZE_ADDRESS_TABLE_H

#include <stdatomic.h>

#include "core/base/util.h"

/* Starts zeroed, and is never freed. It grows with the addresses that it has ever held. */
typedef struct gpxi_address_table {
  _Atomic(struct gpxi_address_slots *) slots;
} gpxi_address_table;

void *gpxi_address_get(const gpxi_address_table *table, const void *address);

/* A NULL `value` removes it. Cannot fail for an address that has a value. */
gpx_status gpxi_address_set(gpxi_address_table *table, const void *address, void *value);

#endif

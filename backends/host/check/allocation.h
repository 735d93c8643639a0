/* Allocations as the checker makes them: between red zones, and at addresses not lately used. */
#ifndef GPX_BACKENDS_HOST_CHECK_ALLOCATION_H
#define GPX_BACKENDS_HOST_CHECK_ALLOCATION_H

#include "backends/host/check/order.h"

/* `kind` is one of the first three. The memory stands in for `original`, which is the block that
 * the ordinary allocator has accounted for. NULL when there is none. */
void *check_allocate(region_kind kind, size_t bytes, void *original);

/* NULL unless `pointer` is the start of such an allocation. */
void *check_original_of(void *pointer);

/* Frees it as `operation`, or with no check of its users if that is NULL. */
void check_free(check_operation *operation, void *pointer);

gpx_status check_register(void *pointer, size_t bytes);
void check_unregister(void *pointer);

/* Whether these bytes of the region, whose writing no hook has seen, were not written in any other
 * way either: by the host, or by code that is not checked. */
bool check_is_untouched(const check_region *region, uintptr_t address, size_t bytes);

#endif

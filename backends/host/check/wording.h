/* The phrases that findings are made of. */
#ifndef GPX_BACKENDS_HOST_CHECK_WORDING_H
#define GPX_BACKENDS_HOST_CHECK_WORDING_H

#include "backends/host/check/order.h"
#include "core/base/buffer.h"

/* "(3,0,0)", for a block or thread that is numbered along x first. */
void wording_add_index(gpxi_buffer *text, uint64_t number, const uint32_t size[3]);
void wording_add_place(gpxi_buffer *text, source_place place);

/* "read", "written" and so on, for ACCESS_* bits. */
const char *wording_verb(unsigned kind);

/* "allocation 3 (4096 bytes, argument 1)". `operation` may be NULL. */
void wording_add_allocation(gpxi_buffer *text, const check_operation *operation,
                            const check_region *region);

/* "__shared__ partial[0]" or "byte 16 of allocation 3 (...)". `region` may be NULL, and `bytes` is
 * taken for the size of an element. */
void wording_add_location(gpxi_buffer *text, const check_operation *operation,
                          const check_region *region, uintptr_t address, size_t bytes);

#endif

#include "backends/host/check/wording.h"

#include <inttypes.h>

void wording_add_index(gpxi_buffer *text, uint64_t number, const uint32_t size[3]) {
  gpxi_buffer_printf(text, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", number % size[0],
                     number / size[0] % size[1], number / size[0] / size[1]);
}

void wording_add_place(gpxi_buffer *text, source_place place) {
  if (place.file) gpxi_buffer_printf(text, "%s:%" PRIu32, place.file, place.line);
  else gpxi_buffer_add_text(text, "an unknown line");
}

const char *wording_verb(unsigned kind) {
  if (kind & ACCESS_BLOCK_SCOPE) return "used atomically, but only for its block,";
  if (kind & ACCESS_ATOMIC) return "used atomically";
  return kind & ACCESS_WRITES ? "written" : "read";
}

void wording_add_allocation(gpxi_buffer *text, const check_operation *operation,
                            const check_region *region) {
  static const char *const names[] = {[REGION_HEAP] = "memory from a kernel's malloc()",
                                      [REGION_REGISTERED] = "registered host memory",
                                      [REGION_VARIABLE] = "a variable",
                                      [REGION_SHARED] = "dynamic shared memory",
                                      [REGION_CONSTANT] = "the module's constants",
                                      [REGION_PRIVATE] = "gpuplex's own state"};
  if (region->number) gpxi_buffer_printf(text, "allocation %" PRIu64, region->number);
  else gpxi_buffer_add_text(text, region->name ? region->name : names[region->kind]);
  gpxi_buffer_printf(text, " (%zu bytes", region->bytes);
  size_t i = 0;
  while (operation && i < NAMED_ARGUMENTS &&
         !check_region_holds(region, operation->arguments[i], 1))
    i++;
  if (operation && i < NAMED_ARGUMENTS) gpxi_buffer_printf(text, ", argument %zu", i + 1);
  gpxi_buffer_add_text(text, ")");
}

void wording_add_location(gpxi_buffer *text, const check_operation *operation,
                          const check_region *region, uintptr_t address, size_t bytes) {
  if (!region) {
    gpxi_buffer_printf(text, "address 0x%" PRIxPTR, address);
    for (size_t i = 0; address && i < NAMED_ARGUMENTS; i++)
      if (operation->arguments[i] == address) gpxi_buffer_printf(text, " (argument %zu)", i + 1);
    return;
  }
  int64_t offset = (int64_t)(address - region->start), size = (int64_t)bytes;
  const char *space = region->kind == REGION_SHARED ? "__shared__" : "the variable";
  if (!region->name || offset % size || region->bytes % bytes) {
    gpxi_buffer_printf(text, "byte %" PRId64 " of ", offset);
    if (region->name) gpxi_buffer_printf(text, "%s ", space);
    wording_add_allocation(text, operation, region);
    return;
  }
  gpxi_buffer_printf(text, "%s %s", space, region->name);
  if (offset || region->bytes != bytes) gpxi_buffer_printf(text, "[%" PRId64 "]", offset / size);
  if (!check_region_holds(region, address, bytes))
    gpxi_buffer_printf(text, " (of %zu)", region->bytes / bytes);
}

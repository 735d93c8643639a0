/* Finds the file and line of an instruction, from the DWARF 4 of a checked module. */
#ifndef GPX_BACKENDS_HOST_CHECK_DWARF_H
#define GPX_BACKENDS_HOST_CHECK_DWARF_H

#include "backends/common/elf_file.h"
#include "core/base/strings.h"

typedef struct source_place {
  const char *file; /* NULL if it is not known */
  uint32_t line, column;
} source_place;

/* Code that came from one place: a row of the line table, or a call that was inlined. */
typedef struct dwarf_span {
  uint64_t begin, end;
  uint32_t file, line, column;
  uint32_t depth; /* a call inside another is deeper, and a row is the deepest */
} dwarf_span;

/* Starts as {0}. */
typedef struct dwarf_table {
  gpxi_strings files;
  dwarf_span *spans;
  size_t count, capacity;
} dwarf_table;

/* Fails only for lack of memory. What it cannot understand has no place. */
gpx_status dwarf_read(const elf_file *file, dwarf_table *table);
void dwarf_free(dwarf_table *table);

/* The innermost place of the instruction at `address` that is not in a header of the dialect or of
 * the system. If all are, the result is false and `place` is the outermost. */
bool dwarf_find_users_place(const dwarf_table *table, uint64_t address, source_place *place);

#endif
